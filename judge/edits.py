"""Damages or rewords a sound text by the rules of `edits.tsv`."""

import re
from collections import defaultdict
from pathlib import Path
from random import Random
from typing import NamedTuple

from corpus import JudgedText, Span


class Edit(NamedTuple):
    kind: str
    pattern: re.Pattern[str]
    replacements: list[str]


def _read_edits() -> dict[str, list[Edit]]:
    edits = defaultdict(list)
    for line in Path(__file__).with_name("edits.tsv").read_text(encoding="utf-8").splitlines():
        kind, pattern, replacements = line.split("\t")
        family = kind if kind in ("faithful", "garbled", "courtesy") else "false"
        edits[family].append(Edit(kind, re.compile(pattern), replacements.split("|")))
    return edits


EDITS = _read_edits()


def edited(text: str, family: str, random: Random) -> JudgedText | None:
    """Returns the text after one edit of a family (faithful, courtesy, garbled or false), or None if none applies."""
    for edit in random.sample(EDITS[family], len(EDITS[family])):
        if matches := list(edit.pattern.finditer(text)):
            match = random.choice(matches)
            new = text[: match.start()] + match.expand(random.choice(edit.replacements)) + text[match.end() :]
            if new != text:
                return JudgedText(edit.kind, new, difference(text, new)[1])
    return None


def difference(old: str, new: str) -> tuple[Span, Span]:
    """Returns the words in which two texts differ, as a span of each. A gap is marked by the words around it."""
    olds, news = (list(re.finditer(r"[\w']+|\S", text)) for text in (old, new))
    shortest = min(len(olds), len(news))
    head = next((n for n in range(shortest) if olds[n][0] != news[n][0]), shortest)
    tail = next((n for n in range(shortest - head) if olds[-1 - n][0] != news[-1 - n][0]), shortest - head)

    def span(words: list[re.Match[str]]) -> Span:
        changed = words[head : len(words) - tail] or words[max(head - 1, 0) : head + 1]
        return changed[0].start(), changed[-1].end()

    return span(olds), span(news)
