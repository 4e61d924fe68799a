"""Keeps apart things of one kind that no frame tells apart: two transfers, or two extras with their prices.

Their values could change places unnoticed, so each thing's values must stand together in the text.
"""

from collections.abc import Hashable, Iterator

from .facts import Fact
from .scanner import Item


def rivals_of(facts: list[Fact]) -> list[dict[Fact, Hashable]]:
    """For each set of rivals, the thing that each of their facts belongs to."""
    things: dict[tuple[Hashable, Hashable], list[Fact]] = {}
    for fact in facts:
        for owner in fact.owners:
            things.setdefault(owner, []).append(fact)
    alike: dict[Hashable, list[tuple[Hashable, Hashable]]] = {}
    for owner, own in things.items():
        alike.setdefault((owner[0], frozenset(fact.identity for fact in own if fact.frame)), []).append(owner)
    return [
        {fact: owner for owner in owners for fact in things[owner] if not fact.frame}
        for owners in alike.values()
        if len(owners) > 1 and _disagree([things[owner] for owner in owners])
    ]


def _disagree(things: list[list[Fact]]) -> bool:
    first: dict[str, set[str | bool]] = {}
    for facts in things:
        values: dict[str, set[str | bool]] = {}
        for fact in facts:
            values.setdefault(fact.name, set()).add(fact.value)
        if any(first.setdefault(name, own) != own for name, own in values.items()):
            return True
    return False


def strays(mentions: list[Item], owners: dict[Fact, Hashable]) -> Iterator[Item]:
    """The mentions that stand among another thing's. One that could be of either thing says nothing of that."""
    done: set[Hashable] = set()
    current, chunk = None, -1
    for mention in mentions:
        meant = {owners.get(fact) for fact in mention.facts}
        if len(meant) != 1 or (owner := meant.pop()) is None:
            continue
        if owner != current and (owner in done or mention.chunk == chunk):
            yield mention
        else:
            done.add(current := owner)
            chunk = mention.chunk
