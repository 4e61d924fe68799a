"""Delexicalized text, such as `Expect a high of {temp_high_1}.`, and the way back to a sentence.

Values are put in last and are never read again, so that whatever they hold stays text.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from .language import Language

_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\w+)\}")
_SENTENCE_START = re.compile(r"[.!?]\s+$")
_LAST_WORD = re.compile(r"(?<![\w'’-])(\w+) ([\"“'‘(]?)$")
_APOSTROPHE = re.compile(r"(['’])(\w*)(?: (\w+))?")
_OPEN_QUOTE = re.compile(r"(?:^|[\s(])['‘](?:[^'’]|\b['’]\b)*$")


@dataclass(slots=True)
class Filler:
    text: str
    capitalizes: bool = False  # at the start of a sentence: true of an enum's words, never of a name


class _Gap(NamedTuple):
    """A placeholder, with the text before it and what in the text around it depends on its value."""

    name: str
    before: str
    starts_sentence: bool = False
    article: str = ""  # the last word of `before`, which is then cut off with the `opening` marks after it
    opening: str = ""
    possessive: str = ""  # the apostrophe after it, whose ending is cut off the text that follows


def escape(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def pattern_of(text: str, replacements: Iterable[tuple[int, int, str]]) -> str:
    """`text` with each (start, end, piece of pattern) put in."""
    parts, position = [], 0
    for start, end, piece in sorted(replacements):
        parts += [escape(text[position:start]), piece]
        position = end
    return "".join(parts) + escape(text[position:])


def placeholders_of(pattern: str) -> list[str]:
    return [name for name in _PLACEHOLDER.findall(pattern) if name]


def renamed(pattern: str, names: Mapping[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda found: f"{{{names[found[1]]}}}" if found[1] else found[0], pattern)


@lru_cache(maxsize=16384)
def _split(pattern: str, language: Language) -> tuple[tuple[_Gap, ...], str]:
    names, texts, position = placeholders_of(pattern), [""], 0
    for match in _PLACEHOLDER.finditer(pattern):
        texts[-1] += pattern[position : match.start()] + ("" if match[1] else match[0][0])
        texts += [""] if match[1] else []
        position = match.end()
    texts[-1] += pattern[position:]
    gaps, said, words = [], "", language.words
    for at, name in enumerate(names):
        before, said = texts[at], f"{said[-200:]}{texts[at]}"
        gap = _Gap(name, before, not said or bool(_SENTENCE_START.search(before[-40:])))
        if (word := _LAST_WORD.search(before[-40:])) and word[1].lower() in (*words.indefinite, *words.articles):
            gap = gap._replace(before=before[: -len(word[0])], article=word[1], opening=word[2])
        if (mark := _APOSTROPHE.match(texts[at + 1])) and _is_possessive(mark, said[-200:], language):
            gap, texts[at + 1] = gap._replace(possessive=mark[1]), texts[at + 1][mark.end(2) :]
        gaps.append(gap)
        said += "_"
    return tuple(gaps), texts[-1]


def _is_possessive(mark: re.Match[str], before: str, language: Language) -> bool:
    """Returns False for the end of a quotation, and for a contraction: "Oslo's a city", "Oslo's getting rain"."""
    if not language.possessive or mark[2] not in ("", language.possessive):
        return False
    if not mark[2]:
        return not _OPEN_QUOTE.search(before)
    words, following = language.words, (mark[3] or "").lower()
    is_verb = following.endswith(tuple(words.participles)) and following not in words.derived
    return not is_verb and following not in (*words.articles, *words.prepositions, *words.negators, *words.function)


def is_ended(text: str) -> bool:
    return text.endswith((".", "!", "?"))


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def _with_article(article: str, opening: str, text: str, language: Language) -> tuple[str, str]:
    """Returns what stands before the value, and the value."""
    if article.lower() in language.words.indefinite:
        fitting = language.article(text)
        return f"{fitting if article.islower() else capitalized(fitting)} {opening}", text
    if not opening and text.lower().startswith(f"{article.lower()} "):  # the value brings its own
        return "", capitalized(text) if article.istitle() else text
    return f"{article} {opening}", text


def fill(pattern: str, fillers: Mapping[str, Filler], language: Language) -> str:
    """Returns the sentence for these values, with articles, possessives and capitals that suit them."""
    gaps, tail = _split(pattern, language)
    parts, text = [], ""
    for name, before, starts_sentence, article, opening, possessive in gaps:
        if before[:1] == "." and text[-1:] == ".":
            before = before[1:]
        filler = fillers[name]
        text = capitalized(filler.text) if starts_sentence and filler.capitalizes else filler.text
        if article:
            article, text = _with_article(article, opening, text, language)
            before += article
        parts += [before, text := language.owning(text, possessive) if possessive else text]
    return "".join(parts) + (tail[1:] if tail[:1] == "." and text[-1:] == "." else tail)
