"""Chooses the stand-in values. A model takes one that is also in its shots for the shot's, and copies its facts."""

import re
from collections import Counter

from ...compiler.spec.bundle import Slot
from .alignment import Aligned
from .study import Study

_SAMPLES = 3
_FEWEST_EXAMPLES = 3


def choose_samples(study: Study, examples: list[Aligned]) -> list[Aligned]:
    """Returns the examples, less any that had to give up its value for a sample."""
    slots = [slot for slot in study.slots.values() if slot.delex and not slot.negated]
    for slot in slots:
        if not _unshown(study, slot, examples):
            fewer = ([text for text in examples if text is not spare] for spare in _spares(slot, examples))
            examples = next((rest for rest in fewer if _unshown(study, slot, rest)), examples)
    for slot in slots:
        slot.samples = sorted(_unshown(study, slot, examples), key=lambda v: _awkwardness(study, slot, v))[:_SAMPLES]
        if not slot.samples:
            study.todo("slot", slot.name, "every value is in an example; add a `sample` that is in none")
    return examples


def _spares(slot: Slot, examples: list[Aligned]) -> list[Aligned]:
    """The examples of the slot that neither their act nor any of their slots would miss."""
    acts = Counter(text.pair.mr[0].name for text in examples)
    shown = Counter(name for text in examples for name in {leaf.slot for leaf in text.leaves})
    showing = [text for text in examples if any(leaf.slot == slot.name for leaf in text.leaves)]
    return [
        text
        for text in showing
        if acts[text.pair.mr[0].name] > _FEWEST_EXAMPLES and all(shown[leaf.slot] > 1 for leaf in text.leaves)
    ]


def _unshown(study: Study, slot: Slot, examples: list[Aligned]) -> list[str]:
    shown = " ".join(["", *(unit.key for text in examples for unit in text.units), ""])
    seen = [value for value, _ in study.values[slot.name].most_common(200) if value.isprintable()]
    made = [_with_other_digit(value, step) for step in (1, 2, 3) for value in seen[:3]]
    values = [value for value in dict.fromkeys(seen + made) if f" {study.wording.key(value)} " not in shown]
    return [value for value in values if slot.type != "number" or (value[-1:].isdigit() and value not in ("0", "1"))]


def _with_other_digit(value: str, step: int) -> str:
    """A made-up value of the same form. Only the last digit changes, so that a time stays a time."""
    return re.sub(r"\d(?=\D*$)", lambda digit: str((int(digit[0]) + step) % 10), value)


def _awkwardness(study: Study, slot: Slot, value: str) -> tuple[bool, bool, bool]:
    """A model picks apart a stand-in such as "Thai Time Restaurant"."""
    wording, keys = study.wording, study.wording.key(value).split()
    meaningful = study.value_words.union(*study.slot_words.values(), [wording.key(study.noun)])
    mixed = len(keys) > 1 and any(key in meaningful or not wording.is_content(key) for key in keys)
    return value not in study.values[slot.name], mixed, len(keys) > 3
