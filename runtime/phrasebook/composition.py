"""An answer for an MR that is not stored, made of the stored answers for its parts."""

import re
from collections.abc import Callable
from itertools import islice, product

from ...compiler.bundle import Bundle, Slot
from ...compiler.discourse import merged, said_once
from ...compiler.domain import Domain
from ...compiler.shapes import Shape
from ...dsl.mr import MR, Node, acts_of

_MOST_TRIED = 6
_BRACES = re.compile(r"\{\{|\}\}|\{(\w+)\}")
_WORD, _CONTRACTED, _SENTENCE = re.compile(r"\w+"), re.compile(r"\w['’]\w"), re.compile(r"[^.!?]+[.!?]*")

Lookup = Callable[[Shape], list[str]]  # the stored patterns for a shape


def clauses_of(bundle: Bundle, mr: MR) -> MR:
    """The MR as it is spoken: no act repeats a shared value that the one before it has given."""
    return said_once(bundle, merged(bundle, mr))


def lean(bundle: Bundle, node: Node, parent: Slot | None = None) -> Node:
    """The node without the slots that the spec lets go unsaid."""
    slot = bundle.child(parent, node.name) if node.kind == "slot" else None
    kept = []
    for child in node.children:
        if child.kind != "slot" or not bundle.child(slot, child.name).optional_mention:
            thinned = lean(bundle, child, slot)
            kept += [thinned] if thinned.children or not child.children or child.kind != "slot" else []
    return node._replace(children=tuple(kept))


def parts_of(domain: Domain, mr: MR) -> list[Shape]:
    """The smallest shapes from which an answer for the MR can be composed."""
    return [domain.shapes.of((lean(domain.bundle, act),)) for act in acts_of(clauses_of(domain.bundle, mr))]


class Composer:
    def __init__(self, domain: Domain, whole: Shape, lookup: Lookup) -> None:
        self.domain, self.whole, self.lookup = domain, whole, lookup
        self._names = {(binding.slot.name, binding.value): name for name, binding in whole.bindings.items()}

    def patterns(self) -> list[str]:
        """They are yet to be checked as a whole. Those made of larger parts, and of fuller ones, come first."""
        return [" ".join(chosen) for chosen in self._choices(clauses_of(self.domain.bundle, self.whole.lexicalized))]

    def _choices(self, nodes: MR) -> list[tuple[str, ...]]:
        return list(islice(product(*map(self._patterns_for, nodes)), _MOST_TRIED))

    def _patterns_for(self, node: Node) -> list[str]:
        parts = [self.domain.shapes.of((form,)) for form in dict.fromkeys([node, lean(self.domain.bundle, node)])]
        patterns = [self._renamed(pattern, part) for part in parts for pattern in self.lookup(part)]
        if node.kind == "relation":
            patterns += [self._related(node, chosen) for chosen in self._choices(node.children)]
        return list(dict.fromkeys(patterns))

    def _renamed(self, pattern: str, part: Shape) -> str:
        names = {name: self._names[binding.slot.name, binding.value] for name, binding in part.bindings.items()}
        return _BRACES.sub(lambda found: f"{{{names[found[1]]}}}" if found[1] else found[0], pattern)

    def _related(self, relation: Node, patterns: tuple[str, ...]) -> str:
        """A stored answer is a full sentence, and two of those read better apart than joined by a mere "and"."""
        words, connective = self.domain.bundle.words, self.domain.bundle.relations[relation.name].join
        proper = {*words.capitalized, *_WORD.findall(self.whole.key)}
        joined = patterns[0]
        for pattern in patterns[1:]:
            if connective in ("", *words.additives) or not self._can_join(joined, connective, pattern):
                joined = f"{joined} {pattern}"
                continue
            first = re.split(r"\W", pattern)[0]
            pattern = pattern[0].lower() + pattern[1:] if first.istitle() and first not in proper else pattern
            joined = f"{joined.rstrip('.!')}, {connective} {pattern}"
        return joined

    def _can_join(self, before: str, connective: str, after: str) -> bool:
        """Not a question, not "but ... but", and only a statement, told by its auxiliary: never "because expect"."""
        left, right = _SENTENCE.findall(before.lower())[-1:], _SENTENCE.findall(after.lower())[:1]
        if not (left and right) or any(s.endswith("?") or f" {connective} " in s for s in left + right):
            return False
        auxiliaries = self.domain.bundle.words.auxiliaries
        return not auxiliaries or bool(_CONTRACTED.search(right[0]) or {*_WORD.findall(right[0])} & {*auxiliaries})
