"""Times one checked LLM answer over a file, beside the papers' recipe: plain `generate` of 10 candidates, then rank.

python benchmarks/answers.py --input viggo/valid.csv
"""

import argparse
from collections import Counter
from pathlib import Path
from random import Random
from time import perf_counter

import torch
from decoding_peers import Job, Plain, Settings
from nlgc.dsl.mr import write_mr
from nlgc.runtime import Generator, load
from nlgc.runtime.backends.protocol import Wave
from nlgc.runtime.backends.tokens import Codec
from nlgc.runtime.datafiles import read_rows
from nlgc.runtime.devices import pick_device, pick_dtype
from nlgc.runtime.generator import runtime_of
from nlgc.runtime.pretrained import load_model, load_tokenizer
from nlgc.runtime.specs import shipped_domains
from notation import prompt_of


def ours(generator: Generator, mrs: list[str]) -> float:
    """The model is loaded first. Encoding each act's prefix is counted."""
    _ = runtime_of(generator).backend
    runtime_of(generator).judge.load()
    start = perf_counter()
    sources = Counter(answer.source for answer in generator.generate_many(mrs, via="llm"))
    seconds = (perf_counter() - start) / len(mrs)
    print(f"nlgc: {seconds:.3f} s an MR over {len(mrs)} distinct MRs, {sources['template']} left to the template")
    return seconds


@torch.no_grad()
def recipe(generator: Generator, mrs: list[str]) -> float:
    """Its ranking is not timed, which favours it."""
    name, device = runtime_of(generator).bundle.generate.model, pick_device()
    model, tokenizer = load_model(name, "AutoModelForCausalLM", device, pick_dtype(device)), load_tokenizer(name)
    codec, prompts = Codec(tokenizer, model), [prompt_of(generator, mr) for mr in mrs]
    stops = [id_ for id_ in range(len(tokenizer)) if any(stop in codec.decode([id_]) for stop in prompts[0].stop)]
    peer = Plain(model, Settings(10, 80, runtime_of(generator).bundle.generate.temperature, sorted(codec.ends) + stops))
    jobs = [Job((), codec.encode(Wave(prompt, 1, 0, 80))) for prompt in prompts]
    peer.warm(jobs)
    start = perf_counter()
    peer.run(jobs)
    seconds = (perf_counter() - start) / len(mrs)
    print(f"plain generate of 10: {seconds:.1f} s an MR over {len(mrs)} of them")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--input", type=Path, required=True)
    parser.add_argument("--spec", type=Path, default=shipped_domains()["viggo"])
    parser.add_argument("--mrs", type=int, default=250)
    parser.add_argument("--peer-mrs", type=int, default=6)
    options = parser.parse_args()
    generator = load(options.spec, cache=False)
    rows = read_rows(options.input, runtime_of(generator).bundle)
    mrs = list(dict.fromkeys(write_mr(runtime_of(generator).domain.read(row.mr or "")) for row in rows))
    mrs = Random(0).sample(mrs, min(options.mrs, len(mrs)))
    seconds = ours(generator, mrs)
    print(f"ratio: {recipe(generator, mrs[: options.peer_mrs]) / seconds:.0f}x")


if __name__ == "__main__":
    main()
