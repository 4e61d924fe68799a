"""CSV and its kin with other separators: reading, and writing for a spreadsheet."""

import csv
import itertools
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TextIO

from ...dsl.diagnostics import NlgcError, Span, fault
from .columns import HEADER_WITHIN, Columns, header_strength, no_header
from .rows import Row, bad_row, check_text, refused_row
from .treenlg import TREE, treenlg_row

MAX_ROW_LINES = 200

_SEPARATORS = "\t,;|"
_SEPARATOR_LINE = re.compile(r'"?sep=([^\w"\n])"?[,;\t]*$', re.IGNORECASE)
# What a spreadsheet would run as a formula, or strip of digits, behind any apostrophes that already guard it.
_NEEDS_GUARD = re.compile(r"'*(?:\s*(?!-\d+(?:\.\d+)?\Z)[=+\-@＝＋－＠]|(?:0\d+|\d{12,})\Z)")


def write_csv(target: TextIO | str | Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Writes CSV that a spreadsheet opens as text. Open a stream with `encoding="utf-8", newline=""`."""
    if isinstance(target, str | Path):
        try:
            with open(target, "w", encoding="utf-8", newline="") as stream:
                return write_csv(stream, header, rows)
        except OSError as error:
            message = f"can't write `{target}`: {error.strerror or error}"
            raise fault("data-unwritable", message, Span(str(target))) from None
    target.write("\ufeff")  # Without it Excel reads the file in the machine's legacy encoding.
    # Every cell is quoted, since a spreadsheet set to semicolons would otherwise start a new cell inside one.
    writer = csv.writer(target, quoting=csv.QUOTE_ALL)
    writer.writerows([_guarded(cell) for cell in row] for row in itertools.chain([header], rows))
    return None


def _guarded(value: object) -> str:
    cell = "" if value is None else str(value).strip()
    return "'" + cell if _NEEDS_GUARD.match(cell) else cell


def _unguarded(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and _NEEDS_GUARD.match(cell) else cell


def is_header_line(line: str, slots: Collection[str]) -> bool:
    return bool(_SEPARATOR_LINE.match(line)) or _as_header(line, _SEPARATORS, slots)[0] > 0


def _as_header(line: str, separators: str, slots: Collection[str]) -> tuple[int, str, list[str]]:
    """The line's strength as a header, under the separator that suits it best."""
    readings = [(0, separators[0], [])]
    for separator in separators:
        cells = _cells(line, separator)
        readings.append((header_strength(cells, slots), separator, cells))
    return max(readings, key=lambda reading: (reading[0], len(reading[2])))


def _cells(line: str, separator: str) -> list[str]:
    try:
        return [_unguarded(cell) for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
    except csv.Error:
        return []


def treenlg_separator(line: str) -> str | None:
    """The separator of a row of a TreeNLG corpus, which has no header; None for any other line."""
    if not TREE.search(line):
        return None
    for separator in _SEPARATORS:
        cells = _cells(line, separator)
        whole = any(TREE.search(cell) and not _open_brackets(cell) for cell in cells)
        if whole and len(cells) > (1 if separator == "\t" else 2):
            return separator
    return "\t" if "__sep__" in line else None


def treenlg_rows(lines: Iterator[tuple[int, str]]) -> Iterator[Row]:
    for first in lines:
        if separator := treenlg_separator(first[1]):
            for number, cells in _records(itertools.chain([first], lines), separator):
                if isinstance(cells, NlgcError):
                    yield refused_row(number, cells)
                elif any(cells):
                    yield treenlg_row(number, cells)
        elif "[__" in first[1]:  # A damaged first row, where anything else would be a title.
            yield bad_row(first[0], "data-row", "this row's cells can't be told apart", "close its brackets")


def delimited_rows(lines: Iterator[tuple[int, str]], slots: Collection[str]) -> Iterator[Row]:
    separators, held, best = _SEPARATORS, [], (0, ",", [])
    for number, line in lines:
        if not line.strip() and not held:
            continue
        held.append((number, line))
        if declared := _SEPARATOR_LINE.match(line.strip(" \n")):
            separators = declared[1]
        elif (reading := _as_header(line, separators, slots))[0] > best[0]:
            best, held = reading, [(number, line)]
        if best[0] == 2 or len(held) >= HEADER_WITHIN:
            break
    if not held:
        return
    strength, separator, header = best
    if not strength:
        raise no_header(held[0][0])
    check_text(held[0][1], held[0][0])
    columns = Columns(header, slots, held[0][0])
    for number, cells in _records(itertools.chain(held[1:], lines), separator):
        if isinstance(cells, NlgcError):
            yield refused_row(number, cells)
        elif not columns.is_filler(cells):
            yield _split_cell(number, cells, len(header), columns, separator) or columns.row(number, cells)


def _records(lines: Iterator[tuple[int, str]], separator: str) -> Iterator[tuple[int, list[str] | NlgcError]]:
    """Parses records. After a stray quote, the lines that it swallowed are read again as rows of their own."""
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while len(taken) < MAX_ROW_LINES and (entry := again.popleft() if again else next(lines, None)):
            taken.append(entry)
            yield entry[1]

    while True:
        taken.clear()
        try:
            record = _record(feed(), separator)
        except csv.Error as error:
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            record = _misquoted(taken[0][1], separator, error)
        if not taken:
            return
        try:
            check_text("".join(line for _, line in taken))
        except NlgcError as error:
            record = error
        yield taken[0][0], record if isinstance(record, NlgcError) else [_unguarded(cell) for cell in record]


def _record(lines: Iterable[str], separator: str) -> list[str]:
    return next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), [])


def _misquoted(line: str, separator: str, error: csv.Error) -> list[str] | NlgcError:
    if "field limit" in str(error):
        return fault("data-limit", f"a cell is longer than {csv.field_size_limit():,} characters")
    if separator == "\t" and line.count('"') % 2 == 0:
        return line.split("\t")  # Most programs write TSV with no quoting at all.
    hint = 'put the whole cell in double quotes, and write each quote inside it as ""'
    return fault("data-quote", "a quoted cell is not closed, or goes on after its closing quote", hint=hint)


def _split_cell(line: int, cells: list[str], width: int, columns: Columns, separator: str) -> Row | None:
    """The error for a row in which an unquoted separator has cut a cell in two."""
    shown = "tab" if separator == "\t" else f"`{separator}`"
    hint = f"put each cell that contains a {shown} in double quotes"
    at = columns.roles.get("mr", len(cells))
    if at < len(cells) and _open_brackets(cells[at]) > 0 >= _open_brackets("".join(cells[at:])):
        return bad_row(line, "data-split", f"an unquoted {shown} splits this row's MR", hint)
    if any(cells[width:]):
        return bad_row(line, "data-split", f"this row has {len(cells)} cells, but the header has {width}", hint)
    return None


def _open_brackets(text: str) -> int:
    return sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))
