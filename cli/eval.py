import json
import operator
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..dsl.diagnostics import Diagnostic, suggest
from . import options
from .output import emit, note, say, with_progress

if TYPE_CHECKING:
    from ..evaluation.report import Report

_COUNT = click.IntRange(min=1)
_FAULTS_SHOWN = 20

Thresholds = Sequence[tuple[str, float]]  # each a metric and its limit


def _listed(_context: click.Context, _option: click.Parameter, values: Sequence[str]) -> list[str]:
    return [item.strip() for value in values for item in value.split(",") if item.strip()]


def _numbers(context: click.Context, option: click.Parameter, values: Sequence[str]) -> list[int]:
    return [click.INT(value, option, context) for value in _listed(context, option, values)]


def _settings(_context: click.Context, _option: click.Parameter, values: Sequence[str]) -> dict[str, str]:
    if any("=" not in value for value in values):
        raise click.BadParameter("write NAME=VALUE")
    return {name.strip(): value.strip() for name, _, value in (value.partition("=") for value in values)}


def _threshold(text: str) -> tuple[str, float]:
    from ..evaluation.metrics import METRICS

    name, _, number = (part.strip() for part in text.lower().partition("="))
    if name not in (known := [*METRICS, "changed"]):
        raise click.BadParameter(f"there is no metric `{name}` ({suggest(name, known)})")
    with suppress(ValueError):
        if isfinite(limit := float(number.removesuffix("%"))):
            return name, limit
    raise click.BadParameter(f"`{text}` is not a threshold (write it as {name}=90)")


@click.command("eval")
@options.spec
@click.option("--input", type=options.FILE, help="MRs with any references; or a saved run, or a folder of them.")
@click.option("--texts", type=options.FILE, help="Score these MRs and texts from another system.")
@click.option("--limit", type=_COUNT, help="Draw this many MRs at random.")
@click.option("--per-act", type=_COUNT, help="Draw this many MRs of each act.")
@options.seed
@options.via
@click.option("--gated/--ungated", default=None, help="--ungated: the ranker alone chooses, as in the papers.")
@click.option("--batched/--one-by-one", default=True, help="--one-by-one: measure the latency of a lone request.")
@click.option("--style", "styles", multiple=True, callback=_listed, help="Prompt styles to sweep: a,b or repeated.")
@click.option("--shots", multiple=True, callback=_numbers, help="Numbers of shots to sweep.")
@click.option("--model", "models", multiple=True, callback=_listed, help="Models to sweep.")
@click.option("--rank", "rankers", multiple=True, callback=_listed, help="Rankers to sweep, on the same candidates.")
@click.option("--set", "settings", multiple=True, callback=_settings, metavar="NAME=VALUE", help="Any other setting.")
@click.option("--examples", type=options.PATH, help="Draw the examples from this corpus, in place of the spec's.")
@click.option("--examples-per-act", type=_COUNT, default=10, help="How many to draw.")
@click.option("--judge-from", type=options.PATH, help="Fit the classifier that reports DAC on this corpus.")
@click.option("--judge-model", help="Fine-tune this encoder as the classifier that reports DAC.")
@click.option(
    "--reconstructor", type=options.PATH, help="Measure reconstruction with this student folder, not the spec's."
)
@click.option("--correlations", is_flag=True, help="Correlate each pseudo-metric with slot accuracy.")
@click.option("--save", type=options.PATH, help="Save the run, with every candidate; a folder, for a sweep.")
@click.option("--against", type=options.PATH, help="Show which answers differ from this saved run's.")
@click.option(
    "--min", "least", type=_threshold, multiple=True, metavar="METRIC=N", help="Fail below this, as in perf=90."
)
@click.option(
    "--max", "most", type=_threshold, multiple=True, metavar="METRIC=N", help="Fail above this, as in changed=0."
)
@click.option("--worst", type=click.IntRange(min=0), default=5, help="How many rows to show.")
@click.option("--plot", type=options.PATH, help="Draw a chart to this .png, .svg or .pdf file.")
@options.output_format("json", help="json: the whole report; jsonl: one object an MR.")
def command(
    spec: Path, least: Thresholds, most: Thresholds, worst: int, plot: Path | None, output_format: str, **plan: Any
) -> None:
    """Measure a spec's answers, a saved run, or another system's texts."""
    _check_usage(plan)
    from ..evaluation.experiment import Experiment, Plan
    from ..evaluation.plot import check_plot, write_plot
    from ..evaluation.tables import setting_labels

    if plot:
        check_plot(plot)
    experiment = Experiment(spec, Plan(**plan), progress=lambda records: with_progress(records, "answers"))
    reports = list(experiment.reports())
    _show(reports, experiment.faults, worst, output_format)
    if skipped := experiment.skipped:
        note(f"left out {len(skipped):,} bad rows of the corpus; the first:\n{skipped[0].render()}")
    labelled = zip(setting_labels(reports), reports, strict=True)
    if missed := [f"failed: {miss} ({label})" for label, report in labelled for miss in _misses(report, least, most)]:
        note("\n".join(missed))
    if plot:
        write_plot(reports, plot)
    sys.exit(1 if missed or experiment.faults else 0)


def _check_usage(plan: dict[str, Any]) -> None:
    if not (plan["input"] or plan["texts"]):
        raise click.UsageError("give --input FILE or --texts FILE")
    generating = [plan[name] for name in ("styles", "shots", "models", "rankers", "via")]
    if plan["texts"] and (any(generating) or plan["gated"] is not None):
        raise click.UsageError("--texts scores texts as they are: nothing is generated or ranked")
    if plan["gated"] is False and plan["via"] == "template":
        raise click.UsageError("--ungated needs a source that has candidates")


def _show(reports: "list[Report]", faults: list[Diagnostic], worst: int, output_format: str) -> None:
    from ..evaluation.report import REPORT_FORMAT, row_dict
    from ..evaluation.tables import as_text

    errors = [{"error": fault.summary(), "code": fault.code, "line": fault.span.line} for fault in faults]
    if output_format == "json":
        runs = [report.as_dict(worst) for report in reports]
        say(json.dumps({"format": REPORT_FORMAT, "runs": runs, "errors": errors}, indent=1))
    elif output_format == "jsonl":
        for report in reports:
            setting = {"signature": report.signature} if len(reports) > 1 else {}
            for row in sorted([*map(row_dict, report.rows), *errors], key=lambda row: row["line"]):
                emit(row | setting)
    else:
        say(as_text(reports, worst))
        for fault in faults[:_FAULTS_SHOWN]:
            note(fault.render())
    if faults:
        note(f"left out {len(faults):,} bad rows")


def _misses(report: "Report", least: Thresholds, most: Thresholds) -> Iterator[str]:
    """Yields a line for each threshold that is missed, or whose figure could not be measured."""
    for thresholds, bound, holds in ((least, "least", operator.ge), (most, "most", operator.le)):
        for metric, limit in thresholds:
            if metric not in report.figures:
                needs = ": it needs `--against` a saved run that has some of these MRs" * (metric == "changed")
                yield f"{metric} has a threshold, and this run gives no way to measure it{needs}"
            elif not holds(value := round(report.figures[metric].value, 6), limit):
                yield f"{metric} is {value:g}, and must be at {bound} {limit:g}"
