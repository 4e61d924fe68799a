"""Turns a reviewer's verdict on one sentence into an entry that is safe for every MR it will serve."""

import re
from typing import TYPE_CHECKING

from ...compiler.checks.checker import MAX_TEXT_CHARACTERS
from ...compiler.patterns import Filler, fill, placeholders_of
from ...compiler.shapes import Shape
from ...dsl.diagnostics import fault
from ...dsl.mr import MR
from ..policies import Policies
from .entries import Entry, Status

if TYPE_CHECKING:
    from ...compiler.checks import Problem
    from ..judge import Judge

_SHORTEST_HIDDEN = 4  # a shorter value turns up inside other words by chance


def entry_for(judge: "Judge", mr: MR, text: str, status: Status, known: Entry | None = None) -> Entry:
    """`known` is a stored entry that reads as `text`: its pattern is surer than one found in the sentence."""
    _refuse_unfit(text)
    shapes = judge.domain.shapes
    shape, verdict = shapes.of(mr), judge.verify(mr, text)
    secrets = Policies(judge.domain.bundle).secrets(mr)
    pattern, holds = shapes.delexicalize_partly(shape, text)
    holds = holds and not any(_depends_on_values(problem, text) for problem in verdict.problems)
    hidden = {name for name, b in shape.bindings.items() if any(b.slot is slot for slot, _ in secrets)}
    values = () if holds else tuple(sorted((n, str(b.value)) for n, b in shape.bindings.items() if n not in hidden))
    if known:
        pattern, values, holds = known.pattern, known.values, not known.values
    names = {slot.name.rpartition(".")[2] for slot, _ in secrets}
    wordings = [value for _, value in secrets] + [text[slice(*m.span)] for m in verdict.mentions if m.slot in names]
    unplaced = status == "approved" and not holds and hidden - set(placeholders_of(pattern))
    if unplaced or Policies(judge.domain.bundle).has_secret_in_key(mr) or _shows(judge, pattern, wordings):
        hint = (
            "write each sensitive value just as the MR gives it; a sensitive yes or no is always left to the template"
        )
        raise fault("sensitive-value", "this text can't be stored without giving away a sensitive value", hint=hint)
    entry = Entry(shape.key, pattern, status, values)
    if status != "approved":
        return entry
    problems = verdict.problems + ([] if values else _problems_with_stand_ins(judge, shape, pattern))
    return entry._replace(overrides=tuple(sorted({problem.kind for problem in problems})))


def _refuse_unfit(text: str) -> None:
    if not text:
        raise fault("empty-text", "the text is empty")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise fault("too-large", f"a stored text can have at most {MAX_TEXT_CHARACTERS:,} characters")
    if re.search("[\ud800-\udfff]", text):
        raise fault("bad-value", "the text is not valid Unicode")


def _depends_on_values(problem: "Problem", text: str) -> bool:
    """A number that the MR lacks, as in "45 °F (7 °C)", was most likely worked out from one that it has."""
    return problem.kind in ("addition", "value") and any(map(str.isdigit, text[slice(*problem.span)]))


def _problems_with_stand_ins(judge: "Judge", shape: Shape, pattern: str) -> "list[Problem]":
    shown = judge.domain.shapes.with_stand_ins(shape)
    return judge.verify(shown.lexicalized, judge.domain.shapes.relexicalize(shown, pattern)).problems


def _shows(judge: "Judge", pattern: str, wordings: list[str | bool]) -> bool:
    literal = fill(pattern, dict.fromkeys(placeholders_of(pattern), Filler(" ")), judge.domain.language).casefold()
    for wording in (wording.casefold() for wording in wordings if isinstance(wording, str)):
        if re.search(rf"(?<!\w){re.escape(wording)}(?!\w)", literal):
            return True
        if len(bare := re.sub(r"\W", "", wording)) >= _SHORTEST_HIDDEN and bare in re.sub(r"\W", "", literal):
            return True
    return False
