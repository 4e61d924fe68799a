"""The slow work of a review: loading the model, sampling candidates, and judging them again."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ...compiler.checks import Verdict
from ...compiler.prompts import Prompter
from ...dsl.diagnostics import fault
from ...runtime.answers import Candidate, Job
from ...runtime.backends.protocol import Backend
from ...runtime.generator import Generator
from ...runtime.overgeneration import Search, overgenerate
from ...runtime.scorers.registry import Scored
from .sources import Draft, Outcome, Sighting

_ENOUGH = 3  # a reviewer wants a choice, where `generate` stops at the first text that passes
Step = Callable[[], object]


@dataclass(eq=False)
class Model:
    """Loads once, and serves every prompt style and every revision of the spec that names it."""

    generator: Generator
    backend: Backend | None = None
    error: str = ""

    @property
    def name(self) -> str:
        return (self.backend.name if self.backend else self.generator.bundle.generate.model).rstrip("/").split("/")[-1]

    @property
    def done(self) -> bool:
        return self.backend is not None or bool(self.error)

    def run(self, checkpoint: Step, progressed: Step) -> None:
        self.backend = self.generator.backend

    def fail(self, reason: str) -> None:
        self.error = reason


@dataclass(frozen=True)
class Write:
    draft: Draft
    revision: int
    sighting: Sighting = field(compare=False)
    prompter: Prompter = field(compare=False)
    generator: Generator = field(compare=False)
    backend: Backend = field(compare=False)

    @property
    def done(self) -> bool:
        return self.draft.done

    def run(self, checkpoint: Step, progressed: Step) -> None:
        generator, draft = self.generator, self.draft
        job = generator.job(self.sighting.mr, self.sighting.query, draft.seed, "llm")
        if generator.policies.has_secret_in_key(mr := job.mr):
            raise fault("sensitive-value", "a model would be shown a sensitive value of this MR")
        settings = generator.bundle.generate
        settings = settings.model_copy(update={"enough": max(_ENOUGH, settings.enough)})
        waiting = [job]

        def pull() -> Job | None:
            checkpoint()  # the backend pulls between tokens
            return waiting.pop() if waiting else None

        def show(search: Search) -> None:
            draft.candidates = search.pool.ranked(job, generator.bundle.ranker)[0]
            progressed()

        for _ in overgenerate(pull, self.backend, self.prompter, generator.scorers, settings, on_sample=show):
            best = draft.candidates[0]
            source, text = ("llm", best.text) if best.verdict.ok else ("template", generator.domain.template(mr))
            if draft.style is None and (self.sighting.outcome is None or best.verdict.ok):
                self.sighting.outcome = Outcome.of(source, text, draft.candidates)
        draft.checked, draft.done = self.revision, True

    def fail(self, reason: str) -> None:
        self.draft.error, self.draft.done = reason, True


@dataclass(frozen=True)
class Recheck:
    """Brings a draft up to today's spec, and adds the scores that a ranker lacks."""

    draft: Draft
    revision: int
    scorers: tuple[str, ...]
    sighting: Sighting = field(compare=False)
    generator: Generator = field(compare=False)

    @property
    def done(self) -> bool:
        return bool(self.draft.error) or (self.draft.checked == self.revision and not self._missing())

    def _missing(self) -> list[str]:
        passed = [candidate for candidate in self.draft.candidates if candidate.verdict.ok]
        return [name for name in self.scorers if any(name not in candidate.scores for candidate in passed)]

    def run(self, checkpoint: Step, progressed: Step) -> None:
        draft, judged = self.draft, []
        mr = self.generator.domain.read(self.sighting.mr)
        if draft.checked != self.revision:
            for old in draft.candidates:
                checkpoint()
                verdict = _keeping_cuts(self.generator.judge.verify(mr, old.text), old.verdict)
                scores = old.scores if verdict == old.verdict else _without(old.scores, "slots")
                judged.append(Candidate(old.text, old.pattern, verdict, scores))
            draft.candidates, draft.checked = judged, self.revision
            progressed()
        if missing := self._missing():
            draft.candidates = self._scored(missing)

    def _scored(self, names: list[str]) -> list[Candidate]:
        """Scorers can be models, so they are given the stand-ins too."""
        domain, candidates = self.generator.domain, self.draft.candidates
        shape = domain.prompter.shape_of(domain.read(self.sighting.mr))
        shown = domain.prompter.shown(shape)
        patterns = [domain.shapes.delexicalize_partly(shape, candidate.text)[0] for candidate in candidates]
        texts = [
            Scored(domain.shapes.relexicalize(shown, pattern), candidate.verdict)
            for pattern, candidate in zip(patterns, candidates, strict=True)
        ]
        rows = self.generator.scorers.score(shown.lexicalized, texts, names)
        return [
            Candidate(c.text, c.pattern, c.verdict, row | c.scores) for c, row in zip(candidates, rows, strict=True)
        ]

    def fail(self, reason: str) -> None:
        self.draft.error = reason


def _keeping_cuts(new: Verdict, old: Verdict) -> Verdict:
    """That the model was stopped, or that a text holds for one value only, can't be seen from the text."""
    kinds = {problem.kind for problem in new.problems}
    kept = [problem for problem in old.problems if problem.kind in {"truncation", "placeholder"} - kinds]
    return new._replace(problems=[*new.problems, *kept])


def _without(scores: dict[str, float], name: str) -> dict[str, float]:
    return {other: score for other, score in scores.items() if other != name}
