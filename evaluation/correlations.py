"""How well each pseudo-metric follows slot accuracy (Ramirez et al. 2023, Table 12)."""

from collections.abc import Sequence
from math import atanh, sqrt, tanh
from statistics import StatisticsError, correlation

from ..runtime.assembly import Runtime
from ..runtime.candidates import as_shown
from .estimates import Figure
from .records import Record

_NAMES = ("pbleu", "pbbleu", "pbertscore precision", "pbertscore recall", "pbertscore f1")


def correlations(runtime: Runtime, records: Sequence[Record]) -> dict[str, Figure]:
    """Pearson's r over the distinct candidates. A metric is left out if it, or slot accuracy, never varies."""
    accuracies, rows, scorers = [], [], runtime.scorers
    for record in records:
        if record.candidates:
            shown, texts = as_shown(scorers, runtime.request(record.mr), record.candidates)
            mr = shown.lexicalized
            accuracies += [scored.verdict.slot_accuracy for scored in texts]
            pairs = zip(scorers.scorer("pbleu")(mr, texts), scorers.similarities(mr, texts), strict=True)
            rows += [(pbleu, alike.beyond_bleu, *alike.bertscore) for pbleu, alike in pairs]
    figures = {name: _pearson(accuracies, [row[column] for row in rows]) for column, name in enumerate(_NAMES)}
    return {name: figure for name, figure in figures.items() if figure}


def _pearson(first: list[float], second: list[float]) -> Figure | None:
    """With Fisher's interval."""
    try:
        r = correlation(first, second)
    except StatisticsError:
        return None
    if len(first) < 4 or abs(r) >= 1:
        return Figure(r)
    reach = 1.96 / sqrt(len(first) - 3)
    return Figure(r, tanh(atanh(r) - reach), tanh(atanh(r) + reach))
