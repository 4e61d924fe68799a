"""Names as words: `pricerange` as "price range", and `addr` as "address"."""

from collections import Counter
from functools import cache

from .study import Study, commonest

_LONGEST_NAME = 40


def infer_labels(study: Study, spellings: dict[str, str]) -> None:
    wording = study.wording
    known = {unit.key for text in study.texts for unit in text.units if not unit.leaves}
    known |= wording.tokenizer.function | wording.verbs | wording.negators | wording.plain | wording.relators
    for kind, names in (("slot", study.slots), ("act", study.acts)):
        for name in names:
            parts = spellings.get(name, name).replace("_", " ").split() or [name]
            study.name_words[kind, name] = [word for part in parts for word in _split(study, part, known)]
    for name, slot in study.slots.items():
        words = study.name_words["slot", name]
        words[:] = [_spelled_out(study, name, word) for word in words]
        slot.label = " ".join(words)
        if slot.type == "text" and not study.values[name] and _starts_with_verb(study, words):
            slot.type = "bool"
    for name, act in study.acts.items():
        act.text = " ".join(study.name_words["act", name])


def _starts_with_verb(study: Study, words: list[str]) -> bool:
    first = study.wording.key(words[0])
    return len(words) > 1 and (first in study.wording.auxiliaries or first in study.wording.verbs)


def _split(study: Study, name: str, known: set[str]) -> list[str]:
    """The cheapest cut into words. A word that no text uses is dear, and the more so the longer it is."""

    def is_known(word: str) -> bool:
        return study.wording.key(word) in known and (len(word) > 2 or not study.wording.is_content(word))

    def cost_of(word: str) -> float:
        return 1 if is_known(word) else 1 + 0.4 * len(word)

    @cache
    def cheapest(rest: str) -> tuple[float, tuple[str, ...]]:
        options: list[tuple[float, tuple[str, ...]]] = [(cost_of(rest), (rest,))] if is_known(rest) or rest[3:] else []
        for cut in range(2, len(rest) - 1):
            if is_known(rest[:cut]) or cut > 3:
                cost, words = cheapest(rest[cut:])
                options.append((cost + cost_of(rest[:cut]), (rest[:cut], *words)))
        return min(options, default=(float("inf"), (rest,)))

    words = cheapest(name)[1] if len(name) <= _LONGEST_NAME else (name,)
    # "for" and "ecast" is no reading of "forecast".
    sound = all(map(is_known, words)) or (min(map(len, words)) > 1 and any(is_known(w) and len(w) > 3 for w in words))
    return list(words) if sound else [name]


def _spelled_out(study: Study, slot: str, word: str) -> str:
    """The word of the slot's texts that `word` is short for."""
    longer = Counter(
        key
        for text in study.texts
        if any(leaf.slot == slot for leaf in text.leaves)
        for key in text.words
        if key.startswith(word) and len(key) > len(word) + 2 and not study.wording.is_participle(key)
    )
    best = commonest(longer) if len(word) > 2 and study.wording.is_noun(word) else None
    return best if best and longer[best] > 3 * study.frequency[study.wording.key(word)] else word
