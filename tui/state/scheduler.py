"""Decides what the two workers do: one runs the model, and one judges and scores."""

from collections.abc import Callable
from itertools import islice

from ...dsl.mr import MR
from ...runtime.answers import Candidate
from ...runtime.assembly import Runtime
from ...runtime.backends.protocol import Backend
from ...runtime.ranking import scorers_of
from ...runtime.sources.llm import LlmSource
from .background import Background, Job
from .responses import Setup
from .sources import ReviewItem, Round
from .tasks import ModelLoad, Recheck, Write
from .worklist import Worklist

_ENOUGH = 3  # a reviewer wants a choice, where `generate` stops at the first text that passes
_AHEAD = 2  # shapes that are written before the reviewer gets to them


class Scheduler:
    def __init__(self, runtime: Runtime, worklist: Worklist, seed: int, backend: Backend | None, eager: bool) -> None:
        self.runtime, self.worklist, self.seed = runtime, worklist, seed
        self.eager = eager  # whether the model writes unasked
        self.write_all = False
        self.model = ModelLoad(runtime, backend)
        self.revision = 0
        self._writer, self._checker = Background("writer"), Background("checker")
        self._llms: dict[str | None, LlmSource] = {}

    def start(self, progressed: Callable[[], object]) -> None:
        self._writer.start(progressed)
        self._checker.start(progressed)

    def close(self) -> None:
        self._writer.close(wait_seconds=0.3)
        self._checker.close(wait_seconds=0.3)

    @property
    def running(self) -> bool:
        return self._writer.running or self._checker.running

    def use(self, runtime: Runtime) -> None:
        if runtime.bundle.generate.model != self.runtime.bundle.generate.model:
            self.model = ModelLoad(runtime)
        self.runtime, self._llms = runtime, {}
        self.revision += 1

    def llm(self, style: str | None) -> LlmSource:
        if style not in self._llms:
            enough = max(_ENOUGH, self.runtime.bundle.generate.enough)
            self._llms[style] = self.runtime.llm_with(style=style, enough=enough)
        return self._llms[style]

    @property
    def busy(self) -> bool:
        return bool(self._writer.next or self._checker.next)

    @property
    def activity(self) -> str:
        task = self._writer.next
        if isinstance(task, Write):
            return "writing" if task.item is self.worklist.current else "writing ahead"
        return "loading the model" if task else ""

    def rounds(self, item: ReviewItem, mr: MR, style: str | None) -> list[Round]:
        run = self.worklist.source.run
        if run and item.record is not None and not item.rounds:
            record = run[item.record]
            candidates = list(record.candidates)
            if record.source != "template" and all(record.text != candidate.text for candidate in candidates):
                candidates.append(Candidate(record.text, "", self.runtime.domain.checker.check(mr, record.text)))
            item.rounds = (Round(None, candidates=candidates, done=True),)
        return [round_ for round_ in item.rounds if round_.style == style]

    def ask(self, item: ReviewItem, style: str | None) -> None:
        """Another round, with a new seed. It is also the way to try a model that failed to load again."""
        self.model.error = ""
        self._add_round(item, style)

    def _add_round(self, item: ReviewItem, style: str | None) -> None:
        rounds = [round_ for round_ in item.rounds if round_.style == style]
        if all(round_.done for round_ in rounds):
            item.rounds += (Round(style, self.seed + len(rounds)),)

    def plan(self, setups: list[Setup]) -> bool:
        """Tells whether the current MR got a new round. `setups` are those on the screen: none if it is invalid."""
        current = self.worklist.current
        before = current and current.rounds
        here = [(current, setup.style) for setup in setups] if current else []
        wanted = [*here, *((item, setups[0].style if setups else None) for item in self._ahead())]
        for item, style in wanted:
            unasked = all(round_.style != style for round_ in item.rounds)
            if unasked and (style or ((self.eager or self.write_all) and item.record is None)):
                self._add_round(item, style)
        pending = [
            (s, round_) for s, style in wanted for round_ in s.rounds if round_.style == style and not round_.done
        ]
        self._writer.want(self._writing(pending))
        self._checker.want([task for setup in setups for task in self._checking(current, setup)] if current else [])
        return before != (current and current.rounds)

    def _ahead(self) -> list[ReviewItem]:
        worklist = self.worklist
        if worklist.source.run or self.model.error or not (self.eager or self.write_all):
            return []
        coming = (worklist.sample_of(worklist.shown[place]) for place in worklist.open_after())
        if self.write_all:
            coming = (item for item in coming if not any(round_.done for round_ in item.rounds))
        return list(islice(coming, _AHEAD))

    def _writing(self, pending: list[tuple[ReviewItem, Round]]) -> list[Job]:
        if (backend := self.model.backend) is None:
            return [self.model] if pending else []
        return [
            Write(round_, self.revision, item, self.llm(round_.style), self.runtime, backend)
            for item, round_ in pending
        ]

    def _checking(self, item: ReviewItem, setup: Setup) -> list[Job]:
        scorers = tuple(scorers_of(setup.ranker or self.runtime.bundle.ranker))
        rounds = [round_ for round_ in item.rounds if round_.done and round_.style == setup.style]
        return [Recheck(round_, self.revision, scorers, item, self.runtime) for round_ in rounds]
