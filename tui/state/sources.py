"""Where the MRs of a review come from: a data file, a saved run, or the spec itself."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ...compiler.domain import Domain
from ...compiler.spec.bundle import Bundle
from ...dsl.diagnostics import NlgcError, fault
from ...dsl.mr import write_mr
from ...dsl.notations import MRInput
from ...evaluation.runs import Run, is_run
from ...runtime.answers import Candidate
from ...runtime.datafiles import read_rows

MAX_MRS = 1_000_000


@dataclass(slots=True, eq=False)
class Round:
    """The candidates of one round of sampling. Workers replace the list and never change it, so it needs no lock."""

    item: "ReviewItem"
    style: str | None  # None is the spec's own
    seed: int = 0
    candidates: list[Candidate] = field(default_factory=list)
    done: bool = False
    judged_by: Bundle | None = None  # the version of the spec that gave the verdicts
    error: str = ""


class Result(NamedTuple):
    """How an MR fared without a reviewer."""

    source: str
    text: str
    failures: float  # the share of its candidates that failed a check
    scores: dict[str, float]  # of the best that passed

    @classmethod
    def of(cls, source: str, text: str, candidates: list[Candidate]) -> "Result":
        passed = [candidate for candidate in candidates if candidate.verdict.ok]
        failures = 1 - len(passed) / len(candidates) if candidates else 0
        return cls(source, text, failures, passed[0].scores if passed else {})


@dataclass(slots=True, eq=False)
class ReviewItem:
    """One MR, as it came. It is read again when the spec changes."""

    mr: MRInput
    query: str | None = None
    place: str = ""  # where it came from, in words
    error: str = ""  # why its row could not be read
    record: int | None = None  # its index in the saved run
    outcome: Result | None = None
    key: str = ""
    rounds: tuple[Round, ...] = ()

    def rounds_in(self, style: str | None) -> list[Round]:
        return [round_ for round_ in self.rounds if round_.style == style]


class Input(NamedTuple):
    title: str
    items: Iterator[ReviewItem]
    run: Run | None = None


def open_source(path: Path | None, domain: Domain, samples: int, seed: int) -> Input:
    if path is None:
        sampler = domain.sampler(seed)
        sampled = (ReviewItem(write_mr(sampler.plausible()), place="sampled") for _ in range(samples))
        return Input("sampled MRs", sampled)
    if not (path.is_file() and is_run(path)):
        return Input(path.name, _limited(_rows(path, domain)))
    run = Run(path)
    if run.domain != domain.bundle.domain:
        raise fault("bad-run", f"`{path}` is a run of `{run.domain}`, and this spec is `{domain.bundle.domain}`")
    return Input(path.name, _limited(_records(run)), run)


def _rows(path: Path, domain: Domain) -> Iterator[ReviewItem]:
    for row in read_rows(path, domain.bundle):
        yield ReviewItem(row.mr or "", row.query, f"line {row.line}", row.error.summary() if row.error else "")


def _records(run: Run) -> Iterator[ReviewItem]:
    for index in range(len(run)):
        place = f"record {index + 1}"
        try:
            record = run[index]
        except NlgcError as error:
            yield ReviewItem("", place=place, error=error.summary())
        else:
            outcome = Result.of(record.source, record.text, record.candidates)
            yield ReviewItem(record.mr, record.query, place, record=index, outcome=outcome)


def _limited(items: Iterator[ReviewItem]) -> Iterator[ReviewItem]:
    for count, item in enumerate(items):
        if count == MAX_MRS:
            raise fault("too-large", f"a review takes only the first {MAX_MRS:,} MRs of a file")
        yield item
