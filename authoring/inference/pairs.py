"""Rows of a data file as MR and text pairs. With no spec to ask, an MR's form tells relations from acts from slots."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from ...dsl.diagnostics import Diagnostic, NlgcError, Span, fault
from ...dsl.mr import MR, Node, acts_of, walk
from ...dsl.notations import read_mr
from ...runtime.datafiles import Row

MAX_ROWS = 200_000
MAX_TEXT_CHARACTERS = 1_000
IMPLIED_ACT = "inform"

NAME = re.compile(r"[^\W\d]\w*")
_CAMEL_CASE = re.compile(r"\b[A-Za-z][a-z]+(?:[A-Z][a-z]+)+\b")


class TextPair(NamedTuple):
    line: int
    mr: MR
    text: str


class Corpus(NamedTuple):
    pairs: list[TextPair]
    unreadable: list[Diagnostic]
    spellings: dict[str, str]  # "pricerange" as "price range", where the file writes `priceRange`
    implies_act: bool


def read_corpus(rows: Iterable[Row], file: str) -> Corpus:
    read: list[TextPair] = []
    unreadable, spellings = [], {}
    for count, row in enumerate(rows, 1):
        if count > MAX_ROWS:
            raise fault("too-large", f"a spec is inferred from at most {MAX_ROWS:,} rows", Span(file), "use a sample")
        try:
            read.append(TextPair(row.line, _nodes_of(row), _text_of(row)))
        except NlgcError as error:
            first = error.diagnostics[0]
            unreadable.append(Diagnostic(first.code, first.message, Span(file, row.line), first.hint, "warning"))
            continue
        for name in _CAMEL_CASE.findall(str(row.mr)):
            spellings[name.lower()] = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    if not read:
        hint = f"line {unreadable[0].span.line}: {unreadable[0].summary()}" if unreadable else ""
        raise fault("no-rows", "this file holds no MR to infer a spec from", Span(file), hint)
    implied = [pair._replace(mr=_with_act(pair.mr)) for pair in read]
    relations = _relations([pair.mr for pair in implied])
    pairs = [pair._replace(mr=tuple(_clause(node, relations) for node in pair.mr)) for pair in implied]
    return Corpus(pairs, unreadable, spellings, implied != read)


def _nodes_of(row: Row) -> MR:
    if row.error:
        raise NlgcError(row.error)
    if not (nodes := read_mr("" if row.mr is None else row.mr)):
        raise fault("bad-mr", "the MR is empty")
    if odd := next((node for node in walk(nodes) if not NAME.fullmatch(node.name)), None):
        raise fault("bad-name", f"`{odd.name}` can't be a name in a spec", hint="start with a letter, and use no dots")
    return nodes


def _text_of(row: Row) -> str:
    text = " ".join((row.text or "").split())
    return text if len(text) <= MAX_TEXT_CHARACTERS and text.isprintable() else ""


def _with_act(nodes: MR) -> MR:
    return (Node(IMPLIED_ACT, None, nodes, "act"),) if any(node.value is not None for node in nodes) else nodes


def _relations(mrs: list[MR]) -> set[str]:
    """Returns the relations. One never holds a value: it holds acts, or else always several trees."""
    holders: dict[str, list[Node]] = defaultdict(list)
    for node in chain.from_iterable(map(walk, mrs)):
        holders[node.name].append(node)
    valueless = {name for name, nodes in holders.items() if all(c.value is None for n in nodes for c in n.children)}
    acts = {node.name for mr in mrs for node in mr} - valueless
    return {
        name
        for name in valueless
        if any(node.kind == "relation" or any(c.name in acts for c in node.children) for node in holders[name])
        or all(not n.kind and len(n.children) > 1 and all(c.children for c in n.children) for n in holders[name])
    }


def _clause(node: Node, relations: set[str]) -> Node:
    if node.name in relations and node.kind != "act" and node.children:
        return Node(node.name, None, tuple(_clause(child, relations) for child in node.children), "relation")
    return Node(node.name, None, tuple(map(_slot, node.children)), "act")


def _slot(node: Node) -> Node:
    return Node(node.name, node.value, tuple(map(_slot, node.children)))


def stratified_sample(pairs: list[TextPair], limit: int) -> list[TextPair]:
    """Returns at most `limit` pairs, with each act and each slot among them however rare it is."""
    if len(pairs) <= limit:
        return pairs
    groups: dict[tuple[str, ...], list[TextPair]] = defaultdict(list)
    for pair in sorted(pairs, key=lambda pair: (len(acts_of(pair.mr)), hash((pair.line, 1)))):
        for act in acts_of(pair.mr):
            for name in [node.name for node in act.children] or [""]:
                groups[act.name, name].append(pair)
    in_turn = dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*groups.values()))))
    return sorted(islice(in_turn, limit), key=lambda pair: pair.line)
