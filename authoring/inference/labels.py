"""Names as words: `pricerange` as "price range", and `addr` as "address"."""

from collections import Counter
from functools import cache

from .wording import Wording

_LONGEST_NAME = 40  # bounds the time to cut one
_FULL_FORM_RATIO = 3  # a short form that the texts use nearly as often is a word of its own
_UNKNOWN_LETTER_COST = 0.4  # against 1 for a word, so that cutting off a known word of three letters pays


def label_of(name: str, used: Counter[str], wording: Wording) -> str:
    """`used` counts the words of the texts."""
    return " ".join(_split(part, used, wording) for part in name.replace("_", " ").split()) or name


def _split(name: str, used: Counter[str], wording: Wording) -> str:
    """Returns the cheapest cut into words. A word that no text uses is dear, and the more so the longer it is."""

    def is_known(word: str) -> bool:
        is_listed = wording.key(word) in used or wording.has(word, "function", "verb", "negator", "plain", "relator")
        return is_listed and (len(word) > 2 or not wording.has(word, "content"))

    @cache
    def cheapest(rest: str) -> tuple[float, tuple[str, ...]]:
        options: list[tuple[float, tuple[str, ...]]] = [] if rest else [(0.0, ())]
        for word in (rest[:cut] for cut in range(2, len(rest) + 1) if cut > 3 or is_known(rest[:cut])):
            cost, words = cheapest(rest[len(word) :])
            options.append((cost + 1 + (0 if is_known(word) else _UNKNOWN_LETTER_COST * len(word)), (word, *words)))
        return min(options, default=(float("inf"), (rest,)))

    words = cheapest(name)[1] if len(name) <= _LONGEST_NAME else (name,)
    # "for" and "ecast" is no reading of "forecast".
    if len(words) > 1 and (all(map(is_known, words)) or any(is_known(word) and len(word) > 3 for word in words)):
        return " ".join(words)
    least = max(1, _FULL_FORM_RATIO * used[wording.key(name)])
    longer = (key for key, n in used.most_common() if n > least and key.startswith(name) and key[len(name) + 2 :])
    return next((key for key in longer if len(name) > 2 and wording.has(key, "nominal")), name)
