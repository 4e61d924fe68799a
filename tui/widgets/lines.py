"""A scrolling pane with a cursor, which draws only the lines that are in view and have changed."""

from collections.abc import Hashable
from sys import maxsize
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.cache import LRUCache
from textual.content import Content
from textual.geometry import Region
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

_KEPT_LINES = 500


class Lines(ScrollView, can_focus=True):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"lines--cursor"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "step(-1)"),
        Binding("down,j", "step(1)"),
        Binding("pageup", "page(-1)"),
        Binding("pagedown", "page(1)"),
        Binding("home", f"step({-maxsize})"),
        Binding("end", f"step({maxsize})"),
    ]

    class Moved(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self._strips = LRUCache[Hashable, Strip](_KEPT_LINES)
        self._drawn: dict[int, Hashable] = {}  # by place on the screen

    def look_of(self, row: int) -> tuple[Hashable, bool]:
        """Returns all that the row's content depends on, and whether the cursor is on it."""
        raise NotImplementedError

    def content_of(self, row: int, width: int) -> Content:
        raise NotImplementedError

    def clicked(self, row: int) -> None:
        raise NotImplementedError

    def repaint(self) -> None:
        for y in range(self.size.height):
            if self._drawn.get(y) != self.look_of(y + self.scroll_offset.y):
                self.refresh(Region(0, y, self.size.width, 1))

    def reveal(self, row: int, height: int = 1) -> None:
        self.scroll_to_region(Region(0, row, 1, height), animate=False, force=True, immediate=True)

    def notify_style_update(self) -> None:
        self._strips.clear()
        super().notify_style_update()

    def render_line(self, y: int) -> Strip:
        row, width = y + self.scroll_offset.y, self.scrollable_content_region.width
        self._drawn[y] = look = self.look_of(row)
        if (key := (look, width, self.has_focus)) not in self._strips:
            chosen = look[1]
            style = self.get_visual_style("lines--cursor") if chosen else self.visual_style
            content = Content("┃" if chosen else " ") + self.content_of(row, width - 1)
            self._strips[key] = Visual.to_strips(self, content.truncate(width, pad=True), max(1, width), 1, style)[0]
        return self._strips[key]

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is not None:
            self.clicked(offset.y + self.scroll_offset.y)
