"""Any architecture, one wave at a time, through `transformers.generate`."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor
from transformers import GenerationConfig, LogitsProcessor, LogitsProcessorList

from .protocol import Completion, Wave
from .sampling import draw, row_draws
from .tokens import Codec, Sample

_BATCH_ROWS = 10


class PlainDecoder:
    def __init__(self, model: Any, codec: Codec) -> None:
        self._model, self._codec = model, codec

    def sample(self, pull: Callable[[], Wave | None]) -> Iterator[tuple[Wave, Completion]]:
        while wave := pull():
            ids = self._codec.encode(wave)
            for first in range(0, wave.count, _BATCH_ROWS):
                rows = range(wave.count)[first : first + _BATCH_ROWS]
                yield from ((wave, completion) for completion in self._generate(wave, ids, rows))

    @torch.inference_mode()
    def _generate(self, wave: Wave, ids: list[int], rows: range) -> list[Completion]:
        chooser = _Chooser(wave, rows, self._codec)
        prompts = torch.tensor([ids] * len(rows), device=self._model.device)
        # A model's own defaults (beams, penalties, forced tokens) would change what the wave asks for.
        settings = GenerationConfig(
            max_new_tokens=wave.max_tokens,
            do_sample=False,
            num_beams=1,
            repetition_penalty=1.0,
            no_repeat_ngram_size=0,
            min_length=0,
            eos_token_id=chooser.end,
            pad_token_id=chooser.end,
        )
        self._model.generate(
            input_ids=prompts,
            attention_mask=torch.ones_like(prompts),
            generation_config=settings,
            logits_processor=LogitsProcessorList([chooser]),
        )
        return [state if isinstance(state, Completion) else state.ended("length") for state in chooser.states]


class _Chooser(LogitsProcessor):
    """Draws each row's token as the fast decoder would, and leaves `generate` no other choice."""

    def __init__(self, wave: Wave, rows: range, codec: Codec) -> None:
        self._wave, self._codec = wave, codec
        self._draws = zip(*(row_draws(wave, row) for row in rows), strict=True)
        self.states: list[Sample | Completion] = [Sample()] * len(rows)
        self.end = min(codec.ends, default=0)

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Any:
        drawn = draw(scores, [self._wave] * len(scores), [[number] for number in next(self._draws)])
        self.states = [
            state.extend(*token, self._wave, self._codec) if isinstance(state, Sample) else state
            for state, token in zip(self.states, drawn, strict=True)
        ]
        chosen = [[state.ids[-1] if isinstance(state, Sample) else self.end] for state in self.states]
        return torch.full_like(scores, -torch.inf).scatter_(1, torch.tensor(chosen, device=scores.device), 0.0)
