"""Delexicalized text, such as `Expect a high of {temp_high_1}.`, and the way back to a sentence.

Values are put in last and are never read again, so that whatever they hold stays text.
"""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from .language import Language

_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\w+)\}")
_SENTENCE_START = re.compile(r"[.!?]\s+$")
_LAST_WORD = re.compile(r"(?<![\w'’-])(\w+) $")


class Filler(NamedTuple):
    text: str
    capitalizes: bool = False  # at the start of a sentence: true of an enum's words, never of a name


class _Gap(NamedTuple):
    before: str
    last_word: str
    starts_sentence: bool
    name: str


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
    return [gap.name for gap in _split(pattern)[0]]


@lru_cache(maxsize=16384)
def _split(pattern: str) -> tuple[tuple[_Gap, ...], str]:
    gaps: list[_Gap] = []
    literal, position = "", 0
    for match in _PLACEHOLDER.finditer(pattern):
        literal += pattern[position : match.start()]
        position = match.end()
        if not match[1]:
            literal += match[0][0]
            continue
        word = _LAST_WORD.search(literal[-40:])
        starts = bool(_SENTENCE_START.search(literal[-40:])) or not (literal or gaps)
        gaps.append(_Gap(literal, word[1] if word else "", starts, match[1]))
        literal = ""
    return tuple(gaps), literal + pattern[position:]


def is_ended(text: str) -> bool:
    return text.endswith((".", "!", "?"))


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def fill(pattern: str, fillers: Mapping[str, Filler], language: Language) -> str:
    """The sentence for these values, with articles and capitals that suit them."""
    gaps, tail = _split(pattern)
    parts, text = [], ""
    for before, last_word, starts_sentence, name in gaps:
        if before[:1] == "." and text[-1:] == ".":
            before = before[1:]
        text, capitalizes = fillers[name]
        if last_word.lower() in language.words.indefinite:
            article = language.article(text)
            before = f"{before[: -len(last_word) - 1]}{article if last_word.islower() else capitalized(article)} "
        elif last_word.lower() in language.words.articles and text.lower().startswith(f"{last_word.lower()} "):
            before = before[: -len(last_word) - 1]  # the value brings its own
            starts_sentence = capitalizes = last_word.istitle()
        parts += [before, capitalized(text) if starts_sentence and capitalizes else text]
    return "".join(parts) + (tail[1:] if tail[:1] == "." and text[-1:] == "." else tail)
