"""Times a phrasebook answer beside one plain Jinja2 template, warm and from cold.

python benchmarks/phrasebook.py --entries 100 100000 --traffic DATA/weather/valid.tsv
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

from jinja2 import Template
from nlgc.runtime import load
from nlgc.runtime.assembly import Runtime
from nlgc.runtime.datafiles import read_rows
from nlgc.runtime.generator import runtime_of
from nlgc.runtime.phrasebook.entries import Change, Entry
from nlgc.runtime.specs import shipped_domains
from notation import as_json

SENTENCE = "On {{ weekday }} in {{ city }}, expect a high of {{ high }} and a low of {{ low }}."
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]


def request(number: int) -> dict[str, Any]:
    """No city comes twice, so that nothing can be remembered of a whole request."""
    return {"weekday": WEEKDAYS[number % 7], "city": f"Town {number}", "high": 50 + number % 41, "low": 2 + number % 43}


def mr_of(values: dict[str, Any]) -> dict[str, Any]:
    setting = {"date_time": {"weekday": values["weekday"]}, "location": {"city": values["city"]}}
    return {"act": "inform", "slots": {"temp_high": values["high"], "temp_low": values["low"], **setting}}


def store(runtime: Runtime, entries: Iterable[Entry]) -> None:
    """Seals the entries unchecked, since only their lookup is timed."""
    runtime.file.rewrite(lambda _: Change(tuple(entry.sealed(runtime.staleness.fingerprints) for entry in entries)))


def prepared(folder: Path, entries: int) -> Path:
    folder.mkdir()
    spec = Path(shutil.copy(shipped_domains()["weather"], folder))
    runtime = runtime_of(load(spec))
    (entry,) = runtime.phrasebook.approve(mr_of(request(0)), Template(SENTENCE).render(request(0))).added
    others = (entry.key.replace("temp_high=", f"condition=kind {number}, temp_high=") for number in range(entries - 1))
    store(runtime, (Entry(key, entry.pattern) for key in others))
    return spec


def mixed(folder: Path, traffic: Path, rounds: int) -> None:
    """Every shape of the traffic is stored, with its template's wording. Each round has new cities and numbers."""
    folder.mkdir()
    runtime = runtime_of(load(spec := shutil.copy(shipped_domains()["weather"], folder)))
    domain, texts, entries = runtime.domain, [str(row.mr) for row in read_rows(traffic)], []
    random, render = Random(0), Template(SENTENCE).render

    def varied(mr: str) -> str:
        shift, suffix = random.randrange(30), random.randrange(10**9)
        mr = re.sub(
            r"(TEMP\w*__ )(\d+) ]", lambda found: f"{found[1]}{int(found[2]) + shift * (found[2] != '1')} ]", mr
        )
        return re.sub(r"(CITY__ [^]]+) ]", rf"\1 {suffix} ]", mr)

    for shape in {(shape := runtime.request(mr).shape).identity: shape for mr in map(varied, texts)}.values():
        pattern = domain.delexicalize_partly(shape, domain.template(shape.lexicalized))[0]
        entries.append(Entry(shape.key, pattern, when=shape.outcomes))
    store(runtime, entries)
    print(f"mixed traffic: {len(texts):,} MRs of {len(entries):,} shapes")
    for notation, write in (("TreeNLG text", str), ("JSON", lambda mr: as_json(domain.read(mr)))):
        generate, ours, theirs = partial(load(spec).generate, via="phrasebook"), [], []
        for _ in range(rounds + 1):
            mrs, values, answers = [write(varied(mr)) for mr in texts], [request(n) for n in range(len(texts))], []
            ours.append(seconds(lambda: answers.extend(map(generate, mrs))) / len(mrs) * 1e6)  # noqa: B023
            theirs.append(seconds(lambda: list(map(render, values))) / len(mrs) * 1e6)  # noqa: B023
        answer, peer, hits = median(ours[1:]), median(theirs), sum(answer.source == "phrasebook" for answer in answers)
        print(f"  {notation}: an answer {answer:.1f} us, a Jinja2 render {peer:.1f} us: {answer / peer:.1f}x;", end=" ")
        print(f"{ours[0]:.0f} us in the first round; {hits / len(texts):.1%} from the phrasebook")


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def warm(spec: Path, requests: int, rounds: int) -> tuple[float, float]:
    """Microseconds for an answer and for a render, each the median of rounds that alternate."""
    generate, render, ours, theirs = load(spec).generate, Template(SENTENCE).render, [], []
    for first in range(0, rounds * requests, requests):
        values = [request(number) for number in range(first, first + requests)]
        mrs, answers, texts = [mr_of(one) for one in values], [], []
        ours.append(seconds(lambda: answers.extend(map(generate, mrs))))  # noqa: B023
        theirs.append(seconds(lambda: texts.extend(map(render, values))))  # noqa: B023
        assert [answer[:2] for answer in answers] == [(text, "phrasebook") for text in texts]
    return median(ours) / requests * 1e6, median(theirs) / requests * 1e6


def cold(spec: Path, runs: int) -> tuple[float, float]:
    """Milliseconds for the command and for the two imports. A first run, which writes bytecode, is left out."""
    mr = "inform(temp_high=71, temp_low=48, date_time(weekday=Friday), location(city=Rome))"
    commands = [
        [sys.executable, "-m", "nlgc.cli", "generate", spec, mr],
        [sys.executable, "-c", "import pydantic, jinja2"],
    ]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}

    def run(command: list[Any]) -> float:
        start = time.perf_counter()
        done = subprocess.run(command, env=environment, capture_output=True, check=True)
        assert command is not commands[0] or b"phrasebook" in done.stderr
        return time.perf_counter() - start

    ours, theirs = zip(*[[run(command) for command in commands] for _ in range(runs + 1)][1:], strict=True)
    return median(ours) * 1e3, median(theirs) * 1e3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, nargs="+", default=[100, 100_000])
    parser.add_argument("--requests", type=int, default=500, help="in each round")
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--cold-runs", type=int, default=9)
    parser.add_argument("--traffic", type=Path, help="weather MRs in TreeNLG notation")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NLGC_CACHE_DIR"] = folder
        if options.traffic:
            mixed(Path(folder, "mixed"), options.traffic, options.rounds)
        for entries in options.entries:
            spec = prepared(Path(folder, str(entries)), entries)
            opening = min(seconds(runtime_of(load(spec)).file.refresh) for _ in range(3))
            print(f"{entries:,} entries: opened in {opening * 1e3:.1f} ms")
            answer, render = warm(spec, options.requests, options.rounds)
            print(f"  an answer {answer:.1f} us, a Jinja2 render {render:.1f} us: {answer / render:.1f}x")
            command, imports = cold(spec, options.cold_runs)
            print(f"  from cold {command:.0f} ms, the two imports {imports:.0f} ms: {command / imports:.2f}x")


if __name__ == "__main__":
    main()
