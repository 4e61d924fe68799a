"""What the compiler notes down as it goes."""

from typing import Any, NoReturn

from ...dsl.diagnostics import Diagnostic, Span, suggest
from ...dsl.parser import MAX_ERRORS
from ...dsl.syntax import Statement
from .bundle import Condition

Place = tuple[str | int, ...]


class GaveUp(Exception):
    """Compiling ends here, as the last diagnostic says."""


class Notes:
    """What compiling leaves besides the bundle: its diagnostics, and where each thing was declared."""

    def __init__(self) -> None:
        self.diagnostics: list[Diagnostic] = []
        self.places: dict[Place, Span] = {}
        # Every template and every condition, with the slot or act that it belongs to.
        self.templates: list[tuple[Place, str, Span]] = []
        self.conditions: list[tuple[Place, Condition, Span]] = []
        self.copied_words = 0

    def add(self, *diagnostics: Diagnostic) -> None:
        """Each hint searches the spec's names, so without a limit a broken spec would take quadratic time."""
        for diagnostic in diagnostics:
            if len(self.diagnostics) >= MAX_ERRORS:
                self.give_up("too-many-errors", f"there are more than {MAX_ERRORS} errors", diagnostic.span)
            self.diagnostics.append(diagnostic)

    def error(self, code: str, message: str, span: Span, hint: str = "") -> None:
        self.add(Diagnostic(code, message, span, hint))

    def give_up(self, code: str, message: str, span: Span) -> NoReturn:
        self.diagnostics.append(Diagnostic(code, message, span, "the rest of the spec was not checked"))
        raise GaveUp

    def declare(self, place: Place, span: Span) -> bool:
        if (first := self.places.setdefault(place, span)) is not span:
            what = " ".join([str(place[0]), *(f"`{part}`" for part in place[1:][-1:])])
            self.error("duplicate", f"{what} is declared twice", span, f"first at {first.file}:{first.line}")
        return first is span

    def template(self, owner: Place, statement: Statement) -> str:
        atom = statement.arguments[-1]
        self.templates.append((owner, atom.text, atom.span))
        self.places.setdefault(("template", *owner, atom.text), atom.span)
        self.places.setdefault(("template", atom.text), atom.span)
        return atom.text

    def choice(self, statement: Statement, options: tuple[str, ...]) -> Any:
        if (word := statement.texts[0]) not in options:
            self.error("bad-setting", f"`{word}` is not a {statement.keyword}", statement.span, suggest(word, options))
            return options[-1]
        return word
