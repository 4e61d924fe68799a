"""Reads the labelled pairs: groups of texts, each judged against one template."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

PAIRS = Path(__file__).parent / "pairs"
HELD_OUT = ("clinic", "electricity", "furniture", "music", "sports_scores")
FALSE_KINDS = ("addition", "tense", "certainty", "limit", "role", "cause", "act", "polarity", "binding", "value")

Span = tuple[int, int]


class JudgedText(NamedTuple):
    kind: str
    text: str
    span: Span | None = None  # in the template for an omission, else in the text


@dataclass
class TextGroup:
    template: str
    faithful: list[str] = field(default_factory=list)
    faulty: list[JudgedText] = field(default_factory=list)


def read_groups(paths: Iterable[Path]) -> list[TextGroup]:
    """Returns the groups of the training domains among these files."""
    groups: list[TextGroup] = []
    for path in sorted(path for path in paths if path.stem not in HELD_OUT):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            try:
                _add_line(groups, *line.split("\t"))
            except (ValueError, TypeError, IndexError) as error:
                raise SystemExit(f"{path}:{number}: bad row: {error}") from error
    return groups


def _add_line(groups: list[TextGroup], kind: str, text: str, unsaid: str = "") -> None:
    if kind == "template":
        groups.append(TextGroup(text))
    elif kind == "faithful":
        groups[-1].faithful.append(text)
    elif kind == "omission" and unsaid:
        start = groups[-1].template.index(unsaid)
        groups[-1].faulty.append(JudgedText(kind, text, (start, start + len(unsaid))))
    elif kind in (*FALSE_KINDS, "garbled") and (marked := re.fullmatch(r"([^][]*)\[([^][]+)]([^][]*)", text)):
        groups[-1].faulty.append(JudgedText(kind, "".join(marked.groups()), (len(marked[1]), marked.end(2) - 1)))
    else:
        raise ValueError("expected a known kind, and one [span] or the words left unsaid")
