"""The ways to sample with transformers alone. Each `run` answers prompts, and gives the number of tokens drawn."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import torch
from transformers import ContinuousBatchingConfig, GenerationConfig


class Job(NamedTuple):
    prefix: tuple[int, ...]
    suffix: list[int]


class Settings(NamedTuple):
    count: int
    max_tokens: int
    temperature: float
    ends: list[int]  # every token that ends an answer


def generation_config(settings: Settings) -> GenerationConfig:
    return GenerationConfig(
        do_sample=True,
        temperature=settings.temperature,
        top_k=0,
        max_new_tokens=settings.max_tokens,
        eos_token_id=settings.ends,
        pad_token_id=settings.ends[0],
    )


class Plain:
    """`generate` on the candidates of `batch` prompts at once."""

    def __init__(self, model: Any, settings: Settings, batch: int = 1) -> None:
        self.model, self.settings, self.batch = model, settings, batch

    def warm(self, jobs: Sequence[Job]) -> None:
        self.model(torch.tensor([jobs[0].suffix], device=self.model.device))

    def run(self, jobs: Sequence[Job]) -> int:
        return sum(self._generate(jobs[first : first + self.batch]) for first in range(0, len(jobs), self.batch))

    def _cache(self, job: Job) -> Any:
        return None

    def _generate(self, jobs: Sequence[Job]) -> int:
        rows = [torch.tensor([*job.prefix, *job.suffix]) for job in jobs for _ in range(self.settings.count)]
        ids = torch.nn.utils.rnn.pad_sequence(rows, True, -1, "left").to(self.model.device)
        drawn = self.model.generate(
            input_ids=ids.clamp(min=0),
            attention_mask=(ids >= 0).long(),
            generation_config=generation_config(self.settings),
            cache=self._cache(jobs[0]),
        )[:, ids.shape[1] :]
        spoken = ~torch.isin(drawn, torch.tensor(self.settings.ends, device=drawn.device))
        return int((spoken.sum(1) + 1).clamp(max=self.settings.max_tokens).sum())


class ReusedPrefix(Plain):
    """`generate` from a copy of the prefix's cache. The suffix too is encoded once for all candidates."""

    def warm(self, jobs: Sequence[Job]) -> None:
        prefixes = {job.prefix for job in jobs}
        self._caches = {prefix: self._extend(None, prefix) for prefix in prefixes}

    def _cache(self, job: Job) -> Any:
        cache = self._extend(deepcopy(self._caches[job.prefix]), job.suffix[:-1])
        cache.batch_repeat_interleave(self.settings.count)
        return cache

    def _extend(self, cache: Any, ids: Sequence[int]) -> Any:
        return self.model.model(torch.tensor([ids], device=self.model.device), cache=cache).cache


class Continuous:
    """transformers' continuous batching, kept alive so that it shares the blocks of prefixes that it has seen."""

    def __init__(self, model: Any, settings: Settings) -> None:
        self.model, self.settings = model, settings
        sizes = ContinuousBatchingConfig(page_size=32, num_blocks=1024, max_batch_tokens=256, max_requests_per_batch=20)
        self._batcher = model.init_continuous_batching(generation_config(settings), sizes)
        self._batcher.start()

    def warm(self, jobs: Sequence[Job]) -> None:
        self._generate([list(prefix) for prefix in {job.prefix for job in jobs}], 2)

    def run(self, jobs: Sequence[Job]) -> int:
        prompts = [[*job.prefix, *job.suffix] for job in jobs]
        # One short request first, so that the candidates share the blocks of the suffix too.
        self._generate(prompts, 1)
        return self._generate([ids for ids in prompts for _ in range(self.settings.count)], self.settings.max_tokens)

    def close(self) -> None:
        self._batcher.stop(block=True)

    def _generate(self, prompts: list[list[int]], max_tokens: int) -> int:
        self._batcher.add_requests(prompts, max_new_tokens=max_tokens)
        results = [self._batcher.get_result(timeout=3600) for _ in prompts]
        if errors := [result.error for result in results if result.error]:
            raise RuntimeError(errors[0])
        return sum(len(result.generated_tokens) for result in results)
