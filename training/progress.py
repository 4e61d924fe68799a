"""Says which stage is running, and how long the whole run has left."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from time import monotonic, process_time
from typing import NamedTuple

REPORT_SECONDS = 10

Advance = Callable[..., None]  # called after each step of a stage, with any details to show


class Spent(NamedTuple):
    seconds: float
    cpu_seconds: float


def every(seconds: float) -> Callable[[], bool]:
    """Returns a function that is true whenever this long has passed since it last was."""
    last = monotonic()

    def is_due() -> bool:
        nonlocal last
        if due := monotonic() - last >= seconds:
            last = monotonic()
        return due

    return is_due


class Progress:
    """`costs` holds the work of each stage, in order and in one rough unit. A unit's time is measured on the way."""

    def __init__(self, note: Callable[[str], None], costs: dict[str, float]) -> None:
        self.note, self.costs = note, costs
        self.spent: dict[str, Spent] = {}

    def title(self, stage: str) -> str:
        return f"[{list(self.costs).index(stage) + 1}/{len(self.costs)}] {stage}"

    @contextmanager
    def running(self, stage: str, steps: int) -> Iterator[Advance]:
        began, cpu_began, is_due, counter = monotonic(), process_time(), every(REPORT_SECONDS), count(1)
        done = sum(self.costs[name] for name in self.spent)
        left = sum(list(self.costs.values())[list(self.costs).index(stage) :])

        def advance(*details: str) -> None:
            step = next(counter)
            if is_due():
                part = self.costs[stage] * step / steps
                elapsed = sum(spent.seconds for spent in self.spent.values()) + monotonic() - began
                minutes = max(1, round(elapsed / (done + part) * (left - part) / 60))
                self.note(", ".join([f"  {step:,} of {steps:,}", *details, f"about {minutes} min left in all"]))

        self.note(self.title(stage))
        yield advance
        self.spent[stage] = Spent(monotonic() - began, process_time() - cpu_began)
