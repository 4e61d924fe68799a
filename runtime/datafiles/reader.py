"""Opens a data file and tells its format from its first lines."""

import io
import itertools
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from ...dsl.diagnostics import Diagnostic, NlgcError, fault
from .columns import HEADER_WITHIN
from .delimited import delimited_rows, is_header_line, treenlg_rows, treenlg_separator
from .jsonfiles import json_document_rows, json_line_rows
from .plain import plain_rows, starts_like_mr
from .rows import MAX_LINE, SAVE_AS_UTF8, Row, is_blank_or_comment, numbered_lines
from .workbook import workbook_rows

_JSON_ARRAY = re.compile(r'\[\s*(?:[\[\]{"]|$)')
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def read_rows(path: str | Path, slots: Collection[str] = ()) -> Iterator[Row]:
    """Yields the rows of a file, or of standard input for "-", as they are read.

    `slots` are the spec's slot names, which tell a table's slot columns from its other columns. A bad row is
    yielded with an `error`. A file that can't be read at all raises `NlgcError`.
    """
    name = "<stdin>" if str(path) == "-" else str(path)
    try:
        with ExitStack() as stack:
            stream = sys.stdin.buffer if str(path) == "-" else stack.enter_context(open(path, "rb"))
            for row in _binary_rows(stream, Path(path).suffix.lower(), slots):
                yield row._replace(error=_placed(row.error, name)) if row.error else row
    except OSError as error:
        problem = Diagnostic("data-unreadable", f"can't read `{name}`: {error.strerror or error}")
        raise NlgcError(_placed(problem, name)) from None
    except NlgcError as error:
        raise NlgcError(*(_placed(problem, name) for problem in error.diagnostics)) from None


def _placed(problem: Diagnostic, name: str) -> Diagnostic:
    return replace(problem, span=problem.span._replace(file=name))


def _binary_rows(stream: BinaryIO, suffix: str, slots: Collection[str]) -> Iterator[Row]:
    buffered = stream if isinstance(stream, io.BufferedReader) else io.BufferedReader(stream)  # type: ignore[type-var]
    start = buffered.peek(4)[:4]
    if start == _ZIP:
        yield from workbook_rows(buffered, slots)
        return
    if start == _OLE:
        hint = "save it as .xlsx with no password, or as CSV UTF-8"
        raise fault("data-format", "this is an old .xls workbook, or one with a password", hint=hint)
    # Undecodable bytes are kept as surrogates, so that they spoil one row and not the file.
    text = io.TextIOWrapper(buffered, encoding="utf-8-sig", errors="surrogateescape")
    try:
        yield from _text_rows(iter(lambda: text.readline(MAX_LINE + 1), ""), suffix, slots)
    finally:
        # A wrapper closes what it wraps when it is collected, and standard input is not ours to close.
        if not text.closed:
            text.detach()
            if buffered is not stream:
                buffered.detach()


def _text_rows(pieces: Iterator[str], suffix: str, slots: Collection[str]) -> Iterator[Row]:
    """Looks no further than the first line that shows the format, so that a pipe is answered line by line."""
    ahead, pieces = itertools.tee(pieces)
    form = _form(ahead, suffix, slots)
    del ahead  # It would keep every line that the other copy reads.
    if form == "json":
        return json_document_rows(pieces)
    if form == "jsonl":
        return json_line_rows(numbered_lines(pieces))
    if form == "table":
        return delimited_rows(numbered_lines(pieces), slots)
    if form == "treenlg":
        return treenlg_rows(numbered_lines(pieces))
    return plain_rows(numbered_lines(pieces))


def _form(pieces: Iterator[str], suffix: str, slots: Collection[str]) -> str:
    is_table = suffix in (".csv", ".tsv")
    seen = 0
    for piece in itertools.islice(pieces, 10 * HEADER_WITHIN):
        line = piece.strip()
        if "\0" in line and not seen:
            raise fault("data-encoding", "this file is UTF-16 or binary, not UTF-8 text", hint=SAVE_AS_UTF8)
        if line.startswith("{") or _JSON_ARRAY.match(line):
            return "jsonl" if _is_json_line(line, suffix) else "json"
        if treenlg_separator(line):
            return "treenlg"
        if starts_like_mr(line):
            if not is_table:
                return "plain"
        elif is_header_line(line, slots):
            return "table"
        seen += not is_blank_or_comment(line)
        if seen >= HEADER_WITHIN:
            break
    return "table" if is_table else {".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl"}.get(suffix, "plain")


def _is_json_line(line: str, suffix: str) -> bool:
    if suffix == ".json" or line in ("[", "{"):
        return False
    # A whole array of objects with no `mr` key is one MR of several acts.
    several_acts = line[1:].lstrip().startswith("{") and line.endswith("]") and '"mr"' not in line.lower()
    return suffix in (".jsonl", ".ndjson") or line[0] == "{" or several_acts
