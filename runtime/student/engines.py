"""Runs a trained model's folder: in CTranslate2 int8 where it has been converted, else in torch."""

import json
import logging
from collections.abc import Sequence
from math import exp
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..devices import pick_device
from ..extras import require
from ..files import read_text
from ..pretrained import load_model
from .vocabulary import END, PAD, Vocabulary
from .words import Words

if TYPE_CHECKING:
    import torch

CONVERTED = "int8"  # the subfolder of CTranslate2's copy. The safetensors beside it are the stored truth.
MAX_SOURCE_WORDS = 400
_BATCH_HYPOTHESES = 64


class Hypothesis(NamedTuple):
    words: Words
    finished: bool
    likelihood: float  # the geometric mean of its tokens' probabilities


# Token ids, the last of which is END unless the model was stopped; and their mean log-probability.
Decoded = tuple[list[int], float]


class Model:
    """A trained network with its vocabulary."""

    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self.vocabulary = Vocabulary.load(folder)
        self.engine = _open_engine(folder, device)
        if self.engine.size != len(self.vocabulary):
            raise ValueError("its list of words does not fit its weights")

    def write(self, sources: Sequence[Words], beams: int = 1) -> list[list[Hypothesis]]:
        """Returns up to `beams` hypotheses for each source, the likeliest first; none for one that is too long."""
        written: list[list[Hypothesis]] = [[] for _ in sources]
        fitting = [index for index, source in enumerate(sources) if len(source) <= MAX_SOURCE_WORDS]
        fitting.sort(key=lambda index: len(sources[index]))
        size = max(1, _BATCH_HYPOTHESES // beams)
        for batch in (fitting[start : start + size] for start in range(0, len(fitting), size)):
            copies = [self.vocabulary.copies(sources[index]) for index in batch]
            encoded = [self.vocabulary.encode(sources[at], known) for at, known in zip(batch, copies, strict=True)]
            results = self.engine.decode(encoded, beams, min(40 + 2 * len(encoded[-1]), 500))
            for index, known, decoded in zip(batch, copies, results, strict=True):
                for ids, logprob in decoded:
                    finished = ids[-1:] == [END]
                    if words := self.vocabulary.decode(ids[:-1] if finished else ids, known):
                        written[index].append(Hypothesis(words, finished, exp(logprob)))
        return written


def _open_engine(folder: Path, device: str) -> "Int8Engine | TorchEngine":
    if (folder / CONVERTED).is_dir() and device == "cpu":
        require("student", "running a student", "ctranslate2")
        try:
            return Int8Engine(folder / CONVERTED)
        except RuntimeError as error:
            logging.getLogger("nlgc").warning("CTranslate2 can't read `%s` (%s); using torch", folder, error)
    return TorchEngine(load_network(folder, device))


class Int8Engine:
    """Its tokens are our ids, written in decimal."""

    def __init__(self, folder: Path) -> None:
        import ctranslate2

        self.translator = ctranslate2.Translator(str(folder), compute_type="auto")
        self.size = len(json.loads(read_text(folder / "shared_vocabulary.json")))

    def decode(self, sources: list[list[int]], beams: int, max_tokens: int) -> list[list[Decoded]]:
        results = self.translator.translate_batch(
            [list(map(str, source)) for source in sources],
            beam_size=beams,
            num_hypotheses=beams,
            max_decoding_length=max_tokens,
            return_scores=True,
            return_end_token=True,
        )
        return [
            [(list(map(int, tokens)), score) for tokens, score in zip(result.hypotheses, result.scores, strict=True)]
            for result in results
        ]


def load_network(folder: Path, device: str = "cpu") -> Any:
    require("llm", "running this model", "torch", "transformers")
    from .lstm import Lstm

    if Lstm.is_in(folder):
        return Lstm.load(folder).to(pick_device(device)).eval()
    return load_model(str(folder), "AutoModelForSeq2SeqLM", pick_device(device))


def padded(rows: Sequence[Sequence[int]], device: "torch.device", filler: int = PAD) -> "torch.Tensor":
    import torch

    longest = max(map(len, rows))
    return torch.tensor([[*row, *[filler] * (longest - len(row))] for row in rows], device=device)


class TorchEngine:
    def __init__(self, network: Any) -> None:
        self.network, self.size = network, network.get_input_embeddings().num_embeddings

    def decode(self, sources: list[list[int]], beams: int, max_tokens: int) -> list[list[Decoded]]:
        import torch

        inputs = padded(sources, next(self.network.parameters()).device)
        with torch.inference_mode():
            written = self.network.generate(
                inputs,
                attention_mask=inputs != PAD,
                num_beams=beams,
                num_return_sequences=beams,
                max_new_tokens=max_tokens,
            )
            rows = [row[: row.index(END) + 1] if END in row else row for row in written[:, 1:].tolist()]
            logprobs = self._logprobs(inputs.repeat_interleave(beams, 0), rows)
        decoded = list(zip(rows, logprobs, strict=True))
        return [decoded[start : start + beams] for start in range(0, len(decoded), beams)]

    def _logprobs(self, inputs: "torch.Tensor", rows: list[list[int]]) -> list[float]:
        from torch.nn.functional import cross_entropy

        labels = padded(rows, inputs.device, -100)
        logits = self.network(input_ids=inputs, attention_mask=inputs != PAD, labels=labels).logits
        losses = cross_entropy(logits.transpose(1, 2), labels, reduction="none")
        return (-losses.sum(1) / (labels >= 0).sum(1)).tolist()
