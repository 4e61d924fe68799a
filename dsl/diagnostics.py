"""The one record of a fault in a user's input. Terminals and editors only render it."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

_EXCERPT_WIDTH = 120
_CONTROLS = {code: f"\\x{code:02x}" for code in [*range(32), *range(127, 160)] if chr(code) not in "\n\t"}


class Span(NamedTuple):
    """A place in a file. Lines and columns count from 1; 0 means unknown."""

    file: str = ""
    line: int = 0
    column: int = 0
    length: int = 1
    source_line: str = ""

    def shifted(self, offset: int, length: int) -> "Span":
        return self._replace(column=self.column + offset, length=length)


@dataclass(frozen=True)
class Diagnostic:
    code: str
    message: str
    span: Span = Span()  # noqa: RUF009
    hint: str = ""
    severity: Literal["error", "warning"] = "error"

    def render(self) -> str:
        file, line, column, length, source = self.span
        lines = [f"{self.severity}[{self.code}]: {self.message}"]
        if file:
            lines.append("  --> " + ":".join(str(part) for part in (file, line, column) if part))
        if source and column:
            skipped = max(0, column - 1 - _EXCERPT_WIDTH // 2) if len(source) > _EXCERPT_WIDTH else 0
            excerpt = source[skipped : skipped + _EXCERPT_WIDTH].replace("\t", " ")
            indent = column - 1 - skipped
            carets = "^" * max(1, min(length, len(excerpt) - indent))
            number = str(line or "")
            margin = " " * len(number)
            lines += [f"{margin} |", f"{number} | {excerpt}", f"{margin} | {' ' * indent}{carets} {self.hint}".rstrip()]
        elif self.hint:
            lines.append(f"  {self.hint}")
        return printable("\n".join(lines))

    def summary(self) -> str:
        return f"{self.message} ({self.hint})" if self.hint else self.message

    def as_dict(self) -> dict[str, str | int]:
        return {
            "code": self.code,
            "severity": self.severity,
            "file": self.span.file,
            "line": self.span.line,
            "column": self.span.column,
            "message": self.message,
            "hint": self.hint,
        }


class NlgcError(Exception):
    """A fault that the user can mend. Every error that nlgc raises on purpose is one."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n\n".join(diagnostic.render() for diagnostic in self.diagnostics)

    def summary(self) -> str:
        return "; ".join(diagnostic.summary() for diagnostic in self.diagnostics)

    def at(self, file: str, line: int) -> Diagnostic:
        """Returns its first diagnostic, placed at the row of a file that caused it."""
        return replace(self.diagnostics[0], span=Span(file, line))


def fault(code: str, message: str, span: Span = Span(), hint: str = "") -> NlgcError:  # noqa: B008
    return NlgcError(Diagnostic(code, message, span, hint))


def suggest(word: str, known: Iterable[str]) -> str:
    """A hint that names the closest known word or, failing that, a few of them."""
    options = list(known)
    if close := difflib.get_close_matches(word[:100], options, n=1):
        return f"did you mean `{close[0]}`?"
    if not options:
        return ""
    return "expected one of " + ", ".join(f"`{option}`" for option in options[:12]) + (", ..." * (len(options) > 12))


def printable(text: str) -> str:
    """Spells out control characters, so that a user's text can't drive a terminal."""
    return text.translate(_CONTROLS)
