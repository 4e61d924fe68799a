"""Counts how many unseen MRs a phrasebook answers.

python benchmarks/phrasebook_coverage.py weather.nlg --train weather/train.tsv --valid weather/valid.tsv

The first figures are by keys alone, as though every shape that `nlgc precompute` asks for got an answer. The last is
measured on the spec's own phrasebook, so run `nlgc precompute weather.nlg --input weather/train.tsv` first.
"""

import argparse
from pathlib import Path

from nlgc.runtime import Generator, load
from nlgc.runtime.datafiles import read_rows
from nlgc.runtime.generator import runtime_of
from nlgc.training.demand import Demand, by_need, coverage_of, sampled_demand


def demand_of(generator: Generator, file: Path) -> Demand:
    demand = Demand(runtime_of(generator))
    for row in read_rows(file, runtime_of(generator).bundle):
        demand.add(runtime_of(generator).domain.read(row.mr or ""))
    return demand


def shares(whole: int, composed: int, requests: int) -> str:
    return f"{(whole + composed) / requests:.1%} ({whole / requests:.1%} whole, {composed / requests:.1%} composed)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec", type=Path)
    parser.add_argument("--train", type=Path, required=True)
    parser.add_argument("--valid", type=Path, required=True)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 300, 600, 1000])
    options = parser.parse_args()
    generator = load(options.spec, cache=False)
    shapes = by_need(demand_of(generator, options.train), sampled_demand(runtime_of(generator), 200, 0))
    valid = demand_of(generator, options.valid)
    for size in [*options.sizes, len(shapes)]:
        stored = {shape.key for shape in shapes[:size]}
        missing = {key: count for key, count in valid.wholes.items() if key not in stored}
        composed = sum(count for key, count in missing.items() if valid.parts[key] and stored >= {*valid.parts[key]})
        whole = valid.wholes.total() - sum(missing.values())
        print(f"by keys, {size:,} shapes: {shares(whole, composed, valid.requests)}")
    requests, whole, composed, _ = coverage_of(valid)
    print(f"measured, {len(generator.phrasebook.entries()):,} entries: {shares(whole, composed, requests)}")


if __name__ == "__main__":
    main()
