"""Writes the network as an ONNX graph with 8-bit weights, for one pair at a time."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from network import FROZEN_LAYERS, HEAD_SIZE, HEADS, SCALE, WIDTH, JudgeNetwork
from nlgc.runtime.judge_model.cross_encoder import MAX_TOKENS
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor

# Without VNNI, two products of an 8-bit activation and a weight are summed in 16 bits. Up to 64 they can't overflow.
LARGEST_WEIGHT = 64


class Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | Tensor | np.ndarray | list[int], **attributes: Any) -> str:
        """Adds a node and returns the name of its output. An input that is not a name becomes a constant."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        self.nodes.append(helper.make_node(operator, names, [f"n{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def constant(self, value: Tensor | np.ndarray | list[int]) -> str:
        array = value.detach().numpy() if isinstance(value, Tensor) else np.asarray(value)
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def quantised(self, weight: Tensor) -> tuple[str, str]:
        scales = weight.detach().abs().amax(1) / LARGEST_WEIGHT
        return self.constant((weight.detach().T / scales).round().to(torch.int8)), self.constant(scales)

    def linear(self, states: str, dense: Any, weight: tuple[str, str] | None = None) -> str:
        inputs = states, *(weight or self.quantised(dense.weight)), "", dense.bias
        return self.add("DynamicQuantizeMatMul", *inputs, domain="com.microsoft")

    def norm(self, states: str, norm: Any) -> str:
        return self.add("LayerNormalization", states, norm.weight, norm.bias, epsilon=norm.eps)

    def heads(self, states: str, order: tuple[int, int, int]) -> str:
        return self.add("Transpose", self.add("Reshape", states, [-1, HEADS, HEAD_SIZE]), perm=order)


def export(network: JudgeNetwork, path: Path) -> None:
    """Writes a graph from `embeddings` and `sides`, a row for each token, to three `logits` for each token."""
    graph = Graph()
    add = graph.add
    length = add("Shape", "sides")
    window = add("Sub", [MAX_TOKENS], length), add("Add", [MAX_TOKENS - 1], length)
    steps = add("Range", np.array(0), add("Squeeze", length), np.array(1))
    columns = add("Add", add("Sub", steps, add("Unsqueeze", steps, [1])), add("Sub", length, [1]))
    columns = add("Expand", columns, [HEADS, 1, 1])
    positions = add("Cast", network.positions.half(), to=TensorProto.FLOAT)
    tables = [add("Gather", positions, buckets) for buckets in (network.buckets, network.buckets.flip(0))]
    hidden = graph.norm("embeddings", network.norm)
    for number, layer in enumerate(list[Any](network.layers)):
        if number == FROZEN_LAYERS:
            hidden = add("Add", hidden, add("Gather", network.sides, "sides"))
        attended = _attend(graph, layer.attention.self, hidden, tables, window, columns)
        output = layer.attention.output
        hidden = graph.norm(add("Add", hidden, graph.linear(attended, output.dense)), output.LayerNorm)
        inner = add("Gelu", graph.linear(hidden, layer.intermediate.dense))
        hidden = graph.norm(add("Add", hidden, graph.linear(inner, layer.output.dense)), layer.output.LayerNorm)
    pooled = add("Gelu", graph.linear(add("Gather", hidden, [0]), network.pooler))
    bias = add("Gemm", pooled, network.pair_head.weight.T * torch.tensor([1.0, 0.0, 0.0]), network.token_head.bias)
    graph.nodes.append(
        helper.make_node("Identity", [add("Gemm", hidden, network.token_head.weight.T, bias)], ["logits"])
    )
    inputs = [
        helper.make_tensor_value_info("embeddings", TensorProto.FLOAT, ["tokens", WIDTH]),
        helper.make_tensor_value_info("sides", TensorProto.INT64, ["tokens"]),
    ]
    outputs = [helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["tokens", 3])]
    versions = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
    body = helper.make_graph(graph.nodes, "judge", inputs, outputs, graph.constants)
    onnx.save(helper.make_model(body, opset_imports=versions, ir_version=9), path)


def _attend(graph: Graph, attention: Any, hidden: str, tables: list[str], window: tuple[str, str], columns: str) -> str:
    add = graph.add

    def by_distance(states: str, table: str, dense: Any, weight: tuple[str, str]) -> str:
        # Up to the Slice this is constant, so the runtime computes it once, on loading, and the file needn't hold it.
        matrix = add("Mul", add("Cast", weight[0], to=TensorProto.FLOAT), weight[1])
        distances = add("Slice", graph.heads(add("Gemm", table, matrix, dense.bias), (1, 2, 0)), *window, [2])
        return add("GatherElements", add("MatMul", states, distances), columns, axis=2)

    query_weight, key_weight = (graph.quantised(dense.weight) for dense in (attention.query_proj, attention.key_proj))
    query = graph.heads(graph.linear(hidden, attention.query_proj, query_weight), (1, 0, 2))
    key = graph.heads(graph.linear(hidden, attention.key_proj, key_weight), (1, 0, 2))
    value = graph.heads(graph.linear(hidden, attention.value_proj), (1, 0, 2))
    scores = add("MatMul", query, add("Transpose", key, perm=(0, 2, 1)))
    scores = add("Add", scores, by_distance(query, tables[0], attention.key_proj, key_weight))
    from_keys = by_distance(key, tables[1], attention.query_proj, query_weight)
    scores = add("Add", scores, add("Transpose", from_keys, perm=(0, 2, 1)))
    weights = add("Softmax", add("Mul", scores, np.array(SCALE, np.float32)))
    return add("Reshape", add("Transpose", add("MatMul", weights, value), perm=(1, 0, 2)), [-1, WIDTH])
