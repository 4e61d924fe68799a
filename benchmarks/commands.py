"""Times each command that needs no model from cold, on one MR, a file and ten times that file; and the Python calls.

python benchmarks/commands.py --domains weather laptop --rows 1000
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any

from nlgc.dsl.mr import write_mr
from nlgc.runtime import Generator, load
from nlgc.runtime.generator import runtime_of
from nlgc.runtime.specs import shipped_domains
from notation import prompt_of

# A child of this process would be charged with the memory that it had before it became the command.
_MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def cold(*arguments: object) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    command = [sys.executable, "-c", _MEASURE, sys.executable, "-m", "nlgc.cli", *map(str, arguments)]
    start = perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return perf_counter() - start, int(done.stdout) / (2**20 if sys.platform == "darwin" else 2**10)


def pairs_of(generator: Generator, count: int) -> list[dict[str, str]]:
    sampler, pairs = runtime_of(generator).domain.sampler(), []
    while len(pairs) < count:
        text = runtime_of(generator).domain.template(mr := sampler.plausible())
        pairs += [{"mr": write_mr(mr), "text": text}] * generator.verify(mr, text).ok
    return pairs


def time_commands(spec: Path, pairs: list[dict[str, str]]) -> None:
    mr, text = pairs[0].values()
    singles = [("compile",), ("check",), ("explain", mr), ("verify", mr, text), ("generate", mr, "--via", "template")]
    for name, *rest in singles:
        print(f"  {name:11} {min(cold(name, spec, *rest)[0] for _ in range(2)):6.2f} s", flush=True)
    files = [spec.with_name("small.jsonl"), spec.with_name("large.jsonl")]
    for file, rows in zip(files, (pairs[: len(pairs) // 10], pairs), strict=True):
        file.write_text("".join(json.dumps(row) + "\n" for row in rows))
    on_files: dict[str, Callable[[Path], tuple[object, ...]]] = {
        "generate": lambda file: (spec, "--input", file, "--via", "template"),
        "verify": lambda file: (spec, "--input", file),
        "check": lambda file: (spec, "--input", file),
        "eval": lambda file: (spec, "--input", file, "--via", "template"),
        "precompute": lambda file: (spec, "--input", file, "--limit", 0),
        "init": lambda file: (file.with_suffix(".nlg"), "--from", file),
    }
    for name, arguments in on_files.items():
        (small, little), (large, much) = (cold(name, *arguments(file)) for file in files)
        sizes = f"{len(pairs) // 10:,} rows {small:5.2f} s, {little:3.0f} MB; {len(pairs):,} rows {large:5.2f} s"
        print(f"  {name:11} {sizes}, {much:3.0f} MB: {large / small:.1f}x", flush=True)


def time_calls(generator: Generator, pairs: list[dict[str, str]]) -> None:
    calls: dict[str, Callable[..., Any]] = {
        "template": lambda mr, text: generator.generate(mr, via="template"),
        "verify": generator.verify,
        "prompt": lambda mr, text: prompt_of(generator, mr),
    }
    for name, call in calls.items():
        start = perf_counter()
        for pair in pairs:
            call(**pair)
        print(f"  Python, {name}: {(perf_counter() - start) / len(pairs) * 1e3:.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--domains", nargs="+", default=["weather", "laptop"], choices=shipped_domains())
    parser.add_argument("--rows", type=int, default=1000, help="in the smaller file")
    options = parser.parse_args()
    for domain in options.domains:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["NLGC_CACHE_DIR"] = folder
            generator = load(spec := Path(shutil.copy(shipped_domains()[domain], folder)))
            print(domain)
            time_commands(spec, pairs := pairs_of(generator, 10 * options.rows))
            time_calls(generator, pairs[: options.rows])


if __name__ == "__main__":
    main()
