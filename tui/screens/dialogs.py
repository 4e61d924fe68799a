"""What opens over the main screen: a list to choose from, a line to type, a page to read."""

import asyncio
from collections.abc import Callable, Sequence
from typing import ClassVar

from textual import events, on, work
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.screen import ModalScreen
from textual.widgets import OptionList, Static, TextArea
from textual.widgets.text_area import Edit, EditResult

from ...dsl.diagnostics import NlgcError
from ..marking import BAD, QUIET, line, plain

MAX_TYPED_CHARACTERS = 10_000
_PAUSE_SECONDS = 0.03  # a burst of keys is checked once
Choice = tuple[Content, Callable[[], object]]


class Entered(Message):
    pass


class Dialog(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [("escape", "dismiss")]

    def frame(self, title: str, keys: str, classes: str = "") -> Vertical:
        frame = Vertical(classes=f"dialog {classes}")
        frame.border_title, frame.border_subtitle = line(title), line(keys)
        return frame


class Picker(Dialog):
    def __init__(self, title: str, choices: Sequence[Choice], start: int = 0, text: Content | None = None) -> None:
        super().__init__()
        self._heading, self._choices, self._start, self._text = title, choices, start, text

    def compose(self) -> ComposeResult:
        with self.frame(self._heading, "enter chooses · esc cancels"):
            yield from [Static(self._text, classes="preface")] if self._text else []
            yield OptionList(*(label for label, _ in self._choices), compact=True)

    def on_mount(self) -> None:
        self.query_one(OptionList).highlighted = self._start

    @on(OptionList.OptionSelected)
    def _chosen(self, event: OptionList.OptionSelected) -> None:
        if self.is_current:
            self.dismiss()
            self._choices[event.option_index][1]()


class Ask(Dialog):
    """Both callbacks may raise `NlgcError`, which is shown under the field and leaves what was typed in place.

    `preview` runs on a thread after each key.
    """

    def __init__(
        self,
        title: str,
        advice: str,
        accept: Callable[[str], object],
        preview: Callable[[str], Content] | None = None,
        start: str = "",
        verb: str = "accepts",
    ) -> None:
        super().__init__()
        self._heading, self._advice, self._verb = title, advice, verb
        self._accept, self._preview = accept, preview
        self._field, self._result = _Field(line(start).plain, compact=True, highlight_cursor_line=False), Static()

    def compose(self) -> ComposeResult:
        with self.frame(self._heading, f"enter {self._verb} · esc cancels"):
            yield Static(plain(self._advice, QUIET))
            yield self._field
            with VerticalScroll(can_focus=False):
                yield self._result

    def on_mount(self) -> None:
        self._field.move_cursor(self._field.document.end)
        self._typed()

    @on(TextArea.Changed)
    def _typed(self) -> None:
        if self._preview:
            self._look_at(self._preview, self._field.text.strip())

    @work(exclusive=True)
    async def _look_at(self, preview: Callable[[str], Content], text: str) -> None:
        await asyncio.sleep(_PAUSE_SECONDS)
        try:
            result = await asyncio.to_thread(preview, text) if text else Content("")
        except NlgcError as error:
            result = plain(str(error), BAD)
        self._result.update(result)

    @on(Entered)
    def _entered(self) -> None:
        if not (text := self._field.text.strip()) or not self.is_current:
            return
        self.workers.cancel_node(self)
        try:
            self._accept(text)
        except NlgcError as error:
            self._result.update(plain(str(error), BAD))
        else:
            self.dismiss()


class _Field(TextArea):
    """One line of text, wrapped so that all of a sentence is in view."""

    async def on_key(self, event: events.Key) -> None:
        if event.key == "enter":
            event.prevent_default()
            event.stop()
            self.post_message(Entered())
        elif event.key == "ctrl+u":  # TextArea's own clears only one row of a wrapped line
            event.stop()
            self.clear()

    def edit(self, edit: Edit) -> EditResult:
        """Pasted text can hold line breaks and escape codes."""
        room = max(0, MAX_TYPED_CHARACTERS - len(self.text))
        edit.text = line(" ".join(edit.text[:room].splitlines())).plain
        return super().edit(edit)


class Page(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [("q,enter", "dismiss")]

    def __init__(self, title: str, content: Content, wraps: bool = True) -> None:
        super().__init__()
        self._heading, self._content, self._wraps = title, content, wraps

    def compose(self) -> ComposeResult:
        with self.frame(self._heading, "↑↓ scroll · esc closes", "page"), VerticalScroll():
            yield Static(self._content, classes="" if self._wraps else "unwrapped")
