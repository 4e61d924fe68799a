"""Turns the model's scores, and the rules' doubts, into problems."""

from difflib import SequenceMatcher
from functools import cache, lru_cache

from ...compiler.checks.checker import Checker
from ...compiler.checks.reading import Reading
from ...compiler.premise import Premise
from ...compiler.verdicts import Problem
from ...dsl.mr import MR
from ..pretrained import explained
from .cross_encoder import BASE, MAX_TOKENS, Assessment, CrossEncoder, Evidence, pool


# The logits from which a text is refused, set on the development cases. What the rules doubt must clear a higher bar.
_UNSUPPORTED, _UNSUPPORTED_IN_DOUBT = 0.0, -5.5
_OMITTED, _OMITTED_IN_DOUBT = 1.0, -2.0
_GARBLED = 1.0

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


def findings(checker: Checker, premise: Premise, mr: MR, text: str, doubts: list[Problem]) -> list[Problem]:
    """Returns what is wrong with `text`, which the model reads as `premise`. That settles the other `doubts`."""
    if premise.text == premise.template:
        return []
    scores, end = assessment(premise.template, premise.text), (len(text), len(text))
    if scores.too_long:
        return [Problem("length", f"the judge reads at most {MAX_TOKENS} tokens of template and text", end)]
    expectation, problems = checker.expect(premise.mr), []
    reading, template = expectation.read(premise.text), expectation.template_reading
    if added := _unsupported(scores, reading, template, expectation.judge(premise.text).problems):
        start, stop = span = _span_in(text, premise.text, added)
        near = [d for d in doubts if d.rule not in ("new-word", "aside") and d.span[0] < stop and start < d.span[1]]
        problems += near or [Problem("addition", f"`{text[start:stop]}` may add to the meaning, or change it", span)]
    if scores.garbled.logit >= _GARBLED:
        span = _span_in(text, premise.text, scores.garbled)
        problems.append(Problem("garbled", f"the wording is broken at `{text[slice(*span)]}`", span))
    unsaid = [doubt for doubt in doubts if doubt.rule in ("other-words", "unclear-negation")]
    omitted = pool(_outside(scores.omitted_tokens, _accounted_for(reading, template)))
    if unsaid and omitted.logit >= _OMITTED_IN_DOUBT:
        problems += unsaid
    elif omitted.logit >= _OMITTED and not problems:
        whole = checker.expect(mr).template
        words = whole[slice(*_span_in(whole, premise.template, omitted))]
        problems.append(Problem("omission", f"the template's `{words}` is left out", end))
    return list(dict.fromkeys(problems))


def _unsupported(scores: Assessment, reading: Reading, template: Reading, doubts: list[Problem]) -> Evidence | None:
    """What the spec lists for the MR's slots, as a value's other name, a unit or an allowed word, is supported."""
    lexicon, slots = reading.lexicon, {fact.slot.name for fact in reading.facts}
    known = {item.key for item in template.items} | lexicon.tokenizer.function
    listed = [
        item.span
        for item in reading.items
        if item.key not in known
        and (
            any(fact.concrete for fact in item.facts)
            or slots & {*item.entry.allowed_with, *(item.entry.cues if item.key in lexicon.units else ())}
        )
    ]
    if (whole := pool(_outside(scores.unsupported_tokens, listed))).logit >= _UNSUPPORTED:
        return whole
    spans = [doubt.span for doubt in doubts if doubt.is_doubt and doubt.rule != "aside"]
    doubted = pool([token for token in scores.unsupported_tokens if _is_in(token, spans)])
    return doubted if doubted.logit >= _UNSUPPORTED_IN_DOUBT else None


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
