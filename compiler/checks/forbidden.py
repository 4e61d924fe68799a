"""The spec's banned phrases, and the word sequences that its language never has."""

from collections.abc import Iterator
from typing import NamedTuple

from ..verdicts import Problem
from .lexicon import Lexicon
from .scanner import PUNCTUATION, Item

_GAP, _LONGEST_GAP = "<...>", 8


class _Position(NamedTuple):
    key: str
    item: Item
    wildcards: tuple[str, ...] = ()  # those that match the whole item, from its first word


def forbidden_phrases(items: list[Item], lexicon: Lexicon) -> Iterator[Problem]:
    words = [word for item in items for word in _words(item)]
    for index, word in enumerate(words):
        for first in (word.key, *word.wildcards):
            for phrase, banned in lexicon.forbidden.get(first, ()):
                in_a_value = word.item.hits and first == word.key  # such as the "A" of "an A eco rating"
                if (banned or not in_a_value) and (last := _match(words, index, phrase, lexicon)):
                    span, text = (word.item.start, last.end), " ".join(phrase)
                    why = f"the spec bans `{text}`" if banned else f"`{text}` is not how the language goes"
                    yield Problem("banned" if banned else "garbled", why, span, None, "forbidden")


def _words(item: Item) -> list[_Position]:
    """A name matches no phrase: it is the user's. `<slot>` and `<class>` match a value in its first wording."""
    fact = item.hits[0][0] if item.hits else None
    keys = [""] if fact and fact.concrete and fact.slot.type == "text" else item.key.split()
    wildcards = (f"<{fact.name}>", f"<{fact.group}>") if fact and item.key == fact.wording else ()
    return [_Position(key, item, () if index else wildcards) for index, key in enumerate(keys)]


def _match(words: list[_Position], index: int, phrase: list[str], lexicon: Lexicon) -> Item | None:
    """The last item of the phrase, if it stands at `index`."""
    last, reach = None, 0
    for wanted in phrase:
        if wanted == _GAP:
            reach = _LONGEST_GAP
            continue
        while index < len(words) and wanted != words[index].key and wanted not in words[index].wildcards:
            if not reach or words[index].key in PUNCTUATION or words[index].key in lexicon.auxiliaries:
                return None
            index, reach = index + 1, reach - 1
        if index >= len(words):
            return None
        last, index, reach = words[index].item, index + 1, 0
        while wanted.startswith("<") and index < len(words) and words[index].item is last:
            index += 1
    return last
