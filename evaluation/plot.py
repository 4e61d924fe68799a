"""A chart of PERF, SACC and DAC: by setting for a sweep, else by act."""

from collections.abc import Sequence
from pathlib import Path

from ..dsl.diagnostics import fault, printable
from ..runtime.extras import require
from .metrics import Figures
from .report import Report
from .tables import label_of, setting_labels

SUFFIXES = (".png", ".svg", ".pdf")
_MOST_ROWS = 200


def check_plot(path: Path) -> None:
    """Raises if no plot can be drawn to `path`, so that this is known before the run."""
    require("plot", "a plot", "matplotlib")
    if path.suffix.lower() not in SUFFIXES:
        raise fault("cannot-write", f"can't plot to `{path}`", hint=f"end its name with {', '.join(SUFFIXES)}")


def write_plot(reports: Sequence[Report], path: Path) -> None:
    from matplotlib.figure import Figure

    rows = _rows(reports)[:_MOST_ROWS]
    chart = Figure(figsize=(11, 1.4 + 0.32 * len(rows)), layout="constrained")
    for axes, metric in zip(chart.subplots(1, 3, sharey=True), ("perf", "sacc", "dac"), strict=True):
        figures = [after[metric] for _, after, _ in rows]
        reach = [[max(0, f.value - (f.low or 0)) for f in figures], [max(0, (f.high or 0) - f.value) for f in figures]]
        values = [figure.value for figure in figures]
        axes.errorbar(values, range(len(rows)), xerr=reach, fmt="o", label="answers, with 95% interval")
        if before := {at: row[2][metric].value for at, row in enumerate(rows) if row[2]}:
            axes.plot(list(before.values()), list(before), "x", color="gray", label="before ranking")
        axes.set(title=f"{label_of(metric)} (%)", xlim=(-3, 103), ylim=(len(rows) - 0.5, -0.5))
        axes.set_yticks(range(len(rows)), [printable(label)[-70:] for label, _, _ in rows], parse_math=False)
        axes.grid(axis="x", alpha=0.3)
    chart.legend(*chart.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        chart.savefig(path)
    except OSError as error:
        raise fault("cannot-write", f"can't write `{path}`: {error.strerror}") from None


def _rows(reports: Sequence[Report]) -> list[tuple[str, Figures, Figures]]:
    if len(reports) > 1:
        labels = setting_labels(reports)
        return [(label, r.figures, r.before_ranking) for label, r in zip(labels, reports, strict=True)]
    (report,) = reports
    acts = [(f"{act} ({count})", figures, {}) for act, (count, figures) in report.by_act.items()]
    return [(f"all ({len(report.rows)})", report.figures, report.before_ranking), *acts]
