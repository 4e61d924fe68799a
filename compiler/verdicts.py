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

# The rules that are sure of what they find.
RULES = frozenset(
    [
        *("missing-value", "missing-option", "changed-value", "exact-form", "polarity", "cue", "frame", "rivals"),
        *("link", "foreign-value", "figure", "name", "placeholder", "reserved-wording", "choice", "bound"),
        *("act-cue", "mood", "order", "connective"),
        *("repetition", "truncation", "punctuation", "agreement", "forbidden", "length", "phrasing"),
    ]
)
# The rules that only see that a text is worded in a new way. The judge's model decides whether that is harmless.
DOUBTS = frozenset(
    [
        *("other-words", "new-word", "foreign-cue", "missing-cue", "unclear-negation", "denial"),
        *("preposition", "aside", "restatement"),
    ]
)
# The doubts that a harmless addition, such as a courtesy, raises.
NEW_WORDING = frozenset(["new-word", "aside"])


class Problem(NamedTuple):
    """`span` is the start and end in the text. What is missing has the empty span at the text's end."""

    kind: Kind
    message: str
    span: tuple[int, int]
    slot: str | None = None
    rule: str = ""  # the rule that found it; nothing for the judge's model, a classifier or a reviewer

    @property
    def is_doubt(self) -> bool:
        return self.rule in DOUBTS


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

    def without_doubts(self) -> "Verdict":
        """Returns the verdict as it is if every new wording means what it should."""
        settled = sum(problem.is_doubt and problem.kind in SLOT_ERRORS for problem in self.problems)
        certain = [problem for problem in self.problems if not problem.is_doubt]
        return self._replace(problems=certain, slot_errors=max(0, self.slot_errors - settled))

    def with_problem(self, problem: Problem) -> "Verdict":
        return self._replace(problems=[*self.problems, problem])

    @property
    def slot_accuracy(self) -> float:
        return 1 - self.slot_errors / self.slots if self.slots else 1.0
