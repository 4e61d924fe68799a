import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from ..dsl.diagnostics import NlgcError
from . import options
from .output import emit, note, report_row, say


@click.command("precompute")
@options.spec
@options.input_file
@click.option("--sample", type=click.IntRange(0, 1_000_000), default=200, help="MRs to draw for further shapes.")
@click.option("--limit", type=click.IntRange(0), help="Put at most this many shapes to the model; 0 only reports.")
@click.option("--seconds", type=click.FloatRange(0), help="Begin no new shape after this long.")
@click.option("--variants", type=click.IntRange(1, 20), default=1, help="Answers for each shape.")
@click.option("--retry", is_flag=True, help="Try again the shapes that failed in an earlier run.")
@click.option("--recheck", is_flag=True, help="Check every entry again, even if the spec has not changed.")
@options.model
@options.seed
@options.workers
@options.output_format()
def command(
    spec: Path,
    input_file: Path | None,
    sample: int,
    recheck: bool,
    model: str | None,
    output_format: str,
    **chosen: Any,
) -> None:
    """Fill the phrasebook with checked answers, the most frequent shapes first.

    Stop it at any time: the next run goes on from there.
    """
    from ..runtime.assembly import Runtime
    from ..runtime.datafiles import read_rows
    from ..runtime.phrasebook.upkeep import renew
    from ..runtime.settings import configured
    from ..runtime.specs import load_bundle
    from ..training.demand import Demand, by_need, coverage_of, sampled_demand
    from ..training.precompute import Options, precompute

    settings, bundle = Options(**chosen), load_bundle(spec)
    bundle = configured(bundle, model=model, enough=max(bundle.generate.enough, settings.variants))
    runtime = Runtime(bundle, spec, cache=False)
    dropped = renew(runtime.file, runtime.staleness, recheck)
    traffic, sampled = Demand(runtime), sampled_demand(runtime, sample, settings.seed)
    bad_rows = 0
    for row in read_rows(input_file, bundle) if input_file else ():
        try:
            traffic.add(runtime.domain.read(row.given_mr()))
        except NlgcError as error:
            report_row(error, input_file, row.line, output_format)
            bad_rows += 1
    tally = precompute(runtime, by_need(traffic, sampled), settings, note)
    coverage = coverage_of(traffic, sampled) if input_file else coverage_of(sampled)
    if output_format == "jsonl":
        emit(asdict(tally) | {"left": tally.left, "dropped": dropped, "coverage": coverage._asdict()})
    else:
        say(f"{runtime.phrasebook.path}: {tally.summary()}" + f"; {dropped} stale entries dropped" * bool(dropped))
        say(coverage.summary(input_file))
    sys.exit(int(bool(bad_rows)))
