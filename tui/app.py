"""The application, and the one factory that the command and the tests both use."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from textual.app import App, SystemCommand
from textual.screen import Screen
from textual.theme import Theme

from ..runtime.backends.protocol import Backend
from .keys import COMMANDS
from .screens.main import MainScreen
from .state.review import Review, ReviewOptions

_COLOURS: dict[str, Any] = {"success": "#2f9e5b", "warning": "#d18a12", "error": "#d9434f"}
DARK = Theme(
    "nlgc-dark",
    "#4c9be8",
    accent="#4c9be8",
    background="#14171c",
    surface="#1b2027",
    panel="#252c36",
    foreground="#dde3ea",
    **_COLOURS,
)
LIGHT = Theme(
    "nlgc-light",
    "#1769b8",
    accent="#1769b8",
    background="#fcfcfb",
    surface="#f3f4f6",
    panel="#e3e7ec",
    foreground="#1f252d",
    dark=False,
    **_COLOURS,
)


class ReviewApp(App[None]):
    CSS_PATH = "review.tcss"
    TITLE = "nlgc review"

    def __init__(self, review: Review, light: bool = False) -> None:
        super().__init__()
        self.review = review
        for theme in (DARK, LIGHT):
            self.register_theme(theme)
        self.theme = (LIGHT if light else DARK).name

    def get_default_screen(self) -> Screen[None]:
        return MainScreen(self.review)

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        for command in COMMANDS if isinstance(screen, MainScreen) else ():
            run = partial(self.run_action, command.action, screen)
            yield SystemCommand(command.title, f"{command.key}: {command.help}", run)

    def action_toggle_dark(self) -> None:
        self.theme = (LIGHT if self.current_theme.dark else DARK).name

    def on_unmount(self) -> None:
        self.review.scheduler.close()


def make_app(options: ReviewOptions, backend: Backend | None = None, light: bool = False) -> ReviewApp:
    """Raises `NlgcError` if the spec or the input can't be read."""
    return ReviewApp(Review(options, backend), light)
