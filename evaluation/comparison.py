"""Which answers differ from those of a saved run."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .grades import Grader
from .metrics import Figures, accuracy_and_templates, wording
from .records import Record


class Difference(NamedTuple):
    line: int
    mr: str
    before: str
    after: str
    source_before: str
    source_after: str


class Comparison(NamedTuple):
    shared: int  # the MRs that both runs have
    only_now: int
    only_saved: int
    now: Figures  # on the shared MRs, by today's judges
    saved: Figures
    changes: list[Difference]


def compare(grader: Grader, saved: Iterable[Record], records: Sequence[Record]) -> Comparison:
    """Returns how `records` differ from `saved`. An MR that stands several times in both is paired in order."""
    waiting: dict[tuple[str, str | None], list[Record]] = {}
    for record in reversed(list(saved)):
        waiting.setdefault((record.mr, record.query), []).append(record)
    pairs = [(old.pop(), new) for new in records if (old := waiting.get((new.mr, new.query)))]
    changes = [
        Difference(new.line, new.mr, old.text, new.text, old.source, new.source)
        for old, new in pairs
        if old.text != new.text
    ]
    before, after = [grader.graded(old) for old, _ in pairs], [grader.graded(new) for _, new in pairs]
    figures = [accuracy_and_templates(rows) | wording(rows) if rows else {} for rows in (after, before)]
    return Comparison(
        len(pairs), len(records) - len(pairs), sum(map(len, waiting.values())), figures[0], figures[1], changes
    )
