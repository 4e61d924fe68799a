"""Turns the model's scores, and the rules' doubts, into problems."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cache, lru_cache
from typing import NamedTuple

from ...compiler.checks.checker import Checker
from ...compiler.premise import Premise
from ...compiler.verdicts import Problem
from ...dsl.mr import MR
from ..pretrained import explained
from .cross_encoder import BASE, MAX_TOKENS, Assessment, CrossEncoder, Evidence, pool


class Bars(NamedTuple):
    """The logits from which a text is refused."""

    unsupported: float
    garbled: float
    omitted: float


# Set on the development cases. A doubt is evidence, so a text that raises one must clear a higher bar.
FAMILIAR = Bars(4, 1, 99)
DOUBTED = Bars(-1.5, 1, -1)
_MAY_OMIT = frozenset(["other-words", "connective", "act-cue", "unclear-negation", "mood"])


@cache
def shared_model() -> CrossEncoder:
    with explained(
        BASE, "the judge downloads it on first use; on a machine without a network, copy the HF_HOME folder"
    ):
        return CrossEncoder()


@lru_cache(maxsize=2048)
def assessment(template: str, text: str) -> Assessment:
    return shared_model().read(template, [text])[0]


def findings(checker: Checker, premise: Premise, mr: MR, text: str, doubts: list[Problem]) -> list[Problem]:
    """Returns what is wrong with `text`, which the model reads as `premise`. That settles the other `doubts`."""
    if premise.text == premise.template:
        return []
    scores, end = assessment(premise.template, premise.text), (len(text), len(text))
    if scores.too_long:
        return [Problem("length", f"the judge reads at most {MAX_TOKENS} tokens of template and text", end)]
    bars, missing = DOUBTED if doubts else FAMILIAR, [doubt for doubt in doubts if doubt.rule in _MAY_OMIT]
    problems = []
    if scores.unsupported.logit >= bars.unsupported:
        span = _span_in(text, premise.text, scores.unsupported)
        problems.append(Problem("addition", f"`{text[slice(*span)]}` adds to the meaning, or changes it", span))
        problems += [doubt for doubt in doubts if doubt.rule != "new-word"]
    if scores.garbled.logit >= bars.garbled:
        span = _span_in(text, premise.text, scores.garbled)
        problems.append(Problem("garbled", f"the wording is broken at `{text[slice(*span)]}`", span))
    omitted = pool([*_required(checker, premise, scores.omitted_tokens)])
    if omitted.logit >= (DOUBTED if missing else FAMILIAR).omitted:
        template = checker.expect(mr).template
        words = template[slice(*_span_in(template, premise.template, omitted))]
        problems += missing or [Problem("omission", f"the template's `{words}` is left out", end)]
    return list(dict.fromkeys(problems))


def _required(checker: Checker, premise: Premise, tokens: tuple[Evidence, ...]) -> Iterator[Evidence]:
    """Yields the template's tokens, less those of the values that may go unsaid and do, and the word before each."""
    expectation = checker.expect(premise.mr)
    template, said = expectation.template_reading, {fact.name for fact in expectation.read(premise.text).said}
    spans = [
        (template.items[max(0, mention.index - 1)].start, mention.end)
        for mention in template.mentions
        if mention.facts and not any(fact.required or fact.name in said for fact in mention.facts)
    ]
    return (token for token in tokens if not any(start <= token.start < end for start, end in spans))


def _span_in(text: str, shown: str, evidence: Evidence) -> tuple[int, int]:
    """Returns the span of `text` that stands where the evidence does in `shown`, its twin with other values."""
    blocks = SequenceMatcher(None, shown, text).get_opcodes()
    starts = (b + (evidence.start - a) * (tag == "equal") for tag, a, z, b, _ in blocks if evidence.start < z)
    ends = (y - (z - evidence.end) * (tag == "equal") for tag, _, z, _, y in blocks if evidence.end <= z)
    return (start := next(starts, 0)), max(start, next(ends, len(text)))
