"""The scorers that a ranker can name."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from importlib.metadata import entry_points
from math import isfinite
from typing import TYPE_CHECKING

from ...compiler.realize.textualize import pseudo_reference
from ...compiler.spec.rankers import PRESETS, SCORERS
from ...dsl.diagnostics import fault, suggest
from ...dsl.mr import MR
from ..answers import Candidate
from ..judge import Judge
from ..ranking import ACT_CLASS, SAFETY
from .fluency import LanguageModel
from .similarity import Encoder, Similarity

if TYPE_CHECKING:
    from sacrebleu import BLEU

ENTRY_POINTS = "nlgc.scorers"

# Its candidates hold the stand-ins that the model saw, so no delexicalized value reaches a scorer.
Scorer = Callable[[MR, Sequence[Candidate]], Sequence[float]]

_added: dict[str, Scorer] = {}


def add_scorer(name: str, scorer: Scorer) -> None:
    """Lets any ranker in this process name `scorer`, which gives each text a number; higher is better."""
    if name in (*SCORERS, *PRESETS, ACT_CLASS, SAFETY):
        raise fault("bad-scorer", f"`{name}` is the name of a built-in scorer or ranker")
    _added[name] = scorer


def scorer_names() -> list[str]:
    """Returns the names of the built-in, added and installed scorers, without loading any."""
    return [*SCORERS, *_added, *entry_points(group=ENTRY_POINTS).names]


class Scorers:
    def __init__(self, judge: Judge) -> None:
        self.judge, self.domain = judge, judge.domain
        self.by_name: dict[str, Scorer] = {
            "slots": self._slots,
            "pbleu": self._pbleu,
            "pbbleu": lambda mr, texts: [alike.beyond_bleu for alike in self.similarities(mr, texts)],
            "pbertscore": lambda mr, texts: [alike.bertscore.f1 for alike in self.similarities(mr, texts)],
            "fluency": self._fluency,
            "acceptability": lambda mr, texts: [judge.learned.acceptability(mr, scored.text) for scored in texts],
            "familiarity": lambda mr, texts: [self.domain.checker.expect(mr).familiarity(s.text) for s in texts],
        }

    def score(self, mr: MR, texts: Sequence[Candidate], names: Iterable[str]) -> list[dict[str, float]]:
        scores: list[dict[str, float]] = [{} for _ in texts]
        for name in names:
            if name == "act":
                for row, scored in zip(scores, texts, strict=True):
                    row["act"], row[ACT_CLASS] = self.judge.learned.act_scores(mr, scored.text, scored.verdict)
                continue
            values = [float(value) for value in self.scorer(name)(mr, texts)]
            if len(values) != len(texts) or not all(map(isfinite, values)):
                raise fault("bad-scorer", f"scorer `{name}` must give one finite number for each text")
            for row, value in zip(scores, values, strict=True):
                row[name] = value
        return scores

    def scorer(self, name: str) -> Scorer:
        if scorer := self.by_name.get(name) or _added.get(name):
            return scorer
        for offered in entry_points(group=ENTRY_POINTS, name=name):
            return self.by_name.setdefault(name, offered.load())
        raise fault("unknown-scorer", f"there is no scorer `{name}`", hint=suggest(name, scorer_names()))

    def similarities(self, mr: MR, texts: Sequence[Candidate]) -> list[Similarity]:
        return self._encoder.compare(pseudo_reference(self.domain.values, mr), tuple(scored.text for scored in texts))

    def _slots(self, mr: MR, texts: Sequence[Candidate]) -> list[float]:
        """Returns slot accuracy. An optional value counts for a little, so that the fuller text wins a tie."""
        return [scored.verdict.slot_accuracy * 0.99**scored.verdict.unsaid_options for scored in texts]

    def _pbleu(self, mr: MR, texts: Sequence[Candidate]) -> list[float]:
        reference = [pseudo_reference(self.domain.values, mr)]
        return [self._bleu.sentence_score(scored.text, reference).score / 100 for scored in texts]

    def _fluency(self, mr: MR, texts: Sequence[Candidate]) -> list[float]:
        if self._language_model:
            return self._language_model.fluency([scored.text for scored in texts])
        # Where some texts have a likelihood, one without was cut off. Where none has, the backend can't tell.
        unknown = float(all(scored.likelihood is None for scored in texts))
        return [unknown if scored.likelihood is None else scored.likelihood for scored in texts]

    @cached_property
    def _bleu(self) -> "BLEU":
        from sacrebleu import BLEU

        return BLEU(lowercase=True, effective_order=True)

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self.domain.bundle.generate.encoder)

    @cached_property
    def _language_model(self) -> LanguageModel | None:
        return LanguageModel(name) if (name := self.domain.bundle.generate.fluency_model) else None
