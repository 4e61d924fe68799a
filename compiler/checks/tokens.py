"""Text to comparable tokens: case, accents' encoding, contractions, plurals and hyphens make no difference."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from ..spec.bundle import Words
from ..spec.language import pairs, possessive_of, replace_suffix

_LETTERS = r"(?:[^\W\d_][\u0300-\u036f]*)+"
_TOKEN = re.compile(
    r"\w*_\w*"  # what may be a placeholder
    r"|(?:(?<![\w+)])[-−])?\d+(?:[.:]\d+|,\d{3}(?!\d))*"
    r"|(?:[^\W\d_]\.){2,}"  # p.m.
    rf"|{_LETTERS}(?:['’]{_LETTERS})*\+*"
    rf"|(?<=\S)['’][^\W\d_]\b|\.\.\.|\S"
)
_WHOLE_HOUR = re.compile(r"0?(\d+)(?::00|(:\d\d))")


class Token(NamedTuple):
    key: str
    start: int
    end: int


class Tokenizer:
    def __init__(self, words: Words) -> None:
        self._spellings, self._clitics, self._stems = pairs(words.spellings), pairs(words.clitics), pairs(words.stems)
        self.possessive = possessive_of(words)
        self._ordinals = set(pairs(words.ordinals).values())
        lists = (
            words.function,
            words.articles,
            words.determiners,
            words.prepositions,
            words.auxiliaries,
            words.subjects,
        )
        joiners = (words.additives, words.alternatives, words.contrasts)
        self.function = frozenset(word.casefold() for words in (*lists, *joiners) for word in words)
        self._keys = lru_cache(maxsize=50_000)(self._normalize)
        self.key = lru_cache(maxsize=20_000)(self._key)

    def tokens(self, text: str) -> list[Token]:
        tokens: list[Token] = []
        for match in _TOKEN.finditer(text):
            word, (start, end) = match[0], match.span()
            attached = bool(tokens) and tokens[-1].end == start
            if attached and word in self._ordinals and text[start - 1].isdigit():
                tokens[-1] = Token(tokens[-1].key + word, tokens[-1].start, end)
            elif not (attached and word in "-‑/" and text[end : end + 1].isalnum()):
                for key in self._keys(word):
                    tokens.append(Token(key, start, end))
                if tokens[-1].key == self.possessive and (cut := end - len(self.possessive)) > start:
                    tokens[-2:] = [tokens[-2]._replace(end=cut), Token(self.possessive, cut, end)]  # a name ends here
        return tokens

    def _key(self, phrase: str) -> str:
        return " ".join([token.key for token in self.tokens(phrase)])

    def _normalize(self, word: str) -> tuple[str, ...]:
        word = unicodedata.normalize("NFC", word).casefold().replace("’", "'").replace("−", "-")
        if word in self._spellings:
            return tuple(self._spellings[word].split())
        if word[-1].isdigit():
            time = _WHOLE_HOUR.fullmatch(word)
            return (time[1] + (time[2] or "") if time else word.replace(",", ""),)
        if len(word) > 3 and word[-1] == ".":
            return (word.replace(".", ""),)
        for clitic, full in self._clitics.items():
            if word.endswith(clitic) and word != clitic:
                return (self._stem(word.removesuffix(clitic)), full)
        return (self._stem(word),)

    def _stem(self, word: str) -> str:
        return word if len(word) < 4 or word in self.function else replace_suffix(word, self._stems) or word
