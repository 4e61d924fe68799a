"""The MRs under review, grouped by shape, filtered and put in order."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal, NamedTuple

from ...dsl.diagnostics import NlgcError, fault
from ...dsl.mr import acts_of, walk
from .decisions import Decisions
from .sources import Input, ReviewItem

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
    items: list[ReviewItem] = field(default_factory=list)

    @property
    def failed(self) -> bool:
        return any(item.outcome and item.outcome.failures == 1 for item in self.items)

    @property
    def urgency(self) -> float:
        """Each MR counts once, and up to three times by doubt. Without candidates, a long MR is the doubtful one."""
        guess = min(0.5, self.nodes / _DOUBTFUL_NODES)
        return sum(1 + 2 * (item.outcome.failures if item.outcome else guess) for item in self.items)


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
        self.items = list(islice(source.items, first))
        if not self.items:
            raise fault("no-mrs", f"there is no MR in {source.title}")
        self.groups: dict[str, Group] = {}
        for item in self.items:
            self._file(item, self.groups)
        self.filter = Filter()
        self.reading = len(self.items) == first
        self.moved = False  # whether the reviewer has chosen a place in the list
        self.ordered: list[Group] = []
        self.shown: list[Group] = []
        self.index = 0
        self.current: ReviewItem | None = None
        self.arrange()

    @property
    def group(self) -> Group | None:
        return self.shown[self.index] if self.shown else None

    def regroup(self) -> Iterator[None]:
        """Files every MR by today's spec, and reads the rest of the source. Yields often, so that keys can go first."""
        groups: dict[str, Group] = {}
        self.reading, unreadable = True, None
        try:
            for item in self.items:  # the list grows, from the source and with each MR that is typed meanwhile
                self._file(item, groups)
                yield
                if item is self.items[-1]:
                    self.items += islice(self.source.items, 1)
        except NlgcError as error:
            unreadable = error
        self.groups, self.reading = groups, False
        self.arrange()
        if unreadable:
            raise unreadable

    def add(self, item: ReviewItem) -> None:
        self.items.append(item)
        group = self._file(item, self.groups)
        self.ordered = [group, *(other for other in self.ordered if other is not group)]
        self.reveal(item)

    def _file(self, item: ReviewItem, groups: dict[str, Group]) -> Group:
        runtime = self.decisions.runtime
        try:
            if item.error:
                raise fault("bad-row", item.error)
            mr = runtime.domain.read(item.mr)
            key = runtime.domain.shapes.of(mr).identity
        except NlgcError as error:
            mr, key = (), error.summary()
        if key not in groups:
            groups[key] = Group(key, tuple(dict.fromkeys(act.name for act in acts_of(mr))), sum(1 for _ in walk(mr)))
        item.key = key
        groups[key].items.append(item)
        return groups[key]

    def status(self, group: Group) -> Status:
        if not group.acts:
            return "invalid"
        return self.decisions.progress.get(group.key) or ("failed" if group.failed else "unreviewed")

    def is_open(self, group: Group) -> bool:
        return bool(group.acts) and self.decisions.progress.get(group.key) != "approved"

    def source_of(self, item: ReviewItem) -> str:
        if self.decisions.progress.get(item.key) == "approved":
            return "phrasebook"
        return item.outcome.source if item.outcome else ""

    def arrange(self) -> None:
        """Puts open and urgent shapes first. It is not called after a decision, so that the list stays still."""
        self.ordered = sorted(self.groups.values(), key=lambda group: (not self.is_open(group), -group.urgency))
        self._show(self.current if self.moved else None)

    def narrow(self, wanted: Filter) -> None:
        self.filter, self.moved = wanted, True
        self._show(None if any(wanted) else self.current)

    def reveal(self, item: ReviewItem) -> None:
        self.moved = True
        self._show(item)
        if self.current is not item:
            self.filter = Filter()
            self._show(item)

    def _show(self, keep: ReviewItem | None) -> None:
        self.shown = [group for group in self.ordered if self._admits(group)] if any(self.filter) else self.ordered
        index = next((index for index, group in enumerate(self.shown) if group.key == keep.key), None) if keep else None
        self._select(index or 0)
        if index is not None:
            self.current = keep

    def _admits(self, group: Group) -> bool:
        wanted = self.filter
        return (
            (not wanted.act or wanted.act in group.acts)
            and (not wanted.unreviewed or self.is_open(group))
            and (not wanted.failed or not group.acts or group.failed)
            and any(map(self._matches, group.items))
        )

    def _matches(self, item: ReviewItem) -> bool:
        wanted, outcome = self.filter, item.outcome
        if wanted.source and self.source_of(item) != wanted.source:
            return False
        text = f"{item.mr} {item.query or ''} {outcome.text if outcome else ''}".casefold()
        return all(word in text for word in wanted.search.casefold().split())

    def sample_of(self, group: Group) -> ReviewItem:
        """Returns the MR that stands for its shape: of those that the filter asks for, the one that fared worst."""
        if self.current and self.current.key == group.key:
            return self.current
        matching = filter(self._matches, group.items) if any(self.filter) else group.items
        return max(matching, key=lambda s: s.outcome.failures if s.outcome else 0, default=group.items[0])

    def _select(self, index: int) -> None:
        self.index, self.current = max(0, min(index, len(self.shown) - 1)), None
        self.current = self.sample_of(self.group) if self.group else None

    def go_to(self, index: int) -> None:
        self.moved = True
        if max(0, min(index, len(self.shown) - 1)) != self.index:
            self._select(index)

    def open_after(self) -> Iterator[int]:
        """Returns the places of the other shapes that still need a review, from here on and around."""
        places = (step % len(self.shown) for step in range(self.index + 1, self.index + len(self.shown)))
        return (place for place in places if self.is_open(self.shown[place]))

    def next_values(self) -> None:
        if self.group and self.current:
            items, self.moved = self.group.items, True
            after = items.index(self.current) + 1 if self.current in items else 0
            self.current = items[after % len(items)]
