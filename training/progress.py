"""Says which stage is running, and how long the whole run has left."""

from collections.abc import Callable
from time import monotonic, process_time
from typing import NamedTuple

_REPORT_SECONDS = 10


class Spent(NamedTuple):
    seconds: float
    cpu_seconds: float


class Progress:
    """`costs` holds the work of each stage, in one rough unit. The time that a unit takes is measured on the way."""

    def __init__(self, note: Callable[[str], None], costs: dict[str, float]) -> None:
        self.note, self.costs = note, costs
        self.spent: dict[str, Spent] = {}
        self._left, self._done = sum(costs.values()), 0.0
        self._stage, self._count, self._total = "", 0, 1
        self._began = self._reported = monotonic()
        self._cpu_began = process_time()

    def skip(self, stage: str) -> None:
        self._left -= self.costs[stage]
        self.note(f"{self._title(stage)}: done in an earlier run")

    def begin(self, stage: str, total: int) -> None:
        self._stage, self._count, self._total = stage, 0, max(1, total)
        self._began, self._reported, self._cpu_began = monotonic(), monotonic(), process_time()
        self.note(self._title(stage))

    def advance(self, detail: str = "") -> None:
        self._count += 1
        if (now := monotonic()) - self._reported < _REPORT_SECONDS:
            return
        self._reported = now
        part = self.costs[self._stage] * self._count / self._total
        elapsed = sum(spent.seconds for spent in self.spent.values()) + now - self._began
        minutes = elapsed / max(self._done + part, 1e-9) * (self._left - part) / 60
        parts = [f"  {self._count:,} of {self._total:,}", detail, f"about {max(1, round(minutes))} min left in all"]
        self.note(", ".join(filter(None, parts)))

    def end(self) -> None:
        self.spent[self._stage] = Spent(monotonic() - self._began, process_time() - self._cpu_began)
        self._done += self.costs[self._stage]
        self._left -= self.costs[self._stage]

    def _title(self, stage: str) -> str:
        return f"[{list(self.costs).index(stage) + 1}/{len(self.costs)}] {stage}"
