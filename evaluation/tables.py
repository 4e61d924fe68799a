"""Reports as plain text."""

from collections.abc import Sequence
from pathlib import Path

from ..runtime.requests import SOURCES
from .estimates import Figure
from .metrics import METRICS, Figures
from .records import GIVEN
from .rendering import render
from .report import Report, signature_of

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
    """Returns, for each report, the settings that set it apart from the others."""
    varied = [name for name in _SWEPT if not _is_shared(name, reports)]
    labels = [", ".join(_setting(name, report.settings.get(name)) for name in varied or ["spec"]) for report in reports]
    return labels if len(set(labels)) == len(labels) else [f"{at}: {label}" for at, label in enumerate(labels, 1)]


def _setting(name: str, value: object) -> str:
    return str(value) if name in ("model", "style", "rank", "spec") else f"{name} {value}"


def as_text(reports: Sequence[Report], worst: int) -> str:
    """Returns one report in full, or the reports of a sweep side by side."""
    first = reports[0]
    shared = {name: value for name, value in first.settings.items() if _is_shared(name, reports)}
    own = [{name: value for name, value in report.settings.items() if name not in shared} for report in reports]
    return render(
        Path(__file__).with_name("report.txt.jinja"),
        {"label": label_of, "interval": _with_interval, "cells": _cells},
        reports=reports,
        worst=worst,
        labels=setting_labels(reports),
        sources=(*SOURCES, GIVEN),
        added_metrics=[name for name in first.figures if name not in (*METRICS, GIVEN) or name == "reconstruction"],
        pseudo_metrics=dict.fromkeys(name for report in reports for name in report.correlations),
        signatures=map(signature_of, [shared, *own] if len(reports) > 1 else [shared]),
    )


def _is_shared(setting: str, reports: Sequence[Report]) -> bool:
    return len({str(report.settings.get(setting)) for report in reports}) == 1


def _with_interval(figure: Figure | None, digits: int = 1) -> str:
    if figure is None:
        return ""
    bounds = "" if figure.low is None else f" [{figure.low:.{digits}f}, {figure.high:.{digits}f}]"
    return f"{figure.value:.{digits}f}{bounds}"


def _cells(figures: Figures, names: Sequence[str]) -> str:
    return " | ".join(f"{figures[name].value:.1f}" if name in figures else "" for name in names)
