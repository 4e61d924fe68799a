"""The list of subcommands."""

from importlib import import_module

import click

# Each names a module with a click command called `command`.
COMMANDS = [
    "init",
    "compile",
    "check",
    "fmt",
    "lsp",
    "schema",
    "explain",
    "generate",
    "verify",
    "train",
    "precompute",
    "eval",
    "review",
    "serve",
]
_HELP = {"help_option_names": ["-h", "--help"], "max_content_width": 100, "show_default": True}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__package__}.{cmd_name}").command if cmd_name in COMMANDS else None


@click.group(cls=_LazyGroup, context_settings=_HELP)
@click.version_option(package_name="nlgc")
def nlgc() -> None:
    """Compile a spec into a generator of checked sentences for a dialogue system.

    SPEC is a .nlg file or a compiled bundle. Exit status: 0 done, 1 the input has faults, 2 wrong usage.
    """
