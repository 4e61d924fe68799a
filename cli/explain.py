from pathlib import Path

import click

from . import options
from .output import emit, say


@click.command("explain")
@options.spec
@click.argument("mr")
@options.query
@click.option("--style", help="A prompt style, in place of the spec's.")
@options.output_format()
def command(spec: Path, mr: str, query: str | None, style: str | None, output_format: str) -> None:
    """Show every representation of one MR."""
    from ..compiler.domain import Domain
    from ..compiler.explanation import explain
    from ..runtime.settings import configured
    from ..runtime.specs import load_bundle

    domain = Domain(configured(load_bundle(spec), style=style))
    forms = explain(domain, domain.read(mr), query)
    if output_format == "jsonl":
        emit(forms)
        return
    for name, text in forms.items():
        say(f"\n{name}:\n{text}" if "\n" in text else f"{name.replace('_', '-') + ':':18}{text}")
