"""An answer for an MR that is not stored, made of the stored answers for its parts."""

import re
from collections.abc import Callable, Collection
from itertools import islice, product

from ...compiler.domain import Domain
from ...compiler.meaning.discourse import merged, said_once
from ...compiler.meaning.shapes import Shape
from ...compiler.realize.joining import connected
from ...compiler.spec.bundle import Bundle, Slot, Words
from ...compiler.spec.patterns import renamed
from ...dsl.mr import MR, Node, acts_of

_MOST_TRIED = 6


def composed_patterns(domain: Domain, whole: Shape, stored: Callable[[Shape], list[str]]) -> list[str]:
    """Returns patterns that are yet to be checked. Those made of larger parts, and of fuller ones, come first."""
    bundle, mr = domain.bundle, whole.lexicalized
    names = {(binding.slot.name, binding.value): name for name, binding in whole.bindings.items()}

    def choices(nodes: MR) -> list[tuple[str, ...]]:
        return list(islice(product(*map(patterns_for, nodes)), _MOST_TRIED))

    def patterns_for(node: Node) -> list[str]:
        patterns = []
        for part in [domain.shapes.of((form,)) for form in dict.fromkeys([node, _lean(bundle, node)])]:
            own = {name: names[binding.slot.name, binding.value] for name, binding in part.bindings.items()}
            patterns += [renamed(pattern, own) for pattern in stored(part)]
        for chosen in choices(node.children) if node.kind == "relation" else ():
            connective = bundle.relations[node.name].join
            if connective in ("", *bundle.words.additives):  # two full sentences read better apart
                patterns.append(" ".join(chosen))
            elif all(_can_follow(bundle.words, connective, pattern) for pattern in chosen[1:]):
                patterns.append(connected(bundle.words, connective, chosen, re.findall(r"\w+", whole.key)))
        return list(dict.fromkeys(patterns))

    return [" ".join(chosen) for chosen in choices(said_once(bundle, merged(bundle, mr)))]


def parts_of(domain: Domain, mr: MR) -> list[Shape]:
    """Returns the smallest shapes from which an answer for the MR can be composed."""
    required = {fact.slot.name for fact in domain.checker.facts(mr) if fact.required}
    acts = acts_of(said_once(domain.bundle, merged(domain.bundle, mr)))
    return [domain.shapes.of((_lean(domain.bundle, act, required),)) for act in acts]


def _lean(bundle: Bundle, node: Node, required: Collection[str] = (), parent: Slot | None = None) -> Node:
    """Returns the node without the slots that the spec lets go unsaid, except the `required` ones."""
    slot = bundle.child(parent, node.name) if node.kind == "slot" else None
    kept = []
    for child in node.children:
        own = bundle.child(slot, child.name) if child.kind == "slot" else None
        if not own or not own.optional_mention or own.name in required:
            thinned = _lean(bundle, child, required, slot)
            kept += [thinned] if thinned.children or not child.children or not own else []
    return node._replace(children=tuple(kept))


def _can_follow(words: Words, connective: str, pattern: str) -> bool:
    """Anything can follow a contrast. Other connectives need a statement, which is told by its auxiliary."""
    sentence = re.split(r"(?<=[.!?]) ", pattern.lower())[0]
    if f" {connective} " in sentence or connective in words.contrasts:
        return f" {connective} " not in sentence
    has_verb = not words.auxiliaries or re.search(r"\w['’]\w", sentence) or {*sentence.split()} & {*words.auxiliaries}
    return bool(has_verb) and not sentence.endswith("?")
