import sys
from difflib import unified_diff
from io import TextIOWrapper
from pathlib import Path

import click

from ..dsl.diagnostics import NlgcError
from . import options
from .output import note, say


@click.command("fmt")
@click.argument("specs", nargs=-1, required=True, type=options.FILE)
@click.option("--check", is_flag=True, help="Write nothing: show what would change, with status 1 if anything would.")
def command(specs: tuple[Path, ...], check: bool) -> None:
    """Lay out specs in place; - formats standard input. A spec that does not parse is left as it is."""
    failed = False
    for spec in specs:
        try:
            failed |= _format(spec, check) and check
        except NlgcError as error:
            note(f"{error}\n")
            failed = True
    sys.exit(int(failed))


def _format(spec: Path, check: bool) -> bool:
    """Returns whether the layout changed."""
    from ..dsl.formatter import format_spec
    from ..runtime.files import read_text, write_text

    piped = str(spec) == "-"
    source = TextIOWrapper(sys.stdin.buffer, "utf-8-sig", "surrogateescape").read() if piped else read_text(spec)
    formatted = format_spec(source, str(spec))
    if check:
        for line in unified_diff(source.split("\n"), formatted.split("\n"), str(spec), str(spec), lineterm=""):
            say(line)
    elif piped:
        click.echo(formatted.encode(), nl=False)
    elif formatted != source:
        write_text(spec, formatted)
        note(f"formatted {spec}")
    return formatted != source
