"""`# nlgc: ignore CODE` silences a warning on its line, or on the next if it stands alone; `ignore-file`, on all."""

import re
from collections.abc import Iterator, Mapping

from ...dsl.diagnostics import Diagnostic, Span, suggest
from .codes import WARNINGS
from .subject import warning

_DIRECTIVE = re.compile(r'((?:[^"#]|"(?:\\.|[^"\\])*")*+)#\s*nlgc:\s*ignore(-file)?\b\s*+([\w-]*(?:\s*,\s*[\w-]+)*)')
_WHOLE_FILE = -1


def silenced(diagnostics: list[Diagnostic], sources: Mapping[str, str]) -> list[Diagnostic]:
    """Returns `diagnostics` less the silenced warnings, and with one for each comment that names no warning."""
    quiet: set[tuple[str, int, str]] = set()
    misspelt = []
    for file, source in sources.items():
        for code, span, line in _directives(file, source) if "nlgc:" in source else ():
            quiet.add((file, line, code))
            if code not in WARNINGS:
                message = f"`{code}` is not a warning, so it can't be silenced" if code else "this names no warning"
                misspelt.append(warning("bad-ignore", message, span, suggest(code, WARNINGS)))

    def is_quiet(found: Diagnostic) -> bool:
        return any((found.span.file, line, found.code) in quiet for line in (found.span.line, _WHOLE_FILE))

    return [found for found in diagnostics if found.severity == "error" or not is_quiet(found)] + misspelt


def _directives(file: str, source: str) -> Iterator[tuple[str, Span, int]]:
    """Yields each code that a comment names, its place, and the line that it covers."""
    for number, line in enumerate(source.split("\n"), 1):
        if "nlgc:" in line and (directive := _DIRECTIVE.match(line)):
            covered = _WHOLE_FILE if directive[2] else number if directive[1].strip() else number + 1
            for code in re.finditer(r"[\w-]+|^$", directive[3]):
                yield code[0], Span(file, number, directive.start(3) + code.start() + 1, len(code[0]), line), covered
