"""The figures of one run."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..compiler.domain import Domain
from ..runtime.requests import SOURCES
from .estimates import Figure, bleu, complement, distinct, ratio, share
from .grades import Grade, Graded
from .records import Record

Figures = dict[str, Figure]

METRICS = (
    *("perf", "sacc", "ser", "dac", "pass", "bleu", "distinct_1", "distinct_2", "as_template"),
    *("latency_p50", "latency_p95", "samples", "reconstruction", *SOURCES),
)


class Metric(NamedTuple):
    """A further measure, such as reconstruction accuracy. It gives each answer a number from 0 to 1."""

    name: str
    judge: str  # who or what decides, for the report
    measure: Callable[[Sequence[Record]], Sequence[float]]


def reconstruction(domain: Domain, student: Path) -> Metric:
    """Returns Heidari et al.'s measure: whether a model reads the MR back from the answer."""
    from ..runtime.student.reconstruction import open_reconstructor

    reconstructor = open_reconstructor(domain, student)
    return Metric(
        "reconstruction",
        f"the reconstruction model in {student.name}",
        lambda records: reconstructor.reconstructs([(domain.read(record.mr), record.text) for record in records]),
    )


def accuracy(rows: Sequence[Graded]) -> Figures:
    errors = ratio([(row.answer.slot_errors, row.answer.slots) for row in rows])
    return {
        "perf": share([row.perfect for row in rows]),
        "sacc": complement(errors),
        "ser": errors,
        "dac": share([row.answer.right_act for row in rows]),
        "pass": share([row.by_model and not row.answer.problems for row in rows]),
    }


def accuracy_and_templates(rows: Sequence[Graded]) -> Figures:
    return accuracy(rows) | {"template": share([not row.by_model for row in rows])}


def accuracy_before_ranking(rows: Sequence[Graded]) -> Figures:
    """Returns the accuracy over every sample, repeats included, which a random pick would have."""
    drawn = [row.samples for row in rows if row.samples]
    if not drawn:
        return {}

    def mean(count: Callable[[Grade], float], among: Callable[[Grade], float] = lambda _: 1) -> Figure:
        return ratio([(sum(map(count, grades)), sum(map(among, grades))) for grades in drawn])

    errors = mean(lambda grade: grade.slot_errors, lambda grade: grade.slots)
    return {
        "perf": mean(lambda grade: grade.perfect),
        "sacc": complement(errors),
        "ser": errors,
        "dac": mean(lambda grade: grade.right_act),
        "pass": mean(lambda grade: not grade.problems),
    }


def wording(rows: Sequence[Graded]) -> Figures:
    records, figures = [row.record for row in rows], {}
    if overlap := bleu((record.text, record.references) for record in records):
        figures["bleu"] = overlap
    figures |= {f"distinct_{n}": distinct([record.text for record in records], n) for n in (1, 2)}
    if alike := [row.equals_template for row in rows if row.by_model]:
        figures["as_template"] = share(alike)
    return figures


def cost(records: Sequence[Record]) -> Figures:
    sources = Counter(record.source for record in records)
    figures = {source: share([r.source == source for r in records]) for source in dict.fromkeys([*SOURCES, *sources])}
    if seconds := [record.seconds for record in records if record.seconds is not None]:
        figures |= {f"latency_p{rank}": Figure(1000 * float(np.percentile(seconds, rank))) for rank in (50, 95)}
    if samples := [len(record.samples) for record in records if record.samples]:
        figures["samples"] = Figure(float(np.mean(samples)))
    return figures
