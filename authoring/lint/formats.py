"""Diagnostics as GitHub's annotations and as SARIF."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ...dsl.diagnostics import Diagnostic

_IN_MESSAGE = {ord("%"): "%25", ord("\r"): "%0D", ord("\n"): "%0A"}
_IN_PROPERTY = _IN_MESSAGE | {ord(":"): "%3A", ord(","): "%2C"}
_IN_SARIF = {ord("{"): "{{", ord("}"): "}}"}  # single braces mark a placeholder (SARIF 3.11.5)


def github_annotation(diagnostic: Diagnostic) -> str:
    span = diagnostic.span
    properties = {
        "file": _relative(span.file).as_posix(),
        "line": span.line,
        "col": span.column,
        "endColumn": span.column and span.column + _width(diagnostic) - 1,
        "title": diagnostic.code,
    }
    listed = ",".join(f"{name}={str(value).translate(_IN_PROPERTY)}" for name, value in properties.items() if value)
    return f"::{diagnostic.severity} {listed}::{diagnostic.summary().translate(_IN_MESSAGE)}"


def sarif_log(diagnostics: Sequence[Diagnostic]) -> dict[str, Any]:
    rules = [
        {"id": code, "help": {"text": f"See `{code}` in nlgc's docs/diagnostics.md."}}
        for code in sorted({diagnostic.code for diagnostic in diagnostics})
    ]
    run = {
        "tool": {"driver": {"name": "nlgc", "version": version("nlgc"), "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(diagnostic) for diagnostic in diagnostics],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _result(diagnostic: Diagnostic) -> dict[str, Any]:
    span, path = diagnostic.span, _relative(diagnostic.span.file)
    region = {"startLine": span.line or 1}
    if span.column:
        region |= {"startColumn": span.column, "endColumn": span.column + _width(diagnostic)}
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    return {
        "ruleId": diagnostic.code,
        "level": diagnostic.severity,
        "message": {"text": diagnostic.summary().translate(_IN_SARIF)},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
    }


def _width(diagnostic: Diagnostic) -> int:
    """Returns the width of the mark, which ends with its line even if an MR runs on."""
    span = diagnostic.span
    return max(1, min(span.length, len(span.source_line) - span.column + 1))


def _relative(file: str) -> Path:
    """Returns the path from the current folder: both formats want it from the repository's root, where CI runs."""
    path = Path(file)
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
