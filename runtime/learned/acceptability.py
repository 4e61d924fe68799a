"""The light acceptability classifier. It looks at each seam between two words, and a text is as bad as its worst."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random
from statistics import fmean, pstdev
from typing import Literal

from pydantic import ValidationError

from ...compiler.domain import Domain
from ...compiler.spec.bundle import Part, Words
from ...dsl.diagnostics import Span, fault
from ...dsl.mr import MR
from ..files import read_text, write_text
from .faults import FaultMaker
from .linear import Linear, fit_linear
from .wording import forms_of, template_lessons

REFITTED = "acceptability.json"  # in a student's folder
FEWEST_EXAMPLES = 20
_MOST_TEXTS = 1_500
_FOLDS = 3
_FAULTY_TEXTS = 2_000
_DEVIATIONS = 3.0
# One author's examples are more alike than right texts are, so the held-out ones alone would set the limit too low.
_LOWEST_LIMIT = 2.8
_WORD_CLASSES = ("articles", "determiners", "prepositions", "auxiliaries", "subjects", "negators")
_JOINERS = ("additives", "alternatives", "contrasts")

Seam = tuple[str, str, str, str]  # two words on each side


def seams_of(forms: Sequence[str]) -> list[Seam]:
    padded = ["^", "^", *forms, "$", "$"]
    return list(zip(padded, padded[1:], padded[2:], padded[3:], strict=False))


def _tags(words: Words) -> dict[str, str]:
    tags = {word.casefold(): word.casefold() for word in words.function}
    tags |= {word.casefold(): "JOINER" for name in _JOINERS for word in getattr(words, name)}
    return tags | {word.casefold(): name.upper() for name in _WORD_CLASSES for word in getattr(words, name)}


def _features(seam: Seam, tags: dict[str, str]) -> dict[str, float]:
    """Returns mostly word classes: a hundred examples can't tell a wrong pair of content words from a new one."""
    a, b, c, d = [tags.get(word) or _open_class(word) for word in seam]
    left, right = [word if word in tags else _open_class(word) for word in seam[1:3]]
    pairs = [f"{b}|{c}", f"{left}|{c}", f"{b}|{right}", f"{left}|{right}", f"={seam[1]}|{seam[2]}"]
    if b == c == "VALUE":  # small models run values together; some slots may stand beside another, and some never
        pairs += [f"={seam[1]}|", f"=|{seam[2]}"]
    return dict.fromkeys([*pairs, f"{a} {b}|{c}", f"{b}|{c} {d}"], 1.0)


def _open_class(word: str) -> str:
    return "VALUE" if word[1:] and word[0] == "<" else "WORD" if word.isalpha() else word


class LightAcceptability(Part):
    format: Literal[1] = 1
    model: Linear
    tags: dict[str, str]
    limit: float  # a seam whose log-odds of being faulty are above this fails its text

    def risks(self, seams: Iterable[Seam]) -> list[float]:
        return [self.model.logits(_features(seam, self.tags))["wrong"] for seam in seams]


def fit_acceptability(
    domain: Domain, right: Iterable[tuple[MR, str]] = (), wrong: Iterable[tuple[MR, str]] = ()
) -> LightAcceptability:
    """Learns from the examples, the templates and `right`, against synthetic faults and `wrong`.

    The limit is set above the risk of right texts that were held out, so that a new right text seldom reaches it.
    """
    tags = _tags(domain.bundle.words)
    texts = _drawn(domain, [(example.mr, example.text) for example in domain.examples]) + _drawn(domain, list(right))
    templates, faulty = _drawn(domain, template_lessons(domain, 8, 100)), _drawn(domain, list(wrong))
    held_out: list[float] = []
    for fold in range(_FOLDS):
        fitted = _fit([text for index, text in enumerate(texts) if index % _FOLDS != fold] + templates, faulty, tags)
        held_out += [max(fitted.risks(seams_of(text))) for text in texts[fold::_FOLDS]]
    limit = max(sorted(held_out)[len(held_out) * 199 // 200], fmean(held_out) + _DEVIATIONS * pstdev(held_out))
    return _fit(texts + templates, faulty, tags).model_copy(update={"limit": max(limit, _LOWEST_LIMIT)})


def _drawn(domain: Domain, texts: list[tuple[MR, str]]) -> list[list[str]]:
    """Returns a sample with each wording once, or a held-out text would be among those learned from."""
    drawn = Random(0).sample(texts, min(len(texts), _MOST_TEXTS))
    return [list(forms) for forms in dict.fromkeys(tuple(forms_of(domain, mr, text)) for mr, text in drawn)]


def _fit(texts: list[list[str]], faulty: list[list[str]], tags: dict[str, str]) -> LightAcceptability:
    right = dict.fromkeys(seam for text in texts for seam in seams_of(text))
    maker, wrong = FaultMaker(texts), [seam for text in faulty for seam in seams_of(text)]
    for text in texts * (1 + _FAULTY_TEXTS // len(texts)):
        if made := maker.faulty(text):
            seams = seams_of(made.words)
            wrong += [seams[at] for at in made.seams]
    wrong = [seam for seam in wrong if seam not in right]
    weights = [1.0] * len(right) + [len(right) / max(1, len(wrong))] * len(wrong)
    features = [_features(seam, tags) for seam in [*right, *wrong]]
    model = fit_linear(features, ["right"] * len(right) + ["wrong"] * len(wrong), weights, 0.5)
    return LightAcceptability(model=model, tags=tags, limit=0)


def write_acceptability(classifier: LightAcceptability, student: Path) -> None:
    write_text(student / REFITTED, classifier.model_dump_json())


def read_acceptability(student: Path) -> LightAcceptability:
    path = student / REFITTED
    try:
        return LightAcceptability.model_validate_json(read_text(path))
    except ValidationError:
        message = "this is not an acceptability classifier that this nlgc can read"
        raise fault("bad-classifier", message, Span(str(path)), "train it again") from None
