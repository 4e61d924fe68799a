"""The bodies of requests and replies. The OpenAPI document is made from these."""

from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from ...dsl.mr import MAX_QUERY_CHARACTERS
from ..answers import SourceName
from ..service.tickets import Fallback

MAX_BATCH_ITEMS = 1_000
MAX_DEADLINE_MS = 600_000
MAX_TEXT_CHARACTERS = 20_000

_MR = Field(description="Text in any notation, or JSON.", examples=["inform(temp_high=45)"])


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")

    spec: str | None = Field(None, description="The spec's domain name. Needed when several are served.")


class _Options(_Request):
    seed: int = Field(0, ge=-(2**63), lt=2**63)
    via: SourceName | None = Field(None, description="Try this source alone, then the template.")
    deadline_ms: float | None = Field(None, ge=0, le=MAX_DEADLINE_MS, description="Then the template answers.")
    candidates: bool = False

    @property
    def options(self) -> dict[str, Any]:
        deadline = None if self.deadline_ms is None else self.deadline_ms / 1000
        return {"spec": self.spec, "seed": self.seed, "via": self.via, "deadline": deadline}


class BatchItem(BaseModel):
    model_config = ConfigDict(extra="forbid")

    mr: Any = _MR
    query: str | None = Field(None, description=f"What the user said, in at most {MAX_QUERY_CHARACTERS} characters.")


class GenerateRequest(_Options, BatchItem):
    pass


class BatchRequest(_Options):
    items: list[BatchItem] = Field(max_length=MAX_BATCH_ITEMS, fail_fast=True)


class VerifyRequest(_Request):
    mr: Any = _MR
    text: str = Field(max_length=MAX_TEXT_CHARACTERS)


class _UserMessage(BaseModel):
    text: str | None = None


class _Tracker(BaseModel):
    slots: dict[str, Any] | None = None
    latest_message: _UserMessage | None = None


class RasaRequest(BaseModel):
    response: str = Field(validation_alias=AliasChoices("response", "template"))  # `template` before Rasa 3
    arguments: dict[str, Any] | None = None
    tracker: _Tracker = Field(default_factory=_Tracker)

    @property
    def slots(self) -> dict[str, Any]:
        return (self.tracker.slots or {}) | (self.arguments or {})

    @property
    def query(self) -> str | None:
        text = self.tracker.latest_message and self.tracker.latest_message.text
        return text[:MAX_QUERY_CHARACTERS] if text else None


class AnswerReply(BaseModel):
    text: str
    source: SourceName
    basis: str = Field(description="What vouches for the text: checked, approved or template.")
    fallback: Fallback | None = Field(None, description="Why the template answered in the model's place.")
    candidates: list[dict[str, Any]] | None = None


class ErrorReply(BaseModel):
    error: str
    code: str


class BatchReply(BaseModel):
    answers: list[AnswerReply | ErrorReply]


class ProblemReply(BaseModel):
    kind: str
    message: str
    span: tuple[int, int]
    slot: str | None


class VerifyReply(BaseModel):
    ok: bool
    problems: list[ProblemReply]
