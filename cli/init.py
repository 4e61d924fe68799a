from pathlib import Path

import click

from ..dsl.diagnostics import fault
from .output import note


@click.command("init")
@click.argument("name")
def command(name: str) -> None:
    """Write NAME.nlg."""
    from ..runtime.files import read_text, write_text
    from ..runtime.specs import shipped_domains

    path = Path(f"{name}.nlg")
    if path.exists():
        raise fault("exists", f"`{path}` exists already")
    write_text(path, read_text(shipped_domains()[name]))
    note(f"wrote {path}")
