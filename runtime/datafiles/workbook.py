"""Finds the table in an xlsx workbook, and reads its rows."""

import functools
import io
import itertools
import warnings
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

from ...dsl.diagnostics import NlgcError, Span, fault
from .columns import UNCALCULATED, Columns
from .formats import shown
from .headers import HEADER_WITHIN, MAX_COLUMNS, SlotNames, no_header
from .rows import Row, row_or_error

MAX_EXPANDED = 500_000_000
MAX_EXPANSION = 200
MAX_SHEET_ROWS = 1_048_576

_SMALL = 10_000_000

_SheetRows = Iterator[tuple[int, list[str]]]


def workbook_rows(stream: BinaryIO, names: SlotNames) -> Iterator[Row]:
    try:
        columns, rows = _table(_loader(stream), names)
        yield from (row_or_error(columns.row, number, cells) for number, cells in rows if not columns.is_header(cells))
    except NlgcError:
        raise
    except Exception as error:  # A damaged part surfaces as whatever zipfile, the XML parser or openpyxl trips on.
        hint = "open it in a spreadsheet, and save it as .xlsx or CSV UTF-8"
        raise fault("data-format", f"this is not a readable .xlsx workbook: {error}", hint=hint) from None


def _loader(stream: BinaryIO) -> Callable[[bool], Any]:
    import zipfile

    import openpyxl

    if not stream.seekable():
        stream = io.BytesIO(stream.read(MAX_EXPANDED))
    with zipfile.ZipFile(stream) as archive:
        expanded = sum(part.file_size for part in archive.infolist())
    if expanded > min(MAX_EXPANDED, max(_SMALL, MAX_EXPANSION * stream.seek(0, io.SEEK_END))):
        message = f"this workbook unpacks to over {MAX_EXPANDED:,} bytes, or {MAX_EXPANSION} times its size"
        raise fault("data-limit", message, hint="save the sheet as CSV UTF-8")

    @functools.cache
    def load(results: bool) -> Any:
        with warnings.catch_warnings(action="ignore"):  # openpyxl warns of every feature that it would not save.
            return openpyxl.load_workbook(stream, read_only=True, data_only=results, keep_links=False)

    return load


def _table(load: Callable[[bool], Any], names: SlotNames) -> tuple[Columns, _SheetRows]:
    """Returns the columns and rows of the one visible sheet that has a header."""
    found = []
    for sheet in load(False).worksheets:
        if sheet.sheet_state == "visible":
            top = itertools.islice(_sheet_rows(load, sheet.title), HEADER_WITHIN)
            ranked = ((names.header_strength(cells), number, cells, sheet) for number, cells in top)
            found.append(max(ranked, key=lambda entry: entry[0], default=(0, 0, [], sheet)))
    strongest = max((entry[0] for entry in found), default=0)
    if not strongest:
        raise no_header(1)
    (_, line, header, sheet), *others = (entry for entry in found if entry[0] == strongest)
    if others:
        message = f"sheets `{sheet.title}` and `{others[0][3].title}` both hold MRs"
        raise fault("data-ambiguous", message, Span(line=line), "hide all but one, or move the rows onto one sheet")
    return Columns(header, names, line), (row for row in _sheet_rows(load, sheet.title) if row[0] > line)


def _sheet_rows(load: Callable[[bool], Any], title: str) -> _SheetRows:
    """Yields rows that are not empty. openpyxl gives formulas or results, so a row with one is read both ways."""
    results = _cells(load, title, results=True)
    for number, row in _cells(load, title, results=False):
        formulas = [index for index, cell in enumerate(row) if cell.data_type == "f"]
        if formulas:
            row = next(cells for at, cells in results if at == number)
        texts = [shown(cell.value, cell.number_format or "") for cell in row]
        for index in formulas:
            if row[index].value is None and row[index].data_type == "n":
                texts[index] = UNCALCULATED
        if any(texts):
            yield number, texts


def _cells(load: Callable[[bool], Any], title: str, results: bool) -> Iterator[tuple[int, Any]]:
    sheet = load(results)[title]
    sheet.reset_dimensions()  # Some programs record a wrong size, which would cut rows off.
    for number, row in enumerate(itertools.islice(sheet.iter_rows(), MAX_SHEET_ROWS), 1):
        yield number, row[: MAX_COLUMNS + 1]
