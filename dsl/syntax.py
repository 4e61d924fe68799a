"""The syntax tree of a spec."""

from typing import Literal, NamedTuple

from .diagnostics import Span


class Atom(NamedTuple):
    kind: Literal["name", "string", "number", "mr", "keyword"]
    text: str  # a string's content, without its quotes and escapes
    span: Span


class Statement(NamedTuple):
    """One rule of the grammar: its atoms, keywords included, and the statements nested in it."""

    rule: str
    atoms: tuple[Atom, ...]
    body: tuple["Statement", ...]

    @property
    def keyword(self) -> str:
        return self.atoms[0].text

    @property
    def arguments(self) -> list[Atom]:
        return [atom for atom in self.atoms if atom.kind != "keyword"]

    @property
    def texts(self) -> list[str]:
        return [atom.text for atom in self.arguments]

    @property
    def span(self) -> Span:
        """The place of the first argument, which is the statement's name where it has one."""
        atoms = self.arguments or self.atoms
        return atoms[0].span if atoms else self.body[0].span

    def has(self, keyword: str) -> bool:
        return any(atom.kind == "keyword" and atom.text == keyword for atom in self.atoms)
