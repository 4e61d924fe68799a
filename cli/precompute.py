import sys
from dataclasses import asdict
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any

import click

from ..dsl.diagnostics import NlgcError
from . import options
from .output import emit, note, report_row, say

if TYPE_CHECKING:
    from ..training.demand import Coverage, Demand
    from ..training.precompute import Tally

_REPORT_SECONDS = 10


@click.command("precompute")
@options.spec
@options.input_file
@click.option(
    "--sample",
    type=click.IntRange(0, 1_000_000),
    default=200,
    help="MRs to draw from the spec, for shapes that the input lacks.",
)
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
    bad_rows = _read_traffic(traffic, input_file, output_format) if input_file else 0
    progress = precompute(runtime, by_need(traffic, sampled), settings, _Reporter())
    coverage = coverage_of(traffic, sampled) if input_file else coverage_of(sampled)
    if output_format == "jsonl":
        emit(asdict(progress) | {"left": progress.left, "dropped": dropped, "coverage": coverage._asdict()})
    else:
        say(f"{runtime.phrasebook.path}: {_summary(progress)}" + f"; {dropped} stale entries dropped" * bool(dropped))
        say(_coverage(coverage, input_file))
    sys.exit(int(bool(bad_rows)))


def _read_traffic(traffic: "Demand", file: Path, output_format: str) -> int:
    """Gives the number of bad rows."""
    from ..runtime.datafiles import read_rows

    bad = 0
    for row in read_rows(file, traffic.domain.bundle):
        try:
            traffic.add(traffic.domain.read(row.given_mr()))
        except NlgcError as error:
            report_row(error, file, row.line, output_format)
            bad += 1
    return bad


class _Reporter:
    def __init__(self) -> None:
        self.last = monotonic()

    def __call__(self, progress: "Tally") -> None:
        if monotonic() - self.last >= _REPORT_SECONDS:
            self.last = monotonic()
            note(_summary(progress))


def _summary(progress: "Tally") -> str:
    counts = {
        "already stored": progress.stored_before,
        "from examples": progress.from_examples,
        "written": progress.written,
        "with no text that passed": progress.failed,
        "failed before (see --retry)": progress.failed_before,
        "left": progress.left,
    }
    return ", ".join([f"{progress.wanted:,} shapes", *(f"{count:,} {name}" for name, count in counts.items() if count)])


def _coverage(coverage: "Coverage", file: Path | None) -> str:
    requests, whole, composed, expected = coverage
    if not requests:
        return f"no rows in {file}" if file else "no MRs to measure coverage on"
    line = (
        f"answers {(whole + composed) / requests:.0%} of {requests:,} {'MRs of the input' if file else 'sampled MRs'}: "
        f"{whole / requests:.0%} whole, {composed / requests:.0%} composed"
    )
    return f"{line}\nexpected coverage of new {'traffic' if file else 'samples'}: {expected / requests:.0%}"
