"""One review: the spec, the MRs, the current one, and the texts for it."""

from pathlib import Path
from typing import NamedTuple

from ...compiler.explanation import explain
from ...compiler.spec.bundle import Bundle
from ...dsl.diagnostics import Diagnostic, NlgcError
from ...dsl.mr import MR
from ...runtime.answers import Answer
from ...runtime.assembly import Runtime
from ...runtime.backends.protocol import Backend
from ...runtime.settings import configured
from ...runtime.watching import WatchedSpec
from .decisions import Decisions, progress_of
from .responses import Column, Response, Setup, column_of
from .scheduler import Scheduler
from .sources import ReviewItem, open_source
from .worklist import Worklist


class ReviewOptions(NamedTuple):
    spec: Path
    input: Path | None = None
    model: str | None = None
    seed: int = 0
    samples: int = 200
    eager: bool = True  # whether the model writes unasked


class Details(NamedTuple):
    """All that is shown of one MR. An invalid one has only its `error`."""

    item: ReviewItem
    mr: MR = ()
    forms: dict[str, str] | None = None
    error: str = ""


class Review:
    def __init__(self, options: ReviewOptions, backend: Backend | None = None) -> None:
        self.options, self.watch = options, WatchedSpec(options.spec)
        self.runtime = self._runtime(self.watch.load())
        self.spec_faults: tuple[Diagnostic, ...] = ()
        self.decisions = Decisions(self.runtime, options.spec)
        source = open_source(options.input, self.runtime.domain, options.samples, options.seed)
        self.worklist = Worklist(source, self.decisions)
        self.scheduler = Scheduler(self.runtime, self.worklist, options.seed, backend, options.eager)
        self.setups = [Setup()]  # two when comparing
        self.side = 0  # the column that keys act on
        self.details: Details | None = None
        self.columns: list[Column] = []
        self.answer_source = ""
        # Until the reviewer points at a text, the cursor stays on the best, whatever arrives.
        self._pointed: Response | None = None
        self.refresh()

    def _runtime(self, bundle: Bundle) -> Runtime:
        return Runtime(configured(bundle, model=self.options.model), self.options.spec, cache=False)

    def reloaded(self) -> Runtime:
        """Returns a runtime for the spec as saved, or raises `NlgcError`. It is slow, and safe on any thread."""
        runtime = self._runtime(self.watch.load())
        progress_of(runtime, runtime.phrasebook.entries())  # checks each approval against the new spec, and remembers
        return runtime

    def use(self, runtime: Runtime) -> None:
        self.decisions.use(runtime)
        self.scheduler.use(runtime)
        self.runtime, self.spec_faults, self.details = runtime, (), None
        styles = runtime.bundle.styles
        self.setups = [setup if setup.style in styles else setup._replace(style=None) for setup in self.setups]
        self.refresh()

    def refresh(self) -> None:
        """Brings `details` and `columns` up to date, and tells the workers what is wanted now."""
        item = self.worklist.current
        if self.details and self.details.item is not item:
            self._pointed, self.details = None, None
        self.columns = []
        try:
            self.details = details = self.details or (item and self._details(item))
            if details and not details.error:
                self.columns = [self._column(details, setup) for setup in self.setups]
                self.answer_source = self._answer_source(details.mr)
        except NlgcError as error:
            self.details, self.columns = item and Details(item, error=str(error)), []
        self.scheduler.plan(self.setups if self.columns else [])

    def _details(self, item: ReviewItem) -> Details:
        if item.error:
            return Details(item, error=item.error)
        mr = self.runtime.request(item.mr, item.query).mr
        return Details(item, mr, explain(self.runtime.domain, mr, item.query))

    def spoken(self, item: ReviewItem) -> MR:
        """Returns the MR without its silent slots, or nothing if the spec does not take it."""
        domain = self.runtime.domain
        try:
            return domain.shapes.spoken(domain.shapes.of(domain.read(item.mr), ordered=False).lexicalized)
        except NlgcError:
            return ()

    def _column(self, details: Details, setup: Setup) -> Column:
        return column_of(self.runtime, details.mr, self.scheduler.rounds(details.item, setup.style), setup)

    @property
    def responses(self) -> list[Response]:
        return self.columns[self.side].responses if self.columns else []

    @property
    def response(self) -> Response | None:
        """Returns the text pointed at; failing that the first approved one, or the first that is not rejected."""
        pointed = self._pointed
        if pointed and (same := [response for response in self.responses if response.text == pointed.text]):
            return min(same, key=lambda response: response.origin != pointed.origin)
        return min(self.responses, key=lambda r: (r.status != "approved", r.status == "rejected"), default=None)

    @property
    def cursor(self) -> int:
        return self.responses.index(response) if (response := self.response) else 0

    def point_at(self, index: int) -> None:
        if self.responses:
            self._pointed, self.worklist.moved = self.responses[max(0, min(index, len(self.responses) - 1))], True

    def point_at_text(self, text: str) -> None:
        self.refresh()
        self.point_at(next((at for at, response in enumerate(self.responses) if response.text == text), self.cursor))

    def point_at_best(self) -> None:
        self._pointed, self.worklist.moved = None, True
        self.refresh()

    def set_up(self, side: int, setup: Setup) -> None:
        self.setups[side : side + 1] = [setup]
        self.point_at_best()

    def stop_comparing(self) -> None:
        self.setups, self.side = [self.setups[self.side]], 0
        self.refresh()

    def add_mr(self, text: str) -> None:
        self.runtime.domain.read(text)
        self.worklist.add(ReviewItem(text, place="typed"))
        self.refresh()

    def regenerate(self, details: Details) -> None:
        for setup in self.setups:
            self.scheduler.ask(details.item, setup.style)
        self.point_at_best()

    def prompt(self, details: Details) -> str:
        """Returns exactly what the model is given for the column in use."""
        request = self.runtime.request(details.mr, details.item.query)
        prompter = self.scheduler.llm(self.setups[self.side].style).prompter
        return prompter.prompt(self.runtime.domain.shapes.for_models(request.shape), request.query).transcript

    def _answer_source(self, mr: MR) -> str:
        """Returns the source that `generate` would answer from, given the candidates of the first column."""
        request = self.runtime.request(mr)
        if "phrasebook" in request.sources and isinstance(self.runtime.stored.answer_one(request), Answer):
            return "phrasebook"
        passing = any(response.rank and response.status != "rejected" for response in self.columns[0].responses)
        if "llm" not in request.sources:
            return "template, by policy"
        return "llm" if passing else "template"

    def coverage(self) -> tuple[int, int, float]:
        """Returns the counts of approved and of all shapes, and the share of MRs that the approved ones cover."""
        groups, progress = self.worklist.groups, self.decisions.progress
        approved = [groups[key] for key in groups.keys() & progress.keys() if progress[key] == "approved"]
        return len(approved), len(groups), sum(len(group.items) for group in approved) / len(self.worklist.items)
