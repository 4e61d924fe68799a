"""Values with one right written form must stand in the text just so, down to case, signs and punctuation."""

import re

from .facts import Fact
from .scanner import SENTENCE_ENDS, Item

_JOINED_BEFORE = re.compile(r"(?:[-−–+/]|[-−] |\d[.,:])$")
_JOINED_AFTER = re.compile(r"[-−–/.,:]\d|[-/]\w")


def inexactness(text: str, items: list[Item], mention: Item, fact: Fact) -> str | None:
    """Why the mention, whose words are the fact's, is not its exact form."""
    if not fact.exact:
        return None
    if text[mention.start : mention.end] != fact.exact:
        return "is not written in its exact form"
    if fact.slot.form == "verbatim":
        spoken = [item for item in items if not item.is_verbatim]
        ended = not spoken or (spoken[-1].index < mention.index and text[spoken[-1].end - 1] in SENTENCE_ENDS)
        return None if ended else "must stand apart, after the last sentence"
    before = text[max(0, mention.start - 2) : mention.start]
    joined = _JOINED_BEFORE.search(before) or _JOINED_AFTER.match(text, mention.end)
    return "has a sign or digits joined to it" if joined else None
