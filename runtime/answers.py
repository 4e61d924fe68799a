"""What goes into the runtime, and what comes out."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ..compiler.verdicts import Verdict
from ..dsl.notations import MRInput

SourceName = Literal["phrasebook", "cache", "student", "llm", "template"]


class Turn(NamedTuple):
    """An MR, with the user's query that it answers."""

    mr: MRInput
    query: str | None = None


@dataclass(slots=True)
class Candidate:
    """A text that a model wrote."""

    text: str
    pattern: str  # the text, delexicalized
    verdict: Verdict
    scores: dict[str, float] = field(default_factory=dict)
    likelihood: float | None = None  # the mean probability of its tokens, by the model that wrote it
    draws: tuple[int, ...] = ()  # the places, among the samples for its request, at which the model wrote it

    def as_dict(self) -> dict[str, Any]:
        problems = [problem._asdict() for problem in self.verdict.problems]
        return {"text": self.text, "ok": self.verdict.ok, "problems": problems, "scores": self.scores}


class Answer(NamedTuple):
    text: str
    source: SourceName
    # What vouches for the text: the spec's checks, a reviewer, or the author of the template.
    basis: Literal["checked", "approved", "template"] = "checked"
    candidates: tuple[Candidate, ...] = ()  # in rank order, those that failed last
    decided_by: str = ""  # the ranking step that set the best candidate apart
    overrides: tuple[str, ...] = ()  # the kinds of problem that the checks found, and the approval overrode
    composed: bool = False  # put together from the phrasebook's answers for the MR's parts

    def as_dict(self, candidates: bool = False) -> dict[str, Any]:
        fields: dict[str, Any] = {"text": self.text, "source": self.source, "basis": self.basis}
        if self.overrides:
            fields["overrides"] = list(self.overrides)
        if self.composed:
            fields["composed"] = True
        if candidates:
            fields |= {
                "candidates": [candidate.as_dict() for candidate in self.candidates],
                "decided_by": self.decided_by,
            }
        return fields
