"""The scorers that a ranker can name."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from ...compiler.checks import Verdict
from ...compiler.textualize import pseudo_reference
from ...dsl.diagnostics import fault, suggest
from ...dsl.mr import MR
from ..judge import Judge
from ..ranking import ACT_CLASS


class Scored(NamedTuple):
    """A text to score. It holds the stand-ins that the model saw, so no delexicalized value reaches a scorer."""

    text: str
    verdict: Verdict
    likelihood: float | None = None  # the mean probability of its tokens, by the model that wrote it


Scorer = Callable[[MR, Sequence[Scored]], Sequence[float]]


class Scorers:
    def __init__(self, judge: Judge) -> None:
        self.judge, self.domain = judge, judge.domain
        self.by_name: dict[str, Scorer] = {"slots": self._slots, "pbleu": self._pbleu, "fluency": self._fluency}

    def score(self, mr: MR, texts: Sequence[Scored], names: Iterable[str]) -> list[dict[str, float]]:
        scores: list[dict[str, float]] = [{} for _ in texts]
        for name in names:
            if name == "act":
                for row, scored in zip(scores, texts, strict=True):
                    row["act"], row[ACT_CLASS] = self.judge.act_scores(mr, scored.text, scored.verdict)
                continue
            if name not in self.by_name:
                raise fault(
                    "unknown-scorer", f"there is no scorer `{name}`", hint=suggest(name, ["act", *self.by_name])
                )
            for row, value in zip(scores, self.by_name[name](mr, texts), strict=True):
                row[name] = float(value)
        return scores

    def _slots(self, mr: MR, texts: Sequence[Scored]) -> list[float]:
        """Slot accuracy. A value that may go unsaid counts for a little, so that the fuller text wins a tie."""
        return [scored.verdict.slot_accuracy * 0.99**scored.verdict.unsaid_options for scored in texts]

    def _pbleu(self, mr: MR, texts: Sequence[Scored]) -> list[float]:
        reference = [pseudo_reference(self.domain, mr)]
        return [self._bleu.sentence_score(scored.text, reference).score / 100 for scored in texts]

    @cached_property
    def _bleu(self):  # noqa: ANN202
        from sacrebleu import BLEU

        return BLEU(lowercase=True, effective_order=True)

    def _fluency(self, mr: MR, texts: Sequence[Scored]) -> list[float]:
        return [1.0 if scored.likelihood is None else scored.likelihood for scored in texts]
