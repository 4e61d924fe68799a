"""Fills the Jinja templates that reports are written in."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined
from tabulate import tabulate


def render(template: Path, filters: Mapping[str, Callable[..., str]], **variables: Any) -> str:
    """Returns the filled template. It has the filters `table`, `thousands` and `decimal`, besides those given."""
    environment = Environment(trim_blocks=True, undefined=StrictUndefined)
    environment.filters.update(filters, table=_table, thousands="{:,}".format, decimal=_decimal)
    return environment.from_string(template.read_text(encoding="utf-8")).render(variables)


def _table(text: str, markdown: bool = False) -> str:
    """Aligns lines whose cells are divided by ` | `. A column that is empty below its heading is left out."""
    columns = zip(*(line.split(" | ") for line in text.splitlines()), strict=False)
    rows = list(zip(*(column for column in columns if any(column[1:])), strict=True))
    return (
        tabulate(rows, "firstrow" if markdown else (), "github" if markdown else "plain", disable_numparse=True) + "\n"
    )


def _decimal(number: float | None) -> str:
    return "" if number is None else f"{number:.1f}"
