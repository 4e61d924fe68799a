"""Reads a text beside the template's answer, and scores it as unsupported, garbled or incomplete."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tokenizers import Encoding, Regex, Tokenizer, pre_tokenizers

BASE = "cross-encoder/nli-deberta-v3-xsmall"
REVISION = "a150876415327c80daeff35ca6f68f5ed8cf5c24"
WEIGHTS = Path(__file__).with_name("judge.onnx")
MAX_TOKENS = 512


class Evidence(NamedTuple):
    """A logit, where above 0 means that the fault is likelier than not, and the characters that it points to."""

    logit: float
    start: int
    end: int


class Assessment(NamedTuple):
    unsupported: Evidence  # in the text
    garbled: Evidence  # in the text
    omitted: Evidence  # in the template
    unsupported_tokens: tuple[Evidence, ...]  # one for each token of the text
    omitted_tokens: tuple[Evidence, ...]  # one for each token of the template
    too_long: bool = False  # the pair was not read, and every logit is infinite


class CrossEncoder:
    """The judge's model. One instance may serve several threads; each call uses `threads` cores."""

    def __init__(self, weights: Path = WEIGHTS, threads: int = 1) -> None:
        options = onnxruntime.SessionOptions()  # pyright: ignore[reportAttributeAccessIssue]
        options.intra_op_num_threads = threads
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        # Loaded second, the tokenizer reuses the memory that the session needed only to start.
        self._tokenizer, self._embeddings = load_base_tokenizer(), _map_embeddings()

    def read(self, template: str, texts: Sequence[str]) -> list[Assessment]:
        """Returns an assessment of each text. Each runs alone, so that its scores don't depend on the others."""
        return [self._assess(template, text) for text in texts]

    def _assess(self, template: str, text: str) -> Assessment:
        # The tokenizer rejects lone surrogates. One "?" for each keeps the offsets.
        template, text = (part.encode(errors="replace").decode() for part in (template, text))
        pair = self._tokenizer.encode(template, text)
        if len(pair) > MAX_TOKENS:
            in_text, in_template = Evidence(np.inf, 0, len(text)), Evidence(np.inf, 0, len(template))
            return Assessment(in_text, in_text, in_template, (in_text,), (in_template,), too_long=True)
        inputs = {"embeddings": self._embeddings[pair.ids], "sides": np.array(pair.type_ids, np.int64)}
        unsupported, garbled, omitted = np.asarray(self._session.run(None, inputs)[0]).T.tolist()
        added, lost = _tokens(pair, unsupported, 1, text), _tokens(pair, omitted, 0, template)
        return Assessment(pool(added), pool(_tokens(pair, garbled, 1, text)), pool(lost), added, lost)


def pool(tokens: Sequence[Evidence]) -> Evidence:
    """Returns the log-sum-exp of the tokens' logits, with the run of high tokens around the highest."""
    if not tokens:
        return Evidence(-np.inf, 0, 0)
    logits = [token.logit for token in tokens]
    first = last = logits.index(max(logits))
    floor = min(logits[first] - 1.5, max(logits[first] - 4, 0))
    while first > 0 and (logits[first - 1] > floor or tokens[first - 1].end == tokens[first].start):
        first -= 1
    while last + 1 < len(tokens) and (logits[last + 1] > floor or tokens[last + 1].start == tokens[last].end):
        last += 1
    return Evidence(float(np.logaddexp.reduce(logits)), tokens[first].start, tokens[last].end)


def load_base_tokenizer() -> Tokenizer:
    """Returns the base model's tokenizer, set to cut nothing and to read "[SEP]" in a text as plain characters."""
    tokenizer = Tokenizer.from_file(_base_file("tokenizer.json"))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True
    # The special tokens are also pieces of the vocabulary, which can match unless they are split.
    apart = pre_tokenizers.Split(Regex(r"(?<=\[(?:CLS|SEP|PAD|UNK))\]"), "isolated")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([tokenizer.pre_tokenizer, apart])
    return tokenizer


def _tokens(pair: Encoding, logits: Sequence[float], side: int, source: str) -> tuple[Evidence, ...]:
    return tuple(
        Evidence(logit, end - len(source[start:end].lstrip()), end)
        for logit, (start, end), sequence in zip(logits, pair.offsets, pair.sequence_ids, strict=True)
        if sequence == side
    )


def _map_embeddings() -> np.ndarray:
    # safetensors would copy all 197 MB; mapped, only the rows in use are read.
    with open(_base_file("model.safetensors"), "rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        entry = header["deberta.embeddings.word_embeddings.weight"]
        return np.memmap(file, "<f4", "r", file.tell() + entry["data_offsets"][0], tuple(entry["shape"]))


def _base_file(name: str) -> str:
    cached = try_to_load_from_cache(BASE, name, revision=REVISION)
    return cached if isinstance(cached, str) else hf_hub_download(BASE, name, revision=REVISION)
