"""Reports as plain text."""

from collections.abc import Iterator, Sequence

from ..runtime.requests import SOURCES
from .estimates import Figure
from .metrics import METRICS, Figures
from .records import GIVEN
from .report import Report, signature_of

_ACCURACY = ("perf", "sacc", "ser", "dac", "pass")
_LABELS = {
    **{name: name.upper() for name in ("perf", "sacc", "ser", "dac", "bleu")},
    "as_template": "same as template",
    "latency_p50": "latency p50 (ms)",
    "latency_p95": "latency p95 (ms)",
    "samples": "samples an MR",
}
_SWEPT = ("model", "style", "shots", "rank", "gated", "via", "candidates", "examples", "temperature", "seed", "input")


def label_of(metric: str) -> str:
    return _LABELS.get(metric, metric.replace("_", "-"))


def setting_labels(reports: Sequence[Report]) -> list[str]:
    """For each report, the settings that set it apart from the others."""
    varied = [name for name in _SWEPT if not _is_shared(name, reports)]
    labels = [", ".join(_setting(name, report.settings.get(name)) for name in varied or ["spec"]) for report in reports]
    return labels if len(set(labels)) == len(labels) else [f"{at}: {label}" for at, label in enumerate(labels, 1)]


def _setting(name: str, value: object) -> str:
    return str(value) if name in ("model", "style", "rank", "spec") else f"{name} {value}"


def _cell(figure: Figure | None, interval: bool = True, digits: int = 1) -> str:
    if figure is None:
        return ""
    bounds = f" [{figure.low:.{digits}f}, {figure.high:.{digits}f}]" if interval and figure.low is not None else ""
    return f"{figure.value:.{digits}f}{bounds}"


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    yield ""
    for row in zip(*columns, strict=True):
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


def lines_of(reports: Sequence[Report], worst: int) -> Iterator[str]:
    first = reports[0]
    yield f"{len(first.rows):,} MRs. Percentages, with 95% confidence intervals."
    yield from _single(first, worst) if len(reports) == 1 else _sweep(reports)
    yield "\nJudges"
    yield from (f"  {metric}: {judge}" for metric, judge in first.judges.items())
    if any(report.before_ranking and report.settings.get("gated") for report in reports):
        yield "  before ranking: a gated run stops doomed samples early, and they count as they stood"
    yield "\nSignature"
    shared = {name: value for name, value in first.settings.items() if _is_shared(name, reports)}
    yield f"  {signature_of(shared)}"
    for report in reports if len(reports) > 1 else ():
        yield f"  + {signature_of({name: value for name, value in report.settings.items() if name not in shared})}"


def _is_shared(setting: str, reports: Sequence[Report]) -> bool:
    return len({str(report.settings.get(setting)) for report in reports}) == 1


def _single(report: Report, worst: int) -> Iterator[str]:
    rows = [["", "answers", "before ranking"]]
    for name, figure in report.figures.items():
        if name in (*SOURCES, GIVEN):
            rows += [[f"from {name}", _cell(figure), ""]] if figure.value else []
        elif name != "changed":
            rows.append([label_of(name), _cell(figure), _cell(report.before_ranking.get(name))])
    yield from _table(rows)
    names = ("sacc", "dac", "pass", "template")
    yield from _table(
        [["act", "MRs", "PERF", *map(label_of, names)]]
        + [
            [act, str(count), _cell(figures["perf"]), *_values(figures, names)]
            for act, (count, figures) in report.by_act.items()
        ]
    )
    yield from _correlations([report], ["Pearson's r with SACC"])
    yield from _changes(report)
    yield from _worst(report, worst)


def _values(figures: Figures, names: Sequence[str]) -> list[str]:
    return [_cell(figures.get(name), interval=False) for name in names]


def _sweep(reports: Sequence[Report]) -> Iterator[str]:
    labels, before = setting_labels(reports), ("perf", "sacc", "dac")
    names = ["sacc", "dac", "pass", "bleu", "distinct_2", "template", "as_template", "latency_p50"]
    names += [name for name in reports[0].figures if name not in (*METRICS, GIVEN) or name == "reconstruction"]
    rows = [["", "MRs", "PERF", *map(label_of, names), *(f"{label_of(name)} before" for name in before)]]
    for label, report in zip(labels, reports, strict=True):
        after = [_cell(report.figures["perf"]), *_values(report.figures, names)]
        rows.append([label, str(len(report.rows)), *after, *_values(report.before_ranking, before)])
    yield from _table(rows)
    yield from _correlations(reports, labels)


def _correlations(reports: Sequence[Report], labels: Sequence[str]) -> Iterator[str]:
    if names := list(dict.fromkeys(name for report in reports for name in report.correlations)):
        rows = [[name, *(_cell(report.correlations.get(name), digits=2) for report in reports)] for name in names]
        yield from _table([["pseudo-metric", *labels], *rows])


def _changes(report: Report) -> Iterator[str]:
    if not (comparison := report.comparison):
        return
    now, saved = comparison.now, comparison.saved
    yield f"\nAgainst the saved run: {len(comparison.changes):,} of {comparison.shared:,} answers changed."
    if comparison.only_now or comparison.only_saved:
        yield f"MRs only in this run: {comparison.only_now:,}; only in the saved run: {comparison.only_saved:,}."
    rows = [
        [label_of(name), *_values(saved, [name]), *_values(now, [name]), f"{now[name].value - saved[name].value:+.1f}"]
        for name in (*_ACCURACY, "bleu", "template")
        if name in now and name in saved
    ]
    yield from _table([["", "saved", "now", "change"], *rows]) if rows else ()
    for change in comparison.changes:
        yield f"\n  line {change.line}: {change.mr}"
        yield f"  - {change.before}  ({change.source_before})\n  + {change.after}  ({change.source_after})"


def _worst(report: Report, count: int) -> Iterator[str]:
    rows = report.worst(count)
    yield from ["\nWorst rows"] if rows else ()
    for row in rows:
        reasons = [f"{problem.kind}: {problem.message}".removesuffix(": ") for problem in row.answer.problems[:3]]
        reasons += [] if row.answer.right_act else ["the DAC judge reads another act"]
        yield f"  line {row.record.line}: {row.record.mr}\n    {row.record.text}  ({row.record.source})"
        yield from (f"      {reason}" for reason in reasons)
        if not row.by_model and row.record.candidates and (best := row.record.candidates[0]).verdict.problems:
            yield f"      nearest candidate: {best.text}  ({best.verdict.problems[0].message})"
