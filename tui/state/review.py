"""One review: the spec, the MRs, where the reviewer is, and what is on offer there."""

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
from .offers import Column, Offer, Setup, column_of
from .sources import Sighting, open_source
from .worklist import Worklist
from .workshop import Workshop


class ReviewOptions(NamedTuple):
    spec: Path
    input: Path | None = None
    model: str | None = None
    seed: int = 0
    samples: int = 200
    eager: bool = True  # whether the model writes unasked


class Sheet(NamedTuple):
    """All that is shown of one MR. An invalid one has only its `error`."""

    sighting: Sighting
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
        self.workshop = Workshop(self.runtime, self.worklist, options.seed, backend, options.eager)
        self.setups = [Setup()]  # two when comparing
        self.side = 0  # the column that keys act on
        self.sheet: Sheet | None = None
        self.columns: list[Column] = []
        self.answer_source = ""
        # Until the reviewer points at a text, the cursor stays on the best, whatever arrives.
        self._pointed: Offer | None = None
        self.refresh()

    def _runtime(self, bundle: Bundle) -> Runtime:
        return Runtime(configured(bundle, model=self.options.model), self.options.spec, cache=False)

    def reloaded(self) -> Runtime:
        """Slow, and safe on any thread. Raises `NlgcError` with the spec's faults."""
        runtime = self._runtime(self.watch.load())
        progress_of(runtime, runtime.phrasebook.entries())  # checks each approval against the new spec, and remembers
        return runtime

    def use(self, runtime: Runtime) -> None:
        self.decisions.use(runtime)
        self.workshop.use(runtime)
        self.runtime, self.spec_faults, self.sheet = runtime, (), None
        styles = runtime.bundle.styles
        self.setups = [setup if setup.style in styles else setup._replace(style=None) for setup in self.setups]
        self.refresh()

    def refresh(self) -> None:
        """Brings `sheet` and `columns` up to date, and tells the workers what is wanted now."""
        sighting = self.worklist.current
        if self.sheet and self.sheet.sighting is not sighting:
            self._pointed, self.sheet = None, None
        self._fill(sighting)
        if self.workshop.plan(self.setups if self.columns else []):
            self._fill(sighting)

    def _fill(self, sighting: Sighting | None) -> None:
        self.columns = []
        try:
            if sighting:
                self.sheet = self.sheet or self._sheet(sighting)
                self.columns = [self._column(self.sheet, setup) for setup in self.setups if not self.sheet.error]
                self.answer_source = self._answer_source(self.sheet.mr) if self.columns else ""
        except NlgcError as error:
            self.sheet, self.columns = sighting and Sheet(sighting, error=str(error)), []

    def _sheet(self, sighting: Sighting) -> Sheet:
        if sighting.error:
            return Sheet(sighting, error=sighting.error)
        mr = self.runtime.request(sighting.mr, sighting.query).mr
        return Sheet(sighting, mr, explain(self.runtime.domain, mr, sighting.query))

    def spoken(self, sighting: Sighting) -> MR:
        """The MR without its silent slots, or nothing if the spec does not take it."""
        domain = self.runtime.domain
        try:
            return domain.shapes.spoken(domain.shapes.of(domain.read(sighting.mr), ordered=False).lexicalized)
        except NlgcError:
            return ()

    def _column(self, sheet: Sheet, setup: Setup) -> Column:
        return column_of(self.runtime, sheet.mr, self.workshop.drafts(sheet.sighting, sheet.mr, setup.style), setup)

    @property
    def cursor(self) -> int:
        offers = self.columns[self.side].offers if self.columns else []
        if pointed := self._pointed:
            same = [index for index, offer in enumerate(offers) if offer.text == pointed.text]
            if same:
                return next((index for index in same if offers[index].origin == pointed.origin), same[0])
        for fits in (lambda offer: offer.status == "approved", lambda offer: offer.status != "rejected"):
            if (index := next((index for index, offer in enumerate(offers) if fits(offer)), None)) is not None:
                return index
        return 0

    @property
    def offer(self) -> Offer | None:
        return self.columns[self.side].offers[self.cursor] if self.columns else None

    def point_at(self, index: int) -> None:
        if self.columns:
            offers = self.columns[self.side].offers
            self._pointed, self.worklist.moved = offers[max(0, min(index, len(offers) - 1))], True

    def point_at_text(self, text: str) -> None:
        self.refresh()
        offers = self.columns[self.side].offers if self.columns else []
        self.point_at(next((index for index, offer in enumerate(offers) if offer.text == text), self.cursor))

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
        self.worklist.add(Sighting(text, place="typed"))
        self.refresh()

    def regenerate(self, sheet: Sheet) -> None:
        for setup in self.setups:
            self.workshop.ask(sheet.sighting, setup.style)
        self.point_at_best()

    def prompt(self, sheet: Sheet) -> str:
        """Exactly what the model is given for the column in use."""
        request, prompter = (
            self.runtime.request(sheet.mr, sheet.sighting.query),
            self.workshop.llm(self.setups[self.side].style).prompter,
        )
        return prompter.prompt(self.runtime.domain.shapes.for_models(request.shape), request.query).transcript

    def _answer_source(self, mr: MR) -> str:
        """Where `generate` would take its answer from, given the candidates of the first column."""
        request = self.runtime.request(mr)
        if "phrasebook" in request.sources and isinstance(self.runtime.stored.answer_one(request), Answer):
            return "phrasebook"
        passing = any(offer.rank and offer.status != "rejected" for offer in self.columns[0].offers)
        if "llm" not in request.sources:
            return "template, by policy"
        return "llm" if passing else "template"

    def coverage(self) -> tuple[int, int, float]:
        """Approved shapes, all shapes, and the share of MRs that the approved ones cover."""
        items, progress = self.worklist.items, self.decisions.progress
        approved = [items[key] for key in items.keys() & progress.keys() if progress[key] == "approved"]
        return len(approved), len(items), sum(len(item.sightings) for item in approved) / len(self.worklist.sightings)
