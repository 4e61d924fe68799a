"""Turns the model's scores, and the rules' doubts, into problems."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from ...compiler.checks.checker import Checker, Expectation
from ...compiler.checks.reading import Reading
from ...compiler.premise import Premise
from ...compiler.verdicts import NEW_WORDING, Problem
from ...dsl.mr import MR
from ..pretrained import explained
from .cross_encoder import BASE, MAX_TOKENS, Assessment, CrossEncoder, Evidence, pool


class Bars(NamedTuple):
    """The logits from which a text is refused. What the rules doubt must clear a higher bar."""

    unsupported: float
    unsupported_in_doubt: float
    omitted: float
    omitted_in_doubt: float
    garbled: float


USUAL = Bars(0, -3.5, 1, -2, 2.5)  # set on the development and calibration cases
CAUTIOUS = Bars(-3.5, -6, -4, -4, -5.5)  # set on what a small LLM wrote
FAMILIAR = USUAL._replace(garbled=-4.2)  # for a small model's text, where the examples attest all of its phrasing

Span = tuple[int, int]


@cache
def shared_model() -> CrossEncoder:
    with explained(
        BASE, "the judge downloads it on first use; on a machine without a network, copy the HF_HOME folder"
    ):
        return CrossEncoder()


@lru_cache(maxsize=2048)
def assessment(template: str, text: str) -> Assessment:
    return shared_model().read(template, [text])[0]


def findings(checker: Checker, premise: Premise, mr: MR, text: str, doubts: list[Problem], bars: Bars) -> list[Problem]:
    """Returns what is wrong with `text`, which the model reads as `premise`. That settles the other `doubts`."""
    if premise.text == premise.template:
        return []
    scores, end = assessment(premise.template, premise.text), (len(text), len(text))
    if scores.too_long:
        return [Problem("length", f"the judge reads at most {MAX_TOKENS} tokens of template and text", end)]
    expectation, problems = checker.expect(premise.mr), []
    reading, template = expectation.read(premise.text), expectation.template_reading
    if added := _unsupported(scores, [*_listed(expectation, reading)], _doubted(expectation, reading), bars):
        start, stop = span = _span_in(text, premise.text, added)
        near = [d for d in doubts if d.rule not in NEW_WORDING and d.span[0] < stop and start < d.span[1]]
        problems += near or [Problem("addition", f"`{text[start:stop]}` may add to the meaning, or change it", span)]
    if scores.garbled.logit >= bars.garbled:
        span = _span_in(text, premise.text, scores.garbled)
        problems.append(Problem("garbled", f"the wording is broken at `{text[slice(*span)]}`", span))
    unsaid = [doubt for doubt in doubts if doubt.rule in ("other-words", "unclear-negation")]
    omitted = pool(_outside(scores.omitted_tokens, _accounted_for(reading, template)))
    if unsaid and omitted.logit >= bars.omitted_in_doubt:
        problems += unsaid
    elif omitted.logit >= bars.omitted and not problems:
        whole = checker.expect(mr).template
        words = whole[slice(*_span_in(whole, premise.template, omitted))]
        problems.append(Problem("omission", f"the template's `{words}` is left out", end))
    return list(dict.fromkeys(problems))


def _listed(expectation: Expectation, reading: Reading) -> Iterator[Span]:
    """Yields the words that the author vouches for, where the template has others."""
    lexicon, slots, items = reading.lexicon, {fact.slot.name for fact in reading.facts}, reading.items
    own = {item.key for item in expectation.template_reading.items}
    waivers = {fact.special for fact in reading.said} & {"dontcare"}
    for item in [item for item in items if item.entry.operator in waivers]:  # "in any", for "if you don't care"
        yield from (one.span for one in items[max(0, item.index - 1) : item.index + 1] if not one.hits)
    for item in [item for item in items if item.key not in own and item.key not in lexicon.tokenizer.function]:
        owners = {*item.entry.allowed_with, *(item.entry.cues if item.key in lexicon.units else ())}
        near = items[max(0, item.index - 1) : item.index + 2]
        following = next((one for one in items[item.index + 1 :] if one.key not in lexicon.articles), None)
        if any(fact.concrete for fact in item.facts) or slots & owners:  # a value's other name, or its slot's word
            yield item.span
        elif any(one.hits for one in near) and not (owners and item.licensed):
            continue
        elif any({*pairwise(one.key for one in near)} <= usage.pairs for usage in expectation.usages):
            yield from (one.span for one in near if not one.hits)  # as an example has it
        elif owners and item.licensed and not (following and following.hits):  # allowed, and it changes no value
            yield from (one.span for one in near if one is item or (one.key in own and not one.hits))


def _doubted(expectation: Expectation, reading: Reading) -> list[Span]:
    """Returns what the rules doubt, and each person whom the spec never names: that may change who does what."""
    spans = [doubt.span for doubt in expectation.judge(reading.text).problems if doubt.rule != "aside"]
    attested = {word for usage in expectation.usages for word, _ in usage.pairs}
    return spans + [item.span for item in reading.items if item.key in reading.lexicon.persons - attested]


def _unsupported(scores: Assessment, listed: list[Span], spans: list[Span], bars: Bars) -> Evidence | None:
    if (whole := pool(_outside(scores.unsupported_tokens, listed))).logit >= bars.unsupported:
        return whole
    doubted = pool([token for token in scores.unsupported_tokens if _is_in(token, spans)])
    return doubted if doubted.logit >= bars.unsupported_in_doubt else None


def _accounted_for(reading: Reading, template: Reading) -> list[Span]:
    """Returns the template's values that the rules found in the text, and the optional ones with the word before."""
    spans = []
    for mention in [mention for mention in template.mentions if mention.facts]:
        if reading.said.issuperset(mention.facts):
            spans.append(mention.span)
        elif not any(fact.required for fact in mention.facts):
            spans.append((template.items[max(0, mention.index - 1)].start, mention.end))
    return spans


def _outside(tokens: tuple[Evidence, ...], spans: list[Span]) -> list[Evidence]:
    return [token for token in tokens if not _is_in(token, spans)]


def _is_in(token: Evidence, spans: list[Span]) -> bool:
    return any(start <= token.start < end for start, end in spans)


def _span_in(text: str, shown: str, evidence: Evidence) -> Span:
    """Returns the span of `text` that stands where the evidence does in `shown`, its twin with other values."""
    blocks = SequenceMatcher(None, shown, text).get_opcodes()
    starts = (b + (evidence.start - a) * (tag == "equal") for tag, a, z, b, _ in blocks if evidence.start < z)
    ends = (y - (z - evidence.end) * (tag == "equal") for tag, _, z, _, y in blocks if evidence.end <= z)
    return (start := next(starts, 0)), max(start, next(ends, len(text)))
