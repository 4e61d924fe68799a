"""Checks of a text's form, whatever it says: cut off, too long, banned, or plainly ungrammatical."""

from collections.abc import Iterator
from itertools import pairwise

from ..spec.bundle import CheckSettings
from ..spec.language import Language
from ..verdicts import Problem
from .forbidden import forbidden_phrases
from .reading import Reading
from .scanner import SENTENCE_ENDS, Item

_PAUSES = frozenset([*",;:-–—/", *SENTENCE_ENDS])
_MARKS_BARRED_AFTER = dict.fromkeys(_PAUSES, _PAUSES) | {"(": _PAUSES | {")"}}


def form_problems(reading: Reading, language: Language, limits: CheckSettings) -> Iterator[Problem]:
    text, items, lexicon = reading.text, reading.items, reading.lexicon
    whole = (0, len(text))
    if limits.max_words and len(text.split()) > limits.max_words:
        yield Problem("length", f"the text has more than {limits.max_words} words", whole)
    if limits.max_characters and len(text) > limits.max_characters:
        yield Problem("length", f"the text has more than {limits.max_characters} characters", whole)
    if not any(item.hits or item.key[0].isalnum() for item in items):
        yield Problem("truncation", "the text has no words", whole)
        return
    last = next((item for item in reversed(items) if item.hits or item.key not in "\"”')"), items[-1])
    if not last.hits and (last.key in ("...", "…", ",", ";", ":", "-") or last.key in lexicon.tokenizer.function):
        yield Problem("truncation", "the text breaks off", last.span)
    marks = [item.key for item in items if not item.hits]
    if marks.count("(") != marks.count(")") or marks.count('"') % 2:
        yield Problem("garbled", "a bracket or quotation mark has no partner", whole)
    if not items[0].hits and items[0].key in ",.;:!?)":
        yield Problem("garbled", "the text starts with punctuation", items[0].span)
    yield from forbidden_phrases(items, lexicon)
    for first, second in pairwise(items):
        if why := _misfit(reading, first, second, language):
            yield Problem("garbled", f"`{text[first.start : second.end]}` {why}", (first.start, second.end))


def _misfit(reading: Reading, first: Item, second: Item, language: Language) -> str | None:
    lexicon, text = reading.lexicon, reading.text
    if first.hits:
        fact = first.hits[0][0]
        if _is_cut_possessive(reading, first, second, language):
            return "is not a possessive"
        if not (fact.concrete and fact.slot.unit and second.key == lexicon.tokenizer.key(fact.slot.unit[0])):
            return None
        written, unit = reading.written(second).casefold(), fact.slot.unit[0].casefold()
        after = reading.items[second.index + 1].key if second.index + 1 < len(reading.items) else "."
        modifies = (
            written == unit and after[0].isalnum() and after not in lexicon.tokenizer.function
        )  # "a 9 hour battery"
        is_word = written in (unit, language.plural(unit))
        return (
            "does not agree"
            if is_word and not modifies and written != language.counted(str(fact.value), unit)
            else None
        )
    if not second.hits and second.key in _MARKS_BARRED_AFTER.get(first.key, ()):
        return "is one mark too many"
    if not second.hits and second.key in SENTENCE_ENDS | {","} and (first.key in lexicon.dangling or first.key in ",;"):
        return None if second.key == "," and first.key not in lexicon.articles | {","} else "breaks off"
    if first.key in lexicon.prepositions and second.key == "." and first.index and reading.items[first.index - 1].hits:
        return "breaks off"
    if first.entry.cues and not second.hits and second.key in SENTENCE_ENDS - {"?"} | {","}:
        return "breaks off" if first.key.rpartition(" ")[2] in lexicon.prepositions else None
    if first.key in language.words.indefinite and first.key != language.article(text[second.start :]):
        return "has the wrong article"
    return None


def _is_cut_possessive(reading: Reading, name: Item, mark: Item, language: Language) -> bool:
    """Returns whether a bare apostrophe, which closes no quotation, follows a name that needs the whole clitic."""
    if not language.possessive or mark.key != "'" or mark.start != name.end or name.is_number:
        return False
    opens_none = all(
        item.key not in "'‘" or reading.text[item.start - 1 : item.start].strip()
        for item in reading.items[: name.index]
    )
    return opens_none and not reading.written(name).endswith(language.possessive)
