"""Times the decoder beside its peers, on the same model, prompts and number of candidates.

python benchmarks/decoding.py --input viggo/valid.csv
python benchmarks/decoding.py --random 8B
"""

import argparse
import random
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import psutil
import torch
from decoding_peers import Continuous, Job, Plain, ReusedPrefix, Settings
from nlgc.compiler.prompts import Prompt
from nlgc.runtime.backends.local import PRECISIONS, LocalBackend
from nlgc.runtime.backends.protocol import Wave
from nlgc.runtime.backends.tokens import Codec, shared_length
from nlgc.runtime.devices import pick_device, pick_dtype
from nlgc.runtime.pretrained import load_model, load_tokenizer
from notation import prompt_of
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import AutoModelForCausalLM, LlamaConfig, PreTrainedTokenizerFast

PEERS = ("llama.cpp", "prefix", "continuous", "plain")
SHAPE = "hidden_size intermediate_size num_hidden_layers num_attention_heads num_key_value_heads vocab_size"
SHAPES = {
    "135M": (576, 1536, 30, 9, 3, 49152),  # SmolLM2
    "1.7B": (2048, 8192, 24, 32, 32, 49152),  # SmolLM2
    "8B": (4096, 14336, 32, 32, 8, 128256),  # Llama 3.1
}


class Timing(NamedTuple):
    mrs: int
    tokens: int
    seconds: float
    others: float  # CPU seconds of other processes, which stall every side's threads

    def describe(self, ours: "Timing") -> str:
        rate = self.tokens / self.seconds
        return (
            f"{self.mrs:3} MRs {self.seconds / self.mrs:6.2f} s/MR {rate:6.0f} tokens/s "
            f"{ours.tokens / ours.seconds / rate:5.1f}x (other load {self.others / self.seconds:.2f} cores)"
        )


class Ours:
    def __init__(self, backend: LocalBackend, settings: Settings) -> None:
        self.backend, self.settings = backend, settings

    def warm(self, prompts: Sequence[Prompt]) -> None:
        self._sample(Wave(prompt, 1, 0, 1) for prompt in prompts)

    def run(self, prompts: Sequence[Prompt]) -> int:
        count, max_tokens, temperature, _ = self.settings
        return self._sample(Wave(prompt, count, n, max_tokens, temperature) for n, prompt in enumerate(prompts))

    def _sample(self, requests: Iterator[Wave]) -> int:
        return sum(completion.tokens for _, completion in self.backend.sample(lambda: next(requests, None)))


def timed(run: Callable[[Any], int], batches: Sequence[Sequence[Any]]) -> Timing:
    torch.manual_seed(0)
    start, others = time.perf_counter(), others_seconds()
    tokens = sum(map(run, batches))
    return Timing(sum(map(len, batches)), tokens, time.perf_counter() - start, max(0, others_seconds() - others))


def others_seconds() -> float:
    machine = psutil.cpu_times()
    return machine.user + machine.nice + machine.system - time.process_time()


def measure(side: Any, work: Sequence[Any], singles: int, batches: bool = True) -> tuple[Timing, Timing]:
    """Over the file, and one MR at a time. For a side that can't batch MRs, those are the same."""
    side.warm(work if batches else work[:singles])
    alone = timed(side.run, [[job] for job in work[:singles]])
    together = timed(side.run, [work[singles:]]) if batches else alone
    if hasattr(side, "close"):
        side.close()
    return together, alone


def peers(names: Sequence[str], model: Any, settings: Settings) -> Iterator[tuple[str, Any, bool]]:
    """Each peer's title, the peer, and whether it gains from being given many MRs."""
    if "llama.cpp" in names:
        from decoding_llama import LlamaCpp, write_gguf

        with tempfile.TemporaryDirectory() as folder:
            write_gguf(model, path := Path(folder, "model.gguf"))
            yield "llama.cpp Q8_0", LlamaCpp(path, settings), True
    if "prefix" in names:
        yield "generate, reused prefix cache", ReusedPrefix(model, settings), False
    if "plain" in names:
        yield "plain generate", Plain(model, settings), False
        for batch in (2, 4, 8, 16, 32) if model.device.type == "cuda" else ():
            yield f"plain generate, {batch} MRs at once", Plain(model, settings, batch), True
    if "continuous" in names:
        yield "continuous batching", Continuous(model, settings), model.device.type == "cuda"


def product_seconds(network: Any, width: int, rows: int) -> float:
    """The time of a step's matrix products alone."""
    x = torch.randn(rows, width, device=network.device)
    wide = network.layers[0].gate_up(x).chunk(2, dim=1)[0].contiguous()
    times = []
    for _ in range(5):
        start = time.perf_counter()
        for layer in network.layers:
            layer.query_key_value(x), layer.output(x), layer.gate_up(x), layer.down(wide)
        network.head(x)[0, 0].item()
        times.append(time.perf_counter() - start)
    return min(times)


def report_limit(side: Ours, prompts: Sequence[Prompt], width: int) -> None:
    decoder: Any = side.backend.decoder
    network, steps = decoder.network, []
    forward = network.forward
    network.forward = lambda segments: steps.append(sum(len(part.ids) for part in segments)) or forward(segments)
    step = timed(side.run, [prompts]).seconds / len(steps)
    del network.forward
    rows = round(sum(steps) / len(steps))
    limit = product_seconds(network, width, rows)
    print(f"{len(prompts)} MRs: a step of {rows} tokens takes {step * 1e3:.0f} ms, its products {limit * 1e3:.0f} ms")


@torch.no_grad()
def compare(model: Any, tokenizer: Any, prompts: Sequence[Prompt], options: argparse.Namespace) -> None:
    codec, jobs = Codec(tokenizer, model), []
    for prompt in prompts:
        ids = codec.encode(Wave(prompt, 1, 0, options.max_tokens))
        shared = shared_length(codec.prefix(prompt), ids[:-2])
        jobs.append(Job(tuple(ids[:shared]), ids[shared:]))
    stops = [id_ for id_ in range(len(tokenizer)) if any(stop in codec.decode([id_]) for stop in prompts[0].stop)]
    settings = Settings(options.candidates, options.max_tokens, 0.7, sorted(codec.ends) + stops)
    side = Ours(LocalBackend((model, tokenizer), precision=options.precision), settings)
    cpu = f"{torch.cpu.get_capabilities()['cpu_name']}, {torch.get_num_threads()} threads"
    print(torch.cuda.get_device_name() if model.device.type == "cuda" else f"{model.device}: {cpu}")
    print(f"torch {version('torch')}, transformers {version('transformers')}, {model.dtype}")
    print(
        f"{options.random or options.model}: {settings.count} candidates of up to {settings.max_tokens} tokens at "
        f"temperature {settings.temperature}; {len({job.prefix for job in jobs})} warm prefixes; on average "
        f"{sum(len(job.prefix) for job in jobs) // len(jobs)} + {sum(len(job.suffix) for job in jobs) // len(jobs)} "
        "prompt tokens"
    )
    ours = measure(side, prompts, options.singles)

    def report(title: str, timings: tuple[Timing, Timing]) -> None:
        print(f"{title:32} file: {timings[0].describe(ours[0])} | one: {timings[1].describe(ours[1])}", flush=True)

    report(f"nlgc {side.backend.precision}", ours)
    for sample in (prompts[:1], prompts[options.singles :]):
        report_limit(side, sample, model.config.hidden_size)
    del side
    for title, peer, batches in peers(options.peers, model, settings):
        try:
            report(title, measure(peer, jobs, options.singles, batches))
        except torch.OutOfMemoryError:
            print(f"{title:32} out of memory")


def corpus_prompts(spec: str, path: str, count: int) -> list[Prompt]:
    from nlgc.runtime import load
    from nlgc.runtime.datafiles import read_rows

    generator = load(spec)
    return list(islice(dict.fromkeys(prompt_of(generator, row.mr) for row in read_rows(path)), count))


def random_setup(size: str, count: int) -> tuple[Any, Any, list[Prompt]]:
    """Random weights of a real shape, and random words in prompts of a real length."""
    shape: dict[str, Any] = dict(zip(SHAPE.split(), SHAPES[size], strict=True))
    with (device := pick_device()):
        model = AutoModelForCausalLM.from_config(LlamaConfig(**shape), dtype=pick_dtype(device)).eval()
    words = [f"w{index}" for index in range(shape["vocab_size"])]
    tokenizer = Tokenizer(models.WordLevel({word: index for index, word in enumerate(words)}, words[0]))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    rng = random.Random(0)
    prefixes = [" ".join(rng.choices(words, k=700)) + " " for _ in range(9)]
    prompts = [Prompt(rng.choice(prefixes), " ".join(rng.choices(words, k=50))) for _ in range(count)]
    return model, PreTrainedTokenizerFast(tokenizer_object=tokenizer), prompts


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--input", help="a corpus of MRs for the spec")
    source.add_argument("--random", choices=SHAPES, help="random weights of this size; downloads nothing")
    parser.add_argument("--spec", default=str(Path(__file__).parents[1] / "domains" / "viggo.nlg"))
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-360M-Instruct")
    parser.add_argument("--precision", choices=PRECISIONS, default="auto")
    parser.add_argument("--peers", nargs="*", choices=PEERS, help="default: all, or plain with --random")
    parser.add_argument("--mrs", type=int, default=128 if torch.cuda.is_available() else 24, help="in the file")
    parser.add_argument("--singles", type=int, default=3, help="further MRs, timed one at a time")
    parser.add_argument("--candidates", type=int, default=10)
    parser.add_argument("--max-tokens", type=int, help="default: 80, or 40 with --random, where no answer ends sooner")
    options = parser.parse_args()
    options.max_tokens = options.max_tokens or (40 if options.random else 80)
    if options.peers is None:
        options.peers = ["plain"] if options.random else PEERS
    return options


def main() -> None:
    options = arguments()
    count = options.singles + options.mrs
    if options.random:
        compare(*random_setup(options.random, count), options)
    else:
        device = pick_device()
        model = load_model(options.model, "AutoModelForCausalLM", device, pick_dtype(device))
        compare(model, load_tokenizer(options.model), corpus_prompts(options.spec, options.input, count), options)


if __name__ == "__main__":
    main()
