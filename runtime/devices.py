"""Where a model runs, and in which float type."""

from typing import TYPE_CHECKING

from ..dsl.diagnostics import fault
from .extras import require

if TYPE_CHECKING:
    import torch


def pick_device(name: "str | torch.device | None" = None) -> "torch.device":
    """The device named, if this machine has it; with no name, CUDA, else MPS, else the CPU."""
    require("llm", "running a model", "torch")
    import torch

    present = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    present += ["mps:0"] * torch.backends.mps.is_available() + ["cpu"]
    wanted = present[0] if name in (None, "auto") else str(name)
    if wanted not in present and f"{wanted}:0" not in present:
        raise fault("no-device", f"this machine has no device `{wanted}`", hint=f"it has {', '.join(present)}")
    return torch.device(wanted)


def pick_dtype(device: "torch.device") -> "torch.dtype":
    """Half precision where the hardware has it. Emulated, it is slower than float32."""
    import torch

    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    if device.type == "mps":
        return torch.float16
    return torch.bfloat16 if cpu_has("avx512_bf16", "amx_bf16") else torch.float32


def cpu_has(*features: str) -> bool:
    """Whether the CPU has any of these instruction sets."""
    import torch

    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(feature) for feature in features)
