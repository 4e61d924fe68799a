"""Checks what a model wrote for one shape, and chooses among it for one request."""

from typing import NamedTuple

from ..compiler.bundle import Ranker
from ..compiler.checks import Problem, Verdict
from ..compiler.shapes import Shape
from .answers import Candidate, Job
from .ranking import rank, scorers_of
from .scorers.registry import Scored, Scorers


class Attempt(NamedTuple):
    scored: Scored
    pattern: str


class Pool:
    """The distinct texts that a model wrote for `shown`, a shape with stand-in values."""

    def __init__(self, scorers: Scorers, shown: Shape) -> None:
        self.scorers, self.judge, self.shown = scorers, scorers.judge, shown
        self.mr = shown.lexicalized
        self.attempts: dict[str, Attempt] = {}

    @property
    def passed(self) -> int:
        return sum(attempt.scored.verdict.ok for attempt in self.attempts.values())

    def add(self, text: str, finished: bool = True, likelihood: float | None = None) -> Attempt:
        text = self.judge.domain.checker.expect(self.mr).tidied(text) if finished else text
        if text in self.attempts and not (finished and self.attempts[text].scored.likelihood is None and likelihood):
            return self.attempts[text]
        verdict = self.judge.verify(self.mr, text)
        pattern, holds = self.judge.domain.shapes.delexicalize_partly(self.shown, text)
        if not finished:
            verdict = _with(verdict, Problem("truncation", "the model was stopped here", (len(text), len(text))))
        elif verdict.ok and not holds:
            verdict = _with(verdict, Problem("placeholder", "this would not hold for other values", (0, len(text))))
        attempt = self.attempts[text] = Attempt(Scored(text, verdict, likelihood if finished else None), pattern)
        return attempt

    def ranked(self, job: Job, ranker: Ranker) -> tuple[list[Candidate], str]:
        """The candidates with the request's own values, those that pass first; and the step that decided."""
        attempts = list(self.attempts.values())
        scores = self.scorers.score(self.mr, [attempt.scored for attempt in attempts], scorers_of(ranker))
        return order_candidates([self._candidate(job, *pair) for pair in zip(attempts, scores, strict=True)], ranker)

    def _candidate(self, job: Job, attempt: Attempt, scores: dict[str, float]) -> Candidate:
        text, before = self.judge.domain.shapes.relexicalize(job.shape, attempt.pattern), attempt.scored.verdict
        verdict = before if text == attempt.scored.text else self.judge.verify(job.mr, text)
        if verdict.ok and not before.ok:
            verdict = _with(verdict, before.problems[-1]._replace(span=(len(text), len(text))))
        return Candidate(text, attempt.pattern, verdict, scores)


def order_candidates(candidates: list[Candidate], ranker: Ranker) -> tuple[list[Candidate], str]:
    """Checks gate, and the ranker orders what passes."""
    passed = [candidate for candidate in candidates if candidate.verdict.ok]
    failed = [candidate for candidate in candidates if not candidate.verdict.ok]
    ranking = rank([candidate.scores for candidate in passed], ranker)
    failed.sort(key=lambda candidate: len(candidate.verdict.problems))
    return [passed[index] for index in ranking.order] + failed, "checks" if len(passed) == 1 else ranking.decided_by


def _with(verdict: Verdict, problem: Problem) -> Verdict:
    return verdict._replace(problems=[*verdict.problems, problem])
