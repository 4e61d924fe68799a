"""xlsx workbooks, with each cell as its user sees it."""

import datetime
import functools
import io
import itertools
import re
import warnings
from collections.abc import Callable, Collection, Iterator
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any, BinaryIO

from ...dsl.diagnostics import NlgcError, Span, fault
from .columns import HEADER_WITHIN, MAX_COLUMNS, UNCALCULATED, Columns, header_strength, no_header
from .rows import Row

MAX_EXPANDED = 500_000_000
MAX_EXPANSION = 200
MAX_SHEET_ROWS = 1_048_576

_SMALL = 10_000_000
_DECORATION = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].')
_DIGIT_GROUPS = re.compile(r"\(?0++(?:[ ()-]++0++)++")

_SheetRows = Iterator[tuple[int, list[str]]]


def workbook_rows(stream: BinaryIO, slots: Collection[str]) -> Iterator[Row]:
    try:
        columns, rows = _table(_loader(stream), slots)
        yield from (columns.row(number, cells) for number, cells in rows if not columns.is_filler(cells))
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


def _table(load: Callable[[bool], Any], slots: Collection[str]) -> tuple[Columns, _SheetRows]:
    """The one visible sheet that has a header, and the rows below that."""
    found = []
    for sheet in load(False).worksheets:
        if sheet.sheet_state == "visible":
            top = itertools.islice(_sheet_rows(load, sheet.title), HEADER_WITHIN)
            ranked = ((header_strength(cells, slots), number, cells, sheet) for number, cells in top)
            found.append(max(ranked, key=lambda entry: entry[0], default=(0, 0, [], sheet)))
    strongest = max((entry[0] for entry in found), default=0)
    if not strongest:
        raise no_header(1)
    (_, line, header, sheet), *others = (entry for entry in found if entry[0] == strongest)
    if others:
        message = f"sheets `{sheet.title}` and `{others[0][3].title}` both hold MRs"
        raise fault("data-ambiguous", message, Span(line=line), "hide all but one, or move the rows onto one sheet")
    return Columns(header, slots, line), (row for row in _sheet_rows(load, sheet.title) if row[0] > line)


def _sheet_rows(load: Callable[[bool], Any], title: str) -> _SheetRows:
    """Each row that is not empty. openpyxl gives formulas or their results, so a row with one is read both ways."""
    results = _cells(load, title, results=True)
    for number, row in _cells(load, title, results=False):
        formulas = [index for index, cell in enumerate(row) if cell.data_type == "f"]
        if formulas:
            row = next(cells for at, cells in results if at == number)
        shown = [_shown(cell.value, cell.number_format or "") for cell in row]
        for index in formulas:
            if row[index].value is None and row[index].data_type == "n":
                shown[index] = UNCALCULATED
        if any(shown):
            yield number, shown


def _cells(load: Callable[[bool], Any], title: str, results: bool) -> Iterator[tuple[int, Any]]:
    sheet = load(results)[title]
    sheet.reset_dimensions()  # Some programs record a wrong size, which would cut rows off.
    for number, row in enumerate(itertools.islice(sheet.iter_rows(), MAX_SHEET_ROWS), 1):
        yield number, row[: MAX_COLUMNS + 1]


def _shown(value: Any, number_format: str) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return _shown_number(value, number_format.split(";")[0])
    if isinstance(value, datetime.datetime | datetime.time):
        return _shown_moment(value, _DECORATION.sub("", number_format).lower())
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if "s" in number_format else "")
    # Excel stores a carriage return as this escape.
    return str(value).replace("_x000D_", "").replace("\r\n", "\n").strip()


def _shown_number(value: float, number_format: str) -> str:
    """Keeps the format's digits and percent sign. Currency signs and grouping are for the spec to add."""
    number = Decimal(f"{value:.15g}") if isinstance(value, float) else Decimal(value)  # A spreadsheet shows 15 digits.
    if _DIGIT_GROUPS.fullmatch(layout := re.sub(r'[\\"]', "", number_format)) and number == abs(int(number)):
        digits = f"{int(number):0{layout.count('0')}}"
        if len(digits) == layout.count("0"):
            return layout.replace("0", "{}").format(*digits)
    pattern = _DECORATION.sub("", number_format)
    if not re.search("[0#]", pattern) or re.search("[Ee][+-]|/", pattern):
        return f"{number:f}"
    whole, _, fraction = pattern.partition(".")
    percent = "%" if "%" in pattern else ""
    step = Decimal(1).scaleb(-fraction.count("0") - fraction.count("#"))
    rounded = (number * 100 if percent else number).quantize(step, ROUND_HALF_UP, Context(prec=1000))
    units, _, decimals = f"{abs(rounded):f}".partition(".")
    decimals = decimals.rstrip("0").ljust(fraction.count("0"), "0")
    return "-" * (rounded < 0) + units.zfill(whole.count("0")) + (decimals and "." + decimals) + percent


def _shown_moment(value: datetime.datetime | datetime.time, pattern: str) -> str:
    """Dates are in ISO order, because the order on screen depends on the machine that opens the file."""
    clock = f"{value.hour % 12 or 12}" if "am/pm" in pattern else f"{value.hour:0{2 if 'hh' in pattern else 1}}"
    clock += f":{value.minute:02}" + (f":{value.second:02}" if value.second and "s" in pattern else "")
    if "am/pm" in pattern:
        clock += " AM" if value.hour < 12 else " PM"
    if isinstance(value, datetime.time) or not re.search("[dy]|mmm", pattern):
        return clock
    timed = "h" in pattern and value.time() != datetime.time()
    return value.date().isoformat() + (f" {value.hour:02}:{value.minute:02}" if timed else "")
