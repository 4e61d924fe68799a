"""Loads Hugging Face models and tokenizers, by name or from a folder. Safetensors only; no code from the model runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..dsl.diagnostics import fault
from .extras import require

if TYPE_CHECKING:
    import torch

_HINT = "give the name of a Hugging Face model, or a folder with config.json and safetensors weights"


def load_config(name: str) -> Any:
    return _load("AutoConfig", name)


def load_tokenizer(name: str, **options: Any) -> Any:
    return _load("AutoTokenizer", name, **options)


def load_model(
    name: str,
    kind: str = "AutoModel",
    device: "torch.device | None" = None,
    dtype: "torch.dtype | str" = "float32",
    **options: Any,
) -> Any:
    """Returns a model in eval mode. `kind` names a transformers class, such as `AutoModelForSeq2SeqLM`."""
    return _load(kind, name, use_safetensors=True, dtype=dtype, **options).to(device or "cpu").eval()


def model_folder(name: str) -> Path:
    """Returns the folder that holds a model's files, downloaded on first use."""
    require("llm", "running a model", "torch", "transformers")
    if Path(name).expanduser().is_dir():
        return Path(name).expanduser()
    with explained(name):
        return _cached(name) or _download(name)


def _cached(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    # An interrupted download may have left any of the other files out; `_download` fetches these last.
    for weights in ("model.safetensors", "model.safetensors.index.json"):
        if isinstance(found := try_to_load_from_cache(name, weights), str):
            return Path(found).parent
    return None


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    for patterns, ignored in (
        (["*.json", "*.txt", "*.model", "*.jinja", "model-*.safetensors"], ["*/*", "*.index.json"]),
        (["model.safetensors", "model.safetensors.index.json"], None),
    ):
        snapshot_download(name, allow_patterns=patterns, ignore_patterns=ignored)
    if (folder := _cached(name)) is None:
        raise OSError("it has no weights in safetensors format")
    return folder


def _load(kind: str, name: str, **options: Any) -> Any:
    folder = model_folder(name)
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with explained(name):
        return getattr(transformers, kind).from_pretrained(
            folder, local_files_only=True, trust_remote_code=False, **options
        )


@contextmanager
def explained(name: str, hint: str = _HINT) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub, its HTTP client, safetensors and transformers share no base class
        reason = next(iter(str(error).strip().splitlines()), type(error).__name__)
        raise fault("missing-model", f"can't load the model `{name}`: {reason}", hint=hint) from error
