from pathlib import Path

import click

from . import options
from .output import note

_MOST_WARNINGS = 5


@click.command("init")
@click.argument("name")
@click.option("--from", "data", type=options.FILE, help="Infer the spec from this data file of MRs and their texts.")
def command(name: str, data: Path | None) -> None:
    """Write NAME.nlg: a shipped domain, a starter, or a spec inferred from data.

    NAME may be a path. No file is ever overwritten.
    """
    from ..authoring.scaffold import domain_name, refuse_existing, spec_path, starting_files, write_new

    path = spec_path(name)
    refuse_existing(path)
    files = starting_files(path) if data is None else {path: _inferred(data, domain_name(path))}
    write_new(files)
    for written in files:
        note(f"wrote {written}")


def _inferred(data: Path, domain: str) -> str:
    from ..authoring.inference import infer_spec

    inferred = infer_spec(str(data), domain)
    for diagnostic in inferred.unreadable[:_MOST_WARNINGS]:
        note(diagnostic.render())
    for line in inferred.summary:
        note(line)
    return inferred.source
