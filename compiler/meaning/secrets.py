"""Finds where a text gives away a sensitive value."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

_WORD = re.compile(r"\d+|(?:[^\W\d_][\u0300-\u036f]*)+")
_SHORTEST_PART = 2  # an initial alone tells too little
_SHORTEST_EMBEDDED = 4  # a shorter string turns up inside other words by chance


def find_leaks(text: str, values: Iterable[str], public: Iterable[str] = ()) -> list[tuple[int, int]]:
    """Returns the spans of the words in `text` that spell one of `values` or a word of one, in order.

    Case, accents, spacing and punctuation make no difference. Words that stand in the same order in one of the
    `public` texts are no leak, since they would be there whatever the values.
    """
    matches = list(_WORD.finditer(text))
    words = [_folded(match[0]) for match in matches]
    letters, edges = "".join(words), {0, *accumulate(map(len, words))}
    word_at = [index for index, word in enumerate(words) for _ in word]
    harmless = "\n".join(f" {' '.join(_words(each))} " for each in public)
    leaking: set[int] = set()
    for spelling, is_whole in {found for value in values for found in _spellings(_words(value))}:
        for found in re.finditer(f"(?={re.escape(spelling)})", letters):
            start, end = found.start(), found.start() + len(spelling)
            first, last = word_at[start], word_at[end - 1]
            is_embedded = len(spelling) >= _SHORTEST_EMBEDDED and (is_whole or first == last)
            if (is_embedded or {start, end} <= edges) and f" {' '.join(words[first : last + 1])} " not in harmless:
                leaking.update(range(first, last + 1))
    return [matches[index].span() for index in sorted(leaking)]


def _spellings(words: list[str]) -> Iterator[tuple[str, bool]]:
    """Yields the strings that give a value away, each with whether it is the whole value."""
    if whole := "".join(words):
        yield whole, True
    yield from ((word, False) for word in words if len(word) >= _SHORTEST_PART)
    # User names join two words, or a word and an initial.
    for one, other in [*pairwise(words), *pairwise(reversed(words))]:
        joined = (one + other, one + other[:1], one[:1] + other)
        yield from ((name, False) for name in joined if len(name) >= _SHORTEST_EMBEDDED)


def _words(text: str) -> list[str]:
    return [_folded(word) for word in _WORD.findall(text)]


def _folded(word: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word).casefold()))
