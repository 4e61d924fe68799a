"""The few hundred words that a trained model knows, and the way that any other word passes through it.

An unknown word of the source is given one of a few *copy tokens*. Where the model writes that token, the word is put
back. So a value never seen in training, in any script, comes out as it was typed.
"""

import json
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from ..files import read_text, write_text
from .words import Words

PAD, END, START, UNKNOWN = range(4)
COPIES = 16  # of each kind, in one source
FIRST_NUMBER, FIRST_COPY, FIRST_WORD = 4, 4 + COPIES, 4 + 2 * COPIES
FILE = "words.json"


def is_numeral(word: str) -> bool:
    return word[0].isdigit()


class Vocabulary:
    def __init__(self, words: Iterable[str]) -> None:
        self.words = list(dict.fromkeys(words))
        self._ids = {word: index for index, word in enumerate(self.words, FIRST_WORD)}

    def __len__(self) -> int:
        return FIRST_WORD + len(self.words)

    def copies(self, source: Words, hidden: Collection[str] = ()) -> dict[str, int]:
        """Returns the copy token of each unknown word. Training hides known words too, to teach these tokens."""
        unknown = dict.fromkeys(word for word in source if word not in self._ids or word in hidden)
        numbers = zip(filter(is_numeral, unknown), range(FIRST_NUMBER, FIRST_COPY), strict=False)
        others = zip((word for word in unknown if not is_numeral(word)), range(FIRST_COPY, FIRST_WORD), strict=False)
        return dict([*numbers, *others])

    def encode(self, words: Words, copies: dict[str, int]) -> list[int]:
        return [*(copies.get(word) or self._ids.get(word, UNKNOWN) for word in words), END]

    def decode(self, ids: Sequence[int], copies: dict[str, int]) -> Words | None:
        """Returns the words, or None if the model wrote a token that stands for nothing."""
        copied = {index: word for word, index in copies.items()}
        words = [self.words[index - FIRST_WORD] if index >= FIRST_WORD else copied.get(index, "") for index in ids]
        return tuple(words) if all(words) else None

    def save(self, folder: Path) -> None:
        write_text(folder / FILE, json.dumps(self.words, indent=0))

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        return cls(json.loads(read_text(folder / FILE)))
