"""llama.cpp as a peer: Q8_0 weights, prefixes and suffixes shared between sequences, rows refilled as they end.

Needs `pip install --no-binary llama-cpp-python llama-cpp-python gguf`, which builds it for this CPU.
"""

import ctypes
from collections import deque
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import gguf
import llama_cpp as llama
import torch
from decoding_peers import Job, Settings

_ROWS = 40
_BATCH_TOKENS = 2048
_PREFIX = _ROWS  # the sequence that holds it
_QUIET = llama.llama_log_callback(lambda *_: None)


def write_gguf(model: Any, path: Path) -> None:
    config = model.config
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    writer.add_vocab_size(config.vocab_size)
    writer.add_tokenizer_model("none")
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for name, weight in model.named_parameters():
        if "q_proj" in name or "k_proj" in name:  # llama.cpp keeps rotary pairs side by side
            weight = weight.unflatten(0, (-1, 2, config.head_dim // 2)).transpose(1, 2).flatten(0, 2)
        kind = gguf.GGMLQuantizationType.Q8_0 if weight.ndim == 2 else gguf.GGMLQuantizationType.F32
        data = gguf.quantize(weight.detach().float().cpu().numpy(), kind)
        writer.add_tensor(names.get_name(name, [".weight"]) or name, data, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


class LlamaCpp:
    """Takes a file act by act, with one prefix in the cache, because its attention pays for all that is there."""

    def __init__(self, path: Path, settings: Settings) -> None:
        llama.llama_log_set(_QUIET, ctypes.c_void_p())
        llama.llama_backend_init()
        self.settings = settings
        self._model: Any = llama.llama_model_load_from_file(bytes(path), llama.llama_model_default_params())
        options = llama.llama_context_default_params()
        options.n_ctx, options.n_batch, options.n_seq_max, options.kv_unified = 8192, _BATCH_TOKENS, _ROWS + 1, True
        options.n_threads = options.n_threads_batch = torch.get_num_threads()
        options.flash_attn_type = llama.LLAMA_FLASH_ATTN_TYPE_ENABLED  # a quarter faster here than without
        self._context: Any = llama.llama_init_from_model(self._model, options)
        self._memory: Any = llama.llama_get_memory(self._context)
        self._batch = llama.llama_batch_init(_BATCH_TOKENS, 0, _ROWS)
        self._sampler = llama.llama_sampler_chain_init(llama.llama_sampler_chain_default_params())
        llama.llama_sampler_chain_add(self._sampler, llama.llama_sampler_init_temp(settings.temperature))
        llama.llama_sampler_chain_add(self._sampler, llama.llama_sampler_init_dist(0))
        self._saved: dict[tuple[int, ...], Any] = {}

    def warm(self, jobs: Sequence[Job]) -> None:
        for prefix in {job.prefix for job in jobs}:
            llama.llama_memory_clear(self._memory, False)
            self._decode([(token, position, [_PREFIX]) for position, token in enumerate(prefix)], set())
            state = (ctypes.c_uint8 * llama.llama_state_seq_get_size(self._context, _PREFIX))()
            llama.llama_state_seq_get_data(self._context, state, len(state), _PREFIX)
            self._saved[prefix] = state

    def run(self, jobs: Sequence[Job]) -> int:
        return sum(self._run_act(prefix, deque(act)) for prefix, act in groupby(sorted(jobs), lambda job: job.prefix))

    def close(self) -> None:
        llama.llama_free(self._context)
        llama.llama_model_free(self._model)

    def _run_act(self, prefix: tuple[int, ...], jobs: deque[Job]) -> int:
        llama.llama_memory_clear(self._memory, False)
        llama.llama_state_seq_set_data(self._context, self._saved[prefix], len(self._saved[prefix]), _PREFIX)
        free, total = list(range(_ROWS)), 0
        rows: dict[int, tuple[int, int, int]] = {}  # sequence: last token, its position, tokens drawn
        while rows or jobs:
            entries = [(token, position, [row]) for row, (token, position, _) in rows.items()]
            outputs = {row: (index, rows[row][2]) for index, row in enumerate(rows)}
            while jobs and len(free) >= self.settings.count:
                taken = [free.pop() for _ in range(self.settings.count)]
                entries += [(token, at, taken) for at, token in enumerate(jobs.popleft().suffix, len(prefix))]
                for row in taken:
                    llama.llama_memory_seq_cp(self._memory, _PREFIX, row, -1, -1)
                    outputs[row] = len(entries) - 1, 0
            self._decode(entries, {index for index, _ in outputs.values()})
            rows, total = {}, total + len(outputs)
            for row, (index, drawn) in outputs.items():
                token = llama.llama_sampler_sample(self._sampler, self._context, index)
                if token in self.settings.ends or drawn + 1 == self.settings.max_tokens:
                    llama.llama_memory_seq_rm(self._memory, row, -1, -1)
                    free.append(row)
                else:
                    rows[row] = token, entries[index][1] + 1, drawn + 1
        return total

    def _decode(self, entries: list[tuple[int, int, list[int]]], outputs: set[int]) -> None:
        batch = self._batch
        batch.n_tokens = len(entries)
        for index, (token, position, sequences) in enumerate(entries):
            batch.token[index], batch.pos[index], batch.logits[index] = token, position, index in outputs
            batch.n_seq_id[index] = len(sequences)
            for place, sequence in enumerate(sequences):
                batch.seq_id[index][place] = sequence
        if status := llama.llama_decode(self._context, batch):
            raise RuntimeError(f"llama_decode gave {status}")
