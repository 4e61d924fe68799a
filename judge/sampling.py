"""Draws training examples from groups, so that each written row serves in many pairs."""

import re
from collections.abc import Iterator, Sequence
from random import Random

from corpus import JudgedText, TextGroup
from edits import difference, edited
from examples import UNKNOWN, LabelledPair, Target, joined, labelled, with_lower_case_names, wrapped

# Faults that remain faults when the template and the text change places.
SYMMETRIC = ("tense", "limit", "role", "act", "polarity", "binding", "value")
LONGEST_JOINED = 420  # characters


def written(groups: Sequence[TextGroup], random: Random) -> Iterator[LabelledPair]:
    """Yields every row of the groups once in random order, then again, each time in another pair."""
    rows = [
        (group, row)
        for group in groups
        for row in (*(JudgedText("faithful", t) for t in group.faithful), *group.faulty)
    ]
    while True:
        for group, row in random.sample(rows, len(rows)):
            yield dressed(_paired(group, row, random), groups, random)


def synthetic(groups: Sequence[TextGroup], random: Random) -> Iterator[LabelledPair]:
    """Yields faithful rows and templates as they are, reworded, or damaged by rule."""
    while True:
        group = random.choice(groups)
        text = random.choice(group.faithful) if group.faithful and random.random() < 0.7 else group.template
        if example := damaged(group.template, text, random):
            yield dressed(example, groups, random)


def damaged(template: str, text: str, random: Random) -> LabelledPair | None:
    """Returns an example made from a faithful pair, or None if the change that was drawn doesn't apply."""
    change = random.choices(("none", "faithful", "garbled", "false", "sentence"), (20, 10, 28, 34, 8))[0]
    if change == "none":
        return LabelledPair(template, text)
    if change == "sentence":
        return _without_sentence(template, text, random)
    if change == "false" and random.random() < 0.2:
        # The same words in the template make the text true, so that no word alone gives a label away.
        row = edited(text, change, random)
        premise = row and _same_edit(template, text, row.text)
        return LabelledPair(premise, row.text, garbled=UNKNOWN) if row and premise else None
    row = edited(text, change, random)
    if row and change == "false":
        return labelled(template, row)._replace(garbled=UNKNOWN)
    return row and labelled(template, row)


def dressed(example: LabelledPair, groups: Sequence[TextGroup], random: Random) -> LabelledPair:
    """Returns the example, now and then with a second pair, a courtesy or lower-case names."""
    other = random.choice(groups)
    if random.random() < 0.1 and other.faithful and example.text.endswith((".", "?", "!")):
        longer = joined(example, other.template, random.choice([other.template, *other.faithful]), random)
        example = longer if len(longer.template + longer.text) < LONGEST_JOINED else example
    if random.random() < 0.15 and (row := edited(example.text, "courtesy", random)):
        before, _, after = row.text.partition(example.text)
        example = wrapped(example, ("", ""), (before, after))
    return with_lower_case_names(example, random) if random.random() < 0.12 else example


def _paired(group: TextGroup, row: JudgedText, random: Random) -> LabelledPair:
    others = [text for text in group.faithful if text != row.text]
    draw = random.random()
    if draw < 0.6 or not others:
        return labelled(group.template, row)
    other = random.choice([group.template, *others])
    source = min([group.template, *others], key=lambda text: _changed_length(text, row.text))
    minimal = _changed_length(source, row.text) < 50
    if row.kind == "faithful":
        return LabelledPair(row.text, other) if other == group.template else LabelledPair(other, row.text)
    if row.kind == "omission":
        span = row.span if other == group.template else difference(other, row.text)[0] if other == source else None
        if draw < 0.8:
            return LabelledPair(row.text, other, Target(True, span))
        return LabelledPair(other, row.text, omitted=Target(True, span))
    if draw < 0.68 and minimal and row.kind != "garbled" and (premise := _same_edit(group.template, source, row.text)):
        return LabelledPair(premise, row.text)
    if draw < 0.8 and row.kind == "addition":
        return LabelledPair(row.text, other, UNKNOWN, omitted=Target(True, row.span))
    if draw < 0.85 and row.kind in SYMMETRIC:
        span = difference(other, row.text)[0] if other == source and minimal else None
        omitted = Target(True, row.span) if row.kind in ("value", "polarity") else UNKNOWN
        return LabelledPair(row.text, other, Target(True, span), omitted=omitted)
    return labelled(other, row)


def _changed_length(old: str, new: str) -> int:
    return sum(end - start for start, end in difference(old, new))


def _same_edit(template: str, old: str, new: str) -> str | None:
    """Returns the template with the edit that turned `old` into `new`, if the edited words occur once in it."""
    (start, end), (new_start, new_end) = difference(old, new)
    start, new_start = (min(start, new_start),) * 2
    tail = min(len(old) - end, len(new) - new_end)
    before, after = old[start : len(old) - tail], new[start : len(new) - tail]
    found = list(re.finditer(rf"(?<![\w']){re.escape(before)}(?![\w'])", template))
    if len(found) != 1 or len(before) < 4:
        return None
    return template[: found[0].start()] + after + template[found[0].end() :]


def _without_sentence(template: str, text: str, random: Random) -> LabelledPair | None:
    """Returns the template beside itself less one sentence, as an omission or as an addition."""
    sentences = list(re.finditer(r"[A-Z][^.?!]{18,}[.?](?: |$)", template))
    if len(sentences) < 2:
        return None
    start, end = random.choice(sentences[1:]).span()
    rest = (template[:start] + template[end:]).strip()
    if random.random() < 0.6:
        return LabelledPair(template, rest, garbled=UNKNOWN, omitted=Target(True, (start, end)))
    return LabelledPair(rest, text, Target(True, (start, end) if text == template else None))
