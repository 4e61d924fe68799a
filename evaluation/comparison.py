"""Which answers differ from those of a saved run."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .records import Record


class Difference(NamedTuple):
    line: int
    mr: str
    before: str
    after: str
    source_before: str
    source_after: str


class Comparison(NamedTuple):
    pairs: list[tuple[Record, Record]]  # the saved record and today's, for each MR that both runs have
    changes: list[Difference]
    only_now: int
    only_saved: int


def compare(saved: Iterable[Record], records: Sequence[Record]) -> Comparison:
    """An MR that stands several times in both runs is paired in order."""
    waiting: dict[tuple[str, str | None], list[Record]] = {}
    for record in reversed(list(saved)):
        waiting.setdefault((record.mr, record.query), []).append(record)
    pairs = [(old.pop(), new) for new in records if (old := waiting.get((new.mr, new.query)))]
    changes = [
        Difference(new.line, new.mr, old.text, new.text, old.source, new.source)
        for old, new in pairs
        if old.text != new.text
    ]
    return Comparison(pairs, changes, len(records) - len(pairs), sum(map(len, waiting.values())))
