"""Times `nlgc review` in a pseudo-terminal: from launch to the first screen, and from a key to its effect.

python benchmarks/review.py
python benchmarks/review.py --sizes --model HuggingFaceTB/SmolLM2-360M-Instruct
"""

import argparse
import os
import pty
import re
import select
import shutil
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from nlgc.dsl.mr import write_mr
from nlgc.evaluation.records import Record
from nlgc.evaluation.runs import write_run
from nlgc.runtime import load
from nlgc.runtime.answers import Candidate
from nlgc.runtime.generator import runtime_of
from nlgc.runtime.specs import shipped_domains

DOWN = b"\x1b[B"
PLACE = "MRs · ([0-9,]+) of ([0-9,]+)"


class Terminal:
    def __init__(self, *arguments: str | Path) -> None:
        self.master, slave = pty.openpty()
        termios.tcsetwinsize(slave, (40, 140))
        self.started, self.unread, self.output = time.perf_counter(), b"", bytearray()
        command = [sys.executable, "-m", "nlgc.cli", "review", *arguments]
        self.process = subprocess.Popen(command, stdin=slave, stdout=slave, stderr=slave)
        os.close(slave)

    def _read(self) -> bytes:
        self.output += (data := os.read(self.master, 1 << 16))
        return data

    def wait_for(self, pattern: str) -> re.Match[bytes]:
        while not (match := re.search(pattern.encode(), self.unread)):
            if not select.select([self.master], [], [], 60)[0]:
                raise TimeoutError(pattern)
            self.unread = self.unread[-200:] + self._read()
        return match

    def rest(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            if select.select([self.master], [], [], left)[0]:
                self._read()
        self.unread = b""

    def press(self, key: bytes, effect: str) -> float:
        start = time.perf_counter()
        os.write(self.master, key)
        self.wait_for(effect)
        return time.perf_counter() - start

    def steps(self, count: int, pause: float = 0.1) -> list[float]:
        """The seconds that each press of the down arrow takes to change the place in the list."""
        seconds = []
        for _ in range(count):
            self.rest(pause)
            place = re.findall(PLACE.encode(), self.output)[-1][0].decode()
            seconds.append(self.press(DOWN, f"MRs · (?!{place} )[0-9,]+ of"))
        return seconds

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.master)


def make_run(spec: Path, path: Path, size: int) -> None:
    """Arbitrary MRs, so that most have a shape of their own; ten candidates each, cut from the template's answer."""
    domain = runtime_of(load(spec)).domain
    sampler = domain.sampler()

    def records() -> Iterator[Record]:
        for _ in range(size):
            text = domain.template(mr := sampler.arbitrary())
            verdict, scores = (
                domain.checker.check(mr, text),
                dict.fromkeys(["act", "act_class", "slots", "pbleu", "fluency"], 1.0),
            )
            candidates = [Candidate(text[: len(text) - cut], text, verdict, scores) for cut in range(10)]
            yield Record(write_mr(mr), text, "llm", candidates=candidates)

    write_run(path, domain, records(), {})


def spread(seconds: list[float]) -> str:
    return f"median {median(seconds) * 1000:.0f} ms, worst {max(seconds) * 1000:.0f} ms of {len(seconds)}"


def time_run(spec: Path, run: Path, size: int, repeats: int) -> None:
    openings = []
    for _ in range(repeats):
        terminal = Terminal(spec, "--input", run)
        terminal.wait_for(PLACE)
        openings.append(time.perf_counter() - terminal.started)
        terminal.close()
    print(f"{size:,} MRs ({run.stat().st_size / 1e6:.1f} MB)\n  first screen: {spread(openings)}")
    terminal = Terminal(spec, "--input", run)
    first = terminal.wait_for(PLACE)[2].decode()
    shapes = terminal.wait_for(f"MRs · 1 of (?!{first}[^0-9,])([0-9,]+)[^0-9,]")[1].decode() if size > 100 else first
    print(f"  all {shapes} shapes read and ordered: {time.perf_counter() - terminal.started:.1f} s")
    terminal.rest(1)
    print(f"  next MR: {spread(terminal.steps(20))}")
    terminal.rest(0.1)
    os.write(terminal.master, b"/")
    terminal.rest(0.2)
    typed = [terminal.press(b"inform"[n : n + 1], f'"{"inform"[: n + 1]}"') for n in range(6)]
    print(f"  search, each letter: {spread(typed)}")
    terminal.close()
    terminal = Terminal(spec, "--input", run)
    terminal.wait_for(PLACE)
    print(f"  next MR, straight after opening: {spread(terminal.steps(20))}")
    terminal.close()


def time_live(spec: Path, model: str) -> None:
    terminal = Terminal(spec, "--model", model)
    terminal.wait_for(PLACE)
    loading = []
    while not re.search(b"Writing with|no model", terminal.output):
        loading += terminal.steps(1, pause=0.4)
    print(f"{model}\n  next MR, while the model loads: {spread(loading)}", flush=True)
    print(f"  next MR, while it writes: {spread(terminal.steps(20, pause=0.4))}")
    terminal.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[100, 10_000])
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--model", help="also time keys while this model loads and writes")
    parser.add_argument("--folder", type=Path, help="keeps the saved runs, for the next time")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        spec = Path(shutil.copy(shipped_domains()["viggo"], scratch))
        for size in arguments.sizes:
            if not (run := (arguments.folder or Path(scratch)) / f"viggo-{size}.jsonl").exists():
                make_run(spec, run, size)
            time_run(spec, run, size, arguments.repeats)
        if arguments.model:
            time_live(spec, arguments.model)


if __name__ == "__main__":
    main()
