"""Fluency by a language model that sees the text alone, as GPT-2 does in Ramirez et al. (2023)."""

from collections.abc import Sequence

from ..devices import pick_device
from ..pretrained import load_model, load_tokenizer

_BATCH = 8
_MAX_TOKENS = 256


class LanguageModel:
    def __init__(self, name: str) -> None:
        self.model, self.tokenizer = load_model(name, "AutoModelForCausalLM", pick_device()), load_tokenizer(name)

    def fluency(self, texts: Sequence[str]) -> list[float]:
        """Returns the geometric mean of each text's token probabilities. Their product would favour short texts."""
        return [score for start in range(0, len(texts), _BATCH) for score in self._batch(texts[start : start + _BATCH])]

    def _batch(self, texts: Sequence[str]) -> list[float]:
        import torch

        start = self.tokenizer.bos_token_id if self.tokenizer.bos_token else self.tokenizer.eos_token_id
        if self.tokenizer.chat_template:  # after its first token, a chat model expects the name of a role
            start = self.tokenizer("\n", add_special_tokens=False)["input_ids"][-1]
        encoded = self.tokenizer(list(texts), add_special_tokens=False, split_special_tokens=True)["input_ids"]
        rows = [torch.tensor([start, *ids[:_MAX_TOKENS]], device=self.model.device) for ids in encoded]
        with torch.inference_mode():  # padding on the right needs no mask: no token looks ahead
            logits = self.model(input_ids=torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)).logits
        return [
            (-torch.nn.functional.cross_entropy(scores[: len(row) - 1], row[1:])).exp().item() if len(row) > 1 else 0.0
            for row, scores in zip(rows, logits, strict=True)
        ]
