"""The slow work of a review: loading the model, sampling candidates, and judging them again."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from ...dsl.diagnostics import fault
from ...runtime.answers import Answer, Candidate
from ...runtime.assembly import Runtime
from ...runtime.backends.protocol import Backend
from ...runtime.candidates import judged_again, scored
from ...runtime.requests import Request
from ...runtime.sources.llm import LlmSource
from .sources import Result, ReviewItem, Round

Callback = Callable[[], object]


@dataclass(eq=False)
class ModelLoad:
    """Loads once, and serves every prompt style and every revision of the spec that names it."""

    runtime: Runtime
    backend: Backend | None = None
    error: str = ""

    @property
    def name(self) -> str:
        return (self.backend.name if self.backend else self.runtime.bundle.generate.model).rstrip("/").split("/")[-1]

    @property
    def done(self) -> bool:
        return self.backend is not None or bool(self.error)

    def run(self, checkpoint: Callback, progressed: Callback) -> None:
        self.backend = self.runtime.backend

    def fail(self, reason: str) -> None:
        self.error = reason


@dataclass(frozen=True)
class Write:
    round_: Round
    revision: int
    item: ReviewItem = field(compare=False)
    llm: LlmSource = field(compare=False)
    runtime: Runtime = field(compare=False)
    backend: Backend = field(compare=False)

    @property
    def done(self) -> bool:
        return self.round_.done

    def run(self, checkpoint: Callback, progressed: Callback) -> None:
        round_, request = self.round_, self.runtime.request(self.item.mr, self.item.query, self.round_.seed)
        if request.shape.revealing:
            raise fault("sensitive-value", "a model would be shown a sensitive value of this MR")
        waiting = [replace(request, sources=("llm",))]  # a reviewer may see candidates that the policy won't serve

        def pull() -> Request | None:
            checkpoint()  # the backend pulls between tokens
            return waiting.pop() if waiting else None

        def show(candidates: list[Candidate]) -> None:
            round_.candidates = candidates
            progressed()

        llm = replace(self.llm, backend=lambda: self.backend, on_sample=show)
        llm.prompter = self.llm.prompter
        for _, answer in self.runtime.pipeline_with(llm).stream(pull):
            if (
                isinstance(answer, Answer)
                and round_.style is None
                and (answer.source == "llm" or not self.item.outcome)
            ):
                self.item.outcome = Result.of(answer.source, answer.text, round_.candidates)
        round_.checked, round_.done = self.revision, True

    def fail(self, reason: str) -> None:
        self.round_.error, self.round_.done = reason, True


@dataclass(frozen=True)
class Recheck:
    """Brings a round up to today's spec, and adds the scores that a ranker lacks."""

    round_: Round
    revision: int
    scorers: tuple[str, ...]
    item: ReviewItem = field(compare=False)
    runtime: Runtime = field(compare=False)

    @property
    def done(self) -> bool:
        return bool(self.round_.error) or (self.round_.checked == self.revision and not self._missing())

    def _missing(self) -> list[str]:
        return [name for name in self.scorers if any(name not in c.scores for c in self.round_.candidates)]

    def run(self, checkpoint: Callback, progressed: Callback) -> None:
        round_, request = self.round_, self.runtime.request(self.item.mr)
        if round_.checked != self.revision:
            judged = judged_again(self.runtime.gate, request, round_.candidates)
            for old, new in zip(round_.candidates, judged, strict=True):
                new.scores = {
                    name: s for name, s in old.scores.items() if name != "slots" or old.verdict == new.verdict
                }
            round_.candidates, round_.checked = judged, self.revision
            progressed()
        checkpoint()
        round_.candidates = scored(self.runtime.scorers, request, round_.candidates, self._missing())

    def fail(self, reason: str) -> None:
        self.round_.error = reason
