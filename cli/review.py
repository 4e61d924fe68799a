import os
import sys
from pathlib import Path

import click

from . import options


@click.command("review")
@options.spec
@click.option("--input", "input_file", type=options.FILE, help="A data file of MRs, or a run saved by `nlgc eval`.")
@options.model
@click.option("--no-model", is_flag=True, help="Load no model until you press g.")
@click.option("--samples", type=click.IntRange(1, 100_000), default=200, help="MRs to draw without --input.")
@options.seed
@click.option("--light", is_flag=True, help="Start with the light theme.")
def command(
    spec: Path, input_file: Path | None, model: str | None, no_model: bool, samples: int, seed: int, light: bool
) -> None:
    """Approve, reject and edit answers, in the terminal."""
    if input_file == Path("-"):
        raise click.UsageError("a review reads keys from standard input, so --input must be a file")
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise click.UsageError("a review needs a terminal")
    from ..tui.app import make_app
    from ..tui.state.review import ReviewOptions

    app = make_app(ReviewOptions(spec, input_file, model, seed, samples, eager=not no_model), light=light)
    app.run()
    if app.review.scheduler.running:
        # A model that is still loading can't be interrupted, and would abort Python's shutdown. All is on disk.
        os._exit(app.return_code or 0)
    sys.exit(app.return_code)
