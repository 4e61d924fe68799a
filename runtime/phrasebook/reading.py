"""One state of the file, seen through one spec."""

import re
from collections.abc import Callable
from functools import cached_property
from itertools import chain, groupby
from typing import TYPE_CHECKING

from ...compiler.shapes import Shape
from ...dsl.diagnostics import NlgcError
from ...dsl.mr import MR, walk
from ...dsl.notations import read_mr
from .entries import Entry
from .file import Contents
from .plans import Plans
from .shelf import Shelf, loosely

if TYPE_CHECKING:
    from ..generator import Generator

_MOST_SHELVES = 20_000


class Unprepared(Exception):
    """A text has to be checked first, and the caller can't wait."""


class Reading:
    def __init__(self, generator: "Generator", contents: Contents, why_stale: Callable[[Entry], str]) -> None:
        self.generator, self.domain, self.contents, self.why_stale = generator, generator.domain, contents, why_stale
        self.shelves: dict[str, Shelf] = {}
        self.plans = Plans(self.domain)
        self._orphans: dict[tuple[str, ...], list[re.Pattern[str]]] | None = None

    def shelf(self, shape: Shape, patient: bool = True) -> Shelf:
        """Built once for each shape, so that no request but the first can wait for a check."""
        if (shelf := self.shelves.get(key := shape.key)) is None:
            shelf = self.stored(shape, patient)
            if all(tier[0].values for tier in shelf.tiers) and self.generator.policies.of(shape.mr) == "checked":
                self._compose(shelf, shape, patient)
            if len(self.shelves) >= _MOST_SHELVES:
                self.shelves.clear()
            self.shelves[key] = shelf
        return shelf

    def barring(self, shape: Shape, patient: bool = True) -> Shelf:
        """A shelf with the shape's rejections alone."""
        rejected = self._rejections.get(shape.key, [])
        return Shelf(self.domain, [], rejected, self._orphans_for(shape.mr, patient))

    @cached_property
    def _rejections(self) -> dict[str, list[Entry]]:
        return {key: list(group) for key, group in groupby(self.contents.rejections(), lambda entry: entry.key)}

    @property
    def has_rejections(self) -> bool:
        return bool(self._rejections)

    def stored(self, shape: Shape, patient: bool = True) -> Shelf:
        shelf = self.barring(shape, patient)
        entries = [entry for entry in self.contents.of_shape(shape.key) if entry.status != "rejected"]
        barred = {(entry.pattern, entry.values) for entry in shelf.rejected}
        usable = [e for e in entries if (e.pattern, e.values) not in barred and not self._is_stale(e, patient)]
        approved = [entry for entry in usable if entry.status == "approved"]
        tiers = [[entry for entry in approved if entry.values], [entry for entry in approved if not entry.values]]
        if usable != approved and self.generator.policies.of(shape.mr) == "checked":
            tiers.append([entry for entry in usable if entry.status == "checked" and not entry.values])
        shelf.tiers = [tier for tier in tiers if tier]
        return shelf

    def _is_stale(self, entry: Entry, patient: bool) -> bool:
        if entry == entry.sealed(self.generator.fingerprints):
            return False
        if not patient:
            raise Unprepared
        return bool(self.why_stale(entry))

    def _orphans_for(self, mr: MR, patient: bool) -> list[re.Pattern[str]]:
        if self._orphans is None:
            orphans = {}
            for entry in chain.from_iterable(self._rejections.values()):
                if self._is_stale(entry, patient):
                    orphans.setdefault(self._names_in_key(entry.key), []).append(loosely(entry.pattern, self.domain))
            self._orphans = orphans
        return self._orphans.get(self._names(mr), []) if self._orphans else []

    def _names_in_key(self, key: str) -> tuple[str, ...]:
        try:
            return self._names(read_mr(key))
        except NlgcError:
            return ()

    def _names(self, mr: MR) -> tuple[str, ...]:
        return tuple(sorted(node.name for node in walk(mr) if node.name not in self._silent))

    @cached_property
    def _silent(self) -> set[str]:
        return {name.rpartition(".")[2] for name, slot in self.domain.bundle.slots.items() if slot.silent}

    def _compose(self, shelf: Shelf, shape: Shape, patient: bool) -> None:
        from .composition import Composer

        def stored_patterns(part: Shape) -> list[str]:
            tiers = [tier for tier in self.stored(part, patient).tiers if not tier[0].values]
            return [entry.pattern for entry in tiers[0]] if tiers else []

        if not (patterns := Composer(self.domain, shape, stored_patterns).patterns()):
            return
        if not patient:
            raise Unprepared
        shown, barred = self.domain.shapes.with_stand_ins(shape), {entry.pattern for entry in shelf.rejected}
        for pattern in patterns:
            text = self.domain.shapes.relexicalize(shown, pattern)
            if pattern not in barred and self.generator.judge.verify(shown.lexicalized, text).ok:
                shelf.tiers.append([Entry(shape.key, pattern)])
                shelf.composed = True
                return
