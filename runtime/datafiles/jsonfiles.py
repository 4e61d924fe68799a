"""JSON Lines, and JSON documents such as RNNLG's."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ...dsl.diagnostics import NlgcError, fault
from ...dsl.objects import unique_keys
from .columns import column_key, role_of
from .rows import Row, bad_row, check_text, is_blank_or_comment, refused_row
from .tokenized import looks_tokenized, natural_sentence

MAX_DEPTH = 64
MAX_DOCUMENT = 200_000_000

_TOKEN = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|[\[\]{},]')
_PREAMBLE = re.compile(r"(?:\s++|(?:#|//).*+)*+")
_MR_KEYS = {"act", "slots", "relation", "acts"}


def json_line_rows(lines: Iterable[tuple[int, str]]) -> Iterator[Row]:
    for number, line in lines:
        if not is_blank_or_comment(line):
            yield _row(number, line.rstrip().removesuffix(","))


def json_document_rows(pieces: Iterable[str]) -> Iterator[Row]:
    """Cuts a document into its rows before parsing them, so that each has its line and a bad one spoils no other."""
    source = _whole(pieces)
    line, counted = 1, 0
    for start, end in _items(source):
        if item := source[start:end].strip():
            start = source.index(item[0], start)
            line, counted = line + source.count("\n", counted, start), start
            yield _row(line, item)
        elif start == end == len(source):
            line += source.count("\n", counted, len(source.rstrip()))
            yield bad_row(line, "data-json", "the file ends before its closing `]`", "was it cut short?")


def _whole(pieces: Iterable[str]) -> str:
    kept, size = [], 0
    for piece in pieces:
        kept.append(piece)
        if (size := size + len(piece)) > MAX_DOCUMENT:
            raise fault("data-limit", f"this JSON file is over {MAX_DOCUMENT:,} characters", hint="use JSON Lines")
    return "".join(kept)


def _items(source: str) -> Iterator[tuple[int, int]]:
    """The extent of each top-level object and each item of a top-level array; an empty one at the end if unclosed."""
    start = preamble.end() if (preamble := _PREAMBLE.match(source)) else 0
    depth, in_array = 0, False
    for token in _TOKEN.finditer(source, start):
        mark = token[0]
        if depth == 0 and mark in "[{,":
            yield start, token.start()
            start, in_array = token.start() + (mark != "{"), mark == "["
        depth = max(0, depth + (mark in "[{") - (mark in "]}"))
        if in_array and (mark, depth) in ((",", 1), ("]", 0)):
            yield start, token.start()
            start, in_array = token.end(), depth > 0
        elif (mark, depth) == ("}", 0):
            yield start, token.end()
            start = token.end()
    if start < len(source):
        yield start, len(source)
    if in_array and depth == 1:
        yield len(source), len(source)


def _row(line: int, source: str) -> Row:
    try:
        value = _parse(source, line)
        if isinstance(value, dict):
            return _object_row(line, value)
        if isinstance(value, list) and value and all(isinstance(item, str) for item in value):
            return _pair_row(line, value)
        return Row(line, _checked_mr(value))
    except NlgcError as error:
        return refused_row(line, error)


def _parse(source: str, line: int) -> Any:
    check_text(source)
    if source.count("[") + source.count("{") > MAX_DEPTH:
        depth = 0
        for mark in _TOKEN.findall(source):
            if (depth := depth + (mark in "[{") - (mark in "]}")) > MAX_DEPTH:
                raise fault("data-limit", f"this row is nested more than {MAX_DEPTH} deep")
    try:
        value = _DECODER.decode(source)
    except json.JSONDecodeError as error:
        place = f"line {line + error.lineno - 1}" if error.lineno > 1 else f"character {error.colno} of the row"
        raise fault("data-json", f"this row is not JSON: {error.msg.removesuffix(' at')} at {place}") from None
    except ValueError:
        raise fault("data-limit", "this row has a number with thousands of digits") from None
    if "\\u" in source:  # An escape can spell half a character, which nothing can print.
        check_text(json.dumps(value, ensure_ascii=False, separators=(",", ":")))
    return value


def _refuse_constant(name: str) -> None:
    raise fault("data-json", f"`{name}` is not a JSON value", hint="write null, or leave the key out")


_DECODER = json.JSONDecoder(parse_float=str, parse_constant=_refuse_constant, object_pairs_hook=unique_keys)


def _object_row(line: int, members: dict[str, Any]) -> Row:
    keys = {column_key(name) for name in members}
    given: dict[str, Any] = {}
    rest: dict[str, Any] = {}
    for name, value in members.items():
        role = role_of(name)
        if role in (None, "act") or (role not in ("mr", column_key(name)) and role in keys):
            rest[name.lower()] = value
        elif role in given:
            raise fault("data-ambiguous", f"two keys could both be `{role}`", hint=f"rename or remove `{name}`")
        else:
            given[role] = value
    if "mr" not in given:
        if not rest.keys() & _MR_KEYS:
            raise fault(
                "data-row", "this object has no `mr` key", hint='write {"mr": ...} or {"act": ..., "slots": ...}'
            )
        # Beside `slots` or `acts`, other keys are the user's notes. Otherwise they are the slots themselves.
        given["mr"] = {key: rest.pop(key) for key in list(rest) if key in _MR_KEYS or not keys & {"slots", "acts"}}
    return Row(line, _checked_mr(given["mr"]), _words(given, "query"), _words(given, "text"), None, rest)


def _checked_mr(value: Any) -> str | dict[str, Any] | list[Any]:
    mr = value.strip() if isinstance(value, str) else value
    if not mr or not isinstance(mr, str | dict | list):
        raise fault("data-row", "this row has no MR", hint="an MR is a string, an object or an array, and not empty")
    return mr


def _words(given: dict[str, Any], role: str) -> str | None:
    value = given.get(role)
    if value is not None and not isinstance(value, str):
        raise fault("data-row", f"`{role}` is not a string", hint=f"give each row one {role}, in double quotes")
    return value.strip() if value is not None else None


def _pair_row(line: int, items: list[str]) -> Row:
    """RNNLG's form: MR, reference, and the text of its template baseline."""
    if len(items) > 3:
        raise fault("data-row", f"this row has {len(items)} strings", hint="write [MR, text], or an object with `mr`")
    text = items[1].strip() if len(items) > 1 else None
    if text and looks_tokenized(text):
        text = natural_sentence(text)
    return Row(line, _checked_mr(items[0]), text=text, extra={"baseline": items[2]} if len(items) > 2 else {})
