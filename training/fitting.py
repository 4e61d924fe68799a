"""The training loop for sequence-to-sequence networks."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from random import Random
from typing import Any, NamedTuple

import torch

from ..runtime.devices import pick_dtype
from ..runtime.student.engines import padded
from ..runtime.student.vocabulary import PAD, Vocabulary
from ..runtime.student.words import Words, is_text

Pair = tuple[Words, Words]

BATCH = 16
_SORTED_TOGETHER = 8 * BATCH  # rows of like length share a batch, so that little of it is padding
_HIDDEN_SHARE = 0.25  # how often a rare word that the target copies is shown as an unknown one
_RARE = 0.01  # a word is rare if fewer than this share of the sources hold it


class Schedule(NamedTuple):
    steps: int
    rate: float  # the peak step size, as a share of each weight matrix's own scale
    dropout: float = 0.0


def fit(
    network: Any,
    vocabulary: Vocabulary,
    pairs: Sequence[Pair],
    schedule: Schedule,
    device: torch.device,
    seed: int,
    on_step: Callable[[float], None],
) -> None:
    """Trains `network` in place. `on_step` is given each step's loss."""
    torch.manual_seed(seed)
    _set_dropout(network.to(device).train(), schedule.dropout)
    optimizer = torch.optim.AdamW(_groups(network, schedule.rate), betas=(0.9, 0.98), weight_decay=0, fused=True)
    warm = max(1, schedule.steps // 15)
    rates = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / warm, (schedule.steps - step) / max(1, schedule.steps - warm))
    )
    # float16 overflows in T5, so a device without bfloat16 trains in float32.
    halved = pick_dtype(device) == torch.bfloat16
    for batch in islice(_batches(vocabulary, pairs, Random(seed)), schedule.steps):
        inputs, labels = padded([row[0] for row in batch], device), padded([row[1] for row in batch], device, -100)
        with torch.autocast(device.type, torch.bfloat16, enabled=halved):
            loss = network(input_ids=inputs, attention_mask=inputs != PAD, labels=labels).loss
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        rates.step()
        on_step(loss.item())
    network.eval()


def _groups(network: Any, rate: float) -> list[dict[str, Any]]:
    """T5's weights differ in scale a thousandfold, and BART's are smaller still: one step size can't suit them all."""
    return [
        {"params": [weights], "lr": rate * max(weights.detach().square().mean().sqrt().item(), 0.01)}
        for weights in network.parameters()
        if weights.requires_grad
    ]


def _set_dropout(network: Any, share: float) -> None:
    for module in network.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = share
        for name in ("dropout", "activation_dropout"):
            if isinstance(getattr(module, name, None), float):
                setattr(module, name, share)


def _batches(
    vocabulary: Vocabulary, pairs: Sequence[Pair], random: Random
) -> Iterator[list[tuple[list[int], list[int]]]]:
    counts = Counter(word for source, _ in pairs for word in set(source))
    rare = {word for word, count in counts.items() if count < max(3, _RARE * len(pairs)) and is_text(word)}

    def encoded(source: Words, target: Words) -> tuple[list[int], list[int]]:
        copied = rare.intersection(source, target)
        copies = vocabulary.copies(source, copied if random.random() < _HIDDEN_SHARE else ())
        return vocabulary.encode(source, copies), vocabulary.encode(target, copies)

    waiting: list[Pair] = []
    while True:
        while len(waiting) < _SORTED_TOGETHER:
            waiting += random.sample(pairs, len(pairs))
        rows = sorted(waiting[:_SORTED_TOGETHER], key=lambda pair: len(pair[0]) + len(pair[1]))
        del waiting[:_SORTED_TOGETHER]
        for start in random.sample(range(0, len(rows), BATCH), len(rows) // BATCH):
            yield [encoded(*pair) for pair in rows[start : start + BATCH]]
