"""What each word of a spec is, and what it refers to. Highlighting, hover and go to definition all read this."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ...compiler.compile import Compilation
from ...compiler.spec.declarations import name_of
from ...compiler.spec.notes import Place
from ...dsl.diagnostics import Span
from ...dsl.mr import canonical_name
from ...dsl.syntax import Atom, Statement

Role = Literal["keyword", "string", "number", "comment", "function", "property", "enumMember", "variable", "type"]

_ROLES: dict[object, Role] = {
    "act": "function",
    "relation": "function",
    "slot": "property",
    "child": "property",
    "value": "enumMember",
    "phrase": "variable",
    "style": "type",
}
_JINJA_WORDS = frozenset(["if", "elif", "else", "endif", "and", "or", "not", "in"])
_COMMENT = re.compile(r'(?:[^"#]|"(?:\\.|[^"\\])*")*+(#.*)')
_TAG = re.compile(r"\{[{%](?:(?![}%]\}).)*+")
_VARIABLE = re.compile(r"'[^']*+'|(?<![\w.])([^\W\d]\w*)")
_IN_MR = re.compile(r'(?P<string>"(?:\\.|[^"\\])*+")|(?P<word>\w[\w.:\-]*+(?: \w[\w.:\-]*+)*+)\s*+(?P<opens>[=(\[]?)')


class Symbol(NamedTuple):
    span: Span
    role: Role
    place: Place | None = None  # of its declaration


def symbols_of(compilation: Compilation, file: str) -> list[Symbol]:
    """Returns the file's symbols in the order of the text. None overlaps another or runs over a line's end."""
    finder = _Finder(compilation, file)
    found = [symbol for s in compilation.statements if s.span.file == file for symbol in finder.of(s, "")]
    last = {symbol.span.line: symbol.span.column + symbol.span.length for symbol in sorted(found, key=_position)}
    for number, line in enumerate(finder.lines, 1):
        if (comment := _COMMENT.match(line)) and comment.start(1) + 1 >= last.get(number, 0):
            found.append(Symbol(Span(file, number, comment.start(1) + 1, len(comment[1]), line), "comment"))
    return sorted((symbol for symbol in found if symbol.span.length), key=_position)


def _position(symbol: Symbol) -> tuple[int, int]:
    return symbol.span.line, symbol.span.column


class _Finder:
    def __init__(self, compilation: Compilation, file: str) -> None:
        self.places, self.file = compilation.places, file
        self.lines = compilation.sources[file].split("\n")
        self.parts = {place[2]: place for place in self.places if place[0] == "child"}

    def of(self, statement: Statement, owner: str) -> Iterator[Symbol]:
        """`owner` is the slot whose block holds the statement."""
        owner = name_of(statement) if statement.rule == "slot" else owner
        is_template = statement.rule in ("say", "ask", "phrase") or statement.has("template")
        for atom in statement.atoms:
            if atom.kind == "mr":
                yield from self._in_mr(atom)
            elif atom.kind == "string" and is_template:
                yield from self._in_template(atom.span, owner)
            elif atom.kind == "keyword":
                yield from [Symbol(atom.span, "keyword")] if atom.text.isidentifier() else []
            elif place := self._referent(statement, atom, owner):
                yield Symbol(atom.span, _ROLES.get(place[0], "string"), place)
            else:
                yield Symbol(atom.span, _plain_role(statement) if atom.kind == "name" else atom.kind)
        for part in statement.body:
            yield from self.of(part, owner)

    def _referent(self, statement: Statement, atom: Atom, owner: str) -> Place | None:
        rule, name, is_first = statement.rule, canonical_name(atom.text), atom is statement.arguments[0]
        if rule in ("act", "relation", "phrase", "style", "slot", "slots", "type", "defers"):
            return self._known(("slot" if rule in ("slots", "type", "defers") else rule, name))
        if rule in ("use", "examples"):
            return self._known(("file", self.file, atom.text))
        if rule == "entry" and is_first:
            return self._known(("value", owner, atom.text)) or self._slot(name, owner)
        if rule == "negates" or (rule == "class" and not is_first):
            return self._known(("value", owner, atom.text))
        if rule == "condition" and is_first:
            return self._slot(name.rpartition(".")[2], owner)
        if rule == "condition":
            tested = name_of(statement).rpartition(".")[2]
            return self._known(("value", owner if tested == "value" else tested, atom.text), (tested, name))
        return self._known(("style", name)) if rule == "setting" and statement.texts[0] == "style" else None

    def _known(self, *places: Place) -> Place | None:
        return next((place for place in places if place in self.places), None)

    def _slot(self, name: str, owner: str) -> Place | None:
        return self._known(("slot", f"{owner}.{name}"), ("slot", name), ("child", owner, name)) or self.parts.get(name)

    def _in_template(self, span: Span, owner: str) -> Iterator[Symbol]:
        literal, position = span.source_line[span.column - 1 :][: span.length], 0
        for tag in _TAG.finditer(literal):
            for word in _VARIABLE.finditer(literal, tag.start(), tag.end()):
                if word[1]:
                    place = self._slot(word[1], owner) or self._known(("phrase", word[1]))
                    plain: Role = "keyword" if word[1] in _JINJA_WORDS else "variable"
                    yield Symbol(span.shifted(position, word.start() - position), "string")
                    yield Symbol(span.shifted(word.start(), len(word[1])), _ROLES[place[0]] if place else plain, place)
                    position = word.end()
        yield Symbol(span.shifted(position, len(literal) - position), "string")

    def _in_mr(self, atom: Atom) -> Iterator[Symbol]:
        slot = ""
        for offset, text in enumerate(atom.text.split("\n")):
            number = atom.span.line + offset
            line = Span(self.file, number, 1 if offset else atom.span.column, 0, self.lines[number - 1])
            for match in _IN_MR.finditer(text):
                word = match["word"] or match["string"]
                name = canonical_name(word)
                place = self._known(("value", slot, word.strip('"'))) if match["opens"] != "=" else None
                if match["opens"] and not place:
                    clause = self._known(("act", name), ("relation", name)) if match["opens"] != "=" else None
                    place, slot = clause or self._slot(name, ""), name
                plain: Role = "number" if word[0].isdigit() else "string"
                yield Symbol(line.shifted(match.start(), len(word)), _ROLES[place[0]] if place else plain, place)


def _plain_role(statement: Statement) -> Role:
    return "type" if statement.rule in ("type", "domain", "language") else "variable"
