"""Values with one right written form must stand in the text just so, down to case, signs and punctuation."""

import re

from ..spec.patterns import is_ended
from .facts import Fact
from .scanner import Item

_JOINED_BEFORE = re.compile(r"(?:[-−–+/]|[-−] |\d[.,:])$")
_JOINED_AFTER = re.compile(r"[-−–/.,:]\d|[-/]\w")


def inexactness(text: str, items: list[Item], mention: Item, fact: Fact) -> str | None:
    """Why the mention, whose words are the fact's, is not its exact form."""
    if not fact.exact:
        return None
    if text[mention.start : mention.end] != fact.exact:
        return "is not written in its exact form"
    if fact.slot.form == "verbatim":
        return None if _stands_apart(text, items, mention, fact) else "must stand apart, after what it is about"
    before = text[max(0, mention.start - 2) : mention.start]
    in_brackets = fact.slot.form == "money" and before[-1:] == "(" and text[mention.end :][:1] == ")"  # a debit
    joined = in_brackets or _JOINED_BEFORE.search(before) or _JOINED_AFTER.match(text, mention.end)
    return "has a sign or digits joined to it" if joined else None


def _stands_apart(text: str, items: list[Item], mention: Item, fact: Fact) -> bool:
    previous = items[mention.index - 1] if mention.index else None
    if previous and not previous.is_verbatim and not is_ended(text[: previous.end]):
        return False
    after = [item for item in items[mention.index :] if not item.is_verbatim]
    if after and after[0].index == mention.index + 1:
        starts_sentence = after[0].hits or text[after[0].start].isupper()
        if not (starts_sentence if is_ended(fact.exact) else after[0].key == "."):
            return False
    return not any(item.hits and all(other.entity == fact.entity for other, _ in item.hits) for item in after)
