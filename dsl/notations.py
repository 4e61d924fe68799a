"""Reads an MR in any of the field's notations, without a flag and without a spec."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from .diagnostics import NlgcError, Span, fault
from .mr import MAX_MR_CHARACTERS, MAX_MR_DEPTH, MR, Node, Quoted, Special, Value, canonical_name, unquote
from .objects import read_objects, split_objects, too_deep, unique_keys

MRInput = str | Mapping[str, Any] | Sequence[Any]

_JSON = re.compile(r"\s*(?:\[\s*)?\{")
_TREE_NLG = re.compile(r"\s*\[__")
_TREE_TOKEN = re.compile(r"\[__(DS|DG|ARG)_(\w+?)__(?:\d+)?(?!\S)|(?<!\S)\](?!\S)")
_TREE_KINDS = {"DS": "relation", "DG": "act", "ARG": "slot"}
_GAP = re.compile(r"[\s,;@]*")
_NAME = re.compile(r"\??\w[\w\-. ]{0,200}|(?==)")
_NUMBERED = re.compile(r"([A-Z_]+)_\d+\s*")
_CHILD = re.compile(r"\s*(?:\w{1,200}\[|[A-Z_]{1,200}_\d+\s*\[)")
_STRING = r'"(?:\\.|[^"\\])*"'
_QUOTED = re.compile(rf"""\s*({_STRING}|'[^']*')\s*(?=[,;)]|$)""")
_LIST = re.compile(rf'\s*\[((?:{_STRING}|[^"\[\]])*)\]\s*(?=[,;)]|$)')
_ITEM = re.compile(rf"\s*(?:({_STRING})\s*(?=,|$)|([^,]+))")
_VALUE_END = re.compile(r"[();]|,(?=\s*\w[\w\-]{0,200}(?:\s*=|[(\[]))")
_NO_SLOT = (("", "?"), ("none", "none"))  # `goodbye ( = ? )` is how some corpora write an act without slots
_BRACKET = re.compile(r"[\[\]]")
# Values that hold no mark of their notation, so that any of them leaves the rest of the MR to be read in the same way.
_PLAIN_VALUE = re.compile(r"(?<=[=\[])((?<==)[-\w][^,;()\[\]=]*+(?=[,;)])|(?<=\[)[-\w][^()\[\]=]*+(?=\]))")
_PLAIN_TREE_VALUE = re.compile(r"(?<=__ )([-\w][^\[\]]*)(?= \])")


def read_mr(source: MRInput) -> MR:
    """The MR as written: names and values are not yet checked against a spec."""
    if not isinstance(source, str):
        return read_objects(source)
    if len(source) > MAX_MR_CHARACTERS:
        raise fault("too-large", f"an MR can have at most {MAX_MR_CHARACTERS:,} characters")
    if _JSON.match(source):
        return _read_json(source)
    return _read_tree_nlg(source) if _TREE_NLG.match(source) else _Brackets(source).read()


def split_values(source: MRInput) -> tuple[tuple[Any, ...], list[Any]]:
    """Cuts an MR, without reading it, into its plain values and all the rest."""
    if not isinstance(source, str):
        return split_objects(source)
    if len(source) > MAX_MR_CHARACTERS:
        return (), []
    parts = (_PLAIN_TREE_VALUE if _TREE_NLG.match(source) else _PLAIN_VALUE).split(source)
    return tuple(parts[::2]), list(map(str.strip, parts[1::2]))


def locate(source: str, offset: int, length: int = 1) -> Span:
    start = source.rfind("\n", 0, offset) + 1
    return Span("", source.count("\n", 0, offset) + 1, offset - start + 1, length, source[start:].partition("\n")[0])


def _malformed(source: str, offset: int, message: str, hint: str = "") -> NlgcError:
    return fault("bad-mr", message, locate(source, offset), hint)


def _read_json(source: str) -> MR:
    try:
        return read_objects(json.loads(source, parse_float=str, parse_int=str, object_pairs_hook=unique_keys))
    except json.JSONDecodeError as error:
        raise _malformed(source, error.pos, f"this MR is not valid JSON: {error.msg}") from None
    except RecursionError:
        raise too_deep() from None


def _read_tree_nlg(source: str) -> MR:
    opened: list[re.Match[str]] = []
    children: list[list[Node]] = [[]]
    position = 0
    for token in _TREE_TOKEN.finditer(source):
        words = source[position : token.start()].strip()
        is_value = bool(opened) and opened[-1][1] == "ARG" and not token[1] and not children[-1]
        if words and not is_value:
            raise _malformed(source, source.index(words, position), f"`{words}` belongs to no slot")
        position = token.end()
        if token[1]:
            opened.append(token)
            children.append([])
            if len(opened) > MAX_MR_DEPTH:
                raise too_deep()
        elif not opened:
            raise _malformed(source, token.start(), "this `]` closes nothing")
        else:
            start, inner = opened.pop(), tuple(children.pop())
            kind: Any = _TREE_KINDS[start[1]]
            value = (words or Special.ASKED) if is_value else None
            children[-1].append(Node(start[2].lower(), value, inner, kind, start.start(2)))
    if opened:
        raise _malformed(source, opened[-1].start(), "this `[` is never closed", "add ` ]`")
    if source[position:].strip():
        raise _malformed(source, position, "text follows the end of the MR")
    return tuple(children[0])


class _Brackets:
    """`act(slot=value)`, `act(slot[value])`, `slot[value]` and `ACT_1[slot[value]]`, which may be mixed."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.position = 0

    def read(self) -> MR:
        nodes = self._nodes("", 0)
        if not nodes:
            raise _malformed(self.source, 0, "the MR is empty", "write one such as `inform(name=value)`")
        return nodes

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.source, self.position):
            self.position = match.end()
        return match

    def _nodes(self, closer: str, depth: int) -> MR:
        if depth > MAX_MR_DEPTH:
            raise too_deep()
        opening = self.position - 1
        nodes = []
        while True:
            self._take(_GAP)
            ahead = self.source[self.position : self.position + 1]
            if ahead == closer:
                self.position += 1
                return tuple(nodes)
            if not ahead:
                raise _malformed(self.source, opening, "this bracket is never closed", f"add `{closer}`")
            node = self._node(depth)
            if node[:2] in _NO_SLOT:
                continue
            if not node.name:
                raise _malformed(self.source, node.offset, "this value has no slot name")
            nodes.append(node)

    def _node(self, depth: int) -> Node:
        offset = self.position
        if (written := self._take(_NAME)) is None:
            raise _malformed(self.source, offset, f"unexpected `{self.source[offset]}`", "expected a name")
        name = canonical_name(written[0])
        opener = self.source[self.position : self.position + 1]
        if not opener or opener not in "=([":
            return Node(name, None, (), "", offset)
        self.position += 1
        if opener == "=":
            return Node(name, self._value(), (), "slot", offset)
        if opener == "(":
            return Node(name, None, self._nodes(")", depth + 1), "", offset)
        if _CHILD.match(self.source, self.position):
            numbered = _NUMBERED.fullmatch(written[0])
            return Node(numbered[1].lower() if numbered else name, None, self._nodes("]", depth + 1), "", offset)
        value = self._bracketed()
        if not value and (numbered := _NUMBERED.fullmatch(written[0])):
            return Node(numbered[1].lower(), None, (), "", offset)
        return Node(name, value or Special.ASKED, (), "slot", offset)

    def _bracketed(self) -> str:
        start, depth = self.position, 1
        for bracket in _BRACKET.finditer(self.source, start):
            depth += 1 if bracket[0] == "[" else -1
            if not depth:
                self.position = bracket.end()
                return self.source[start : bracket.start()].strip()
        raise _malformed(self.source, start - 1, "this bracket is never closed", "add `]`")

    def _value(self) -> Value:
        if match := self._take(_QUOTED):
            return Quoted(unquote(match[1]))
        if match := self._take(_LIST):
            items = [Quoted(unquote(item[1])) if item[1] else item[2].strip() for item in _ITEM.finditer(match[1])]
            return tuple(item for item in items if item or isinstance(item, Quoted))
        start, depth = self.position, 0
        self.position = len(self.source)
        for mark in _VALUE_END.finditer(self.source, start):
            if mark[0] != "(" and not depth:
                self.position = mark.start()
                break
            depth += {"(": 1, ")": -1}.get(mark[0], 0)
        return self.source[start : self.position].strip() or Special.ASKED
