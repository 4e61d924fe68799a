"""The MRs under review, grouped by shape, filtered and put in order."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal, NamedTuple

from ...dsl.diagnostics import NlgcError, fault
from ...dsl.mr import acts_of, walk
from .decisions import Decisions
from .sources import Input, Sighting

Status = Literal["approved", "started", "unreviewed", "failed", "invalid"]

# MRs read before the screen opens. A saved record costs more, for its candidates.
_FIRST_RECORDS, _FIRST_ROWS = 100, 500
_DOUBTFUL_NODES = 40


@dataclass(slots=True, eq=False)
class Group:
    """The MRs of one shape, which one decision covers; or those that are invalid for one reason."""

    key: str
    acts: tuple[str, ...] = ()  # none if invalid
    nodes: int = 0
    sightings: list[Sighting] = field(default_factory=list)

    @property
    def failed(self) -> bool:
        return any(sighting.outcome and sighting.outcome.failures == 1 for sighting in self.sightings)

    @property
    def urgency(self) -> float:
        """Each MR counts once, and up to three times by doubt. Without candidates, a long MR is the doubtful one."""
        guess = min(0.5, self.nodes / _DOUBTFUL_NODES)
        return sum(1 + 2 * (sighting.outcome.failures if sighting.outcome else guess) for sighting in self.sightings)


class Filter(NamedTuple):
    search: str = ""
    act: str = ""
    source: str = ""
    failed: bool = False
    unreviewed: bool = False

    def __str__(self) -> str:
        flags = ["failed" * self.failed, "unreviewed" * self.unreviewed]
        parts = [self.act and f"act {self.act}", self.source and f"source {self.source}", *flags]
        return ", ".join(filter(None, [*parts, self.search and f'"{self.search}"']))


class Worklist:
    def __init__(self, source: Input, decisions: Decisions) -> None:
        self.source, self.decisions = source, decisions
        first = _FIRST_RECORDS if source.run else _FIRST_ROWS
        self.sightings = list(islice(source.sightings, first))
        if not self.sightings:
            raise fault("no-mrs", f"there is no MR in {source.title}")
        self.items: dict[str, Group] = {}
        for sighting in self.sightings:
            self._file(sighting, self.items)
        self.filter = Filter()
        self.reading = len(self.sightings) == first
        self.moved = False  # whether the reviewer has chosen a place in the list
        self.ordered: list[Group] = []
        self.shown: list[Group] = []
        self.index = 0
        self.current: Sighting | None = None
        self.arrange()

    @property
    def item(self) -> Group | None:
        return self.shown[self.index] if self.shown else None

    def regroup(self) -> Iterator[None]:
        """Files every MR by today's spec, and reads the rest of the source. Yields often, so that keys can go first."""
        items: dict[str, Group] = {}
        self.reading, filed, unreadable = True, 0, None
        while True:
            if filed == len(self.sightings):
                try:
                    self.sightings.append(next(self.source.sightings))
                except StopIteration:
                    break
                except NlgcError as error:
                    unreadable = error
                    break
            self._file(self.sightings[filed], items)
            filed += 1
            yield
        self.items, self.reading = items, False
        self.arrange()
        if unreadable:
            raise unreadable

    def add(self, sighting: Sighting) -> None:
        self.sightings.append(sighting)
        item = self._file(sighting, self.items)
        self.ordered = [item, *(other for other in self.ordered if other is not item)]
        self.reveal(sighting)

    def _file(self, sighting: Sighting, items: dict[str, Group]) -> Group:
        runtime = self.decisions.runtime
        try:
            if sighting.error:
                raise fault("bad-row", sighting.error)
            mr = runtime.domain.read(sighting.mr)
            key = runtime.domain.shapes.of(mr).identity
        except NlgcError as error:
            mr, key = (), error.summary()
        if key not in items:
            items[key] = Group(key, tuple(dict.fromkeys(act.name for act in acts_of(mr))), sum(1 for _ in walk(mr)))
        sighting.key = key
        items[key].sightings.append(sighting)
        return items[key]

    def status(self, item: Group) -> Status:
        if not item.acts:
            return "invalid"
        return self.decisions.progress.get(item.key) or ("failed" if item.failed else "unreviewed")

    def is_open(self, item: Group) -> bool:
        return bool(item.acts) and self.decisions.progress.get(item.key) != "approved"

    def source_of(self, sighting: Sighting) -> str:
        if self.decisions.progress.get(sighting.key) == "approved":
            return "phrasebook"
        return sighting.outcome.source if sighting.outcome else ""

    def arrange(self) -> None:
        """A decision alone moves nothing, so that the list stays still under the reviewer's hand."""
        self.ordered = sorted(self.items.values(), key=lambda item: (not self.is_open(item), -item.urgency))
        self._show(self.current if self.moved else None)

    def narrow(self, wanted: Filter) -> None:
        self.filter, self.moved = wanted, True
        self._show(None if any(wanted) else self.current)

    def reveal(self, sighting: Sighting) -> None:
        self.moved = True
        self._show(sighting)
        if self.current is not sighting:
            self.filter = Filter()
            self._show(sighting)

    def _show(self, keep: Sighting | None) -> None:
        self.shown = [item for item in self.ordered if self._admits(item)] if any(self.filter) else self.ordered
        index = next((index for index, item in enumerate(self.shown) if item.key == keep.key), None) if keep else None
        self._select(index or 0)
        if index is not None:
            self.current = keep

    def _admits(self, item: Group) -> bool:
        wanted = self.filter
        return (
            (not wanted.act or wanted.act in item.acts)
            and (not wanted.unreviewed or self.is_open(item))
            and (not wanted.failed or not item.acts or item.failed)
            and any(map(self._matches, item.sightings))
        )

    def _matches(self, sighting: Sighting) -> bool:
        wanted, outcome = self.filter, sighting.outcome
        if wanted.source and self.source_of(sighting) != wanted.source:
            return False
        text = f"{sighting.mr} {sighting.query or ''} {outcome.text if outcome else ''}".casefold()
        return all(word in text for word in wanted.search.casefold().split())

    def sample_of(self, item: Group) -> Sighting:
        """The MR that stands for its shape: of those that the filter asks for, the one that fared worst."""
        if self.current and self.current.key == item.key:
            return self.current
        matching = filter(self._matches, item.sightings) if any(self.filter) else item.sightings
        return max(matching, key=lambda s: s.outcome.failures if s.outcome else 0, default=item.sightings[0])

    def _select(self, index: int) -> None:
        self.index, self.current = max(0, min(index, len(self.shown) - 1)), None
        self.current = self.sample_of(self.item) if self.item else None

    def go_to(self, index: int) -> None:
        self.moved = True
        if max(0, min(index, len(self.shown) - 1)) != self.index:
            self._select(index)

    def open_after(self) -> Iterator[int]:
        """The places of the other shapes that still need a review, from here on and around."""
        places = (step % len(self.shown) for step in range(self.index + 1, self.index + len(self.shown)))
        return (place for place in places if self.is_open(self.shown[place]))

    def next_values(self) -> None:
        if self.item and self.current:
            sightings, self.moved = self.item.sightings, True
            after = sightings.index(self.current) + 1 if self.current in sightings else 0
            self.current = sightings[after % len(sightings)]
