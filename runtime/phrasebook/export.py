"""Reviewers' decisions as a table."""

import json
from collections.abc import Iterable
from pathlib import Path

from ...dsl.diagnostics import fault
from ..datafiles import write_csv
from ..files import write_text
from .entries import Entry
from .file import IN_BUNDLE

_COLUMNS = ("mr", "text", "status", "overrides", "values", "when", "by", "at", "comment")


def export_decisions(entries: Iterable[Entry], path: Path) -> int:
    """Writes CSV or JSON Lines, as the name's ending says, and gives the number of decisions."""
    if path.suffix.lower() not in (".csv", ".jsonl") or path.name.endswith(IN_BUNDLE):
        raise fault("bad-export", f"can't export to `{path.name}`", hint="name a .csv or .jsonl file of its own")
    decisions = [entry for entry in entries if entry.status != "checked"]
    rows = [(*e[:3], e.overrides, dict(e.values), e.when or (), e.by, e.at, e.comment) for e in decisions]
    if path.suffix.lower() == ".csv":
        cells = [(*row[:3], *map(", ".join, (row[3], map("=".join, row[4].items()), row[5])), *row[6:]) for row in rows]
        write_csv(path, _COLUMNS, cells)
    else:
        records = [dict(zip(_COLUMNS, row, strict=True)) for row in rows]
        write_text(path, "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records))
    return len(rows)
