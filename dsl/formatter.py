"""Lays out a spec. Only white space changes, and the author's line breaks and aligned columns stay."""

import heapq
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from lark import Token, Tree

from .diagnostics import NlgcError
from .parser import parse, syntax_tree

_INDENT = 2
_ARGUMENTS = ("NAME", "STRING", "NUMBER", "EXAMPLE_MR", "GIVEN_MR")
_PARTS_OF_STATEMENTS = ("type", "when", "clause", "condition", "step")


class _Lexeme(NamedTuple):
    kind: str
    text: str
    start: int
    head: int  # where its statement starts


@dataclass(slots=True)
class _Cell:
    text: str
    gap: int  # the spaces before it
    least: int  # how many of those stay if it lines up with nothing
    # A keyword or sign lines up only with its like; a name or text, with one as many words into a line like its own.
    kind: str = ""


_Line = list[_Cell]


def format_spec(source: str, file: str = "") -> str:
    """Returns the formatted spec. Raises `NlgcError` if `source` does not parse."""
    source = source.replace("\r\n", "\n")
    if faults := parse(source, file)[1]:
        raise NlgcError(*faults)
    lines = _Layout(source).lines(_with_comments(source, _lexemes(syntax_tree(source), None)))
    for _, paragraph in groupby(lines, bool):
        _close_gaps(list(paragraph))
    return "".join("".join(" " * word.gap + word.text for word in line) + "\n" for line in lines)


def _lexemes(tree: Tree, head: int | None) -> Iterator[_Lexeme]:
    for child in tree.children:
        if isinstance(child, Token):
            start = child.start_pos or 0
            head = start if head is None else head
            yield _Lexeme(child.type, child.rstrip(), start, head)
        else:
            continues = child.data in _PARTS_OF_STATEMENTS or tree.data in ("extend", "example")
            yield from _lexemes(child, head if continues else None)


def _with_comments(source: str, lexemes: Iterator[_Lexeme]) -> Iterator[_Lexeme]:
    """Yields the lexemes with the comments among them. Between two tokens stand only white space and comments."""
    position = 0
    for lexeme in [*lexemes, _Lexeme("END", "", len(source), len(source))]:
        while (start := source.find("#", position, lexeme.start)) >= 0:
            position = end if (end := source.find("\n", start)) >= 0 else len(source)
            yield _Lexeme("COMMENT", source[start:position].rstrip(), start, start)
        position = lexeme.start + len(lexeme.text)
        yield lexeme


class _Layout:
    """Indents each line, and gives each word the spaces that it needs."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.depth = 0
        self.indents = (0, 0)  # of the current line: as it was written, and as it is now
        self.heads: dict[int, tuple[int, int]] = {}  # the same, for the first line of each statement
        self.comments: list[_Cell] = []  # on lines of their own: they are indented as what they lead

    def lines(self, lexemes: Iterator[_Lexeme]) -> list[_Line]:
        lines: list[_Line] = []
        before, last_token = None, ""
        for lexeme in lexemes:
            if lexeme.kind == "END":
                break
            space = self.source[before.start + len(before.text) if before else 0 : lexeme.start]
            self.depth -= lexeme.kind == "RBRACE"
            if before and "\n" not in space:
                least = _least_gap(before, lexeme)
                kind = f"{lines[-1][0].gap} {len(lines[-1])}" if lexeme.kind in _ARGUMENTS else lexeme.kind
                lines[-1].append(_Cell(lexeme.text, least and max(least, len(space)), least, kind))
            else:
                if before and space.count("\n") > 1 and before.kind != "LBRACE" and lexeme.kind != "RBRACE":
                    lines.append([])
                lines.append([self._first_word(lexeme, len(space.rpartition("\n")[2].expandtabs(4)), last_token)])
            self.heads.setdefault(lexeme.head, self.indents)
            self.depth += lexeme.kind == "LBRACE"
            before, last_token = lexeme, last_token if lexeme.kind == "COMMENT" else lexeme.kind
        return lines

    def _first_word(self, lexeme: _Lexeme, written: int, last_token: str) -> _Cell:
        if lexeme.kind == "COMMENT":
            word = _Cell(lexeme.text, 0, 0)
            if last_token != "EXAMPLE_MR":  # indented, it would be read as more of the MR
                self.comments.append(word)
            return word
        indent = self.depth * _INDENT
        if lexeme.start != lexeme.head and lexeme.kind != "RBRACE":
            was, now = self.heads[lexeme.head]
            indent = now + max(written - was, 0 if lexeme.kind == "LBRACE" else _INDENT)
        for comment in self.comments:
            comment.gap = comment.least = indent + _INDENT * (lexeme.kind == "RBRACE")
        self.comments, self.indents = [], (written, indent)
        return _Cell(lexeme.text, indent, indent)


def _least_gap(before: _Lexeme, lexeme: _Lexeme) -> int:
    if lexeme.kind in ("COMMA", "COLON", "QMARK") or (before.kind, lexeme.kind) == ("LBRACE", "RBRACE"):
        return 0
    is_new_statement = lexeme.start == lexeme.head and before.kind not in ("LBRACE", "COMMA")
    return 2 if is_new_statement or lexeme.kind == "COMMENT" else 1


def _close_gaps(paragraph: list[_Line]) -> None:
    """Removes the spare spaces that put a word under no other. It works from left to right, so once is enough."""
    waiting = [(line[0].gap, row, 0) for row, line in enumerate(paragraph) if line]
    heapq.heapify(waiting)
    starts = Counter[tuple[int, str]]()
    while waiting:
        column, row, index = heapq.heappop(waiting)
        line = paragraph[row]
        word = line[index]
        if word.gap > word.least and starts[column, word.kind] == 1:
            starts[column, word.kind] -= 1
            column, word.gap = column - word.gap + word.least, word.least
            starts[column, word.kind] += 1
        if index + 1 < len(line):
            column += len(word.text) + line[index + 1].gap
            starts[column, line[index + 1].kind] += 1
            heapq.heappush(waiting, (column, row, index + 1))
