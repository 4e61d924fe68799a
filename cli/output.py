"""Results go to standard output; faults and progress go to standard error."""

import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import Any, TypeVar

from ..dsl.diagnostics import NlgcError, Span, printable

T = TypeVar("T")

_REPORT_SECONDS = 10


def say(text: str) -> None:
    print(printable(text), flush=True)


def note(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def emit(record: dict[str, Any]) -> None:
    line = json.dumps(record, ensure_ascii=False)
    print(line if line.isprintable() else json.dumps(record), flush=True)


def report_row(error: NlgcError, file: Path | None, line: int, output_format: str) -> None:
    """Reports a bad row in its place in the output, so that row N of the result is row N of the input."""
    if output_format == "jsonl":
        emit({"error": error.summary(), "code": error.diagnostics[0].code, "line": line})
        return
    for diagnostic in error.diagnostics:
        span = Span(str(file), line) if file and not diagnostic.span.file else diagnostic.span
        note(replace(diagnostic, span=span).render())
    if file:
        say("")


def with_progress(results: Iterable[T], noun: str) -> Iterator[T]:
    """Says how far a long job has got, every few seconds."""
    start = reported = monotonic()
    for count, result in enumerate(results, 1):
        yield result
        if count > 1 and (now := monotonic()) - reported >= _REPORT_SECONDS:
            reported = now
            note(f"{count:,} {noun} in {now - start:.0f} s")
