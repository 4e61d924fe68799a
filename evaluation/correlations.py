"""How well each pseudo-metric follows slot accuracy (Ramirez et al. 2023, Table 12)."""

from collections.abc import Sequence
from typing import Any

from ..runtime.assembly import Runtime
from ..runtime.candidates import as_shown
from .estimates import Figure
from .records import Record

_NAMES = ("pbleu", "pbbleu", "pbertscore precision", "pbertscore recall", "pbertscore f1")


def correlations(runtime: Runtime, records: Sequence[Record]) -> dict[str, Figure]:
    """Returns Pearson's r over the distinct candidates, less the metrics for which either side never varies."""
    from scipy.stats import pearsonr

    accuracies, rows, scorers = [], [], runtime.scorers
    for record in records:
        if record.candidates:
            shown, texts = as_shown(scorers, runtime.request(record.mr), record.candidates)
            mr = shown.lexicalized
            accuracies += [scored.verdict.slot_accuracy for scored in texts]
            pairs = zip(scorers.scorer("pbleu")(mr, texts), scorers.similarities(mr, texts), strict=True)
            rows += [(pbleu, alike.beyond_bleu, *alike.bertscore) for pbleu, alike in pairs]
    figures = {}
    for name, column in zip(_NAMES, zip(*rows, strict=True), strict=False):
        if len(set(column)) > 1 and len(set(accuracies)) > 1:
            pearson: Any = pearsonr(accuracies, column)
            figures[name] = Figure(float(pearson.statistic), *map(float, pearson.confidence_interval()))
    return figures
