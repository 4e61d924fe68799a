"""Runs the speed benchmarks in turn. Each times nlgc and its peer side by side, and prints their ratio.

python benchmarks/run.py                      # those that need no corpus
python benchmarks/run.py --data DATA          # all: DATA/viggo has train.csv and valid.csv, DATA/weather valid.tsv
python benchmarks/run.py phrasebook serving   # only these
"""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import psutil
import torch
from nlgc.runtime.specs import shipped_domains

Command = tuple[object, ...]


def benchmarks(data: Path | None, work: Path) -> dict[str, list[Command]]:
    found: dict[str, list[Command]] = {name: [()] for name in ("phrasebook", "check", "commands", "review", "serving")}
    if data:
        corpus, spec = data / "viggo", shipped_domains()["viggo"]
        peers = ["llama.cpp"] * bool(find_spec("llama_cpp")) + ["prefix", "continuous", "plain"]
        found["phrasebook"] = [("--traffic", data / "weather" / "valid.tsv")]
        found["decoding"] = [("--input", corpus / "valid.csv", "--peers", *peers)]
        found["answers"] = [("--input", corpus / "valid.csv")]
        found["student"] = [("train", spec, corpus, work), ("speed", work / spec.name, corpus)]
    if torch.cuda.is_available():
        found.setdefault("decoding", []).extend([("--random", "1.7B"), ("--random", "8B")])
    return found


def describe_machine() -> None:
    gpu = torch.cuda.get_device_name() if torch.cuda.is_available() else "no GPU"
    memory = psutil.virtual_memory().total / 2**30
    print(f"{torch.cpu.get_capabilities()['cpu_name']}, {os.cpu_count()} cores, {memory:.0f} GiB, {gpu}")
    packages = ", ".join(f"{name} {version(name)}" for name in ("nlgc", "torch", "transformers", "ctranslate2"))
    print(f"Python {platform.python_version()}, {packages}")
    if not find_spec("llama_cpp"):
        print("llama.cpp is not installed, so it is left out; docs/decoder.md says how to build it")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--data", type=Path)
    options, failed = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as work:
        known = benchmarks(options.data, Path(work))
        if unknown := set(options.names) - known.keys():
            parser.error(f"can't run {', '.join(unknown)}; with these options there are {', '.join(known)}")
        describe_machine()
        for name in options.names or known:
            for arguments in known[name]:
                words = [str(argument) for argument in arguments]
                print(f"\n== {name}.py {' '.join(words)} (load before: {psutil.cpu_percent(1):.0f}%)", flush=True)
                if subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py"), *words]).returncode:
                    failed.append(name)
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
