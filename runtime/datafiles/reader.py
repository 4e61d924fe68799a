"""Opens a data file and tells its format from its first lines."""

import io
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import BinaryIO, TextIO

from ...compiler.spec.bundle import Bundle
from ...dsl.diagnostics import Diagnostic, NlgcError, Span, fault
from .columns import Columns
from .delimited import delimited_rows, open_brackets, split_line
from .headers import HEADER_WITHIN, SlotNames, no_header
from .jsonfiles import MAX_DOCUMENT, json_document_rows, json_line_row
from .rows import MAX_LINE, SAVE_AS_UTF8, Lines, Row, check_text, row_or_error
from .tokenized import plain_row
from .treenlg import TREE, treenlg_row
from .workbook import workbook_rows

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SEPARATORS = "\t,;|"
_SEPARATOR_LINE = re.compile(r'"?sep=([^\w"\n])"?[,;\t]*$', re.IGNORECASE)
_NO_ROW = re.compile(r"\s*(?:#|//|$)")
_JSON_START = re.compile(r'\s*(?:\{|\[\s*(?:[\[\]{"]|$))')
# An object, or one MR of several acts: a whole array of objects with no `mr` key.
_JSON_LINE = re.compile(r'\s*(?:\{\s*\S|(?!.*"mr")\[\s*\{.*\]\s*$)', re.IGNORECASE)
# A title such as "Examples (draft)" has a space before its bracket and neither a space nor `=` after it.
_MR_START = re.compile(r"\s*(?:\[__|\??[\w-]++(?:[(\[]| \((?: |\w+ ?[=\[])))")


def read_rows(path: str | Path, slots: Bundle | Collection[str] = ()) -> Iterator[Row]:
    """Yields the rows of a file, or of standard input for "-", as they are read.

    `slots` is the spec's bundle, by which a table's cells are read, or only the names of its slots. A bad row is
    yielded with an `error`. A file that can't be read at all raises `NlgcError`.
    """
    name = "<stdin>" if str(path) == "-" else str(path)
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else open(path, "rb") as stream:
            for row in _binary_rows(stream, Path(path).suffix.lower(), SlotNames(slots)):
                yield row._replace(error=_placed(row.error, name)) if row.error else row
    except OSError as error:
        raise fault("data-unreadable", f"can't read `{name}`: {error.strerror or error}", Span(name)) from None
    except NlgcError as error:
        raise NlgcError(*(_placed(problem, name) for problem in error.diagnostics)) from None


def _placed(problem: Diagnostic, name: str) -> Diagnostic:
    return replace(problem, span=problem.span._replace(file=name))


def _binary_rows(stream: BinaryIO, suffix: str, names: SlotNames) -> Iterator[Row]:
    buffered = stream if isinstance(stream, io.BufferedReader) else io.BufferedReader(stream)  # type: ignore[type-var]
    if (start := buffered.peek(4)[:4]) == _OLE:
        hint = "save it as .xlsx with no password, or as CSV UTF-8"
        raise fault("data-format", "this is an old .xls workbook, or one with a password", hint=hint)
    # Undecodable bytes are kept as surrogates, so that they spoil one row and not the file.
    text = io.TextIOWrapper(buffered, encoding="utf-8-sig", errors="surrogateescape")
    try:
        yield from workbook_rows(buffered, names) if start == _ZIP else _text_rows(text, suffix, names)
    finally:
        # A wrapper closes what it wraps when it is collected, and standard input is not ours to close.
        if not text.closed and text.detach() is not stream:
            buffered.detach()


def _numbered_lines(text: TextIO) -> Lines:
    """Yields each line with its number. Of one that is too long, which `check_text` refuses, only the start is kept."""
    for number in count(1):
        if not (line := text.readline(MAX_LINE + 1)):
            return
        yield number, line
        while len(line) > MAX_LINE and not line.endswith("\n"):
            line = text.readline(MAX_LINE + 1)


def _text_rows(text: TextIO, suffix: str, names: SlotNames) -> Iterator[Row]:
    """Looks no further than the first line that shows the format, so that a pipe is answered line by line."""
    lines, head, seen = _numbered_lines(text), [], 0
    is_table, is_json = suffix in (".csv", ".tsv"), suffix in (".json", ".jsonl", ".ndjson")
    separators, strength, at, separator = _SEPARATORS, 0, 0, ""
    for number, line in lines:
        head.append((number, line))
        if "\0" in line and not seen:
            raise fault("data-encoding", "this file is UTF-16 or binary, not UTF-8 text", hint=SAVE_AS_UTF8)
        if declared := _SEPARATOR_LINE.match(line.strip(" \n")):
            separators, is_table = declared[1], True
        elif not strength and _JSON_START.match(line):
            is_table, is_json = False, True
            break
        elif not strength and (found := _treenlg_separator(line)):
            # A line above that has a bracket is a damaged row, and any other is a title.
            return delimited_rows(chain((entry for entry in head if "[__" in entry[1]), lines), found, treenlg_row)
        elif _MR_START.match(line) and not (is_table or strength):
            is_json = False
            break
        elif not _MR_START.match(line):
            splits = {mark: split_line(line, mark) for mark in separators}
            mark = max(splits, key=lambda mark: (names.header_strength(splits[mark]), len(splits[mark])))
            if (found := names.header_strength(splits[mark])) > strength:
                strength, at, separator = found, number, mark
        seen += not _NO_ROW.match(line)
        if strength == 2 or seen >= HEADER_WITHIN or number >= 10 * HEADER_WITHIN:
            break
    if strength:
        check_text(head[at - 1][1], at)
        columns = Columns(split_line(head[at - 1][1], separator), names, at, separator)
        return delimited_rows(chain(head[at:], lines), separator, columns.delimited_row)
    if is_table and seen:
        raise no_header(next(number for number, line in head if line.strip()))
    if is_json and head and _is_json_document(head[-1][1], suffix):
        return json_document_rows("".join(line for _, line in head) + text.read(MAX_DOCUMENT))
    read = json_line_row if is_json else plain_row
    return (row_or_error(read, number, line) for number, line in chain(head, lines) if not _NO_ROW.match(line))


def _is_json_document(line: str, suffix: str) -> bool:
    is_line = suffix in (".jsonl", ".ndjson") or _JSON_LINE.match(line)
    return suffix == ".json" or line.strip() in ("[", "{") or not is_line


def _treenlg_separator(line: str) -> str | None:
    """Returns the separator of a row of a TreeNLG corpus, which has no header, or None for any other line."""
    if not TREE.search(line):
        return None
    for separator in _SEPARATORS:
        cells = split_line(line, separator)
        whole = any(TREE.search(cell) and not open_brackets(cell) for cell in cells)
        if whole and len(cells) > (1 if separator == "\t" else 2):
            return separator
    return "\t" if "__sep__" in line else None
