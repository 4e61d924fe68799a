"""What opens over the main screen: a list to choose from, a line to type, a page to read."""

from collections.abc import Callable, Sequence
from typing import ClassVar, TypeVar

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static
from textual.worker import get_current_worker

from ...dsl.diagnostics import NlgcError
from ..marking import BAD, QUIET, line, plain

T = TypeVar("T")

MAX_TYPED_CHARACTERS = 10_000
Choice = tuple[Content, Callable[[], object]]


class Dialog(ModalScreen[T]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", show=False)]

    def frame(self, title: str, keys: str, classes: str = "") -> Vertical:
        frame = Vertical(classes=f"dialog {classes}")
        frame.border_title, frame.border_subtitle = line(title), line(keys)
        return frame


class Picker(Dialog[None]):
    def __init__(self, title: str, choices: Sequence[Choice], start: int = 0) -> None:
        super().__init__()
        self._heading, self._choices, self._start = title, choices, start

    def compose(self) -> ComposeResult:
        with self.frame(self._heading, "enter chooses · esc cancels"):
            yield OptionList(*(label for label, _ in self._choices), compact=True)

    def on_mount(self) -> None:
        self.query_one(OptionList).highlighted = self._start

    @on(OptionList.OptionSelected)
    def _chosen(self, event: OptionList.OptionSelected) -> None:
        if self.is_current:
            self.dismiss()
            self._choices[event.option_index][1]()


class Ask(Dialog[None]):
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
        self._accept, self._preview, self._start = accept, preview, line(start).plain
        self._result = Static(id="preview")

    def compose(self) -> ComposeResult:
        with self.frame(self._heading, f"enter {self._verb} · esc cancels"):
            yield Static(plain(self._advice, QUIET))
            yield Field(self._start, select_on_focus=False, max_length=MAX_TYPED_CHARACTERS)
            with VerticalScroll(can_focus=False):
                yield self._result

    @on(Input.Changed)
    def _typed(self, event: Input.Changed) -> None:
        if self._preview:
            self._look_at(self._preview, event.value.strip())

    @work(thread=True, exclusive=True)
    def _look_at(self, preview: Callable[[str], Content], text: str) -> None:
        worker = get_current_worker()
        try:
            result = preview(text) if text else Content("")
        except NlgcError as error:
            result = plain(str(error), BAD)
        self.call_later(lambda: worker.is_cancelled or self._result.update(result))

    @on(Input.Submitted)
    def _submitted(self, event: Input.Submitted) -> None:
        if not (text := event.value.strip()) or not self.is_current:
            return
        self.workers.cancel_node(self)
        try:
            self._accept(text)
        except NlgcError as error:
            self._result.update(plain(str(error), BAD))
        else:
            self.dismiss()


class Field(Input):
    def replace(self, text: str, start: int, end: int) -> None:
        """Pasted text can hold escape codes."""
        super().replace(line(text).plain, start, end)


class Page(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("q,enter", "dismiss", show=False)]

    def __init__(self, title: str, content: Content, wraps: bool = True) -> None:
        super().__init__()
        self._heading, self._content, self._wraps = title, content, wraps

    def compose(self) -> ComposeResult:
        with self.frame(self._heading, "↑↓ scroll · esc closes", "page"), VerticalScroll():
            yield Static(self._content, classes="" if self._wraps else "unwrapped")
