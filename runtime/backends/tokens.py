"""Prompts to token ids, and sampled ids back to text."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from jinja2 import TemplateError

from ...compiler.prompts import Prompt
from ...dsl.diagnostics import fault
from .protocol import Completion, Wave

# A noncharacter, set inside special-token text while a chat template is rendered.
_BREAK = "\ufdd0"


class Codec:
    def __init__(self, tokenizer: Any, model: Any) -> None:
        self._tokenizer = tokenizer
        self._specials = {added.content: id_ for id_, added in tokenizer.added_tokens_decoder.items() if added.special}
        self._special = re.compile(f"({'|'.join(map(re.escape, sorted(self._specials, reverse=True))) or '(?!)'})")
        self._seq2seq = model.config.is_encoder_decoder
        self._positions = getattr(model.config.get_text_config(), "max_position_embeddings", None)
        self._shared_ids = lru_cache(maxsize=64)(self._ids)
        ends = model.generation_config.eos_token_id
        self.ends = {*(ends if isinstance(ends, list) else [ends]), tokenizer.eos_token_id} - {None}

    def encode(self, wave: Wave) -> list[int]:
        ids = self._ids(wave.prompt)
        if not ids:
            raise fault("empty-prompt", "the prompt is empty")
        needed = max(len(ids), wave.max_tokens) if self._seq2seq else len(ids) + wave.max_tokens
        if self._positions and needed > self._positions:
            raise fault(
                "prompt-too-long",
                f"the prompt has {len(ids)} tokens and the answer up to {wave.max_tokens}, "
                f"but the model takes {self._positions}",
                hint="use fewer shots, or a model with a longer context",
            )
        return ids

    def prefix(self, prompt: Prompt) -> tuple[int, ...]:
        """Returns the ids of what `prompt` shares with others. The last few may differ from the whole prompt's."""
        messages = (*prompt.messages[:-1], (prompt.messages[-1][0], "")) if prompt.messages else ()
        return tuple(self._shared_ids(Prompt(prompt.prefix, "", messages=messages)))

    def decode(self, ids: Sequence[int]) -> str:
        return self._tokenizer.decode(ids, skip_special_tokens=True, clean_up_tokenization_spaces=False)

    def _ids(self, prompt: Prompt) -> list[int]:
        if not prompt.messages:
            return self._tokenizer.encode(prompt.text, split_special_tokens=True)
        chat = self._render(prompt.messages)
        if _BREAK not in chat:
            return self._tokenizer.encode(chat, add_special_tokens=False, split_special_tokens=False)
        return [id_ for piece in self._special.split(chat) for id_ in self._piece_ids(piece)]

    def _piece_ids(self, piece: str) -> list[int]:
        if piece in self._specials:
            return [self._specials[piece]]
        return self._tokenizer.encode(piece.replace(_BREAK, ""), add_special_tokens=False, split_special_tokens=True)

    def _render(self, messages: Sequence[tuple[str, str]]) -> str:
        turns = [
            {"role": role, "content": self._special.sub(lambda found: _BREAK.join(found[0]), content)}
            for role, content in messages
        ]
        try:
            return self._tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True)
        except (TemplateError, ValueError) as error:
            reason = f"refuses the prompt: {error}" if self._tokenizer.chat_template else "is missing"
            raise fault(
                "chat-template", f"the model's chat template {reason}", hint="use a raw completion prompt"
            ) from error


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    differences = (index for index, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))


class Sample(NamedTuple):
    """The tokens drawn so far for one answer. Immutable, so that rows can share it."""

    ids: tuple[int, ...] = ()
    logprob: float = 0.0  # summed
    text: str = ""

    def extend(self, token: int, logprob: float, wave: Wave, codec: Codec) -> "Sample | Completion":
        """Returns the sample with one more token, or its completion if it ends there."""
        ids = (*self.ids, token)
        longer = Sample(ids, self.logprob + logprob, self.text if token in codec.ends else codec.decode(ids))
        stops = [at for stop in wave.prompt.stop if stop and (at := longer.text.find(stop)) >= 0]
        if stops or token in codec.ends:
            return longer.ended("stop", min(stops, default=None))
        if len(ids) >= wave.max_tokens:
            return longer.ended("length")
        words = _complete_words(longer.text)
        if wave.should_drop and words != _complete_words(self.text) and wave.should_drop(words):
            return longer.ended("dropped")
        return longer

    def ended(self, finish: Literal["stop", "length", "dropped"], at: int | None = None) -> Completion:
        return Completion(self.text[:at], finish, self.logprob / len(self.ids) if self.ids else None, len(self.ids))


def _complete_words(text: str) -> str:
    return text.rpartition(" ")[0]
