"""How often the checks agree with labels and with a slot aligner, and how long the rule checks take.

python benchmarks/checks.py --verdicts FILE.jsonl     rows with `domain`, `mr`, `text` and `expected`
python benchmarks/checks.py --aligner DATA            DATA/DOMAIN/valid-aligner.csv, with a column `errors`
"""

import argparse
from collections import Counter
from functools import cache
from pathlib import Path
from statistics import mean, quantiles
from time import perf_counter

from nlgc.compiler.verdicts import SLOT_ERRORS
from nlgc.runtime import Generator, load
from nlgc.runtime.datafiles import read_rows
from nlgc.runtime.generator import runtime_of
from nlgc.runtime.specs import shipped_domains


@cache
def generator_of(domain: str) -> Generator:
    return load(shipped_domains()[domain], cache=False)


def verdicts(path: Path) -> None:
    counts = Counter[tuple[bool, bool]]()
    for row in read_rows(path):
        ok = generator_of(row.extra["domain"]).verify(row.mr or "", row.text or "").ok
        counts[row.extra["expected"], ok] += 1
        if ok != row.extra["expected"]:
            print("accepted" if ok else "refused ", row.text)
    for expected, label in ((False, "wrong texts refused"), (True, "right texts accepted")):
        print(f"{label}: {counts[expected, expected]} of {counts[expected, True] + counts[expected, False]}")


def aligner(path: Path) -> None:
    domain, counts, times = runtime_of(generator_of(path.parent.name)).domain, Counter[tuple[bool, bool]](), []
    for row in read_rows(path):
        expectation = domain.checker.expect(domain.read(row.mr or ""))
        expectation.judge("")  # what depends on the MR alone is done once for all its candidates
        start = perf_counter()
        problems = expectation.judge(row.text or "").problems
        times.append((perf_counter() - start) * 1000)
        counts[row.extra["errors"] != "0", any(problem.kind in SLOT_ERRORS for problem in problems)] += 1
    passed, flagged = (counts[side, True] + counts[side, False] for side in (False, True))
    print(
        f"{path.parent.name}: slot errors on {counts[False, True]} of {passed} passed rows"
        f" ({counts[False, True] / passed:.1%}) and {counts[True, True]} of {flagged} flagged ones;"
        f" {mean(times):.2f} ms a text, {quantiles(times, n=100)[-1]:.2f} ms at the 99th percentile"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--verdicts", type=Path)
    parser.add_argument("--aligner", type=Path)
    options = parser.parse_args()
    if options.verdicts:
        verdicts(options.verdicts)
    for file in sorted(options.aligner.glob("*/valid-aligner.csv")) if options.aligner else ():
        aligner(file)
