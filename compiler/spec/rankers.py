"""Ranker configs: the presets of Ramirez et al. (Table 4), and an author's own products and priority chains."""

from .bundle import Ranker, RankStep

SCORERS = ("act", "slots", "pbleu", "pbbleu", "pbertscore", "fluency", "acceptability", "familiarity")
DEFAULT_RANKER = "rf2_da"
PRESETS = {
    "rf1": [["act", "slots", "fluency"]],
    "rf2": [["act", "slots", "pbleu", "fluency"]],
    "rf2_da": [["act"], ["slots"], ["pbleu"], ["fluency"]],
    "rf3": [["act", "pbbleu", "fluency"]],
    "rf4": [["pbbleu"]],
    "rf5": [["pbleu"]],
}


def preset(name: str) -> Ranker:
    return Ranker(name=name, steps=[RankStep(scorers=scorers) for scorers in PRESETS[name]])


def ranker_of(steps: list[RankStep]) -> Ranker:
    if len(steps) == 1 and len(steps[0].scorers) == 1 and steps[0].scorers[0] in PRESETS:
        return preset(steps[0].scorers[0])
    names = [" * ".join(step.scorers) + (f" within {step.tolerance:g}" if step.tolerance else "") for step in steps]
    return Ranker(name=" > ".join(names), steps=steps)
