"""Structured inputs and outputs: bracketed MRs, texts annotated with their MR's tree, and tree accuracy."""

from collections.abc import Iterator
from typing import NamedTuple

from ...compiler.checks.reading import Reading
from ...compiler.domain import Domain
from ...compiler.meaning.discourse import entities_of
from ...compiler.meaning.shapes import Shape
from ...compiler.spec.patterns import escape
from ...dsl.mr import MR, Node, Placeholder
from .words import CLOSE, GLUE, Words, label, label_in, placeholder_in, split_words

# The nodes that enclose a word, from the outermost. The number tells apart neighbours of one name.
Path = tuple[tuple[str, int], ...]


def linearized(nodes: MR) -> Words:
    return tuple(
        word for node in nodes for word in (label(node.name), *_value(node), *linearized(node.children), CLOSE)
    )


def _value(node: Node) -> Words:
    if isinstance(node.value, bool):
        return ("yes",) if node.value else ("no",)
    items = node.value if isinstance(node.value, tuple) else (node.value or "",)
    return split_words(", ".join(f"{{{item}}}" if type(item) is Placeholder else escape(item) for item in items))


def annotated(domain: Domain, shape: Shape, words: Words) -> Words:
    """Returns `words` with a bracket around each relation, act and slot. The spans are those that the checks find."""
    text, starts = _spelled(shape, words)
    reading = domain.checker.expect(shape.lexicalized).read(text)
    acts = list(_act_paths(domain, shape.mr, ()))
    anchors = list(_anchors(reading, acts))
    paths: list[Path] = []
    for start in starts:
        inside = next((path for begin, end, _, path in anchors if begin <= start < end), None)
        before = next(((end, act) for _, end, act, _ in reversed(anchors) if end <= start), None)
        after = next((act for begin, _, act, _ in anchors if begin > start), None)
        # Words between two acts go with the first until a punctuation mark has passed.
        stays = before and (after is None or not any(mark in text[before[0] : start] for mark in ",.;!?"))
        paths.append(inside or (before[1] if before and stays else after or acts[0]))
    return _bracketed(words, paths)


def _spelled(shape: Shape, words: Words) -> tuple[str, list[int]]:
    """Returns the text with its values, and where each word starts in it."""
    fillers, text, starts, glued = shape.bindings, "", [], True
    for word in words:
        text += "" if glued or word.startswith(GLUE) else " "
        starts.append(len(text))
        text += fillers[name].text if (name := placeholder_in(word)) else word.strip(GLUE)
        glued = word.endswith(GLUE)
    return text, starts


def _act_paths(domain: Domain, nodes: MR, above: Path) -> Iterator[Path]:
    """Yields the path of each entity's act, in the order in which the checks number entities."""
    for index, node in enumerate(nodes):
        path = (*above, (node.name, index))
        if node.kind == "relation":
            yield from _act_paths(domain, node.children, path)
        else:
            yield from [path] * len(entities_of(domain.bundle, node))


def _anchors(reading: "Reading", acts: list[Path]) -> Iterator[tuple[int, int, Path, Path]]:
    """Yields the start, end, act and path of each piece of text that belongs to a known node."""
    items, current = reading.items, 0
    for index, item in enumerate(items):
        if item.facts:
            # A value that several acts share goes with the nearest one that is its act's alone.
            near = sorted(items, key=lambda other: (other.sentence != item.sentence, abs(other.index - index)))
            own = {fact.entity for fact in item.facts}
            alone = (o.facts[0].entity for o in near if len(o.facts) == 1 and o.facts[0].entity in own)
            current = next(alone, current if current in own else min(own))
            fact = next(fact for fact in item.facts if fact.entity == current)
            slots = tuple((name.rpartition(".")[2], 0) for name in (*fact.path, fact.name))
            yield item.start, item.end, acts[current], acts[current] + slots
        elif cued := [act for act in acts[current:] + acts if act[-1][0] in item.entry.acts]:
            yield item.start, item.end, cued[0], cued[0]


def _bracketed(words: Words, paths: list[Path]) -> Words:
    written: list[str] = []
    current: Path = ()
    for word, path in zip(words, paths, strict=True):
        shared = next((at for at, pair in enumerate(zip(current, path, strict=False)) if pair[0] != pair[1]), None)
        shared = min(len(current), len(path)) if shared is None else shared
        written += [*[CLOSE] * (len(current) - shared), *(label(name) for name, _ in path[shared:]), word]
        current = path
    return (*written, *[CLOSE] * len(current))


class _Tree(NamedTuple):
    name: str
    children: list["_Tree"]


def _parsed(words: Words) -> list[_Tree] | None:
    stack: list[list[_Tree]] = [[]]
    for word in words:
        if name := label_in(word):
            stack[-1].append(tree := _Tree(name, []))
            stack.append(tree.children)
        elif word == CLOSE and (stack.pop() is None or not stack):
            return None
    return stack[0] if len(stack) == 1 else None


def tree_matches(domain: Domain, mr: MR, written: Words) -> bool:
    """Tree accuracy, after Balakrishnan et al. 2019: the brackets are the MR's, in any order within an act.

    A slot may be left out of an act if it is optional, or if another act holds the same value and says it.
    """
    facts = domain.checker.facts(mr)
    acts = list(_act_paths(domain, mr, ()))
    trees = _parsed(written)
    said: dict[Path, set[tuple[str, ...]]] = {}
    if trees is None or not _pair_clauses(mr, trees, (), said):
        return False
    places = {fact: tuple(name.rpartition(".")[2] for name in (*fact.path, fact.name)) for fact in facts}
    allowed = {(acts[fact.entity], place[:end]) for fact, place in places.items() for end in range(len(place) + 1)}
    spoken = {fact.identity for fact, place in places.items() if place in said[acts[fact.entity]]}
    return all((act, place) in allowed for act, found in said.items() for place in found) and all(
        fact.identity in spoken for fact in facts if fact.required
    )


def _pair_clauses(nodes: MR, trees: list[_Tree], above: Path, said: dict[Path, set[tuple[str, ...]]]) -> bool:
    """Pairs relations and acts with the brackets of their name, in order, and notes the slots found in each act."""
    if sorted(node.name for node in nodes) != sorted(tree.name for tree in trees):
        return False
    left = list(trees)
    for index, node in enumerate(nodes):
        tree = left.pop(next(at for at, tree in enumerate(left) if tree.name == node.name))
        path = (*above, (node.name, index))
        if node.kind == "act":
            said[path] = set(_places(tree.children, ()))
        elif not _pair_clauses(node.children, tree.children, path, said):
            return False
    return True


def _places(trees: list[_Tree], above: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    for tree in trees:
        yield (*above, tree.name)
        yield from _places(tree.children, (*above, tree.name))
