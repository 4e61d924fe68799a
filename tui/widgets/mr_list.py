"""The list of MRs, one line a shape. Only the lines in view are ever drawn."""

from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual
from textual.widgets import Input

from ..marking import BAD, GOOD, QUIET, WARN, gist, line, plain
from ..state.review import Review
from ..state.worklist import Item, Status

MARKS: dict[Status, tuple[str, str]] = {
    "unreviewed": ("○", QUIET),
    "failed": ("!", f"bold {WARN}"),
    "started": ("◐", WARN),
    "approved": ("✓", f"bold {GOOD}"),
    "invalid": ("✗", f"bold {BAD}"),
}


class Search(Input):
    def replace(self, text: str, start: int, end: int) -> None:
        """Pasted text can hold escape codes."""
        super().replace(line(text).plain, start, end)


class MRList(ScrollView, can_focus=True):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"mr-list--cursor"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "step(-1)", show=False),
        Binding("down,j", "step(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home", "end(-1)", show=False),
        Binding("end", "end(1)", show=False),
        Binding("enter,right", "screen.focus_side(0)", show=False),
    ]

    class Moved(Message):
        pass

    def __init__(self, review: Review) -> None:
        super().__init__()
        self.review, self.worklist = review, review.worklist
        self._in_view: Item | None = None
        self._strips: dict[tuple[object, ...], Strip] = {}

    def show(self) -> None:
        worklist = self.worklist
        self.virtual_size = Size(0, len(worklist.shown))
        place = f"{worklist.index + 1:,} of {len(worklist.shown):,}" if worklist.shown else "none"
        self.border_title = line(f"MRs · {place}" + (f" · {worklist.filter}" if any(worklist.filter) else ""))
        if worklist.item is not self._in_view:
            self._in_view = worklist.item
            self._reveal()
            self.call_after_refresh(self._reveal)  # the list may have grown, and its scrollbar with it
        self.refresh()

    def _reveal(self) -> None:
        self.scroll_to_region(Region(0, self.worklist.index, 1, 1), animate=False, force=True, immediate=True)

    def on_resize(self) -> None:
        self._reveal()

    def notify_style_update(self) -> None:
        self._strips.clear()
        super().notify_style_update()

    def render_line(self, y: int) -> Strip:
        index, width, worklist = y + self.scroll_offset.y, self.scrollable_content_region.width, self.worklist
        if index >= len(worklist.shown):
            return self._strip(plain("  No MR matches. Esc shows all." * (not index), QUIET), width, False)
        item, chosen = worklist.shown[index], index == worklist.index
        sighting = worklist.sample_of(item)
        key = (item, sighting, len(item.sightings), worklist.status(item), worklist.source_of(sighting), chosen, width)
        if key not in self._strips:
            if len(self._strips) > 500:
                self._strips.clear()
            self._strips[key] = self._strip(self._row(item, chosen, width), width, chosen)
        return self._strips[key]

    def _strip(self, content: Content, width: int, chosen: bool) -> Strip:
        style = self.get_visual_style("mr-list--cursor") if chosen else self.visual_style
        return Visual.to_strips(self, content.truncate(width, pad=True), width, 1, style)[0]

    def _row(self, item: Item, chosen: bool, width: int) -> Content:
        sighting = self.worklist.sample_of(item)
        count = f" {len(item.sightings):>3,}× " if len(item.sightings) > 1 else "      "
        start = Content.assemble("┃" if chosen else " ", MARKS[self.worklist.status(item)], (count, QUIET))
        end = line(f" {self.worklist.source_of(sighting)} ", QUIET)
        mr, slots = self.review.readable(sighting), self.review.generator.bundle.slots
        label = gist(mr, [name for name, slot in slots.items() if slot.negated]) if mr else line(item.key, BAD)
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

    def action_end(self, step: int) -> None:
        self.action_step(step * len(self.worklist.shown))

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is not None:
            self._go_to(offset.y + self.scroll_offset.y)
