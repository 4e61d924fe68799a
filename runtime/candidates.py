"""Checks what a model wrote for one shape, and chooses among it for one request.

Models and scorers see a shape with stand-in values. A text must pass the gate with those, and again with the request's.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..compiler.meaning.shapes import Shape
from ..compiler.spec.bundle import Ranker, RankStep
from ..compiler.spec.patterns import placeholders_of
from ..compiler.verdicts import Problem, Verdict
from .answers import Candidate
from .gate import Gate
from .judge import CAUTION
from .ranking import SAFETY, rank, scorers_of
from .requests import Request
from .scorers.registry import Scorers


class Pool:
    """The distinct texts that a model wrote for a shape, with the stand-ins that it was shown.

    A `cautious` one takes only what the judge is sure of, and puts first what is worded most like the examples.
    """

    def __init__(self, gate: Gate, scorers: Scorers, shape: Shape, cautious: bool = False) -> None:
        self.gate, self.scorers, self.domain, self.cautious = gate, scorers, gate.domain, cautious and gate.judge.reads
        shown = self.domain.stand_ins.of(shape)
        self.shown, self.mr = shown, shown.lexicalized
        self._request = Request.of(self.domain, self.mr)
        self.candidates: dict[str, Candidate] = {}

    @property
    def passed(self) -> int:
        return sum(candidate.verdict.ok for candidate in self.candidates.values())

    @property
    def is_settled(self) -> bool:
        """Whether more candidates could give no safer one."""
        passed = [text for text, candidate in self.candidates.items() if candidate.verdict.ok]
        return not self.cautious or 1 in map(self.domain.checker.expect(self.mr).familiarity, passed)

    def add(self, text: str, finished: bool = True, likelihood: float | None = None) -> Candidate:
        text = self.domain.checker.expect(self.mr).tidied(text) if finished else text
        if (known := self.candidates.get(text)) and not (finished and known.likelihood is None and likelihood):
            return known
        [verdict] = self.gate.verdicts(self._request, [text])
        pattern, holds = self.domain.delexicalize_partly(self.shown, text)
        if not finished:
            verdict = verdict.with_problem(Problem("truncation", "the model was stopped here", (len(text), len(text))))
        elif verdict.ok and not holds:
            verdict = verdict.with_problem(
                Problem("placeholder", "this would not hold for other values", (0, len(text)))
            )
        elif verdict.ok and self.cautious and (misgiving := self.gate.judge.misgiving(self.mr, text)):
            verdict = verdict.with_problem(misgiving)
        draws = known.draws if known else ()
        self.candidates[text] = Candidate(text, pattern, verdict, {}, likelihood if finished else None, draws)
        return self.candidates[text]

    def ranked(self, request: Request, shape: Shape) -> tuple[list[Candidate], str]:
        """Returns the candidates with the values of `shape`, the request's own; and the ranking step that decided."""
        shown, ranker = list(self.candidates.values()), self.domain.bundle.ranker
        texts = [self.domain.shapes.relexicalize(shape, candidate.pattern) for candidate in shown]
        verdicts, scores = self.gate.verdicts(request, texts), self.scorers.score(self.mr, shown, scorers_of(ranker))
        candidates = []
        for before, text, verdict, row in zip(shown, texts, verdicts, scores, strict=True):
            if verdict.ok and not before.verdict.ok:
                verdict = verdict.with_problem(before.verdict.problems[-1]._replace(span=(len(text), len(text))))
            if self.cautious and verdict.ok:
                row[SAFETY] = self.domain.checker.expect(self.mr).familiarity(before.text)
            candidates.append(replace(before, text=text, verdict=verdict, scores=row))
        return order_candidates(candidates, ranker)


def order_candidates(candidates: list[Candidate], ranker: Ranker) -> tuple[list[Candidate], str]:
    """Checks gate, and the ranker orders what passes."""
    passed = [candidate for candidate in candidates if candidate.verdict.ok]
    failed = [candidate for candidate in candidates if not candidate.verdict.ok]
    if passed and all(SAFETY in candidate.scores for candidate in passed):
        ranker = Ranker(name=ranker.name, steps=[RankStep(scorers=[SAFETY]), *ranker.steps])
    ranking = rank([candidate.scores for candidate in passed], ranker)
    failed.sort(key=lambda candidate: len(candidate.verdict.problems))
    return [passed[index] for index in ranking.order] + failed, "checks" if len(passed) == 1 else ranking.decided_by


def judged_again(gate: Gate, request: Request, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Returns saved candidates with the verdicts of today's spec and phrasebook."""

    def kept(verdict: Verdict, saved: Verdict) -> Verdict:
        """The text alone shows neither that the model was stopped or is small, nor if it holds for other values."""
        unseen = {"truncation", "placeholder"} - {problem.kind for problem in verdict.problems}
        kept = [found for found in saved.problems if found.kind in unseen or (found.rule == CAUTION and verdict.ok)]
        return verdict._replace(problems=verdict.problems + kept)

    verdicts = gate.verdicts(request, [candidate.text for candidate in candidates])
    return [replace(old, verdict=kept(verdict, old.verdict)) for old, verdict in zip(candidates, verdicts, strict=True)]


def as_shown(scorers: Scorers, request: Request, candidates: Sequence[Candidate]) -> tuple[Shape, list[Candidate]]:
    """Returns the shape and the candidates with stand-in values, as scorers see them."""
    domain = scorers.domain
    shown = domain.stand_ins.of(shape := domain.shapes.for_models(request.shape))

    def pattern_of(candidate: Candidate) -> str:
        """A candidate may have been saved when the spec delexicalized other slots."""
        fits = candidate.pattern and shape.bindings.keys() >= {*placeholders_of(candidate.pattern)}
        is_current = fits and domain.shapes.relexicalize(shape, candidate.pattern) == candidate.text
        return candidate.pattern if is_current else domain.delexicalize_partly(shape, candidate.text)[0]

    return shown, [replace(c, text=domain.shapes.relexicalize(shown, pattern_of(c))) for c in candidates]


def scored(
    scorers: Scorers, request: Request, candidates: Sequence[Candidate], names: Iterable[str]
) -> list[Candidate]:
    """Returns the candidates with those of the named scores that they lack."""
    if not (missing := [name for name in dict.fromkeys(names) if any(name not in c.scores for c in candidates)]):
        return list(candidates)
    shown, texts = as_shown(scorers, request, candidates)
    rows = scorers.score(shown.lexicalized, texts, missing)
    return [replace(candidate, scores=row | candidate.scores) for candidate, row in zip(candidates, rows, strict=True)]
