"""How alike two texts are in meaning, by a sentence encoder: Beyond-BLEU and BERTScore."""

from collections.abc import Sequence
from functools import lru_cache
from math import exp
from typing import TYPE_CHECKING, NamedTuple

from ..devices import pick_device
from ..pretrained import load_model, load_tokenizer

if TYPE_CHECKING:
    from torch import Tensor

_BATCH = 32
_MAX_TOKENS = 256
_LENGTH_WEIGHT = 0.25  # alpha in Wieting et al. (2019)


class BertScore(NamedTuple):
    precision: float
    recall: float
    f1: float


class Similarity(NamedTuple):
    beyond_bleu: float
    bertscore: BertScore


class Encoder:
    def __init__(self, name: str) -> None:
        self.model, self.tokenizer = load_model(name, device=pick_device()), load_tokenizer(name)
        self.compare = lru_cache(maxsize=4)(self._compare)  # several scorers ask about the same texts in turn

    def _compare(self, reference: str, texts: tuple[str, ...]) -> list[Similarity]:
        everything = [reference, *texts]
        batches = (everything[start : start + _BATCH] for start in range(0, len(everything), _BATCH))
        wanted, *found = [tokens for batch in batches for tokens in self._token_vectors(batch)]
        return [
            Similarity(_cosine(wanted, tokens) * length_penalty(reference, text), _bertscore(wanted, tokens))
            for text, tokens in zip(texts, found, strict=True)
        ]

    def _token_vectors(self, texts: Sequence[str]) -> "list[Tensor]":
        import torch

        inputs = self.tokenizer(texts, padding=True, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt")
        with torch.inference_mode():
            states = self.model(**inputs.to(self.model.device)).last_hidden_state
        return [row[mask.bool()] for row, mask in zip(states, inputs["attention_mask"], strict=True)]


def length_penalty(reference: str, text: str) -> float:
    shorter, longer = sorted([len(reference.split()), len(text.split())])
    return exp(_LENGTH_WEIGHT * (1 - longer / shorter)) if shorter else float(not longer)


def _cosine(first: "Tensor", second: "Tensor") -> float:
    """Returns the cosine of the mean vectors, or 0 if it is negative, since rankers multiply scores."""
    import torch

    return max(0.0, torch.cosine_similarity(first.mean(0), second.mean(0), dim=0).item())


def _bertscore(reference: "Tensor", text: "Tensor") -> BertScore:
    """Matches tokens greedily, without the marks that the tokenizer puts at each end."""
    from torch.nn.functional import normalize

    cosines = (normalize(text[1:-1]) @ normalize(reference[1:-1]).T).clamp(min=0)
    if not cosines.any():
        return BertScore(0.0, 0.0, 0.0)
    precision, recall = cosines.amax(1).mean().item(), cosines.amax(0).mean().item()
    return BertScore(precision, recall, 2 * precision * recall / (precision + recall))
