"""Spec text to statements. A broken declaration becomes a diagnostic, and parsing resumes at the next."""

import re
from functools import cache
from typing import Literal

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from .diagnostics import Diagnostic, Span, suggest
from .mr import unquote
from .syntax import Atom, Statement

MAX_SPEC_CHARACTERS = 5_000_000
MAX_BLOCK_DEPTH = 8

_DECLARATION = re.compile(
    r"(?:format|domain|language|use|slot|act|relation|extend|phrase|examples?|prompt|generate|check|style|words"
    r"|rank|test|allow|ban|policy|response)\b"
)
_KINDS: dict[str, Literal["name", "string", "number", "mr"]] = {
    "NAME": "name",
    "STRING": "string",
    "NUMBER": "number",
    "EXAMPLE_MR": "mr",
    "GIVEN_MR": "mr",
}
_DESCRIPTIONS = {"name": "a name", "string": "a quoted text", "number": "a number", "mr": "an MR"}
_PUNCTUATION = frozenset(["{", "}", ",", "|", ":", "->", "*", ">"])


@cache
def grammar() -> Lark:
    return Lark.open("grammar.lark", rel_to=__file__, parser="lalr", keep_all_tokens=True, maybe_placeholders=False)


def parse(source: str, file: str = "") -> tuple[list[Statement], list[Diagnostic]]:
    if len(source) > MAX_SPEC_CHARACTERS:
        message = f"a spec can have at most {MAX_SPEC_CHARACTERS:,} characters"
        return [], [Diagnostic("too-large", message, Span(file), "move examples to a file with `examples from`")]
    lines = source.replace("\r\n", "\n").split("\n")
    statements, faults = _Part(lines, file, 0, len(lines)).parse()
    if not faults:
        return statements, []
    starts = sorted({0} | {number for number, line in enumerate(lines) if _DECLARATION.match(line)})
    parts = [
        _Part(lines, file, start, end).parse() for start, end in zip(starts, [*starts[1:], len(lines)], strict=True)
    ]
    return [s for found, _ in parts for s in found], [d for _, found in parts for d in found] or faults


def _keyword_as_name(error: UnexpectedInput) -> bool:
    """A keyword of another block, such as `request`, is an ordinary name where a name is expected."""
    if not isinstance(error, UnexpectedToken) or not error.token.isidentifier() or "NAME" not in error.accepts:
        return False
    error.interactive_parser.feed_token(error.token.update(type="NAME"))
    return True


class _TooDeep(Exception):
    pass


class _Part:
    """A run of lines that is parsed on its own."""

    def __init__(self, lines: list[str], file: str, start: int, end: int) -> None:
        self.lines, self.file, self.start = lines, file, start
        self.text = "\n".join(lines[start:end])

    def parse(self) -> tuple[list[Statement], list[Diagnostic]]:
        try:
            tree = grammar().parse(self.text, on_error=_keyword_as_name)
            return [self._statement(child, 0) for child in tree.children if isinstance(child, Tree)], []
        except UnexpectedInput as error:
            return [], [self._explain(error)]
        except _TooDeep:
            return [], [Diagnostic("too-deep", f"blocks nest at most {MAX_BLOCK_DEPTH} deep", self._span(1, 1, 1))]

    def _span(self, line: int, column: int, length: int) -> Span:
        return Span(self.file, self.start + line, column, length, self.lines[self.start + line - 1])

    def _statement(self, tree: Tree, depth: int) -> Statement:
        if depth > MAX_BLOCK_DEPTH:
            raise _TooDeep
        tokens = [child for child in tree.children if isinstance(child, Token) and child not in _PUNCTUATION]
        body = [self._statement(child, depth + 1) for child in tree.children if isinstance(child, Tree)]
        return Statement(str(tree.data), tuple(map(self._atom, tokens)), tuple(body))

    def _atom(self, token: Token) -> Atom:
        kind = _KINDS.get(token.type, "keyword")
        text = unquote(token) if kind == "string" else token.rstrip()
        return Atom(kind, text, self._span(token.line or 1, token.column or 1, len(token.rstrip())))

    def _explain(self, error: UnexpectedInput) -> Diagnostic:
        ended = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        line = self.lines[self.start + max(error.line, 1) - 1]
        word = re.match(r'\w+|"[^"]*"?|.?', line[max(error.column, 1) - 1 :])
        found = word[0] if word else ""
        span = self._span(max(error.line, 1), max(error.column, 1), len(found))
        accepted = error.interactive_parser.accepts() if error.interactive_parser else set()
        if ended and "RBRACE" in accepted:
            return Diagnostic("unclosed-block", "a block is still open here", span, "add `}`")
        if isinstance(error, UnexpectedCharacters) and found[:1] in ('"', "“", "'"):
            return Diagnostic("bad-string", "this text is not closed", span, 'write it on one line, between plain `"`')
        accepted -= {"$END"}
        keywords = sorted(grammar().get_terminal(name).pattern.value for name in accepted - _KINDS.keys())
        kinds = sorted({_DESCRIPTIONS[_KINDS[name]] for name in accepted & _KINDS.keys()})
        hint = suggest(found, keywords)
        if kinds and not hint.startswith("did"):
            hint = "expected " + " or ".join(kinds + [f"`{keyword}`" for keyword in keywords[:4]])
        return Diagnostic("syntax", "the declaration ends too early" if ended else f"unexpected `{found}`", span, hint)
