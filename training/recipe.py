"""The settings of one training run."""

import re
from typing import Any

from pydantic import Field, ValidationError, field_validator

from ..compiler.spec.bundle import Part
from ..dsl.diagnostics import fault
from ..runtime.student.representations import DEFAULT_REPRESENTATION, REPRESENTATIONS


class Recipe(Part):
    teacher: str = "google-t5/t5-small"
    reconstructor: str | None = None  # the teacher's pretrained model, unless given
    student: str = "3+2"  # encoder and decoder layers kept of the teacher's, "same" or "lstm"
    representation: str = DEFAULT_REPRESENTATION
    cycles: int = Field(2, ge=0, le=10)
    pool: int = Field(3000, ge=10, le=200_000)  # unlabelled MRs
    effort: float = Field(1.0, gt=0, le=1000)  # multiplies the number of steps of every stage
    seeds: int | None = Field(None, ge=0, le=10_000)  # MRs to ask the LLM for; by default, only if examples are few
    seed: int = 0

    @field_validator("student")
    @classmethod
    def _is_student(cls, student: str) -> str:
        if not re.fullmatch(r"[1-9]\d?\+[1-9]\d?|same|lstm", student):
            raise ValueError("give encoder and decoder layers such as 3+3 or 5+1, or `same`, or `lstm`")
        return student

    @field_validator("representation")
    @classmethod
    def _is_representation(cls, name: str) -> str:
        if name not in REPRESENTATIONS:
            raise ValueError(f"give one of {', '.join(REPRESENTATIONS)}")
        return name

    @property
    def depths(self) -> tuple[int, int] | None:
        encoder, plus, decoder = self.student.partition("+")
        return (int(encoder), int(decoder)) if plus else None


def recipe_of(**settings: Any) -> Recipe:
    """Returns the validated recipe. A setting that is None keeps its default."""
    try:
        return Recipe(**{name: value for name, value in settings.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        raise fault("bad-setting", f"`{first['loc'][0]}`: {first['msg'].removeprefix('Value error, ')}") from None
