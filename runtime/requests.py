"""A request, and the one place where what a caller gives is validated."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

from ..compiler.domain import Domain
from ..compiler.meaning.layouts import Layouts
from ..compiler.meaning.shapes import Shape
from ..dsl.diagnostics import fault, suggest
from ..dsl.mr import MAX_QUERY_CHARACTERS, MR
from ..dsl.notations import MRInput
from .answers import SourceName

Via = SourceName | Collection[SourceName] | None  # the sources to try before the template; None is all of them

SOURCES: tuple[SourceName, ...] = get_args(SourceName)


@dataclass(frozen=True, eq=False)
class Request:
    shape: Shape
    query: str | None = None
    seed: int = 0
    sources: tuple[SourceName, ...] = SOURCES  # those that may answer it
    read_mr: Callable[[], MR] | None = None  # a stored answer needs only the shape

    @cached_property
    def mr(self) -> MR:
        return self.read_mr() if self.read_mr else self.shape.lexicalized

    @classmethod
    def of(cls, domain: Domain, mr: MR, query: str | None = None) -> "Request":
        """Returns the request for an MR that has been validated."""
        return cls(domain.shapes.of(mr), query, read_mr=lambda: mr)


class RequestReader:
    def __init__(self, domain: Domain) -> None:
        self._layouts = Layouts(domain.validator, domain.shapes)

    def read(self, mr: MRInput, query: str | None = None, seed: int = 0, via: Via = None) -> Request:
        """Returns the request, with the sources that `via` and the spec's policy leave it."""
        if not (query is None or isinstance(query, str)) or not isinstance(seed, int):
            raise fault("bad-request", "a query is text, and a seed is a whole number")
        if query and len(query) > MAX_QUERY_CHARACTERS:
            raise fault("too-large", f"a query can have at most {MAX_QUERY_CHARACTERS:,} characters")
        sources = SOURCES if via is None else _sources_of(via)
        shape, read_mr = self._layouts.read(mr)
        if shape.policy != "checked":
            sources = (
                ("phrasebook", "template") if shape.policy == "approved" and "phrasebook" in sources else ("template",)
            )
        # A user can word a sensitive value in ways that no search finds, so such a query is left out whole.
        return Request(shape, None if shape.sensitive else query or None, seed, sources, read_mr)


def _sources_of(via: SourceName | Collection[SourceName]) -> tuple[SourceName, ...]:
    sources: tuple[SourceName, ...] = (via, "template") if isinstance(via, str) else (*via, "template")
    if unknown := [source for source in sources if source not in SOURCES]:
        raise fault("unknown-source", f"there is no source `{unknown[0]}`", hint=suggest(unknown[0], SOURCES))
    return sources
