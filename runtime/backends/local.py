"""A Hugging Face model that runs in this process."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ...dsl.diagnostics import fault, suggest
from ..devices import pick_device, pick_dtype
from ..pretrained import load_config, load_model, load_tokenizer
from .protocol import Completion, Wave
from .tokens import Codec

if TYPE_CHECKING:
    import torch

    from .decoder.engine import Engine
    from .plain import PlainDecoder

PRECISIONS = ("auto", "int8", "bfloat16", "float16", "float32")


class LocalBackend:
    """`model` is a name, a folder, or a loaded model and its tokenizer, which are left as they are."""

    def __init__(self, model: str | tuple[Any, Any], device: str | None = None, precision: str = "auto") -> None:
        if precision not in PRECISIONS:
            raise fault("bad-precision", f"unknown precision `{precision}`", hint=suggest(precision, PRECISIONS))
        by_name = isinstance(model, str)
        self.device = pick_device(device if by_name else device or model[0].device)
        weights, tokenizer = _load(model) if by_name else model
        self.name: str = model if by_name else weights.name_or_path or type(weights).__name__
        with self._memory_explained():
            self.decoder, self.precision = _decoder(weights, Codec(tokenizer, weights), self.device, precision, by_name)

    def sample(self, pull: Callable[[], Wave | None]) -> Iterator[tuple[Wave, Completion]]:
        with self._memory_explained():
            yield from self.decoder.sample(pull)

    @contextmanager
    def _memory_explained(self) -> Iterator[None]:
        import torch

        try:
            yield
        except torch.OutOfMemoryError as error:
            message = f"`{self.name}` does not fit in the free memory of {self.device}"
            raise fault("out-of-memory", message, hint="use a smaller model or fewer shots") from error


def _load(name: str) -> tuple[Any, Any]:
    kind = "AutoModelForSeq2SeqLM" if load_config(name).is_encoder_decoder else "AutoModelForCausalLM"
    # In the stored type, the weights are mapped from their file and not copied.
    return load_model(name, kind, dtype="auto"), load_tokenizer(name)


def _decoder(
    model: Any, codec: Codec, device: "torch.device", precision: str, owned: bool
) -> "tuple[Engine | PlainDecoder, str]":
    """Returns the fastest decoder that serves the model, and the precision that it runs in."""
    import torch

    from .decoder.engine import Engine
    from .decoder.network import Network, serves
    from .decoder.products import has_int8
    from .plain import PlainDecoder

    fast = serves(model)
    int8 = fast and has_int8(device) and precision in ("auto", "int8")
    if precision == "int8" and not int8:
        raise fault("bad-precision", "int8 needs a Llama-like model on a CPU with VNNI or AMX", hint="use `auto`")
    dtype = pick_dtype(device) if precision in ("auto", "int8") else getattr(torch, precision)
    if fast:
        return Engine(Network(model, device, dtype, int8), codec), "int8" if int8 else _name(dtype)
    if owned:
        # Models trained in bfloat16, T5 among them, overflow in float16.
        model.to(device, torch.float32 if precision == "auto" and dtype == torch.float16 else dtype)
    return PlainDecoder(model, codec), _name(model.dtype)


def _name(dtype: "torch.dtype") -> str:
    return str(dtype).removeprefix("torch.")
