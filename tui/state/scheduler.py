"""The slow work of a review, and its order: one worker runs the model, and one judges and scores."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

from ...dsl.diagnostics import fault
from ...runtime.answers import Answer, Candidate
from ...runtime.assembly import Runtime
from ...runtime.backends.protocol import Backend
from ...runtime.candidates import judged_again, scored
from ...runtime.ranking import scorers_of
from ...runtime.requests import Request
from .responses import Setup
from .sources import Result, ReviewItem, Round
from .worker import Preempted, Worker, describe
from .worklist import Worklist

_ENOUGH = 3  # a reviewer wants a choice, where `generate` stops at the first text that passes
_AHEAD = 2  # shapes that are written before the reviewer gets to them


@dataclass
class ModelLoad:
    """Loads once, and serves every prompt style and every version of the spec that names it."""

    runtime: Runtime
    backend: Backend | None = None
    error: str = ""

    @property
    def name(self) -> str:
        return (self.backend.name if self.backend else self.runtime.bundle.generate.model).rstrip("/").split("/")[-1]

    def load(self) -> None:
        try:
            self.backend = self.runtime.backend
        except Exception as error:  # templates and saved runs can be reviewed without a model
            self.error = describe(error)


class Scheduler:
    def __init__(self, runtime: Runtime, worklist: Worklist, seed: int, backend: Backend | None, eager: bool) -> None:
        self.runtime, self.worklist, self.seed = runtime, worklist, seed
        self.eager = eager  # whether the model writes unasked
        self.write_all = False
        self.model = ModelLoad(runtime, backend)
        self._setups: list[Setup] = []
        self._writer = Worker(lambda round_: not (round_.done or self.model.error), self._write)
        self._checker = Worker(self._needs_check, self._check)
        self.use(runtime)

    def use(self, runtime: Runtime) -> None:
        settings = runtime.bundle.generate
        if settings.model != self.runtime.bundle.generate.model:
            self.model = ModelLoad(runtime)
        self.llm = cache(lambda style: runtime.llm_with(style=style, enough=max(_ENOUGH, settings.enough)))
        self.runtime = runtime  # last, because the writer starts afresh when it sees this change

    def start(self, progressed: Callable[[], object]) -> None:
        for worker in (self._writer, self._checker):
            worker.progressed = progressed
            worker.start()

    def close(self) -> None:
        self._writer.close()
        self._checker.close()

    @property
    def running(self) -> bool:
        return self._writer.is_alive() or self._checker.is_alive()

    @property
    def busy(self) -> bool:
        return bool(self._writer.next or self._checker.next)

    @property
    def activity(self) -> str:
        if (round_ := self._writer.next) and self.model.backend:
            return "writing" if round_.item is self.worklist.current else "writing ahead"
        return "loading the model" if round_ else ""

    def rounds(self, item: ReviewItem, style: str | None) -> list[Round]:
        """Returns the item's rounds in this style. The first is read from the saved run, or begun if one is wanted."""
        if (run := self.worklist.source.run) and item.record is not None and not item.rounds:
            record, domain = run[item.record], self.runtime.domain
            candidates = list(record.candidates)
            if record.source != "template" and all(record.text != candidate.text for candidate in candidates):
                candidates.append(Candidate(record.text, "", domain.checker.check(domain.read(item.mr), record.text)))
            item.rounds = (Round(item, None, candidates=candidates, done=True),)
        if not item.rounds_in(style) and (style or self.eager or self.write_all):
            item.rounds += (Round(item, style, self.seed),)
        return item.rounds_in(style)

    def ask(self, item: ReviewItem, style: str | None) -> None:
        """Begins another round, with a new seed. A model that failed to load is tried again."""
        self.model.error, rounds = "", item.rounds_in(style)
        if all(round_.done for round_ in rounds):
            item.rounds += (Round(item, style, self.seed + len(rounds)),)

    def plan(self, setups: list[Setup]) -> None:
        """Tells the workers what is wanted. `setups` are those on the screen: none if the current MR is invalid."""
        self._setups, current = list(setups), self.worklist.current
        here = [round_ for setup in setups for round_ in current.rounds_in(setup.style)] if current else []
        style = setups[0].style if setups else None
        self._writer.want(here + [round_ for item in self._ahead() for round_ in self.rounds(item, style)])
        self._checker.want([round_ for round_ in here if round_.done])

    def _ahead(self) -> list[ReviewItem]:
        worklist = self.worklist
        if worklist.source.run or self.model.error or not (self.eager or self.write_all):
            return []
        coming = (worklist.sample_of(worklist.shown[place]) for place in worklist.open_after())
        if self.write_all:
            coming = (item for item in coming if not any(round_.done for round_ in item.rounds))
        return list(islice(coming, _AHEAD))

    def _write(self, round_: Round) -> None:
        runtime, model, item = self.runtime, self.model, round_.item
        if (backend := model.backend) is None:
            model.load()
            return
        request = runtime.request(item.mr, item.query, round_.seed)
        if request.shape.revealing:
            raise fault("sensitive-value", "a model would be shown a sensitive value of this MR")
        waiting = [replace(request, sources=("llm",))]  # a reviewer may see candidates that the policy won't serve

        def pull() -> Request | None:
            if self._writer.next is not round_ or self.runtime is not runtime:  # the backend pulls between tokens
                raise Preempted
            return waiting.pop() if waiting else None

        def show(candidates: list[Candidate]) -> None:
            round_.candidates = candidates
            self._writer.progressed()

        llm = self.llm(round_.style)
        llm.backend, llm.on_sample = lambda: backend, show
        for _, answer in runtime.pipeline_with(llm).stream(pull):
            if isinstance(answer, Answer) and round_.style is None and (answer.source == "llm" or not item.outcome):
                item.outcome = Result.of(answer.source, answer.text, round_.candidates)
        round_.judged_by, round_.done = runtime.bundle, True

    def _missing_scores(self, round_: Round) -> list[str]:
        rankers = [setup.ranker or self.runtime.bundle.ranker for setup in self._setups if setup.style == round_.style]
        names = [name for ranker in rankers for name in scorers_of(ranker)]
        return [name for name in names if any(name not in candidate.scores for candidate in round_.candidates)]

    def _needs_check(self, round_: Round) -> bool:
        return not round_.error and (round_.judged_by is not self.runtime.bundle or bool(self._missing_scores(round_)))

    def _check(self, round_: Round) -> None:
        """Judges the round by today's spec or, once that is done, adds the scores that a ranker lacks."""
        runtime = self.runtime
        request = runtime.request(round_.item.mr)
        if round_.judged_by is runtime.bundle:
            round_.candidates = scored(runtime.scorers, request, round_.candidates, self._missing_scores(round_))
            return
        judged = judged_again(runtime.gate, request, round_.candidates)
        for old, new in zip(round_.candidates, judged, strict=True):
            new.scores = {name: s for name, s in old.scores.items() if name != "slots" or old.verdict == new.verdict}
        round_.candidates, round_.judged_by = judged, runtime.bundle
