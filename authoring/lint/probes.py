"""The smallest MRs that show one slot with one value."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ...compiler.domain import Domain
from ...compiler.spec.bundle import Act, Slot
from ...compiler.spec.forms import spare_values
from ...compiler.spec.notes import Place
from ...dsl.mr import MR, Node, Special, Value, acts_of

_NUMBERS = ("37", "58")  # the same for every slot, so that two slots that read alike are seen to


class Probe(NamedTuple):
    mr: MR
    slot: Slot
    value: Value

    @property
    def places(self) -> list[Place]:
        key = self.value[0] if isinstance(self.value, tuple) else self.value
        return [("value", self.slot.name, str(key)), ("slot", self.slot.name), ("act", self.mr[0].name)]


class Probes:
    def __init__(self, domain: Domain) -> None:
        self.domain, self.bundle = domain, domain.bundle
        self._sampler = domain.sampler()
        self._top = dict.fromkeys([name for name in self.bundle.slots if "." not in name], False)
        self._required: dict[tuple[bool, str], MR] = {}

    def takes(self, act: Act) -> dict[str, bool]:
        return self._top if act.slots is None else act.slots

    @cached_property
    def hosts(self) -> dict[str, Act]:
        """For each slot, the act that suits it best: one that an example pairs it with, else one that lists it."""
        acts = self.bundle.acts
        hosts: dict[str, Act] = {}
        for example in self.domain.examples:
            for act in acts_of(example.mr):
                for node in act.children:
                    hosts.setdefault(node.name, acts[act.name])
        unrestricted = [act for act in acts.values() if act.slots is None][:1]
        for act in [*(act for act in acts.values() if act.slots), *unrestricted]:
            for name in self.takes(act):
                hosts.setdefault(name, act)
        return hosts

    def mr(self, act: Act, *slots: Node) -> MR:
        """Returns the act with these slots, and those that it can't do without."""
        mr = (Node(act.name, None, self._completed(act, slots), "act"),)
        return self.domain.read(mr) if act.defers else mr

    def _completed(self, owner: Act | Slot, given: MR) -> MR:
        parent = owner if isinstance(owner, Slot) else None
        if (key := (parent is None, owner.name)) not in self._required:
            takes = owner.children if isinstance(owner, Slot) else owner.slots or {}
            self._required[key] = ()  # a slot may list itself as a part
            self._required[key] = tuple(self._any(name, parent) for name, required in takes.items() if required)
        names = {node.name for node in given}
        return (*(node for node in self._required[key] if node.name not in names), *given)

    def _any(self, name: str, parent: Slot | None) -> Node:
        slot = self.bundle.child(parent, name)
        if slot.type != "nested":
            return Node(name, self._sampler.value(slot))
        parts = self._completed(slot, ())
        leaves = [part for part in slot.children if self.bundle.child(slot, part).type != "nested"]
        parts = parts or tuple(self._any(part, slot) for part in leaves[:1])
        return Node(name, None, parts) if parts else Node(name, Special.UNKNOWN)

    def values(self, slot: Slot) -> list[Value]:
        """Returns every value that the slot lists, or two that it might hold."""
        if slot.type == "bool":
            return [True, False]
        if slot.type == "number":
            items = _NUMBERS
        else:
            seen = [*slot.samples, *self.domain.stand_ins.seen_values.get(slot.name, ())]
            seen += spare_values(slot, 2) or [f"{slot.label.title()} {letter}" for letter in "BC"]
            items = list(slot.values or slot.texts.values()) or list(dict.fromkeys(seen))[:2]
        return [(item,) if slot.is_list else item for item in items]

    @cached_property
    def all(self) -> list[Probe]:
        probes: list[Probe] = []
        probed: set[str] = set()
        # Nested slots go first, so that a part is tried within its whole and not again alone.
        for name in sorted(self.hosts, key=lambda name: self.bundle.slots[name].type != "nested"):
            for node, slot, value in self._nodes(name, None, probed):
                probes.append(Probe(self.mr(self.hosts[name], node), slot, value))
        return probes

    def _nodes(self, name: str, parent: Slot | None, probed: set[str]) -> Iterator[tuple[Node, Slot, Value]]:
        slot = self.bundle.child(parent, name)
        if slot.silent or slot.name in probed or (parent and slot.type == "nested"):
            return
        probed.add(slot.name)
        if slot.type != "nested":
            yield from ((Node(name, value), slot, value) for value in self.values(slot))
        for part in slot.children:
            for node, leaf, value in self._nodes(part, slot, probed):
                yield Node(name, None, self._completed(slot, (node,))), leaf, value
