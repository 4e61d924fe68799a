"""The application, and the one factory that the command and the tests both use."""

import tomllib
from collections.abc import Iterable
from functools import partial

from textual.app import App, SystemCommand
from textual.screen import Screen
from textual.theme import Theme

from ..runtime.backends.protocol import Backend
from .keys import COMMANDS, resource
from .screens.main import MainScreen
from .state.review import Review, ReviewOptions


class ReviewApp(App[None]):
    CSS_PATH = "review.tcss"
    TITLE = "nlgc review"

    def __init__(self, review: Review, light: bool = False) -> None:
        super().__init__()
        self.review = review
        for name, fields in tomllib.loads(resource("themes.toml")).items():
            self.register_theme(Theme(name, **fields))
        self.theme = "nlgc-light" if light else "nlgc-dark"

    def get_default_screen(self) -> Screen[None]:
        return MainScreen(self.review)

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        for command in COMMANDS if isinstance(screen, MainScreen) else ():
            run = partial(self.run_action, command.call, screen)
            yield SystemCommand(command.title, f"{command.key}: {command.help}", run)

    def action_toggle_dark(self) -> None:
        self.theme = "nlgc-light" if self.current_theme.dark else "nlgc-dark"

    def on_unmount(self) -> None:
        self.review.scheduler.close()


def make_app(options: ReviewOptions, backend: Backend | None = None, light: bool = False) -> ReviewApp:
    """Raises `NlgcError` if the spec or the input can't be read."""
    return ReviewApp(Review(options, backend), light)
