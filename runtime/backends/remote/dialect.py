"""What one server takes of the OpenAI API, learned from its replies."""

import re
from random import Random
from typing import Any, NamedTuple

from ..protocol import Wave

_MOST_STOPS = 4  # TGI and OpenAI take no more; all are applied again to the reply
_OPTIONAL = ("logprobs", "seed", "stop", "top_p", "max_tokens")


class Dialect(NamedTuple):
    chat_only: bool = False
    templates_completions: bool = False  # Ollama wraps even a completion prompt in the chat template
    most_choices: int = 16
    refused: frozenset[str] = frozenset()

    def is_wrapped(self, wave: Wave) -> bool:
        """Returns whether a prompt that was written to be continued reaches the model as a user's message."""
        return not wave.prompt.messages and (self.chat_only or self.templates_completions)

    def call(self, model: str, wave: Wave, rows: range) -> tuple[str, dict[str, Any]]:
        """Returns the route and body that ask for as many of these rows as the server gives at once."""
        prompt, chat = wave.prompt, self.chat_only or bool(wave.prompt.messages)
        # vLLM seeds choice i with seed + i, so adjacent seeds are first moved far apart.
        seed = Random(wave.seed).getrandbits(30) + rows.start
        body: dict[str, Any] = {"model": model, "temperature": wave.temperature, "seed": seed}
        body["max_completion_tokens" if "max_tokens" in self.refused else "max_tokens"] = wave.max_tokens
        body["logprobs"] = True if chat else 1
        if wave.top_p < 1:
            body["top_p"] = wave.top_p
        if (count := min(len(rows), self.most_choices)) > 1:
            body["n"] = count
        # A reply to a message may open with the quote or line break that would stop it.
        if prompt.stop and not self.is_wrapped(wave):
            body["stop"] = list(prompt.stop[:_MOST_STOPS])
        if chat:
            messages = prompt.messages or (("user", prompt.text),)
            body["messages"] = [{"role": role, "content": content} for role, content in messages]
        else:
            body["prompt"] = prompt.text
        route = "chat/completions" if chat else "completions"
        return route, {name: value for name, value in body.items() if name not in self.refused}

    def conceding(self, status: int, complaint: str, body: dict[str, Any], may_chat: bool) -> "Dialect | None":
        """Returns a dialect that asks for less and might get past this refusal, or None if there is none."""
        if may_chat and "prompt" in body and (status in (404, 405, 501) or "chat/completions" in complaint):
            return self._replace(chat_only=True)
        if status not in (400, 422, 500):  # old builds of llama.cpp refuse with 500
            return None
        for name in _OPTIONAL:
            if name in body and re.search(rf"\b{name}\b", complaint):
                return self._replace(refused=self.refused | {name})
        if "n" in body and (status != 500 or re.search(r"\bn(_cmpl)?\b|choice", complaint)):
            return self._replace(most_choices=4 if body["n"] > 4 else 1)
        return None

    def merged(self, other: "Dialect") -> "Dialect":
        return Dialect(
            self.chat_only or other.chat_only,
            self.templates_completions or other.templates_completions,
            min(self.most_choices, other.most_choices),
            self.refused | other.refused,
        )
