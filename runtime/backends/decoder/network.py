"""The forward pass of a Llama-like model over a flat batch of tokens, with fused projections."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from .products import Int8Product, Product, float_product


class Segment(NamedTuple):
    """The tokens of a pass that continue one prefix."""

    ids: list[int]
    positions: list[int]
    outputs: list[int]  # indexes of the tokens whose logits are wanted
    slots: NDArray[np.int64]  # where each token's key and value go
    visible: NDArray[np.bool_]  # token x slot
    states: list[Tensor]  # for each layer: (key heads, then value heads) x slot x head size


class Layer(NamedTuple):
    attention_norm: Tensor
    query_key_value: Product
    head_norm: Tensor | None
    output: Product
    mlp_norm: Tensor
    gate_up: Product
    down: Product


def serves(model: Any) -> bool:
    """Returns whether `Network` computes what the model does."""
    config = model.config
    return (
        type(model).__name__ in ("LlamaForCausalLM", "MistralForCausalLM", "Qwen2ForCausalLM", "Qwen3ForCausalLM")
        and config.hidden_act == "silu"
        and not getattr(config, "sliding_window", None)
        and model.model.rotary_emb.rope_type in ("default", "linear", "llama3", "yarn")
        # Adapters and quantizers replace the projections; offloaded weights are not there to read.
        and all(type(part) is torch.nn.Linear for name, part in model.named_modules() if name.endswith("_proj"))
        and not any(weight.is_meta for weight in model.parameters())
    )


class Network:
    """Reads the model's weights and leaves it unchanged. The residual stream stays in float32."""

    @torch.inference_mode()
    def __init__(self, model: Any, device: torch.device, dtype: torch.dtype, int8: bool = False) -> None:
        config, body = model.config, model.model
        self.device, self.dtype, self._int8 = device, dtype, int8
        self._heads, self._key_heads = config.num_attention_heads, config.num_key_value_heads
        self._head_size, self._epsilon = body.layers[0].self_attn.head_dim, config.rms_norm_eps
        self._frequencies = body.rotary_emb.inv_freq.to(device, torch.float32)
        self._rotary_gain = body.rotary_emb.attention_scaling
        # A copy, so that the model's file need not stay mapped.
        self._embeddings = body.embed_tokens.weight.to(device, copy=True)
        self.layers = [self._layer(layer) for layer in body.layers]
        self._final_norm = self._floats(body.norm.weight)
        self.head = self._product(model.lm_head)

    def new_states(self, slots: int) -> Tensor:
        """Returns one layer's buffer. It is zeroed, because a mask does not hide a NaN."""
        return torch.zeros(2 * self._key_heads, slots, self._head_size, dtype=self.dtype, device=self.device)

    @torch.inference_mode()
    def forward(self, segments: Sequence[Segment]) -> Tensor:
        """Stores the keys and values of every token, and gives the last hidden state of each output."""
        ids, positions, outputs, places = [], [], [], []
        for segment in segments:
            rows = slice(len(ids), len(ids) + len(segment.ids))
            outputs += [rows.start + index for index in segment.outputs]
            ids += segment.ids
            positions += segment.positions
            places.append((rows, torch.from_numpy(segment.slots).to(self.device), self._mask(segment), segment.states))
        angles = self._indexes(positions)[:, None, None] * self._frequencies
        turns = torch.complex(angles.cos(), angles.sin()) * self._rotary_gain
        x = self._embeddings[self._indexes(ids)].float()
        for depth, layer in enumerate(self.layers):
            queries, states = self._project(layer, x, turns)
            mixed = []
            for rows, slots, mask, buffers in places:
                buffers[depth].index_copy_(1, slots, states[:, rows])
                mixed.append(self._attend(queries[:, rows], buffers[depth], mask))
            x += layer.output(torch.cat(mixed).flatten(1))
            gate, up = layer.gate_up(self._norm(x, layer.mlp_norm)).chunk(2, dim=1)
            x += layer.down(F.silu(gate).mul_(up))
        return x[self._indexes(outputs)]

    @torch.inference_mode()
    def logits(self, hidden: Tensor) -> Tensor:
        return self.head(self._norm(hidden, self._final_norm))

    def _project(self, layer: Layer, x: Tensor, turns: Tensor) -> tuple[Tensor, Tensor]:
        """Returns queries as key head x token x group x size, and keys and values as head x token x size."""
        heads = layer.query_key_value(self._norm(x, layer.attention_norm)).float().view(len(x), -1, self._head_size)
        turned = heads[:, : self._heads + self._key_heads]
        if layer.head_norm is not None:
            turned.copy_(self._norm(turned, layer.head_norm))
        torch.view_as_complex(turned.unflatten(2, (-1, 2))).mul_(turns)
        heads = heads.to(self.dtype)
        queries = heads[:, : self._heads].unflatten(1, (self._key_heads, -1))
        return queries.transpose(0, 1), heads[:, self._heads :].transpose(0, 1)

    def _attend(self, queries: Tensor, states: Tensor, mask: Tensor) -> Tensor:
        # The query heads that share a key head become more rows of one product.
        rows = queries.flatten(1, 2)
        keys, values = states.chunk(2)
        if states.is_cpu and self.dtype == torch.bfloat16:  # where the fused kernel is half as fast
            scores = torch.baddbmm(mask, rows, keys.mT, alpha=self._head_size**-0.5)
            mixed = torch.bmm(torch.softmax(scores, -1, out=scores), values)
        else:
            mixed = F.scaled_dot_product_attention(rows[None], keys[None], values[None], mask)[0]
        return mixed.unflatten(1, queries.shape[1:3]).transpose(0, 1)

    def _mask(self, segment: Segment) -> Tensor:
        visible = torch.from_numpy(segment.visible).to(self.device)
        mask = torch.where(visible, 0.0, -torch.inf).to(self.dtype)
        return mask.repeat_interleave(self._heads // self._key_heads, dim=0)

    def _norm(self, x: Tensor, weight: Tensor) -> Tensor:
        return F.rms_norm(x, x.shape[-1:], eps=self._epsilon).mul_(weight)

    def _layer(self, layer: Any) -> Layer:
        attention, mlp = layer.self_attn, layer.mlp
        # Rotary embedding pairs channel i with i + size/2. Side by side, each pair is one complex number.
        channels = torch.arange((self._heads + 2 * self._key_heads) * self._head_size).view(-1, self._head_size)
        turned = self._heads + self._key_heads
        channels[:turned] = channels[:turned].unflatten(1, (2, -1)).mT.flatten(1)
        head_norm = None
        if hasattr(attention, "q_norm"):
            weights = [attention.q_norm.weight] * self._heads + [attention.k_norm.weight] * self._key_heads
            head_norm = self._floats(torch.stack(weights)[:, channels[0]])
        return Layer(
            self._floats(layer.input_layernorm.weight),
            self._product(attention.q_proj, attention.k_proj, attention.v_proj, order=channels.flatten()),
            head_norm,
            self._product(attention.o_proj),
            self._floats(layer.post_attention_layernorm.weight),
            self._product(mlp.gate_proj, mlp.up_proj),
            self._product(mlp.down_proj),
        )

    def _product(self, *parts: Any, order: Tensor | None = None) -> Product:
        def fused(tensors: list[Tensor]) -> Tensor:
            whole = torch.cat(tensors) if len(tensors) > 1 else tensors[0]
            whole = whole if order is None else whole.index_select(0, order.to(whole.device))
            return whole.cpu() if self._int8 else whole.to(self.device, self.dtype)

        bias = None if parts[0].bias is None else fused([part.bias for part in parts])
        return (Int8Product if self._int8 else float_product)(fused([part.weight for part in parts]), bias)

    def _floats(self, weight: Tensor) -> Tensor:
        return weight.to(self.device, torch.float32, copy=True)

    def _indexes(self, numbers: list[int]) -> Tensor:
        return torch.tensor(numbers, dtype=torch.long, device=self.device)
