"""The base model's DeBERTa encoder with three token heads.

The attention is written out because transformers projects all 512 relative positions for every row, which costs more
than the rest of the model on texts this short.
"""

import torch
from nlgc.runtime.judge_model.cross_encoder import BASE, MAX_TOKENS, REVISION
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModelForSequenceClassification
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

HEADS, HEAD_SIZE, WIDTH = 6, 64, 384
SCALE = (3 * HEAD_SIZE) ** -0.5
FROZEN_LAYERS = 2


class JudgeNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        base = AutoModelForSequenceClassification.from_pretrained(BASE, revision=REVISION, dtype=torch.float32)
        encoder = base.deberta.encoder
        self.words, self.norm = base.deberta.embeddings.word_embeddings, base.deberta.embeddings.LayerNorm
        self.layers, self.pooler = encoder.layer, base.pooler.dense
        # Row r is the embedding of the distance MAX_TOKENS - 1 - r from a query to its key.
        self.buckets = make_log_bucket_position(torch.arange(MAX_TOKENS - 1, -MAX_TOKENS, -1), 256, 512).long() + 256
        self.positions = encoder.get_rel_embedding().detach()
        self.dropout = nn.Dropout(0.0)
        self.sides = nn.Parameter(torch.zeros(2, WIDTH))
        self.token_head, self.pair_head = nn.Linear(WIDTH, 3), nn.Linear(WIDTH, 1, bias=False)
        contradiction, entailment, neutral = base.classifier.weight.detach()
        self.pair_head.weight.data[0] = ((contradiction + neutral) / 2 - entailment) / 4
        nn.init.normal_(self.token_head.weight, std=0.005)
        nn.init.constant_(self.token_head.bias, -4.5)
        for frozen in (self.words, self.norm, self.layers[:FROZEN_LAYERS]):
            frozen.requires_grad_(False)

    def forward(self, ids: Tensor, sides: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """Returns each token's three logits, and the NLI head's term that is added to the first of them."""
        length = ids.shape[1]
        positions = self.positions[self.buckets[MAX_TOKENS - length : MAX_TOKENS + length - 1]]
        padding = torch.where(real, 0.0, -1e4)[None, :, None, :]
        hidden = self.norm(self.words(ids))
        for number, layer in enumerate(self.layers):
            if number == FROZEN_LAYERS:
                hidden = hidden + self.sides[sides]
            attended = layer.attention.output.dense(_attend(layer, hidden, positions, padding))
            hidden = layer.attention.output.LayerNorm(hidden + self.dropout(attended))
            hidden = layer.output.LayerNorm(hidden + self.dropout(layer.output.dense(layer.intermediate(hidden))))
        with torch.autocast("cpu", enabled=False):
            return self.token_head(hidden), self.pair_head(functional.gelu(self.pooler(hidden[:, 0])))


def _attend(layer: nn.Module, hidden: Tensor, positions: Tensor, padding: Tensor) -> Tensor:
    rows, length, _ = hidden.shape

    def project(name: str, states: Tensor) -> Tensor:
        projected = layer.get_submodule(f"attention.self.{name}_proj")(states)
        return projected.view(-1, HEADS, HEAD_SIZE).transpose(0, 1).contiguous()

    def square(states: Tensor) -> Tensor:
        return states.view(HEADS, rows, length, HEAD_SIZE)

    def by_distance(states: Tensor, distances: Tensor) -> Tensor:
        # Each token's scores for all distances, shifted so that column j is its distance to token j.
        scores = (states @ distances.mT).view(HEADS, rows, -1)[..., length - 1 : -1]
        return scores.unflatten(-1, (length, 2 * length - 2))[..., :length]

    hidden = hidden.to(torch.get_autocast_dtype("cpu")) if torch.is_autocast_enabled("cpu") else hidden
    query, key, value = (project(name, hidden) for name in ("query", "key", "value"))
    with torch.no_grad():  # the gradient through the positions adds time and changes little
        position_keys, position_queries = project("key", positions), project("query", positions.flip(0))
    scores = square(query) @ square(key).mT + by_distance(query, position_keys) + by_distance(key, position_queries).mT
    weights = torch.add(padding, scores, alpha=SCALE).softmax(-1)
    return (weights @ square(value)).permute(1, 2, 0, 3).reshape(rows, length, WIDTH)
