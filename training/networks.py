"""Makes the networks to train, each with a vocabulary of whole words, and saves them."""

import copy
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import torch

from ..dsl.diagnostics import fault
from ..runtime.pretrained import load_model, load_tokenizer
from ..runtime.student.engines import CONVERTED
from ..runtime.student.vocabulary import COPIES, END, FIRST_NUMBER, FIRST_WORD, PAD, START, UNKNOWN, Vocabulary
from ..runtime.student.words import GLUE, is_text, placeholder_in

_DEPTHS = (("num_layers", "num_decoder_layers"), ("encoder_layers", "decoder_layers"))
_LAYER = re.compile(r"\b(encoder|decoder)\.(block|layers)\.(\d+)\.")
_CONVERTIBLE = ("t5", "mt5", "bart")


def from_pretrained(name: str, vocabulary: Vocabulary, glosses: Mapping[str, str], seed: int) -> Any:
    """Returns a pretrained model whose embeddings are replaced by those of `vocabulary`.

    A word starts as the mean of its pieces. A placeholder starts near its gloss, a value that it may stand for.
    """
    network, tokenizer = load_model(name, "AutoModelForSeq2SeqLM"), load_tokenizer(name)
    config = network.config
    texts = [*(str(20 + 3 * index) for index in range(COPIES)), *["something"] * COPIES]
    texts += [glosses.get(word) or _spelling(word) for word in vocabulary.words]
    unknown = tokenizer.unk_token_id or config.eos_token_id
    pieces = [[config.pad_token_id], [config.eos_token_id], [config.decoder_start_token_id], [unknown]]
    for ids in tokenizer(texts, add_special_tokens=False)["input_ids"]:
        pieces.append([piece for piece in ids if tokenizer.decode([piece]).strip()] or [unknown])
    invented = [False] * FIRST_NUMBER + [True] * 2 * COPIES
    invented += [not is_text(word) or bool(placeholder_in(word)) for word in vocabulary.words]

    _replace_embeddings(network, lambda table: _embeddings(table, pieces, torch.tensor(invented), seed))
    _renumber(network)
    return network


def narrow(network: Any, old: Vocabulary, new: Vocabulary) -> None:
    """Leaves `network` with the words of `new`, all of which `old` has."""
    ids = [*range(FIRST_WORD), *old.encode(tuple(new.words), {})[:-1]]
    _replace_embeddings(network, lambda table: table[ids])


def _replace_embeddings(network: Any, change: Callable[[torch.Tensor], torch.Tensor]) -> None:
    def tables() -> list[torch.Tensor]:
        return [network.get_input_embeddings().weight, network.get_output_embeddings().weight]

    with torch.no_grad():
        changed = [change(table) for table in tables()]
        network.resize_token_embeddings(len(changed[0]), mean_resizing=False)
        for table, rows in zip(tables(), changed, strict=True):
            table.copy_(rows)


def _spelling(word: str) -> str:
    spelled = re.sub(r"[_{}:]|\[ ", " ", word).strip() or word.strip()
    return spelled if word.startswith(GLUE) else f" {spelled}"


def _embeddings(table: torch.Tensor, pieces: list[list[int]], invented: torch.Tensor, seed: int) -> torch.Tensor:
    rows = torch.stack([table[ids].mean(0) for ids in pieces])
    norms = torch.stack([table[ids].norm(dim=1).mean() for ids in pieces])
    # Tokens with one gloss must still be told apart, so each is moved towards a piece of its own.
    others = torch.randperm(len(table), generator=torch.Generator().manual_seed(seed))
    rows += invented[:, None] * 0.7 * table[others[torch.arange(len(rows)) % len(others)]]
    return rows * (norms / rows.norm(dim=1).clamp(min=1e-9))[:, None]


def _renumber(network: Any) -> None:
    from transformers import GenerationConfig

    ids = {"pad_token_id": PAD, "eos_token_id": END, "decoder_start_token_id": START, "bos_token_id": START}
    network.config.update(ids | {"task_specific_params": None})
    network.generation_config = GenerationConfig(**ids)
    for module in network.modules():
        if isinstance(module, torch.nn.Embedding) and module.padding_idx is not None:
            module.padding_idx = PAD


def check_depths(config: Any, depths: tuple[int, int]) -> tuple[str, str]:
    """Returns the names of the settings that hold this architecture's depths."""
    keys = next((keys for keys in _DEPTHS if all(key in config.to_dict() for key in keys)), None)
    if keys is None:
        hint = "use --student same or --student lstm"
        raise fault("bad-setting", f"layers can't be dropped from a `{config.model_type}` model", hint=hint)
    has = [getattr(config, key) for key in keys]
    if depths[0] > has[0] or depths[1] > has[1]:
        raise fault("bad-setting", f"the teacher has {has[0]}+{has[1]} layers, too few for {depths[0]}+{depths[1]}")
    return keys


def layer_dropped(network: Any, depths: tuple[int, int]) -> Any:
    """Returns a copy with this many encoder and decoder layers: the first, the last, and others evenly spaced."""
    config, kept = copy.deepcopy(network.config), {}
    for side, key, depth in zip(("encoder", "decoder"), check_depths(config, depths), depths, strict=True):
        kept[side] = torch.linspace(0, getattr(config, key) - 1, depth).round().int().tolist()
        setattr(config, key, depth)
    smaller, weights = type(network)(config), network.state_dict()
    if network.get_output_embeddings().weight is not network.get_input_embeddings().weight:
        smaller.get_output_embeddings().weight = torch.nn.Parameter(network.get_output_embeddings().weight.clone())

    def origin(match: re.Match[str]) -> str:
        return f"{match[1]}.{match[2]}.{kept[match[1]][int(match[3])]}."

    smaller.load_state_dict({name: weights[_LAYER.sub(origin, name)] for name in smaller.state_dict()})
    _renumber(smaller)
    return smaller


def save_network(network: Any, vocabulary: Vocabulary, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    network.cpu().eval().save_pretrained(folder)
    vocabulary.save(folder)
    if hasattr(network, "config") and network.config.model_type in _CONVERTIBLE:
        _convert(network, len(vocabulary), folder)


def _convert(network: Any, size: int, folder: Path) -> None:
    from ctranslate2.converters import TransformersConverter
    from tokenizers import Tokenizer, models
    from transformers import PreTrainedTokenizerFast

    network.config.normalize_before = False  # true of every BART; CTranslate2 asks, and transformers no longer says
    special = {"pad_token": str(PAD), "eos_token": str(END), "bos_token": str(START), "unk_token": str(UNKNOWN)}
    ids = Tokenizer(models.WordLevel({str(index): index for index in range(size)}, str(UNKNOWN)))

    class Converter(TransformersConverter):
        def load_model(self, *_: Any, **__: Any) -> Any:
            return network

        def load_tokenizer(self, *_: Any, **__: Any) -> Any:
            return PreTrainedTokenizerFast(tokenizer_object=ids, **special)

    Converter(str(folder)).convert(str(folder / CONVERTED), quantization="int8")
