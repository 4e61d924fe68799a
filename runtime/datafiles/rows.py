"""What every format is read into, and the lines that the text formats are read from."""

import re
from collections.abc import Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from ...dsl.diagnostics import Diagnostic, NlgcError, Span, fault

MAX_LINE = 1_000_000
SAVE_AS_UTF8 = 'save the file as UTF-8 (in Excel, "CSV UTF-8" or .xlsx)'

_UNDECODED = re.compile("[\ud800-\udfff]")


class Row(NamedTuple):
    """One MR, as written, and what came with it. A row with an `error` has nothing else but its line."""

    line: int
    mr: str | dict[str, Any] | list[Any] | None = None
    query: str | None = None
    text: str | None = None
    error: Diagnostic | None = None
    extra: Mapping[str, Any] = MappingProxyType({})


def bad_row(line: int, code: str, message: str, hint: str = "") -> Row:
    return Row(line, error=Diagnostic(code, message, Span(line=line), hint))


def refused_row(line: int, error: NlgcError) -> Row:
    return bad_row(line, error.diagnostics[0].code, error.diagnostics[0].message, error.diagnostics[0].hint)


def numbered_lines(pieces: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Numbers the lines, keeping only the first piece of one that is too long, which `check_text` refuses."""
    number, at_start = 0, True
    for piece in pieces:
        if at_start:
            number += 1
            yield number, piece
        at_start = piece.endswith("\n")


def check_text(text: str, line: int = 0) -> None:
    if len(text) > MAX_LINE:
        raise fault("data-limit", f"this row is longer than {MAX_LINE:,} characters", Span(line=line))
    if "\0" in text:
        raise fault("data-encoding", "this row holds a NUL character", Span(line=line), f"remove it, or {SAVE_AS_UTF8}")
    if _UNDECODED.search(text):
        raise fault("data-encoding", "this row is not UTF-8 text", Span(line=line), SAVE_AS_UTF8)


def is_blank_or_comment(line: str) -> bool:
    return not line.strip() or line.lstrip().startswith(("#", "//"))
