"""Templates speak slots in the order of their declaration, so that is made the order of the texts."""

from collections import defaultdict
from itertools import groupby
from statistics import mean

from .study import Study


def order_slots(study: Study) -> None:
    places: dict[str, list[float]] = defaultdict(list)
    sequences: dict[str, list[list[str]]] = defaultdict(list)
    for text in study.texts:
        mentions = [unit.leaves[0] for unit in text.units if unit.leaves]
        for at, leaf in enumerate(mentions):
            places[leaf.top].append((at + 0.5) / len(mentions))
        for (top, _), parts in groupby(mentions, lambda leaf: (leaf.top, leaf.act)):
            sequences[top].append([leaf.slot for leaf in parts])

    def place(name: str) -> tuple[bool, bool, bool, float]:
        leads = name in (study.subject, study.kind, study.count, *study.deciding)
        return name in study.negations, name != study.subject, not leads, mean(places[name] or [1])

    study.slots = {name: study.slots[name] for name in sorted(study.slots, key=place)}
    for name, slot in study.slots.items():
        order = _merged([*sorted(sequences[name], key=len, reverse=True), list(slot.children)])
        slot.children = {part: False for part in order if part in slot.children}


def _merged(sequences: list[list[str]]) -> list[str]:
    """One order for a slot's parts. A part that is new goes right after the one that it follows: "May" and "9"."""
    order: list[str] = []
    for sequence in sequences:
        at = 0
        for part in sequence:
            if part not in order:
                order.insert(at, part)
            at = order.index(part) + 1
    return order
