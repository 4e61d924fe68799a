"""Patterns as lists of words, and back. A student reads and writes whole words, each in one step."""

import re
from collections.abc import Iterable

Words = tuple[str, ...]

# Marks the side on which a word touches its neighbour. No word holds white space, so no text can be mistaken for it.
GLUE = "\t"

_WORD = re.compile(r"\{\{|\}\}|\{\w+(?::\w+)?\}|\w+(?:[-'’]\w+)*|(?<=\})['’]\w+|\S")
_PLACEHOLDER = re.compile(r"\{(\w+)(?::\w+)?\}")


def split_words(pattern: str) -> Words:
    """Returns the words. The glue goes on punctuation where it can, so that a word is the same everywhere."""
    words: list[str] = []
    end, after_mark = -1, False
    for match in _WORD.finditer(pattern):
        word, is_mark = match[0], len(match[0]) == 1 and not match[0].isalnum()
        if match.start() == end and after_mark and not is_mark:
            words[-1] += GLUE
        elif match.start() == end:
            word = GLUE + word
        words.append(word)
        end, after_mark = match.end(), is_mark
    return tuple(words)


def join_words(words: Iterable[str]) -> str:
    return " ".join(words).replace(f"{GLUE} ", GLUE).replace(f" {GLUE}", GLUE).replace(GLUE, "")


def placeholder_in(word: str) -> str | None:
    """Returns the name in `{name}` or `{name:class}`."""
    match = _PLACEHOLDER.fullmatch(word.strip(GLUE))
    return match[1] if match else None


def label(name: str) -> str:
    """Returns a word that marks structure. It holds a space, which no word of a text does."""
    return f"[ {name}"


def label_in(word: str) -> str | None:
    return word[2:] if word.startswith("[ ") else None


CLOSE = " ]"


def is_text(word: str) -> bool:
    return " " not in word


def starts_sentence(words: Words | list[str], index: int) -> bool:
    before = next((word for word in reversed(words[:index]) if is_text(word)), None)
    return before is None or before.removeprefix(GLUE) in (".", "!", "?")
