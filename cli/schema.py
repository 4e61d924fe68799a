import json
from pathlib import Path

import click

from . import options
from .output import say


@click.command("schema")
@options.spec
def command(spec: Path) -> None:
    """Print a JSON Schema of the spec's MRs."""
    from ..authoring.schema import mr_schema
    from ..runtime.specs import load_bundle

    say(json.dumps(mr_schema(load_bundle(spec)), indent=1))
