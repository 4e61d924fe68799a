"""The list of MRs, one line a shape. Only the lines in view are ever drawn."""

from collections.abc import Hashable
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content
from textual.geometry import Size
from textual.widgets import Input

from ..marking import BAD, GOOD, QUIET, WARN, gist, line, plain
from ..state.review import Review
from ..state.worklist import Group, Status
from .header import retitle
from .lines import Lines

MARKS: dict[Status, tuple[str, str]] = {
    "unreviewed": ("○", QUIET),
    "failed": ("!", f"bold {WARN}"),
    "started": ("◐", WARN),
    "approved": ("✓", f"bold {GOOD}"),
    "invalid": ("✗", f"bold {BAD}"),
}


class SearchBox(Input):
    def replace(self, text: str, start: int, end: int) -> None:
        """Pasted text can hold escape codes."""
        super().replace(line(text).plain, start, end)


class MRList(Lines):
    BINDINGS: ClassVar[list[BindingType]] = [("enter,right", "screen.focus_side(0)")]

    def __init__(self, review: Review) -> None:
        super().__init__()
        self.review, self.worklist = review, review.worklist
        self._in_view: Group | None = None

    def show(self) -> None:
        worklist = self.worklist
        self.virtual_size = Size(0, len(worklist.shown))
        place = f"{worklist.index + 1:,} of {len(worklist.shown):,}" if worklist.shown else "none"
        retitle(self, f"MRs · {place}" + (f" · {worklist.filter}" if any(worklist.filter) else ""))
        if worklist.group is not self._in_view:
            self._in_view = worklist.group
            self.reveal(worklist.index)
            self.call_after_refresh(self.on_resize)  # the list may have grown, and its scrollbar with it
        self.repaint()

    def on_resize(self) -> None:
        self.reveal(self.worklist.index)

    def look_of(self, row: int) -> tuple[Hashable, bool]:
        worklist = self.worklist
        if row >= len(worklist.shown):
            return row == 0, False
        group = worklist.shown[row]
        item = worklist.sample_of(group)
        look = (group, item, len(group.items), worklist.status(group), worklist.source_of(item))
        return look, row == worklist.index

    def content_of(self, row: int, width: int) -> Content:
        if row >= len(self.worklist.shown):
            return plain(" No MR matches. Esc shows all." * (row == 0), QUIET)
        group = self.worklist.shown[row]
        item = self.worklist.sample_of(group)
        count = f" {len(group.items):>3,}× " if len(group.items) > 1 else "      "
        start = Content.assemble(MARKS[self.worklist.status(group)], (count, QUIET))
        end = line(f" {self.worklist.source_of(item)} ", QUIET)
        mr, slots = self.review.spoken(item), self.review.runtime.bundle.slots
        label = gist(mr, [name for name, slot in slots.items() if slot.negated]) if mr else line(group.key, BAD)
        room = max(1, width - start.cell_length - end.cell_length)
        return start + label.truncate(room, ellipsis=True, pad=True) + end

    def _go_to(self, index: int) -> None:
        self.worklist.go_to(index)
        self.review.refresh()
        self.post_message(self.Moved())

    def action_step(self, step: int) -> None:
        self._go_to(self.worklist.index + step)

    def action_page(self, step: int) -> None:
        self.action_step(step * self.scrollable_content_region.height)

    def clicked(self, row: int) -> None:
        if row < len(self.worklist.shown):
            self._go_to(row)
