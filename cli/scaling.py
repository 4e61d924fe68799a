"""The option that spreads a command's work."""

import click

workers = click.option(
    "--workers",
    type=click.IntRange(1, 256),
    default=1,
    help="Spread the model's work over this many processes, with Ray. Each loads the model.",
)
