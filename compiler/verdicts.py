"""What the checks report."""

from typing import Literal, NamedTuple

Kind = Literal[
    "omission",
    "value",
    "polarity",
    "binding",
    "contradiction",
    "addition",
    "act",
    "relation",
    "placeholder",
    "repetition",
    "truncation",
    "garbled",
    "banned",
    "length",
]

# The kinds that mean that one of the MR's values was not rightly said. Slot accuracy counts these.
SLOT_ERRORS = frozenset(["omission", "value", "polarity", "binding"])


class Problem(NamedTuple):
    """`span` is the start and end in the text. What is missing has the empty span at the text's end."""

    kind: Kind
    message: str
    span: tuple[int, int]
    slot: str | None = None


class Mention(NamedTuple):
    slot: str
    span: tuple[int, int]


class Verdict(NamedTuple):
    problems: list[Problem]
    mentions: list[Mention]
    slots: int  # how many values the text had to say
    slot_errors: int  # how many of those it did not rightly say
    unsaid_options: int = 0  # how many `optional_mention` values it left out

    @property
    def ok(self) -> bool:
        return not self.problems

    def with_problem(self, problem: Problem) -> "Verdict":
        return self._replace(problems=[*self.problems, problem])

    @property
    def slot_accuracy(self) -> float:
        return 1 - self.slot_errors / self.slots if self.slots else 1.0
