"""Fits the network to examples, on each pair's labels and on the marked spans."""

import time
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import torch
from examples import LabelledPair
from network import JudgeNetwork
from nlgc.runtime.judge_model.cross_encoder import load_base_tokenizer
from tokenizers import Encoding
from torch import Tensor
from torch.nn.functional import softplus

BATCH_TOKENS = 1100
LAYER_DECAY = 0.92
SIDE_OF_HEAD = (1, 1, 0)  # unsupported and garbled mark the text, omitted marks the template
MASKED = -1e4


class PairBatch(NamedTuple):
    ids: Tensor
    sides: Tensor
    real: Tensor
    region: Tensor  # rows x tokens x heads: the tokens that a head pools
    marked: Tensor  # likewise: the tokens at fault
    labels: Tensor  # rows x heads: 1, 0, or -1 for unknown


def train(network: JudgeNetwork, examples: Sequence[LabelledPair], rate: float, random: Random) -> None:
    """Makes one pass over the examples, with a rate that rises briefly and then falls to zero."""
    batches = _batches(examples, random)
    groups = [
        {"params": layer.parameters(), "lr": rate * LAYER_DECAY**depth}
        for depth, layer in enumerate(reversed(network.layers))
    ]
    groups.append({"params": [*network.pooler.parameters(), *network.pair_head.parameters()], "lr": rate})
    groups.append({"params": [*network.token_head.parameters(), network.sides], "lr": rate * 8})
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min((step + 1) / 40, 1 - step / len(batches)))
    start, losses = time.monotonic(), []
    for step, batch in enumerate(batches, 1):
        with torch.autocast("cpu", torch.bfloat16):
            tokens, pair = network(batch.ids, batch.sides, batch.real)
        loss = _loss(tokens, pair, batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        losses.append(loss.item())
        if step % 50 == 0:
            print(f"step {step}/{len(batches)}  loss {sum(losses[-50:]) / 50:.3f}  {time.monotonic() - start:.0f} s")


def _loss(tokens: Tensor, pair: Tensor, batch: PairBatch) -> Tensor:
    def pooled(where: Tensor) -> Tensor:
        return tokens.masked_fill(~where, MASKED).logsumexp(1)

    present, absent, has_span = batch.labels == 1, batch.labels == 0, batch.marked.any(1)
    whole = pooled(batch.region)
    logits = whole + pair * torch.tensor([1.0, 0.0, 0.0])
    verdict = softplus(-logits) * present + softplus(logits) * absent
    located = (whole - pooled(batch.marked)) * has_span
    inside = (softplus(-tokens) * batch.marked).sum(1) / batch.marked.sum(1).clamp(min=1)
    outside = softplus(pooled(batch.region & ~batch.marked)) * (has_span | absent)
    return (verdict + 0.3 * located + 0.2 * inside + 0.1 * outside).sum() / 20


def _batches(examples: Sequence[LabelledPair], random: Random) -> list[PairBatch]:
    """Returns shuffled batches of examples that are about equally long."""
    encodings = load_base_tokenizer().encode_batch([(example.template, example.text) for example in examples])
    encoded, batches = list(zip(examples, encodings, strict=True)), []
    for start in range(0, len(encoded), 3000):
        chunk: list[list[tuple[LabelledPair, Encoding]]] = [[]]
        for example, encoding in sorted(encoded[start : start + 3000], key=lambda pair: len(pair[1])):
            if (len(chunk[-1]) + 1) * len(encoding) > BATCH_TOKENS:
                chunk.append([])
            chunk[-1].append((example, encoding))
        batches += [_batch(rows) for rows in random.sample(chunk, len(chunk))]
    return batches


def _batch(rows: Sequence[tuple[LabelledPair, Encoding]]) -> PairBatch:
    shape = len(rows), len(rows[-1][1])
    ids, sides = torch.zeros(shape, dtype=torch.long), torch.zeros(shape, dtype=torch.long)
    region, marked = torch.zeros(*shape, 3, dtype=torch.bool), torch.zeros(*shape, 3, dtype=torch.bool)
    for row, (example, encoding) in enumerate(rows):
        length = len(encoding)
        ids[row, :length], sides[row, :length] = torch.tensor(encoding.ids), torch.tensor(encoding.type_ids)
        for head, (label, side) in enumerate(zip(example.labels, SIDE_OF_HEAD, strict=True)):
            region[row, :length, head] = torch.tensor([sequence == side for sequence in encoding.sequence_ids])
            if span := label.span:
                marked[row, :length, head] = torch.tensor([a < span[1] and b > span[0] for a, b in encoding.offsets])
    labels = [[-1 if label.present is None else int(label.present) for label in example.labels] for example, _ in rows]
    return PairBatch(ids, sides, ids != 0, region, marked & region, torch.tensor(labels))
