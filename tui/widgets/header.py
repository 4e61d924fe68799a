"""The top and bottom lines, and the faults of a spec that no longer compiles."""

from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from ...dsl.diagnostics import Diagnostic
from ..keys import COMMANDS, Command
from ..marking import ACCENT, GOOD, QUIET, WARN, bar, counted, line, plain
from ..state.review import Review

_MOST_FAULTS = 20


def retitle(pane: Widget, title: str) -> None:
    """Setting a title paints the whole pane again, even if it is the same."""
    if pane.border_title != (content := line(title)).markup:
        pane.border_title = content


class TextLine(Static):
    """Is painted again only when its text changes."""

    _shown: Content | None = None

    def show(self, content: Content, layout: bool = True) -> None:
        if self._shown is None or not content.is_same(self._shown):
            self._shown = content
            self.update(content, layout=layout)


class Header(Horizontal):
    def compose(self) -> ComposeResult:
        yield TextLine(id="title")
        yield TextLine(id="coverage")

    def show(self, review: Review) -> None:
        worklist, scheduler = review.worklist, review.scheduler
        activity = f"reading, {len(worklist.items):,} MRs" if worklist.reading else scheduler.activity
        title = [line(review.options.spec.name, "bold"), line(f"  {worklist.source.title}", QUIET)]
        if activity or scheduler.model.error:
            title.append(plain(f"  {activity}…" if activity else "  no model", WARN))
        self.query_one("#title", TextLine).show(Content("").join(title), layout=False)
        approved, shapes, share = review.coverage()
        coverage = Content.assemble(f"{approved:,}/{shapes:,} approved ", bar(share, 8, GOOD), f" {share:.0%} of MRs")
        self.query_one("#coverage", TextLine).show(coverage)


class KeyBar(Horizontal):
    def compose(self) -> ComposeResult:
        for command in COMMANDS:
            if command.footer:
                yield _Key(command)


class _Key(Static):
    ALLOW_SELECT = False

    def __init__(self, command: Command) -> None:
        label = Content.assemble((command.key, f"bold {ACCENT}"), f" {command.footer}")
        super().__init__(label, classes="-wide-only" * command.wide_only)
        self.command, self.tooltip = command, command.help

    async def on_click(self) -> None:
        await self.screen.run_action(self.command.call)


class SpecFaults(VerticalScroll):
    def compose(self) -> ComposeResult:
        yield TextLine()

    def show(self, faults: tuple[Diagnostic, ...]) -> None:
        self.display = bool(faults)
        if faults:
            self.border_title = f"The spec has {counted(len(faults), 'error')}; its last good version is in use"
            self.query_one(TextLine).show(plain("\n\n".join(fault.render() for fault in faults[:_MOST_FAULTS])))
