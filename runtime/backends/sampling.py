"""Draws tokens from logits. Each row has random numbers of its own, so its neighbours in a batch don't change it."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from .protocol import Wave

_BLOCK = 256
_CPU_ROWS = 8  # more would outgrow the cache, and spend most of their time on page faults


def row_draws(wave: Wave, row: int) -> list[float]:
    """Returns one number in (0, 1] for each token that the row may draw."""
    return (1 - np.random.default_rng([row, wave.seed % 2**64]).random(wave.max_tokens, np.float32)).tolist()


def draw(logits: Tensor, waves: Sequence[Wave], draws: Sequence[Sequence[float]]) -> list[tuple[int, float]]:
    """Returns a token from distribution `i` for each of `draws[i]`, in order, with its logprob at temperature 1."""
    if logits.is_cpu and len(logits) > _CPU_ROWS:
        parts = [slice(first, first + _CPU_ROWS) for first in range(0, len(logits), _CPU_ROWS)]
        return [token for part in parts for token in draw(logits[part], waves[part], draws[part])]
    device = logits.device
    owners = torch.tensor([index for index, numbers in enumerate(draws) for _ in numbers], device=device)
    points = torch.tensor([number for numbers in draws for number in numbers], device=device)
    # Greedy is the limit of a falling temperature.
    sharpness = torch.tensor([[1 / max(wave.temperature, 1e-6)] for wave in waves], device=device)
    logprobs = logits.log_softmax(-1, dtype=torch.float32)
    weights = (logprobs * sharpness).softmax(-1)
    if any(wave.top_p < 1 for wave in waves):
        weights = _nucleus(weights, torch.tensor([[wave.top_p] for wave in waves], device=device))
    # A running sum over a whole vocabulary is serial and slow: find the block first, then the token in it.
    if spare := -weights.shape[1] % _BLOCK:
        weights = F.pad(weights, (0, spare))
    blocks = weights.view(len(weights), -1, _BLOCK)
    block, points = _invert(blocks.sum(-1)[owners], points[:, None])
    offset, _ = _invert(blocks[owners, block], points)
    tokens = block * _BLOCK + offset
    # The step's only wait for the device. Token ids are exact in float32.
    ids, scores = torch.stack([tokens.float(), logprobs[owners, tokens]]).tolist()
    return list(zip(map(int, ids), scores, strict=True))


def _invert(weights: Tensor, points: Tensor) -> tuple[Tensor, Tensor]:
    """Returns, for each row, the bin that holds its point, and where in that bin the point lies."""
    sums = weights.cumsum(-1)
    target = points * sums[:, -1:]
    index = torch.searchsorted(sums, target).clamp_(max=weights.shape[1] - 1)
    within = 1 - (sums.gather(1, index) - target) / weights.gather(1, index)
    return index[:, 0], within.clamp_(1e-7, 1)


def _nucleus(weights: Tensor, top_p: Tensor) -> Tensor:
    # NumPy sorts many times faster than torch does on a CPU.
    rising = torch.from_numpy(np.sort(weights.numpy())) if weights.is_cpu else weights.sort().values
    cut = torch.searchsorted(rising.cumsum(-1), 1 - top_p, right=True).clamp_(max=weights.shape[1] - 1)
    return weights * (weights >= rising.gather(1, cut))
