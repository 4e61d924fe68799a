"""Plausible MRs that nobody supplied: known ones, recombined and given other values."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from ..compiler.domain import Domain
from ..dsl.diagnostics import NlgcError
from ..dsl.mr import MR, Node, acts_of, write_mr

_FEW = 3  # an act that is shown less often than this is also drawn from the spec alone
_TRIES = 5


def invented_mrs(domain: Domain, models: Sequence[tuple[MR, str | None]], seed: int) -> Iterator[tuple[MR, str | None]]:
    """Yields endless valid MRs like `models`, each with the query of its model if that still fits."""
    mixer = _Mixer(domain, [mr for mr, _ in models], seed)
    sampler, random = mixer.sampler, mixer.random
    shown = Counter(act.name for mr, _ in models for act in acts_of(mr))
    rare = [name for name in domain.bundle.acts if shown[name] < _FEW]
    while True:
        if not models or random.random() < 0.5 * len(rare) / len(domain.bundle.acts):
            yield sampler.arbitrary(random.choice(rare)), None
            continue
        model, query = random.choice(models)
        mr = mixer.mixed(model)
        # Values that are placeholders in a query may change under it; any other change could make it absurd.
        if query and domain.bundle.prompt.query and random.random() < 0.5:
            yield model, query
        else:
            yield sampler.varied(mr) if random.random() < 0.7 else mr, None


class _Mixer:
    def __init__(self, domain: Domain, models: list[MR], seed: int) -> None:
        self.domain, self.sampler = domain, domain.sampler(seed)
        self.random = self.sampler.random
        self.donors: dict[str, list[MR]] = {}
        for act in (act for mr in models for act in acts_of(mr)):
            self.donors.setdefault(act.name, []).append(act.children)

    def mixed(self, mr: MR) -> MR:
        for _ in range(self.random.randint(1, 3)):
            change = self.random.choice([self._dropped, self._grafted, self._swapped, self._reframed])
            try:
                mr = self.domain.validator.read(write_mr(change(mr, self.random.choice(acts_of(mr)))))
            except NlgcError:  # the spec forbids this combination
                continue
        return mr

    def _dropped(self, mr: MR, act: Node) -> MR:
        if len({slot.name for slot in act.children if self._is_content(slot)}) < 2:
            return mr
        name = self.random.choice([slot.name for slot in act.children if self._is_content(slot)])
        return _with_slots(mr, lambda a: tuple(s for s in a.children if a is not act or s.name != name))

    def _grafted(self, mr: MR, act: Node) -> MR:
        """Adds a slot that has been seen beside the act's own."""
        names = {slot.name for slot in act.children}
        new = [slot for slot in self._donor(act) if slot.name not in names and self._is_content(slot)]
        if not new or len(names) < len(act.children):  # the things of a comparison must keep the same slots
            return mr
        added = self.random.choice(new)
        return _with_slots(mr, lambda a: (*a.children, added) if a is act else a.children)

    def _swapped(self, mr: MR, act: Node) -> MR:
        """Takes another act's values for the slots that the two share."""
        donor, names = {slot.name: slot for slot in self._donor(act)}, [slot.name for slot in act.children]
        swaps = {s: donor.get(s.name, s) for s in act.children if self._is_content(s) and names.count(s.name) == 1}
        return _with_slots(mr, lambda a: tuple(swaps.get(slot, slot) for slot in a.children))

    def _reframed(self, mr: MR, act: Node) -> MR:
        """Changes a time or place, wherever the MR has it."""
        slots = self.domain.bundle.slots
        frames = {slots[slot.name].frame: slot for slot in self._donor(act) if slots[slot.name].shared}
        swaps = {s: frames[slots[s.name].frame] for s in act.children if slots[s.name].frame in frames.keys() - {""}}
        return _with_slots(mr, lambda a: tuple(dict.fromkeys(swaps.get(slot, slot) for slot in a.children)))

    def _donor(self, act: Node) -> MR:
        """Returns the slots of a known act of this name, likely one that has much in common with it."""
        names = {slot.name for slot in act.children if self._is_content(slot)}
        drawn = self.random.choices(self.donors[act.name], k=_TRIES)
        return max(drawn, key=lambda slots: len(names & {slot.name for slot in slots}))

    def _is_content(self, node: Node) -> bool:
        slot = self.domain.bundle.slots[node.name]
        return not (slot.frame or slot.silent or slot.shared)


def _with_slots(mr: MR, slots_of: Callable[[Node], MR]) -> MR:
    return tuple(
        node._replace(children=slots_of(node) if node.kind == "act" else _with_slots(node.children, slots_of))
        for node in mr
    )
