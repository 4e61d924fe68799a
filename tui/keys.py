"""The commands of the main screen, as `keys.toml` lists them."""

import tomllib
from importlib.resources import files
from typing import NamedTuple


class Command(NamedTuple):
    key: str
    action: str
    title: str
    help: str
    footer: str = ""  # its short name, if it stands in the footer
    wide_only: bool = False  # whether a narrow footer leaves it out
    failure: str = "Not done"  # how the notice begins if it raises `NlgcError`

    @property
    def call(self) -> str:
        """Returns the Textual action that runs it on the main screen."""
        return f"attempt({self.action!r}, {self.failure!r})"


def resource(name: str) -> str:
    return files("nlgc.tui").joinpath(name).read_text("utf-8")


GROUPS = {
    group: [Command(key, **fields) for key, fields in commands.items()]
    for group, commands in tomllib.loads(resource("keys.toml")).items()
}
COMMANDS = [command for group in GROUPS.values() for command in group]
