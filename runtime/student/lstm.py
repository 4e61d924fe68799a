"""The smallest student: a one-layer LSTM encoder and decoder with attention, called as a transformers model is."""

import json
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from ..files import read_text, write_text
from .vocabulary import END, PAD, START

_CONFIG = "lstm.json"
State = tuple[Tensor, Tensor]


class Output(NamedTuple):
    loss: Tensor
    logits: Tensor


class Lstm(nn.Module):
    def __init__(self, words: int, width: int = 256) -> None:
        super().__init__()
        self.settings = {"words": words, "width": width}
        self.embedding = nn.Embedding(words, width)
        self.encoder = nn.LSTM(width, width // 2, batch_first=True, bidirectional=True)
        self.decoder = nn.LSTM(width, width, batch_first=True)
        self.keys = nn.Linear(width, width, bias=False)
        self.mix = nn.Linear(2 * width, width)
        self.dropout = nn.Dropout(0.1)

    def get_input_embeddings(self) -> nn.Embedding:
        return self.embedding

    def forward(self, input_ids: Tensor, attention_mask: Tensor, labels: Tensor) -> Output:
        memory, state = self._encode(input_ids, attention_mask)
        before = torch.cat([torch.full_like(labels[:, :1], START), labels[:, :-1].clamp(min=PAD)], 1)
        logits, _ = self._decode(before, memory, attention_mask, state)
        return Output(nn.functional.cross_entropy(logits.transpose(1, 2).float(), labels), logits)

    def _encode(self, inputs: Tensor, mask: Tensor) -> tuple[Tensor, State]:
        embedded = self.dropout(self.embedding(inputs))
        packed = nn.utils.rnn.pack_padded_sequence(embedded, mask.sum(1).cpu(), batch_first=True, enforce_sorted=False)
        outputs, state = self.encoder(packed)
        hidden, cell = (torch.cat(list(directions), -1)[None] for directions in state)
        # With the embeddings added and tied to the output, attending to a word is enough to copy it.
        return nn.utils.rnn.pad_packed_sequence(outputs, batch_first=True)[0] + embedded, (hidden, cell)

    def _decode(self, tokens: Tensor, memory: Tensor, mask: Tensor, state: State) -> tuple[Tensor, State]:
        scale = self.settings["width"] ** -0.5
        queries, state = self.decoder(self.dropout(self.embedding(tokens)), state)
        scores = (queries @ self.keys(memory).transpose(1, 2)).masked_fill(~mask[:, None], -torch.inf)
        context = scores.softmax(-1) @ memory
        mixed = self.mix(self.dropout(torch.cat([queries, context], -1)))
        return mixed @ self.embedding.weight.T * scale, state

    def generate(
        self, inputs: Tensor, attention_mask: Tensor, num_beams: int, num_return_sequences: int, max_new_tokens: int
    ) -> Tensor:
        """Beam search. The rows of one source stand together, the best first, and each opens with START."""
        mask = attention_mask.repeat_interleave(num_beams, 0)
        memory, state = self._encode(inputs.repeat_interleave(num_beams, 0), mask)
        rows = torch.full((len(mask), 1), START, device=inputs.device)
        totals = torch.full((len(inputs), num_beams), -torch.inf, device=inputs.device)
        totals[:, 0] = 0
        firsts = torch.arange(0, len(mask), num_beams, device=inputs.device)[:, None]
        while rows.shape[1] <= max_new_tokens and not (ended := rows[:, -1] == END).all():
            logits, state = self._decode(rows[:, -1:], memory, mask, state)
            steps = logits[:, 0].log_softmax(-1)
            steps[ended] = -torch.inf
            steps[ended, END] = 0
            totals, chosen = (totals.view(-1, 1) + steps).view(len(inputs), -1).topk(num_beams)
            parents = (firsts + chosen // steps.shape[1]).flatten()
            rows = torch.cat([rows[parents], chosen.view(-1, 1) % steps.shape[1]], 1)
            state = (state[0][:, parents], state[1][:, parents])
        return rows.view(len(inputs), num_beams, -1)[:, :num_return_sequences].flatten(0, 1)

    def save_pretrained(self, folder: Path) -> None:
        write_text(folder / _CONFIG, json.dumps(self.settings))
        weights = {name: value.cpu().clone() for name, value in self.state_dict().items()}
        save_file(weights, folder / "model.safetensors")

    @staticmethod
    def is_in(folder: Path) -> bool:
        return (folder / _CONFIG).exists()

    @classmethod
    def load(cls, folder: Path) -> "Lstm":
        network = cls(**json.loads(read_text(folder / _CONFIG)))
        network.load_state_dict(load_file(folder / "model.safetensors"))
        return network
