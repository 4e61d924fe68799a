"""Which shapes a phrasebook should hold, in which order, and how much of the traffic it covers."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from ..compiler.meaning.shapes import Shape
from ..dsl.diagnostics import NlgcError
from ..dsl.mr import MR
from ..runtime.answers import Answer
from ..runtime.assembly import Runtime
from ..runtime.requests import Request
from ..runtime.sources.composition import parts_of

_SAMPLED_WEIGHT = 0.1  # at most, of one MR drawn from the spec beside one from traffic
# Taken off each count, as in absolute discounting: a shape that was seen once is mostly never seen again.
_DISCOUNT = 0.75
_WHOLE_WEIGHT = 0.25  # of a shape that its parts would answer too, if less fluently


class Demand:
    """How often each shape is asked for, whole or as a part of another. It holds stand-ins in place of values."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime, self.domain = runtime, runtime.domain
        self.requests = 0
        self.shapes: dict[str, Shape] = {}
        self.wholes = Counter[str]()
        self.seen = Counter[str]()  # the requests that a shape is the whole or a part of
        self.parts: dict[str, list[str]] = {}

    def add(self, mr: MR) -> None:
        self.requests += 1
        if (shape := self.domain.shapes.of(mr)).policy != "checked":
            return
        key = self._keep(shape)
        if key not in self.parts:
            parts = parts_of(self.domain, self.shapes[key].lexicalized)
            self.parts[key] = list(dict.fromkeys(map(self._keep, parts))) if all(map(self._is_valid, parts)) else []
        self.wholes[key] += 1
        self.seen.update({key, *self.parts[key]})

    def _keep(self, shape: Shape) -> str:
        if (key := shape.identity) not in self.shapes:
            self.shapes[key] = self.domain.stand_ins.of(shape)
        return key

    def _is_valid(self, part: Shape) -> bool:
        """A part can lack a required slot, whose value the act before it has given."""
        try:
            return bool(self.domain.validator.read_spoken(part.lexicalized))
        except NlgcError:
            return False

    def weights(self) -> dict[str, float]:
        """Returns about how many new requests each shape would answer. A part has a share of each MR that needs it."""
        weights = defaultdict[str, float](float)
        for key, count in self.wholes.items():
            for part in self.parts[key]:
                weights[part] += count / len(self.parts[key])
            if key not in self.parts[key]:
                weights[key] += count * (_WHOLE_WEIGHT if self.parts[key] else 1)
        return {key: weight * (1 - _DISCOUNT / self.seen[key]) for key, weight in weights.items()}


def sampled_demand(runtime: Runtime, count: int, seed: int) -> Demand:
    """Returns the likely demand from the spec alone: its examples, and `count` MRs like them."""
    demand, sampler = Demand(runtime), runtime.domain.sampler(seed)
    for example in runtime.domain.examples if count else ():
        demand.add(example.mr)
    for _ in range(count):
        demand.add(sampler.plausible())
    return demand


def by_need(traffic: Demand, sampled: Demand) -> list[Shape]:
    """Returns the shapes to store, those that add the most coverage first."""
    scale = _SAMPLED_WEIGHT * min(1, (traffic.requests or 1) / (sampled.requests or 1))
    weights = defaultdict(float, traffic.weights())
    for key, weight in sampled.weights().items():
        weights[key] += scale * weight
    shapes = sampled.shapes | traffic.shapes
    return [shapes[key] for key in sorted(weights, key=lambda key: (-weights[key], len(key), key))]


class Coverage(NamedTuple):
    requests: int
    whole: int
    composed: int
    # Leave-one-out: the requests whose answer rests only on shapes that some other request asks for too.
    expected: int

    def summary(self, file: Path | None) -> str:
        """Returns the shares in words. `file` is where the requests came from, if they were not sampled."""
        requests, whole, composed, expected = self
        if not requests:
            return f"no rows in {file}" if file else "no MRs to measure coverage on"
        known, new = ("MRs of the input", "traffic") if file else ("sampled MRs", "samples")
        return (
            f"answers {(whole + composed) / requests:.0%} of {requests:,} {known}: "
            f"{whole / requests:.0%} whole, {composed / requests:.0%} composed\n"
            f"expected coverage of new {new}: {expected / requests:.0%}"
        )


def coverage_of(demand: Demand, others: Demand | None = None) -> Coverage:
    """Returns how many of the requests the phrasebook answers now. `others` are further MRs that it was filled for."""
    stored, counts = demand.runtime.stored, Counter[str]()
    demand.runtime.file.refresh()

    def recurs(key: str) -> bool:
        return demand.seen[key] > 1 or bool(others and others.seen[key])

    for key, count in demand.wholes.items():
        if not isinstance(answer := stored.answer_one(Request(demand.shapes[key])), Answer):
            continue
        counts["composed" if answer.composed else "whole"] += count
        parts = demand.parts[key]
        by_parts = parts and all(recurs(part) and stored.patterns(demand.shapes[part]) for part in parts)
        counts["expected"] += count if recurs(key) or by_parts else 0
    return Coverage(demand.requests, counts["whole"], counts["composed"], counts["expected"])
