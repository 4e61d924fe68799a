"""Mends the slips of spacing and case that change no word, so that a model's text is not lost to them."""

import re

from ..spec.patterns import capitalized, is_ended
from .reading import Reading
from .scanner import Item

_SPACES = re.compile(r"[ \t]+")


def tidied(reading: Reading, template: str) -> str:
    """Values stay as they are written. A text gets a last full stop only where the template answer is ended too."""
    text, parts, before = reading.text, [], None
    for item in reading.items:
        if before and item.start < before.end:  # the second word of a contraction
            parts.append(text[before.end : item.end])
        else:
            gap, written = _SPACES.sub(" ", text[before.end : item.start]) if before else "", reading.written(item)
            if item.key in (",", ".") and not item.hits and not text[item.end : item.end + 1].isdigit():
                gap = gap.strip(" ")
            elif before and before.key == "," and not before.hits and written[0].isalpha():
                gap = gap or " "
            is_name = any(fact.slot.type not in ("enum", "bool") for fact, _ in item.hits) or not written.islower()
            starts = not before or (gap and before.sentence < item.sentence and _surely_ends(text, before))
            parts += [gap, capitalized(written) if starts and not is_name else written]
        before = item
    tidy = "".join(parts) + text[before.end if before else 0 :].rstrip()
    return tidy + "." * (tidy[-1:].isalnum() and is_ended(template))


def _surely_ends(text: str, stop: Item) -> bool:
    """In many languages, a number with a full stop is an ordinal."""
    return stop.key != "..." and not text[: stop.start][-1:].isdigit()
