"""The matrix products of a network, in the fastest form that the device has for a precision."""

from collections.abc import Callable
from functools import cache
from math import gcd

import torch
import torch.nn.functional as F
from torch import Tensor

from ...devices import cpu_has

Product = Callable[[Tensor], Tensor]

_ROTATION_SIZE = 64
_FEW_ROWS = 16
_ROUNDED_ROWS = 256  # of a weight at once, which keeps their float copies in the cache
_TYPICAL_ROWS = 32  # oneDNN chooses a weight layout for this many


def has_int8(device: torch.device) -> bool:
    """Returns whether int8 is safe: without VNNI or AMX, oneDNN adds products in 16 bits, which overflow."""
    return _has_onednn(device) and cpu_has("avx512_vnni", "avx_vnni", "amx_int8")


def float_product(weight: Tensor, bias: Tensor | None) -> Product:
    dtype = weight.dtype
    if _has_onednn(weight.device) and (dtype == torch.float32 or (cpu_has("avx512_bf16") and dtype == torch.bfloat16)):
        # torch has no public call that keeps weights packed. Packing them anew doubles the time of a narrow step.
        packed = torch.ops.mkldnn._reorder_linear_weight(weight, _TYPICAL_ROWS)
        return lambda x: torch.ops.mkldnn._linear_pointwise(x.to(dtype), packed, bias, "none", [], "")
    return lambda x: F.linear(x.to(dtype), weight, bias)


class Int8Product:
    """Weights are rounded for each output, and inputs for each token.

    A few input channels are far larger than the rest, and would leave those no precision. So both sides are first
    turned by the same Hadamard matrix, which spreads them out and leaves the product as it was.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        self._bias = bias
        self._rotation = _hadamard(gcd(weight.shape[1], _ROTATION_SIZE))
        self._rotate = float_product(self._rotation, None)
        rounded, self._scales = torch.empty(weight.shape, dtype=torch.int8), torch.empty(len(weight))
        for first in range(0, len(weight), _ROUNDED_ROWS):
            rows = slice(first, first + _ROUNDED_ROWS)
            turned, peaks = self._turn(weight[rows])
            rounded[rows], self._scales[rows] = turned.mul_(127 / peaks).round_(), peaks[:, 0] / 127
        self._packed = torch.ops.onednn.qlinear_prepack(rounded, [_TYPICAL_ROWS, weight.shape[1]])
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._offset = torch.tensor(128.5)  # oneDNN is fast only on unsigned inputs; the half makes truncation round

    def __call__(self, x: Tensor) -> Tensor:
        turned, peaks = self._turn(x)
        rounded = torch.add(self._offset, turned.div_(peaks), alpha=127, out=turned).to(torch.uint8)
        y = torch.ops.onednn.qlinear_pointwise.default(
            rounded, 1 / 127, 128, self._packed, self._scales, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        ).mul_(peaks)
        return y if self._bias is None else y.add_(self._bias)

    def _turn(self, x: Tensor) -> tuple[Tensor, Tensor]:
        blocks = x.float().view(-1, len(self._rotation))
        # oneDNN is faster, but costs more to call.
        turned = (self._rotate(blocks) if len(x) > _FEW_ROWS else blocks.mm(self._rotation)).view(x.shape)
        return turned, turned.abs().amax(1, keepdim=True).clamp_min_(1e-20)


@cache
def _hadamard(size: int) -> Tensor:
    if size == 1:
        return torch.ones(1, 1)
    return torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]) / 2**0.5, _hadamard(size // 2))


def _has_onednn(device: torch.device) -> bool:
    return device.type == "cpu" and torch.backends.mkldnn.is_available() and cpu_has("avx2")
