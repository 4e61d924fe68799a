"""Figures with 95% confidence intervals. The MR is the unit: the texts of one MR are not independent."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from sacrebleu import BLEU, __version__
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

RESAMPLES = 1_000
BLEU_SIGNATURE = f"sacreBLEU nrefs:var|case:lc|eff:no|tok:13a|smooth:exp|version:{__version__}"


class Figure(NamedTuple):
    value: float
    low: float | None = None
    high: float | None = None


def share(hits: Sequence[float]) -> Figure:
    """Returns a percentage with Wilson's interval, which unlike the bootstrap's stays open at 0 and 100."""
    count, mean, z = len(hits), float(np.mean(hits)), 1.959964
    middle, reach = mean + z * z / (2 * count), z * (mean * (1 - mean) / count + (z / (2 * count)) ** 2) ** 0.5
    scale = 100 / (1 + z * z / count)
    return Figure(100 * mean, max(0.0, (middle - reach) * scale), min(100.0, (middle + reach) * scale))


def bootstrap(rows: Sequence[Sequence[float]], measure: Callable[[list[float]], float]) -> Figure:
    """Returns `measure` of the column sums of `rows`, one for each MR, with a percentile bootstrap interval."""
    table, random = np.array(rows, dtype=float), np.random.default_rng(0)
    draws = (np.bincount(random.integers(len(table), size=len(table)), minlength=len(table)) for _ in range(RESAMPLES))
    low, high = np.percentile([measure((counts @ table).tolist()) for counts in draws], [2.5, 97.5])
    return Figure(measure(table.sum(0).tolist()), float(low), float(high))


def ratio(pairs: Sequence[tuple[float, float]]) -> Figure:
    """Returns the sum of the first numbers, as a percentage of the sum of the second."""
    return bootstrap(pairs, lambda sums: 100 * sums[0] / sums[1] if sums[1] else 0.0)


def complement(figure: Figure) -> Figure:
    value, low, high = figure
    return Figure(100 - value, None if high is None else 100 - high, None if low is None else 100 - low)


def bleu(texts: Iterable[tuple[str, Sequence[str]]]) -> Figure | None:
    """Returns the corpus BLEU of the texts that come with references, or None if none does."""

    def score(sums: list[float]) -> float:
        whole = [round(number) for number in sums]
        return BLEU.compute_bleu(whole[:4], whole[4:8], whole[8], whole[9], "exp").score

    metric = BLEU(lowercase=True, effective_order=True)  # some corpora's references have no case
    scores = [metric.sentence_score(text, references) for text, references in texts if references]
    return bootstrap([[*s.counts, *s.totals, s.sys_len, s.ref_len] for s in scores], score) if scores else None


def distinct(texts: Sequence[str], n: int) -> Figure:
    """Returns the percentage of the texts' n-grams that are different."""
    tokenize = Tokenizer13a()
    words = [tokenize(text.lower()).split() for text in texts]
    grams = [tuple(text[at : at + n]) for text in words for at in range(len(text) - n + 1)]
    return Figure(100 * len(set(grams)) / max(1, len(grams)))
