"""Lays out the main screen, and keeps it in step with the review, its workers and the files on disk."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from textual import on, work
from textual.app import ComposeResult
from textual.containers import Container, Horizontal, Vertical
from textual.message import Message
from textual.screen import Screen

from ...dsl.diagnostics import NlgcError
from ..marking import BAD, GOOD, QUIET, line
from ..state.review import Review
from ..widgets.candidates import Candidates
from ..widgets.header import Header, KeyBar, SpecFaults, TextLine
from ..widgets.lines import Lines
from ..widgets.meaning import Meaning
from ..widgets.mr_list import MRList, SearchBox

_POLL_SECONDS = 0.4
_SLICE_SECONDS = 0.004  # of reading MRs, between which keys are handled
_WELCOME = "↑↓ choose an MR, → its candidates. Approving one covers every MR of its shape."


class LayoutScreen(Screen[None]):
    AUTO_FOCUS = "MRList"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (132, "-wide")]  # noqa: RUF012

    class Progressed(Message):
        """A worker has something new."""

        def can_replace(self, message: Message) -> bool:
            return isinstance(message, LayoutScreen.Progressed)

    def __init__(self, review: Review) -> None:
        super().__init__()
        self.review = review
        self.mr_list, self.search = MRList(review), SearchBox(placeholder="Search", id="search", compact=True)
        self.columns = [Candidates(review, side) for side in (0, 1)]
        self._header, self._faults = Header(), SpecFaults()
        self._meaning, self._notice = Meaning(), TextLine(id="notice")
        self._reloading = False
        self._told_at: object = self  # the MR that the notice is about

    def compose(self) -> ComposeResult:
        yield self._header
        yield self._faults
        with Container(id="body"):
            with Vertical(id="list"):
                yield self.mr_list
                yield self.search
            with Vertical(id="details"):
                yield self._meaning
                yield Horizontal(*self.columns, id="columns")
        yield self._notice
        yield KeyBar()

    def on_mount(self) -> None:
        self.redraw()
        self.set_interval(_POLL_SECONDS, self.poll)
        self.call_after_refresh(self._start_work)

    def _start_work(self) -> None:
        self.review.scheduler.start(lambda: self.post_message(self.Progressed()))
        if self.review.worklist.reading:
            self._regroup()

    @on(Lines.Moved)
    def redraw(self) -> None:
        self.set_class(len(self.review.setups) > 1, "-comparing")
        if self._told_at is not self.review.worklist.current:
            self.tell(_WELCOME, QUIET)
        self._header.show(self.review)
        self._faults.show(self.review.spec_faults)
        self.mr_list.show()
        self._meaning.show(self.review)
        for column in self.columns:
            column.show()

    @on(Progressed)
    def update(self) -> None:
        self.review.refresh()
        self.redraw()

    def tell(self, text: str, style: str = GOOD) -> None:
        self._told_at = self.review.worklist.current
        self._notice.show(line(text, style))

    @contextmanager
    def attempt(self, what: str) -> Iterator[None]:
        """Shows an `NlgcError` as a notice that begins with `what`, and then brings the screen up to date."""
        try:
            yield
        except NlgcError as error:
            self.tell(f"{what}: {error.summary()}.", f"bold {BAD}")
        self.update()

    async def action_attempt(self, action: str, failure: str) -> None:
        with self.attempt(failure):
            await self.run_action(action)

    def poll(self) -> None:
        if not self._reloading and self.review.watch.has_changed():
            self._reloading = True
            self._reload()
        if self.review.decisions.changed_elsewhere:
            with self.attempt("The phrasebook can't be read"):
                self.review.decisions.read()
        elif self.review.worklist.reading:
            self._header.show(self.review)

    @work
    async def _reload(self) -> None:
        try:
            self.review.use(await asyncio.to_thread(self.review.reloaded))
        except NlgcError as error:
            self.review.spec_faults = error.diagnostics
        else:
            self.review.worklist.moved = True
            self._regroup()
            if not self.review.decisions.explains_spec_change():
                self.tell(f"Reloaded {self.review.options.spec.name}.")
        self._reloading = False
        self.redraw()

    @work(exclusive=True, group="regroup")
    async def _regroup(self) -> None:
        with self.attempt("Not every MR was read"):
            resumed = monotonic()
            for _ in self.review.worklist.regroup():
                if monotonic() - resumed > _SLICE_SECONDS:
                    await asyncio.sleep(0.001)
                    resumed = monotonic()
