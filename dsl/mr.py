"""The one tree type for meaning representations: relations over acts over slots."""

import re
from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import lru_cache
from typing import Literal, NamedTuple

MAX_MR_CHARACTERS = 50_000
MAX_MR_DEPTH = 16
MAX_MR_NODES = 1_000
MAX_VALUE_CHARACTERS = 2_000
MAX_QUERY_CHARACTERS = 2_000


class Special(StrEnum):
    """What a slot can hold in place of a value."""

    ASKED = "?"
    DONTCARE = "dontcare"
    UNKNOWN = "none"


class Quoted(str):
    """Text that was written in quotes, so it is never read as a special value or split into a list."""

    __slots__ = ()


class Placeholder(str):
    """Stands for a delexicalized value: `temp_high_1`, or `count_1:one` where the sentence depends on a class."""

    __slots__ = ()

    @property
    def name(self) -> str:
        return self.partition(":")[0]


Value = str | bool | tuple[str, ...] | None


class Node(NamedTuple):
    """Numbers are kept as text, so that no digit is lost. `kind` is empty where a notation doesn't tell."""

    name: str
    value: Value = None
    children: tuple["Node", ...] = ()
    kind: Literal["relation", "act", "slot", ""] = "slot"
    offset: int = 0  # of the name in the MR's text, for error messages


MR = tuple[Node, ...]


@lru_cache(maxsize=4096)
def canonical_name(name: str) -> str:
    """`?Hotel-Request` and `hotel_request` are one name."""
    return re.sub(r"[\s\-]+", "_", name.strip().removeprefix("?").strip()).lower()


def walk(nodes: MR) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from walk(node.children)


def map_values(nodes: MR, change: Callable[[str], str]) -> MR:
    """Returns the MR with `change` applied to each value and list item that is text."""

    def changed(node: Node) -> Node:
        if isinstance(node.value, tuple):
            return node._replace(value=tuple(map(change, node.value)))
        if isinstance(node.value, str) and not isinstance(node.value, Special):
            return node._replace(value=change(node.value))
        return node._replace(children=map_values(node.children, change))

    return tuple(map(changed, nodes))


def acts_of(mr: MR) -> list[Node]:
    return [node for node in walk(mr) if node.kind == "act"]


def write_mr(mr: MR) -> str:
    """The spec's own notation, which `read_mr` reads back."""
    return " ".join([_write_node(node) for node in mr])


def _write_node(node: Node) -> str:
    value = node.value
    if value is None:
        return f"{node.name}({', '.join([_write_node(child) for child in node.children])})"
    if isinstance(value, bool):
        return f"{node.name}={'yes' if value else 'no'}"
    if isinstance(value, tuple):
        return f"{node.name}=[{', '.join(map(_write_text, value))}]"
    return f"{node.name}={value if isinstance(value, Special) else _write_text(value)}"


SPECIAL_SPELLINGS = {
    "?": Special.ASKED,
    "dontcare": Special.DONTCARE,
    "dont_care": Special.DONTCARE,
    "none": Special.UNKNOWN,
}
_BARE = re.compile(r"-?\w[\w.:/+]*(?:[ \-'][\w.:/+]+)*")


def _write_text(text: str) -> str:
    if type(text) is Placeholder:
        return f"{{{text}}}"
    return text if _BARE.fullmatch(text) and text not in SPECIAL_SPELLINGS else quote(text)


def quote(text: str) -> str:
    """The string literal that reads back as `text`."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def unquote(literal: str) -> str:
    return re.sub(r"\\(.)", lambda match: "\n" if match[1] == "n" else match[1], literal[1:-1])
