"""Limits on figures, for failing a build."""

from collections.abc import Iterable, Iterator
from math import isfinite
from typing import NamedTuple

from ..dsl.diagnostics import fault, suggest
from .metrics import Figures


class Threshold(NamedTuple):
    metric: str
    limit: float
    is_least: bool


def read_threshold(text: str, is_least: bool, metrics: Iterable[str]) -> Threshold:
    name, _, number = (part.strip() for part in text.lower().partition("="))
    if name not in (known := list(metrics)):
        raise fault("bad-threshold", f"there is no metric `{name}`", hint=suggest(name, known))
    try:
        if isfinite(limit := float(number.removesuffix("%"))):
            return Threshold(name, limit, is_least)
    except ValueError:
        pass
    raise fault("bad-threshold", f"`{text}` is not a threshold", hint=f"write it as {name}=90")


def misses(thresholds: Iterable[Threshold], figures: Figures) -> Iterator[str]:
    """A figure that could not be measured misses its threshold."""
    for metric, limit, is_least in thresholds:
        if metric not in figures:
            needs = ": it needs `--against` a saved run that has some of these MRs" * (metric == "changed")
            yield f"{metric} has a threshold, and this run gives no way to measure it{needs}"
            continue
        value = round(figures[metric].value, 6)
        if value < limit if is_least else value > limit:
            yield f"{metric} is {value:g}, and must be at {'least' if is_least else 'most'} {limit:g}"
