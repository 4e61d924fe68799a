import sys
from pathlib import Path

import click

from . import options
from .output import emit, say


@click.command("check")
@click.argument("specs", nargs=-1, required=True, type=click.Path(path_type=Path))
@options.output_format
def command(specs: tuple[Path, ...], output_format: str) -> None:
    """Validate specs."""
    from ..runtime.specs import compile_file

    diagnostics = [diagnostic for spec in specs for diagnostic in compile_file(spec).diagnostics]
    for diagnostic in diagnostics:
        emit(diagnostic.as_dict()) if output_format == "jsonl" else say(diagnostic.render() + "\n")
    sys.exit(int(bool(diagnostics)))
