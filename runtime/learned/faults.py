"""Synthetic faults in right texts, for an acceptability classifier to learn from (Heidari et al. 2021, 4.5)."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from random import Random
from typing import NamedTuple

# Given a text's words and a position, the words that could stand there.
MaskFiller = Callable[[list[str], int], Sequence[str]]


class Faulty(NamedTuple):
    words: list[str]
    seams: list[int]  # where two words meet that did not before: 0 is before the first word


class FaultMaker:
    """Without `fill`, a mask is filled by a word that follows the same word somewhere in `texts`."""

    def __init__(self, texts: Sequence[list[str]], fill: MaskFiller | None = None) -> None:
        self.random, self.fill = Random(0), fill or self._followers_at
        self.vocabulary = [word for words in texts for word in words]
        self._followers: dict[str, list[str]] = {}
        for words in texts:
            for first, second in pairwise(["", *words]):
                self._followers.setdefault(first, []).append(second)

    def faulty(self, words: list[str]) -> Faulty | None:
        if len(words) < 3:
            return None
        make = self.random.choice([self._filled, self._swapped, self._moved, self._dropped, self._inserted])
        faulty = make(words, self.random.randrange(len(words) - 1))
        return None if faulty.words == words else faulty

    def _followers_at(self, words: list[str], at: int) -> Sequence[str]:
        return self._followers.get(words[at - 1] if at else "", ())

    def _filled(self, words: list[str], at: int) -> Faulty:
        word = self.random.choice(self.fill(words, at) or self.vocabulary)
        return Faulty([*words[:at], word, *words[at + 1 :]], [at + 1])

    def _swapped(self, words: list[str], at: int) -> Faulty:
        return Faulty([*words[:at], words[at + 1], words[at], *words[at + 2 :]], [at, at + 1, at + 2])

    def _moved(self, words: list[str], at: int) -> Faulty:
        end = min(len(words) - 1, at + self.random.randint(1, 3))
        piece, rest = words[at:end], words[:at] + words[end:]
        to = self.random.randrange(len(rest))
        return Faulty(rest[:to] + piece + rest[to:], [to, to + len(piece)])

    def _dropped(self, words: list[str], at: int) -> Faulty:
        return Faulty(words[:at] + words[min(len(words) - 1, at + self.random.randint(1, 2)) :], [at])

    def _inserted(self, words: list[str], at: int) -> Faulty:
        return Faulty([*words[:at], self.random.choice(self.vocabulary), *words[at:]], [at, at + 1])
