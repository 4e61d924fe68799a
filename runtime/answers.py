"""What goes into the runtime, and what comes out."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

from ..compiler.shapes import Shape
from ..dsl.diagnostics import fault, suggest
from ..dsl.mr import MR
from ..dsl.notations import MRInput

if TYPE_CHECKING:
    from ..compiler.checks import Verdict

Source = Literal["phrasebook", "cache", "student", "llm", "template"]
Via = Source | Collection[Source] | None  # the sources to try before the template; None is all of them

SOURCES: tuple[Source, ...] = get_args(Source)


def sources_of(via: Via) -> tuple[Source, ...]:
    sources = SOURCES if via is None else (via,) if isinstance(via, str) else tuple(via)
    if via is not None and (unknown := [source for source in sources if source not in SOURCES]):
        raise fault("unknown-source", f"there is no source `{unknown[0]}`", hint=suggest(unknown[0], SOURCES))
    return sources


class Turn(NamedTuple):
    """An MR, with the user's query that it answers."""

    mr: MRInput
    query: str | None = None


@dataclass(slots=True)
class Candidate:
    text: str
    pattern: str  # the text, delexicalized
    verdict: "Verdict"
    scores: dict[str, float] = field(default_factory=dict)

    def as_dict(self) -> dict[str, Any]:
        problems = [problem._asdict() for problem in self.verdict.problems]
        return {"text": self.text, "ok": self.verdict.ok, "problems": problems, "scores": self.scores}


class Answer(NamedTuple):
    text: str
    source: Source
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


@dataclass(slots=True, eq=False)
class Job:
    """One request on its way through the sources."""

    mr: MR
    shape: Shape
    query: str | None
    seed: int
    sources: tuple[Source, ...]  # those that may answer it, besides the template
    answer: Answer | None = None
    given: MRInput | None = None  # the MR as the caller wrote it
