"""JSON Lines, and JSON documents such as RNNLG's."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any

from ...dsl.diagnostics import NlgcError, fault
from ...dsl.objects import unique_keys
from .headers import ROLE_OF, column_key
from .rows import Row, bad_row, check_text, row_or_error
from .tokenized import natural_sentence

MAX_DEPTH = 64
MAX_DOCUMENT = 200_000_000

_GAP = re.compile(r"(?:[\s,]++|(?:#|//).*+)*+")
# A string, a bracket or a comma. Group 1 marks a comma before an opening bracket, which no object can hold.
_TOKEN = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|[\[\]{}]|,(?=\s*+([\[{])?)')
_OPENING = 100  # characters within which an object's first key ends
_MR_KEYS = {"act", "slots", "relation", "acts"}


def json_line_row(number: int, line: str) -> Row:
    check_text(line)
    value, end = _decoded(line := line.strip(), 0)
    if line[end:].strip(" ,"):
        raise fault("data-json", f"this row is not JSON: Extra data at character {end + 1} of the row")
    return _row(number, value, line)


def json_document_rows(source: str) -> Iterator[Row]:
    """Yields a row for each top-level object, and for each item of a top-level array."""
    if len(source) > MAX_DOCUMENT:
        raise fault("data-limit", f"this JSON file is over {MAX_DOCUMENT:,} characters", hint="use JSON Lines")
    line, start, end, in_array = 1, 0, 0, False
    while (gap := _GAP.match(source, end)) and gap.end() < len(source):
        line, start = line + source.count("\n", start, gap.end()), gap.end()
        if source[start] == ("]" if in_array else "["):
            in_array, end = not in_array, start + 1
            continue
        try:
            value, end = _decoded(source, start)
            yield row_or_error(_row, line, value, source[start:end])
        except NlgcError as error:
            end = _end_of_bad_row(source, start)
            in_array &= end < len(source)
            yield bad_row(line, _with_extent(error, source[start:end].rstrip(", \t\n")))
    if in_array:
        yield bad_row(line, fault("data-json", "the file ends before its closing `]`", hint="was it cut short?"))


def _end_of_bad_row(source: str, start: int) -> int:
    """Returns where a bad row's brackets close or, if that comes first, where the next row seems to start."""
    with suppress(RecursionError, ValueError):
        return json.JSONDecoder().raw_decode(source, start)[1]
    depth, searched, next_row = 0, start + 1, _next_row(source, start)
    for token in _TOKEN.finditer(source, start):
        # A search to the end of the file, for each of many bad rows, would take quadratic time.
        if (found := next_row.search(source, searched, token.end() + _OPENING)) and found.start() < token.end():
            return found.start()
        searched = token.end()
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth < 0:
            return max(token.start(), start + 1)
        lacks_brace = depth == 1 and source[start] == "{" and token[1]
        if lacks_brace or (depth == 0 and token[0] in "]},"):
            return token.end()
    return len(source)


def _next_row(source: str, start: int) -> re.Pattern[str]:
    """Returns the pattern of an object that opens like this row, or of a line that is indented no further."""
    before = source[source.rfind("\n", 0, start) + 1 : start]
    indent = len(before) - len(before.lstrip(" \t["))
    # Not `relation`, since relations can hold one another.
    openings = re.findall(r'^\{ ?"(?!relation)\w+"', source[start : start + _OPENING])
    return re.compile("|".join([rf'(?m)^[ \t]{{0,{indent}}}[\[{{"]', *map(re.escape, openings)]))


def _with_extent(error: NlgcError, skipped: str) -> NlgcError:
    """Adds how much is skipped, since an unclosed quote or bracket can hide the rows that follow it."""
    problem, lines = error.diagnostics[0], skipped.count("\n") + 1
    extent = f"{lines:,} lines" if lines > 1 else f"{len(skipped):,} characters"
    return fault(problem.code, f"{problem.message}; skipped {extent}, with any rows among them", hint=problem.hint)


def _decoded(source: str, start: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(source, start)
    except json.JSONDecodeError as error:
        is_later = "\n" in source[start : error.pos]
        place = f"line {error.lineno}" if is_later else f"character {error.pos - start + 1} of the row"
        raise fault("data-json", f"this row is not JSON: {error.msg.removesuffix(' at')} at {place}") from None
    except (RecursionError, ValueError):
        raise fault("data-limit", "this row is nested too deep, or has a number with thousands of digits") from None


def _digits(number: str) -> str:
    """Returns a JSON number with the digits that it has, and with an exponent of usual size written out."""
    return f"{Decimal(number):f}" if re.search(r"[eE][-+]?\d\d?$", number) else number


def _refuse_constant(name: str) -> None:
    raise fault("data-json", f"`{name}` is not a JSON value", hint="write null, or leave the key out")


_DECODER = json.JSONDecoder(parse_float=_digits, parse_constant=_refuse_constant, object_pairs_hook=unique_keys)


def _row(line: int, value: Any, source: str) -> Row:
    if source.count("[") + source.count("{") > MAX_DEPTH:
        _check_depth(value, MAX_DEPTH)
    # An escape can spell half a character, which nothing can print.
    check_text(json.dumps(value, ensure_ascii=False, separators=(",", ":")) if "\\u" in source else source)
    if isinstance(value, dict):
        return _object_row(line, value)
    if not isinstance(value, list) or not value or not all(isinstance(item, str) for item in value):
        return Row(line, _checked_mr(value))
    if len(value) > 3:
        raise fault("data-row", f"this row has {len(value)} strings", hint="write [MR, text], or an object with `mr`")
    # RNNLG's form: MR, reference, and the text of its template baseline.
    text = natural_sentence(value[1].strip()) if len(value) > 1 else None
    return Row(line, _checked_mr(value[0]), text=text, extra={"baseline": value[2]} if len(value) > 2 else {})


def _check_depth(value: Any, left: int) -> None:
    if isinstance(value, dict | list):
        if not left:
            raise fault("data-limit", f"this row is nested more than {MAX_DEPTH} deep")
        for item in value.values() if isinstance(value, dict) else value:
            _check_depth(item, left - 1)


def _object_row(line: int, members: dict[str, Any]) -> Row:
    keys = {column_key(name) for name in members}
    given: dict[str, Any] = {}
    rest: dict[str, Any] = {}
    for name, value in members.items():
        role = ROLE_OF.get(column_key(name))
        if role in (None, "act") or (role not in ("mr", column_key(name)) and role in keys):
            rest[name.lower()] = value
        elif role in given:
            raise fault("data-ambiguous", f"two keys could both be `{role}`", hint=f"rename or remove `{name}`")
        else:
            given[role] = value
    if "mr" not in given:
        if not rest.keys() & _MR_KEYS:
            raise fault("data-row", "this object has no `mr` key", hint="give it `mr`, or `act` and `slots`")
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
