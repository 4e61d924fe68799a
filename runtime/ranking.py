"""Orders candidates by a ranker config."""

from collections.abc import Mapping, Sequence
from math import prod
from typing import NamedTuple

from ..compiler.spec.bundle import Ranker, RankStep

# What `act` means on its own in a priority chain: 1 if classed as the wanted act, 0.5 if as `other`, else 0.
ACT_CLASS = "act_class"
SAFETY = "safety"  # the familiarity of a small model's text, which comes before the ranker's own steps


class Ranking(NamedTuple):
    order: list[int]  # indices, the best first
    decided_by: str  # the step at which one candidate was left, or nothing after a tie


def scorers_of(ranker: Ranker) -> list[str]:
    return list(dict.fromkeys(name for step in ranker.steps for name in step.scorers))


def rank(scores: Sequence[Mapping[str, float]], ranker: Ranker) -> Ranking:
    remaining, order, decisions = list(range(len(scores))), [], []
    while remaining:
        best, decided_by = _best(remaining, scores, ranker)
        remaining.remove(best)
        order.append(best)
        decisions.append(decided_by)
    return Ranking(order, decisions[0] if len(order) > 1 else "")


def _best(contenders: list[int], scores: Sequence[Mapping[str, float]], ranker: Ranker) -> tuple[int, str]:
    for step in ranker.steps:
        values = {index: _value(scores[index], step, len(ranker.steps) > 1) for index in contenders}
        least = max(values.values()) - step.tolerance
        contenders = sorted((index for index in contenders if values[index] >= least), key=lambda index: -values[index])
        if len(contenders) == 1:
            return contenders[0], " * ".join(step.scorers)
    return contenders[0], ""


def _value(scores: Mapping[str, float], step: RankStep, in_chain: bool) -> float:
    if in_chain and step.scorers == ["act"]:
        return scores[ACT_CLASS]
    return prod(scores[name] for name in step.scorers)
