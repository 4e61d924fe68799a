"""Checks of a text's form, whatever it says: cut off, too long, banned, or at odds with a value."""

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
        yield Problem("length", f"the text has more than {limits.max_words} words", whole, None, "length")
    if limits.max_characters and len(text) > limits.max_characters:
        yield Problem("length", f"the text has more than {limits.max_characters} characters", whole, None, "length")
    if not any(item.hits or item.key[0].isalnum() for item in items):
        yield Problem("truncation", "the text has no words", whole, None, "truncation")
        return
    last = next((item for item in reversed(items) if item.hits or item.key not in "\"”')"), items[-1])
    if not last.hits and (last.key in ("...", "…", ",", ";", ":", "-") or last.key in lexicon.tokenizer.function):
        yield Problem("truncation", "the text breaks off", last.span, None, "truncation")
    marks = [item.key for item in items if not item.hits]
    if marks.count("(") != marks.count(")") or marks.count('"') % 2:
        yield Problem("garbled", "a bracket or quotation mark has no partner", whole, None, "punctuation")
    if not items[0].hits and items[0].key in ",.;:!?)":
        yield Problem("garbled", "the text starts with punctuation", items[0].span, None, "punctuation")
    yield from forbidden_phrases(items, lexicon)
    for first, second in pairwise(items):
        for rule, why in (
            ("agreement", _disagreement(reading, first, second, language)),
            ("punctuation", _bad_marks(reading, first, second)),
        ):
            if why:
                yield Problem(
                    "garbled", f"`{text[first.start : second.end]}` {why}", (first.start, second.end), None, rule
                )


def _disagreement(reading: Reading, first: Item, second: Item, language: Language) -> str | None:
    """Returns what is wrong with an article, a unit or a possessive. These hang on values that the judge never sees."""
    if not first.hits:
        is_wrong = first.key in language.words.indefinite and first.key != language.article(
            reading.text[second.start :]
        )
        return "has the wrong article" if is_wrong else None
    fact, tokenizer = first.hits[0][0], reading.lexicon.tokenizer
    if _is_cut_possessive(reading, first, second, language):
        return "is not a possessive"
    if not (fact.concrete and fact.slot.unit and second.key == tokenizer.key(fact.slot.unit[0])):
        return None
    written, unit = reading.written(second).casefold(), fact.slot.unit[0].casefold()
    after = reading.items[second.index + 1].key if second.index + 1 < len(reading.items) else "."
    has_article = first.index and reading.items[first.index - 1].key in language.words.indefinite
    modifies = written == unit and (
        has_article or (after[0].isalnum() and after not in tokenizer.function)
    )  # "a 9 hour battery"
    is_word = written in (unit, language.plural(unit))
    return "does not agree" if is_word and not modifies and written != language.counted(str(fact.value), unit) else None


def _bad_marks(reading: Reading, first: Item, second: Item) -> str | None:
    if first.hits or second.hits:
        return None
    if second.key in _MARKS_BARRED_AFTER.get(first.key, ()):
        return "is one mark too many"
    dangling = reading.lexicon.articles if second.key == "," else reading.lexicon.dangling
    return "breaks off" if second.key in SENTENCE_ENDS | {","} and first.key in dangling else None


def _is_cut_possessive(reading: Reading, name: Item, mark: Item, language: Language) -> bool:
    """Returns whether a bare apostrophe, which closes no quotation, follows a name that needs the whole clitic."""
    if not language.possessive or mark.key != "'" or mark.start != name.end or name.is_number:
        return False
    opens_none = all(
        item.key not in "'‘" or reading.text[item.start - 1 : item.start].strip()
        for item in reading.items[: name.index]
    )
    return opens_none and not reading.written(name).endswith(language.possessive)
