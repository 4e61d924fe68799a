from pathlib import Path

import click

from . import options
from .output import note


@click.command("compile")
@options.spec
@click.option("-o", "--output", type=options.PATH, help="The folder to write.  [default: NAME.bundle]")
def command(spec: Path, output: Path | None) -> None:
    """Write the bundle: prompts, rules, checks and ranker config."""
    from ..runtime.bundles import write_bundle
    from ..runtime.phrasebook.file import copy_phrasebook
    from ..runtime.specs import load_bundle

    bundle = load_bundle(spec)
    folder = output or (spec if spec.is_dir() else spec.with_suffix(".bundle"))
    write_bundle(bundle, folder)
    copy_phrasebook(spec, folder)
    note(f"wrote {folder}: {len(bundle.acts)} acts, {len(bundle.slots)} slots, {len(bundle.examples)} examples")
