"""What every format is read into."""

import re
from collections.abc import Callable, Iterator, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from ...dsl.diagnostics import Diagnostic, NlgcError, Span, fault

MAX_LINE = 1_000_000
SAVE_AS_UTF8 = 'save the file as UTF-8 (in Excel, "CSV UTF-8" or .xlsx)'

Lines = Iterator[tuple[int, str]]

_UNDECODED = re.compile("[\ud800-\udfff]")


class Row(NamedTuple):
    """One MR, as written, and what came with it. A row with an `error` has nothing else but its line."""

    line: int
    mr: str | dict[str, Any] | list[Any] | None = None
    query: str | None = None
    text: str | None = None
    error: Diagnostic | None = None
    extra: Mapping[str, Any] = MappingProxyType({})

    def given_mr(self) -> str | dict[str, Any] | list[Any]:
        """Returns the MR, or raises the row's error."""
        if self.error:
            raise NlgcError(self.error)
        return self.mr or ""


def bad_row(line: int, error: NlgcError) -> Row:
    return Row(line, error=error.at("", line))


def row_or_error(read: Callable[..., Row], line: int, *arguments: Any) -> Row:
    """Returns `read(line, *arguments)`, or a row that holds the error which it raises."""
    try:
        return read(line, *arguments)
    except NlgcError as error:
        return bad_row(line, error)


def check_text(text: str, line: int = 0) -> None:
    if len(text) > MAX_LINE:
        raise fault("data-limit", f"this row is longer than {MAX_LINE:,} characters", Span(line=line))
    if "\0" in text:
        raise fault("data-encoding", "this row holds a NUL character", Span(line=line), f"remove it, or {SAVE_AS_UTF8}")
    if not text.isascii() and _UNDECODED.search(text):
        raise fault("data-encoding", "this row is not UTF-8 text", Span(line=line), SAVE_AS_UTF8)
