"""The spec under check, and the places in it that findings point to."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ...compiler.compile import Compilation
from ...compiler.domain import Domain
from ...compiler.spec.notes import Place
from ...compiler.verdicts import Problem
from ...dsl.diagnostics import Diagnostic, Span
from ...dsl.syntax import Statement
from ...runtime.judge import Judge
from .probes import Probes


class Effort(NamedTuple):
    trials: int = 200
    seed: int = 0
    # Fitting the light classifiers takes seconds. Without this, they judge only a `reject` that the rules let pass.
    learned: bool = False
    quick: bool = False  # for every keystroke: never fit them, and read no file beside the spec


class Subject:
    def __init__(self, path: Path, compilation: Compilation, effort: Effort) -> None:
        self.path, self.effort = path, effort
        self.bundle, self.places = compilation.bundle, compilation.places
        self.statements = compilation.statements
        self.start = Span(str(path), 1, 1, 1, compilation.sources[str(path)].partition("\n")[0])

    @cached_property
    def domain(self) -> Domain:
        return Domain(self.bundle)

    @cached_property
    def probes(self) -> Probes:
        return Probes(self.domain)

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.domain, self.path)

    def is_own(self, span: Span) -> bool:
        """Returns False for a rule file: it serves many specs, so what this one leaves unused in it is no fault."""
        return span.file == self.start.file

    def own_place(self, *places: Place) -> Span | None:
        """Returns the first of `places` that is in the spec's own file, or None."""
        return next(filter(self.is_own, (self.places[place] for place in places if place in self.places)), None)

    def own(self, *rules: str) -> Iterator[Statement]:
        """Returns the statements of these rules in the spec's own file, at any depth."""
        return (statement for statement in self._own_at_any_depth if statement.rule in rules)

    @cached_property
    def _own_at_any_depth(self) -> list[Statement]:
        return list(descendants(statement for statement in self.statements if self.is_own(statement.atoms[0].span)))

    def place(self, *places: Place) -> Span:
        """Returns the first of `places` that is in the spec's own file or, failing that, in a rule file."""
        return self.own_place(*places) or next(filter(None, map(self.places.get, places)), self.start)


def descendants(statements: Iterable[Statement]) -> Iterator[Statement]:
    for statement in statements:
        yield statement
        yield from descendants(statement.body)


def warning(code: str, message: str, span: Span, hint: str = "") -> Diagnostic:
    return Diagnostic(code, message, span, hint, "warning")


def summary_of(problems: Iterable[Problem]) -> str:
    return "; ".join(list(dict.fromkeys(problem.message for problem in problems))[:3])
