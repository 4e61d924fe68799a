"""Arguments and options that several subcommands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

PATH = click.Path(path_type=Path)
FILE = click.Path(path_type=Path, allow_dash=True)

spec = click.argument("spec", type=PATH)
query = click.option("--query", help="What the user said.")
model = click.option("--model", help="A Hugging Face model name or folder, in place of the spec's.")
seed = click.option("--seed", type=int, default=0, help="The same seed gives the same run.")
input_file = click.option("--input", "input_file", type=FILE, help="A data file of MRs; - is standard input.")
_SOURCES = click.Choice(["phrasebook", "cache", "student", "llm", "template"])
via = click.option("--via", type=_SOURCES, help="Try this source alone, then the template.")
workers = click.option(
    "--workers", type=click.IntRange(1, 256), default=1, help="Ray processes to work in. Each loads the model."
)


def output_format(*others: str, help: str = "jsonl: one object a row.") -> Callable[[Any], Any]:
    """Returns the option `--format`, with `others` besides text and jsonl."""
    choices = click.Choice(["text", "jsonl", *others])
    return click.option("--format", "output_format", type=choices, default="text", help=help)
