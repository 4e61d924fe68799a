"""Seeded MRs drawn from a spec."""

from random import Random

from ...dsl.mr import MR, Node, Special, Value
from ..spec.bundle import Slot
from ..spec.forms import spare_values
from ..spec.language import number_of
from .standins import StandIns

_MAX_NESTING = 4


class Sampler:
    """Every MR that it returns is valid."""

    def __init__(self, stand_ins: StandIns, seed: int = 0) -> None:
        self.stand_ins, self.bundle = stand_ins, stand_ins.bundle
        self.random = Random(seed)

    def plausible(self) -> MR:
        """Like real traffic: the structure of an example, with other values."""
        examples = self.stand_ins.examples
        return self.varied(self.random.choice(examples).mr) if examples else self.arbitrary()

    def varied(self, mr: MR) -> MR:
        """`mr` with other values. Equal values stay equal, and those that decide the sentence's form stay."""
        drawn: dict[tuple[str, Value], Value] = {}

        def vary(node: Node, parent: Slot | None) -> Node:
            slot = self.bundle.child(parent, node.name) if node.kind == "slot" else None
            if slot is None or node.children:
                return node._replace(children=tuple(vary(child, slot) for child in node.children))
            if (slot.name, node.value) not in drawn:
                others = [self._like(slot, node.value) for _ in range(5)]
                drawn[slot.name, node.value] = next((v for v in others if v not in drawn.values()), others[0])
            return node._replace(value=drawn[slot.name, node.value])

        return tuple(vary(node, None) for node in mr)

    def _like(self, slot: Slot, value: Value) -> Value:
        listed = slot.values.get(value) if isinstance(value, str) else None
        if isinstance(value, Special) or slot.silent or (listed and listed.cues):
            return value
        class_of = self.stand_ins.shapes.values.class_of
        if isinstance(value, str) and (group := class_of(slot.name, value)):
            return self.random.choice([value, *(v for v in self._known(slot) if class_of(slot.name, v) == group)])
        return value if slot.classes and slot.frame else self.value(slot)

    def arbitrary(self, act: str | None = None) -> MR:
        """One act with any slots that it may take, for finding the combinations that an author overlooked."""
        name = act or self.random.choice(list(self.bundle.acts))
        takes = self.bundle.acts[name].slots
        if takes is None:
            parts = {part for slot in self.bundle.slots.values() for part in slot.children}
            takes = {slot: False for slot in self.bundle.slots if "." not in slot and slot not in parts}
        return (Node(name, None, self._slots(takes, None, 0), "act"),)

    def _slots(self, takes: dict[str, bool], parent: Slot | None, depth: int) -> MR:
        optional = [name for name, required in takes.items() if not required]
        fewest = 0 if len(optional) < len(takes) or not optional else 1
        chosen = self.random.sample(optional, self.random.randint(fewest, min(len(optional), 4)))
        return tuple(self._slot(name, parent, depth) for name, required in takes.items() if required or name in chosen)

    def _slot(self, name: str, parent: Slot | None, depth: int) -> Node:
        slot = self.bundle.child(parent, name)
        if slot.type != "nested":
            return Node(name, self.value(slot))
        if depth >= _MAX_NESTING:
            return Node(name, Special.UNKNOWN)
        return Node(name, None, self._slots(slot.children, slot, depth + 1))

    def value(self, slot: Slot) -> Value:
        if slot.type == "bool":
            return self.random.random() < 0.5
        if slot.is_list:
            return tuple(dict.fromkeys(self._item(slot) for _ in range(self.random.randint(1, 3))))
        return self._item(slot)

    def _known(self, slot: Slot) -> list[str]:
        return list(dict.fromkeys([*slot.samples, *slot.values, *self.stand_ins.seen_values.get(slot.name, ())]))

    def _item(self, slot: Slot) -> str:
        known = self._known(slot)
        known += spare_values(slot, 12 if slot.form != "verbatim" or not known else 0)
        if slot.type == "number" and not any("." in value for value in known):
            numbers = [int(number) for value in known if (number := number_of(value)) is not None] or [1, 99]
            return str(self.random.randint(min(numbers), max(numbers)))
        return self.random.choice(known) if known else f"{slot.label.title()} {self.random.choice('BCDFGKMPRT')}"
