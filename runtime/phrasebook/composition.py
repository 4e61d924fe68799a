"""An answer for an MR of several clauses, made of the stored answers for its parts."""

from collections.abc import Callable, Iterator
from itertools import islice, product

from ...compiler.discourse import merged, said_once
from ...compiler.domain import Domain
from ...compiler.shapes import Shape
from ...dsl.mr import MR

_MOST_TRIED = 4

Lookup = Callable[[Shape], list[str]]  # the stored patterns for a shape


def parts_of(domain: Domain, mr: MR) -> list[Shape]:
    """The top-level nodes, each without the shared values that the one before it has given."""
    nodes = said_once(domain.bundle, merged(domain.bundle, mr))
    return [domain.shapes.of((node,)) for node in nodes] if nodes != mr or len(nodes) > 1 else []


def compositions(domain: Domain, mr: MR, lookup: Lookup) -> Iterator[str]:
    """Texts that are yet to be checked as a whole."""
    parts = parts_of(domain, mr)
    choices = [[domain.shapes.relexicalize(part, pattern) for pattern in lookup(part)] for part in parts]
    return map(" ".join, islice(product(*choices), _MOST_TRIED if parts else 0))
