"""A server's reply, as completions."""

from math import isfinite
from typing import Any

from pydantic import BaseModel, Field

from ..protocol import Completion, Wave

_MOST_CHARACTERS_A_TOKEN = 32


class _Token(BaseModel):
    logprob: float | None = None


class _Logprobs(BaseModel):
    token_logprobs: list[float | None] | None = None
    content: list[_Token] | None = None


class _Message(BaseModel):
    content: str | None = None


class Choice(BaseModel):
    text: str | None = None
    message: _Message | None = None
    finish_reason: str | None = None
    logprobs: _Logprobs | Any = Field(None, union_mode="left_to_right")  # servers differ most here

    def completion(self, wave: Wave, wrapped: bool) -> Completion:
        text = (self.message.content if self.message else self.text) or ""
        if wrapped:
            text = _without_echo(text, wave.prompt.suffix)
        elif self.message:
            text = text.lstrip()
        end = min((at for stop in wave.prompt.stop if stop and (at := text.find(stop)) >= 0), default=None)
        text, longest = text[:end], wave.max_tokens * _MOST_CHARACTERS_A_TOKEN
        if len(text) > longest or (end is None and self.finish_reason == "length"):
            return Completion(text[:longest], "length")
        if self.finish_reason in ("content_filter", "abort", "error"):
            return Completion(text, "dropped")
        logprobs = self._logprobs()
        return Completion(text, "stop", sum(logprobs) / len(logprobs) if logprobs else None, len(logprobs))

    def _logprobs(self) -> list[float]:
        given = self.logprobs if isinstance(self.logprobs, _Logprobs) else _Logprobs()
        values = given.token_logprobs or [token.logprob for token in given.content or ()]
        return [min(value, 0.0) for value in values if value is not None and isfinite(value)]


class Reply(BaseModel):
    choices: list[Choice] = Field(min_length=1)
    system_fingerprint: Any = None


def _without_echo(text: str, suffix: str) -> str:
    """Strips the words that a chat model was meant to continue and has repeated, such as a label or a quote."""
    text, lead = text.lstrip(), suffix.rpartition("\n")[2].strip()
    if lead and text.startswith(lead):
        return text.removeprefix(lead).lstrip()
    return text.removeprefix('"') if lead.endswith('"') else text
