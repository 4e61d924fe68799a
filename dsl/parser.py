"""Spec text to statements. A broken declaration becomes a diagnostic, and parsing resumes at the next."""

import re
from functools import cache
from typing import Literal, NamedTuple

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from .diagnostics import Diagnostic, NlgcError, Span, suggest
from .mr import unquote
from .syntax import Atom, Statement

MAX_SPEC_CHARACTERS = 5_000_000
MAX_BLOCK_DEPTH = 8
MAX_ERRORS = 100

_MAX_BRACE_DEPTH = 64  # an MR in JSON has braces too

_DECLARATION = re.compile(
    r"(?:format|domain|language|locale|use|slot|act|relation|extend|phrase|examples?|prompt|generate|check|style|words"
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
_SURROGATE = re.compile("[\ud800-\udfff]")
_BRACE = re.compile(r'"(?:\\.|[^"\\\n])*+"?|#.*|[{}]')
_PUNCTUATION = frozenset(["{", "}", ",", "|", ":", "->", "*", ">"])


@cache
def grammar() -> Lark:
    return Lark.open("grammar.lark", rel_to=__file__, parser="lalr", keep_all_tokens=True, maybe_placeholders=False)


def syntax_tree(source: str) -> Tree:
    """Returns Lark's own tree, with every token. Raises Lark's own errors."""
    return grammar().parse(source, on_error=_keyword_as_name)


def parse(source: str, file: str = "") -> tuple[list[Statement], list[Diagnostic]]:
    if len(source) > MAX_SPEC_CHARACTERS:
        message = f"a spec can have at most {MAX_SPEC_CHARACTERS:,} characters"
        return [], [Diagnostic("too-large", message, Span(file), "move examples to a file with `examples from`")]
    lines = source.replace("\r\n", "\n").split("\n")
    if broken_text := _SURROGATE.search(source):
        span = Span(file, source.count("\n", 0, broken_text.start()) + 1)
        return [], [Diagnostic("bad-encoding", "this line is not valid Unicode", span)]
    if span := _runaway_brace(lines, file):
        return [], [_too_deep(span)]
    statements, faults = _Part(lines, file, 0, len(lines)).parse()
    if not faults:
        return statements, []
    starts = sorted({0} | {number for number, line in enumerate(lines) if _DECLARATION.match(line)})
    statements, broken = [], []
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        found, wrong = _Part(lines, file, start, end).parse()
        statements += found
        broken += wrong
        if len(broken) > MAX_ERRORS:
            break
    return statements, broken or faults


def _runaway_brace(lines: list[str], file: str) -> Span | None:
    """Returns the place of nesting that is far too deep, before the parser spends time on it."""
    depth = 0
    for number, line in enumerate(lines, 1):
        depth = 0 if _DECLARATION.match(line) else depth
        for mark in _BRACE.finditer(line) if "{" in line or "}" in line else ():
            depth += {"{": 1, "}": -1}.get(mark[0], 0)
            if depth > _MAX_BRACE_DEPTH:
                return Span(file, number, mark.start() + 1, 1, line)
    return None


def _too_deep(span: Span) -> Diagnostic:
    return Diagnostic("too-deep", f"blocks nest at most {MAX_BLOCK_DEPTH} deep", span)


class Beginning(NamedTuple):
    """A declaration that is still being typed, and what the grammar lets come next."""

    words: list[str]
    keywords: list[str]
    takes_name: bool
    mr: str | None  # what has been typed of the MR at its end


def read_beginning(text: str) -> Beginning:
    """Reads the last declaration of `text`."""
    lines = text.split("\n")
    start = next((at for at in reversed(range(len(lines))) if _DECLARATION.match(lines[at])), 0)
    text = "\n".join(lines[start:])
    parser = grammar().parse_interactive(text)
    try:
        tokens = parser.exhaust_lexer()
    except UnexpectedInput:
        return Beginning([], [], False, None)
    accepted = parser.accepts()
    mr = "" if any(_KINDS.get(name) == "mr" for name in accepted) else None
    if tokens and _KINDS.get(tokens[-1].type) == "mr" and tokens[-1].end_pos == len(text):
        mr = str(tokens[-1])
    return Beginning(list(map(str, tokens)), _keywords(accepted), "NAME" in accepted, mr)


def _keywords(terminals: set[str]) -> list[str]:
    return sorted(grammar().get_terminal(name).pattern.value for name in terminals - {"$END", *_KINDS})


def _keyword_as_name(error: UnexpectedInput) -> bool:
    """A keyword of another block, such as `request`, is an ordinary name where a name is expected."""
    if not isinstance(error, UnexpectedToken) or not error.token.isidentifier() or "NAME" not in error.accepts:
        return False
    error.interactive_parser.feed_token(error.token.update(type="NAME"))
    return True


def _is_punctuation(token: Token) -> bool:
    return token.type not in _KINDS and token.value in _PUNCTUATION


class _Part:
    """A run of lines that is parsed on its own."""

    def __init__(self, lines: list[str], file: str, start: int, end: int) -> None:
        self.lines, self.file, self.start = lines, file, start
        self.text = "\n".join(lines[start:end])

    def parse(self) -> tuple[list[Statement], list[Diagnostic]]:
        try:
            tree = syntax_tree(self.text)
            return [self._statement(child, 0) for child in tree.children if isinstance(child, Tree)], []
        except UnexpectedInput as error:
            return [], [self._explain(error)]
        except NlgcError as error:
            return [], list(error.diagnostics)

    def _span(self, line: int, column: int, length: int) -> Span:
        return Span(self.file, self.start + line, column, length, self.lines[self.start + line - 1])

    def _statement(self, tree: Tree, depth: int) -> Statement:
        tokens = [child for child in tree.children if isinstance(child, Token) and not _is_punctuation(child)]
        if depth > MAX_BLOCK_DEPTH and tokens:
            raise NlgcError(_too_deep(self._atom(tokens[0]).span))
        body = [self._statement(child, depth + 1) for child in tree.children if isinstance(child, Tree)]
        return Statement(str(tree.data), tuple(map(self._atom, tokens)), tuple(body))

    def _atom(self, token: Token) -> Atom:
        kind = _KINDS.get(token.type) or "keyword"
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
            stack = error.interactive_parser.parser_state.value_stack
            braces = [self._atom(item).span for item in stack if isinstance(item, Token) and item.type == "LBRACE"]
            hint = f"add `}}` after line {span.line}"
            return Diagnostic("unclosed-block", "this block is never closed", braces[0] if braces else span, hint)
        if found[:1] in ("“", "”", "'") or (found[:1] == '"' and not found[1:].endswith('"')):
            hint = 'write it on one line, between plain `"`'
            return Diagnostic("bad-string", "this text is not rightly quoted", span, hint)
        keywords = _keywords(accepted)
        kinds = sorted({_DESCRIPTIONS[_KINDS[name]] for name in accepted & _KINDS.keys()})
        hint = suggest(found, keywords)
        if kinds and not hint.startswith("did"):
            hint = "expected " + " or ".join(kinds + [f"`{keyword}`" for keyword in keywords[:4]])
        message = "the declaration ends too early" if ended else f"unexpected `{found:.60}`"
        return Diagnostic("syntax", message, span, hint)
