"""CSV and its kin with other separators: reading, and writing for a spreadsheet."""

import csv
import itertools
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from ...dsl.diagnostics import NlgcError, Span, fault
from .rows import Lines, Row, bad_row, check_text

MAX_ROW_LINES = 200

# What a spreadsheet would run as a formula, or strip of digits, behind any apostrophes that already guard it.
_NEEDS_GUARD = re.compile(r"'*(?:\s*(?!-\d+(?:\.\d+)?\Z)[=+\-@＝＋－＠]|(?:0\d+|\d{12,})\Z)")


def write_csv(path: str | Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Writes CSV that a spreadsheet opens as text."""
    try:
        # Without a BOM, Excel reads the file in the machine's legacy encoding.
        with open(path, "w", encoding="utf-8-sig", newline="") as stream:
            # Every cell is quoted, since a spreadsheet set to semicolons would otherwise start a new cell inside one.
            writer = csv.writer(stream, quoting=csv.QUOTE_ALL)
            writer.writerows(map(_guarded, row) for row in itertools.chain([header], rows))
    except OSError as error:
        raise fault("data-unwritable", f"can't write `{path}`: {error.strerror or error}", Span(str(path))) from None


def _guarded(value: object) -> str:
    cell = "" if value is None else str(value).strip()
    return "'" + cell if _NEEDS_GUARD.match(cell) else cell


def _unguarded(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and _NEEDS_GUARD.match(cell) else cell


def split_line(line: str, separator: str) -> list[str]:
    try:
        return [_unguarded(cell) for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
    except csv.Error:
        return []


def delimited_rows(lines: Lines, separator: str, read: Callable[[int, list[str]], Row | None]) -> Iterator[Row]:
    """Yields what `read` makes of each record. The lines that a stray quote swallowed are read again as rows."""
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while len(taken) < MAX_ROW_LINES and (entry := again.popleft() if again else next(lines, None)):
            taken.append(entry)
            yield entry[1]

    def record() -> list[str]:
        try:
            return next(csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True), [])
        except csv.Error as error:
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            if "field limit" in str(error):
                raise fault("data-limit", f"a cell is longer than {csv.field_size_limit():,} characters") from None
            if separator == "\t" and taken[0][1].count('"') % 2 == 0:
                return taken[0][1].split("\t")  # Most programs write TSV with no quoting at all.
        hint = 'put the whole cell in double quotes, and write each quote inside it as ""'
        raise fault("data-quote", "a quoted cell is not closed, or goes on after its closing quote", hint=hint)

    while True:
        taken.clear()
        try:
            cells = list(map(_unguarded, record()))
            if not taken:
                return
            check_text("".join([line for _, line in taken]))
            if any(cells) and (row := read(taken[0][0], cells)):
                yield row
        except NlgcError as error:
            yield bad_row(taken[0][0], error)


def open_brackets(text: str) -> int:
    return sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))
