"""What a run holds for one MR, and its JSON form."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import Field

from ..runtime.answers import Candidate

GIVEN = "given"  # the source of a text from another system
_LIKELIHOOD = "likelihood"  # in a saved candidate's scores: the one that only the model that wrote it can give


@dataclass(slots=True)
class Record:
    mr: str  # in the spec's notation
    text: str  # the answer
    source: str
    query: str | None = None
    references: list[str] = field(default_factory=list)
    line: int = 0  # in the input file
    seconds: float | None = None
    basis: Literal["checked", "approved", "template", "ungated"] = "checked"
    decided_by: str = ""
    candidates: list[Candidate] = field(default_factory=list)  # distinct texts, in rank order
    # Each sample that was drawn, as an index into `candidates`: a text that was drawn twice stands here twice.
    samples: list[Annotated[int, Field(ge=0)]] = field(default_factory=list)

    def __post_init__(self) -> None:
        if any(index >= len(self.candidates) for index in self.samples):
            raise ValueError("a sample names a candidate that is not there")
        for candidate in self.candidates:
            candidate.likelihood = candidate.scores.get(_LIKELIHOOD, candidate.likelihood)

    def as_dict(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in self.__slots__}
        return fields | {"candidates": [_candidate_dict(candidate) for candidate in self.candidates]}


def _candidate_dict(candidate: Candidate) -> dict[str, Any]:
    verdict = candidate.verdict._asdict() | {"problems": [problem._asdict() for problem in candidate.verdict.problems]}
    scores = candidate.scores | ({} if candidate.likelihood is None else {_LIKELIHOOD: candidate.likelihood})
    return {"text": candidate.text, "pattern": candidate.pattern, "verdict": verdict, "scores": scores}
