"""The light act classifier: word 1- and 2-grams of delexicalized text, with logistic regression."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from math import exp, log, sqrt
from random import Random
from typing import NamedTuple

from ...compiler.domain import Domain
from ...compiler.realize.textualize import data_line, pseudo_reference
from ...compiler.spec.bundle import Part
from ...dsl.mr import MR, acts_of
from .linear import Linear, fit_linear
from .wording import forms_of, template_lessons

# No act has this name, since a name can't hold brackets; a spec may well have an act called `other`.
OTHER = "(other)"
MAX_EXAMPLES = 20_000
_MOST_OTHERS = 150


class Lesson(NamedTuple):
    forms: list[str]
    act_class: str
    weight: float = 1.0


def class_of(domain: Domain, mr: MR) -> str | None:
    """Returns the class of the MR's act, or None if it has several: then each is judged by its cues."""
    acts = acts_of(mr)
    return domain.bundle.acts[acts[0].name].act_class if len(acts) == 1 else None


def act_lessons(domain: Domain, texts: Iterable[tuple[MR, str]]) -> list[Lesson]:
    """Returns the texts of single acts, the spec's template answers and cues, and made-up texts of no act."""
    single = [(mr, text, name) for mr, text in texts if (name := class_of(domain, mr))][:MAX_EXAMPLES]
    lessons = [Lesson(forms_of(domain, mr, text), name) for mr, text, name in single]
    templates = {
        (*forms_of(domain, mr, text),): name
        for mr, text in template_lessons(domain, 8, 50)
        if (name := class_of(domain, mr))
    }
    lessons += [Lesson(list(forms), name, 0.2) for forms, name in templates.items()]
    for act in domain.bundle.acts.values():
        lessons += [Lesson(cue.casefold().split(), act.act_class, 0.2) for cue in act.cues]
    random = Random(0)
    for mr, text, _ in random.sample(single, min(len(single), _MOST_OTHERS)):
        lessons.append(Lesson(_no_act(domain, mr, text, random), OTHER, 0.15))
    return lessons


def _no_act(domain: Domain, mr: MR, text: str, random: Random) -> list[str]:
    """Returns what a model writes when it misses the task: an echo of its input, or a heap of words."""
    if echo := random.choice([pseudo_reference, pseudo_reference, data_line, None]):
        return forms_of(domain, mr, echo(domain.values, mr) + random.choice(["", "."]))
    forms = forms_of(domain, mr, text)
    return random.sample(forms, len(forms) // 2)


def _grams(forms: Sequence[str]) -> set[str]:
    return {*forms, *(f"{first} {second}" for first, second in pairwise(["^", *forms, "$"]))}


def _features(forms: Sequence[str], rarity: Mapping[str, float]) -> dict[str, float]:
    features = {gram: rarity[gram] for gram in sorted(_grams(forms)) if gram in rarity}
    length = sqrt(sum([value * value for value in features.values()]))
    return {gram: value / length for gram, value in features.items()}


class LightActs(Part):
    model: Linear
    rarity: dict[str, float]  # inverse document frequency

    def probabilities(self, forms: Sequence[str]) -> dict[str, float]:
        logits = self.model.logits(_features(forms, self.rarity))
        most = max(logits.values())
        odds = {name: exp(logit - most) for name, logit in logits.items()}
        total = sum(odds.values())
        return {name: value / total for name, value in odds.items()}


def balanced(lessons: Sequence[Lesson]) -> list[float]:
    """Returns weights that lift a rare act halfway, on a log scale, to a common one."""
    totals = defaultdict[str, float](float)
    for lesson in lessons:
        totals[lesson.act_class] += lesson.weight
    mean = sum(totals.values()) / len(totals)
    return [lesson.weight * sqrt(mean / totals[lesson.act_class]) for lesson in lessons]


def fit_acts(lessons: Sequence[Lesson]) -> LightActs:
    counts = Counter(gram for lesson in lessons for gram in _grams(lesson.forms))
    fewest = 2 if len(lessons) > 2000 else 1
    rarity = {gram: round(1 + log(len(lessons) / count), 3) for gram, count in counts.items() if count >= fewest}
    features = [_features(lesson.forms, rarity) for lesson in lessons]
    model = fit_linear(features, [lesson.act_class for lesson in lessons], balanced(lessons), 30)
    return LightActs(model=model, rarity=rarity)
