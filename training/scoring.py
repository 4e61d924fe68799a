"""Scores a model on held-out MRs."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, median
from time import perf_counter

from ..compiler.bundle import Record
from ..evaluation.estimates import Bleu
from ..runtime.answers import Job
from ..runtime.judge import Judge
from ..runtime.scorers.registry import Scorers
from ..runtime.student.answering import WAVES, Student
from ..runtime.student.engines import Model
from ..runtime.student.reconstruction import Reconstructor
from ..runtime.student.representations import Representation
from ..runtime.student.trees import tree_matches
from .material import Request

_TIMED = 20


class Scores(Record):
    """Shares are percentages of all the held-out MRs."""

    first_try: float  # the greedy text passes the checks
    first_reconstructed: float  # it passes, and the MR is read back from it
    answered: float | None = None  # any of the tries that `generate` makes has a text that passes
    reconstructed: float | None = None
    tree_accuracy: float | None = None  # of the greedy text, for structured output
    bleu: float | None = None  # where there are references; an MR without an answer counts as an empty text
    milliseconds: float | None = None  # the median for one checked answer

    @property
    def merit(self) -> tuple[float, float]:
        """What one student is compared with another by."""
        return self.answered or 0, self.first_try


def score_of(student: Student, requests: Sequence[Request], reconstructor: Reconstructor, fully: bool = True) -> Scores:
    domain = student.domain
    jobs = [Job(mr, domain.shapes.of(mr), query, 0, ("student",)) for mr, query, _ in requests]

    def share(flags: Sequence[object]) -> float:
        return 100 * sum(map(bool, flags)) / len(jobs)

    def read_back(texts: dict[int, str]) -> list[bool]:
        return reconstructor.reconstructs([(jobs[at].mr, text) for at, text in texts.items()])

    first = {at: answer.text for at, answer in enumerate(student.answers(jobs, WAVES[:1])) if answer}
    exact = read_back(first)
    scores = Scores(first_try=share(list(first.values())), first_reconstructed=share(exact))
    if student.representation.writes_tree:
        scores.tree_accuracy = 100 * _tree_accuracy(student, jobs)
    if not fully:
        return scores
    rest = [at for at in range(len(jobs)) if at not in first]
    retried = student.answers([jobs[at] for at in rest], WAVES[1:])
    later = {at: answer.text for at, answer in zip(rest, retried, strict=True) if answer}
    texts, bleu = first | later, Bleu()
    scores.answered, scores.reconstructed = share(list(texts.values())), share(exact + read_back(later))
    if counts := [bleu.counts(texts.get(at, ""), r.references) for at, r in enumerate(requests) if r.references]:
        scores.bleu = bleu.figure(counts).value
    scores.milliseconds = median(_milliseconds(student, job) for job in jobs[:_TIMED])
    return scores


def _tree_accuracy(student: Student, jobs: Sequence[Job]) -> float:
    written = student.model.write([student.representation.question(job.mr, job.query).source for job in jobs])
    pairs = zip(jobs, written, strict=True)
    return fmean(
        bool(found) and tree_matches(student.domain, job.shape.lexicalized, found[0].words) for job, found in pairs
    )


def _milliseconds(student: Student, job: Job) -> float:
    start = perf_counter()
    student.answer(job)
    return 1000 * (perf_counter() - start)


def score(
    representation: Representation,
    judge: Judge,
    requests: Sequence[Request],
    reconstructor: Path,
    model: Path,
    fully: bool,
) -> Scores:
    student = Student(Scorers(judge), representation, Model(model))
    return score_of(student, requests, Reconstructor(judge.domain, Model(reconstructor)), fully)
