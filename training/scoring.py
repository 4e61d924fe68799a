"""Scores a model on held-out MRs."""

from collections.abc import Sequence
from statistics import fmean, median
from time import perf_counter

from ..compiler.spec.bundle import Part
from ..evaluation.cases import Case
from ..evaluation.estimates import bleu
from ..runtime.requests import Request
from ..runtime.sources.beams import WAVES, Student
from ..runtime.student.reconstruction import Reconstructor
from ..runtime.student.trees import tree_matches

_TIMED = 20


class Scores(Part):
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


def score_of(student: Student, cases: Sequence[Case], reconstructor: Reconstructor, fully: bool = True) -> Scores:
    domain = student.domain
    requests = [Request.of(domain, case.mr, case.query) for case in cases]

    def share(flags: Sequence[object]) -> float:
        return 100 * sum(map(bool, flags)) / len(requests)

    def read_back(texts: dict[int, str]) -> list[bool]:
        return reconstructor.reconstructs([(requests[at].mr, text) for at, text in texts.items()])

    first = {at: answer.text for at, answer in enumerate(student.answers(requests, WAVES[:1])) if answer}
    exact = read_back(first)
    scores = Scores(first_try=share(list(first.values())), first_reconstructed=share(exact))
    if student.representation.writes_tree:
        scores.tree_accuracy = 100 * _tree_accuracy(student, requests)
    if not fully:
        return scores
    rest = [at for at in range(len(requests)) if at not in first]
    retried = student.answers([requests[at] for at in rest], WAVES[1:])
    later = {at: answer.text for at, answer in zip(rest, retried, strict=True) if answer}
    texts = first | later
    scores.answered, scores.reconstructed = share(list(texts.values())), share(exact + read_back(later))
    if overlap := bleu((texts.get(at, ""), case.references) for at, case in enumerate(cases)):
        scores.bleu = overlap.value
    scores.milliseconds = median(_milliseconds(student, request) for request in requests[:_TIMED])
    return scores


def _tree_accuracy(student: Student, requests: Sequence[Request]) -> float:
    sources = [student.representation.question(request.mr, request.query).source for request in requests]
    return fmean(
        bool(found) and tree_matches(student.domain, request.shape.lexicalized, found[0].words)
        for request, found in zip(requests, student.model.write(sources), strict=True)
    )


def _milliseconds(student: Student, request: Request) -> float:
    start = perf_counter()
    student.answers([request])
    return 1000 * (perf_counter() - start)
