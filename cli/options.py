"""Arguments and options that several subcommands share."""

from pathlib import Path

import click

FILE = click.Path(path_type=Path, allow_dash=True)

spec = click.argument("spec", type=click.Path(path_type=Path))
query = click.option("--query", help="What the user said.")
model = click.option("--model", help="A Hugging Face model name or folder, in place of the spec's.")
seed = click.option("--seed", type=int, default=0, show_default=True, help="The same seed gives the same run.")
output_format = click.option(
    "--format", "output_format", type=click.Choice(["text", "jsonl"]), default="text", help="jsonl: one object a row."
)
input_file = click.option("--input", "input_file", type=FILE, help="A data file of MRs; - is standard input.")
