"""Chooses the examples.

Examples are the model's shots, and the checks learn from them what is harmless. So a pair is kept only if the spec,
with no examples at all, accounts for each of its words.
"""

from collections import Counter
from collections.abc import Iterator
from heapq import heapify, heappop, heappush
from typing import NamedTuple

from ...compiler.checks.sentences import is_fragment, sentences_of
from ...compiler.domain import Domain
from ...compiler.verdicts import Problem
from ...dsl.diagnostics import NlgcError
from ...dsl.mr import Special, acts_of
from .alignment import Aligned, is_question, pieces_of
from .pairs import Pair
from .sentences import is_garbled
from .study import Study

_MOST_OF_A_KIND = 12
_MOST_EXAMPLES = 120

_REASONS = {
    "omission": "leave out or change a value",
    "value": "leave out or change a value",
    "polarity": "contradict the MR, or blur which slot is meant",
    "binding": "contradict the MR, or blur which slot is meant",
    "contradiction": "contradict the MR, or blur which slot is meant",
    "addition": "say something that the MR does not",
    "act": "do not read as their act",
}
_ILL_FORMED = "are ill-formed"
_MISFIT = "have an MR that does not fit the others"


class Sifted(NamedTuple):
    clean: list[Aligned]
    dropped: Counter[str]  # by reason
    excerpts: list[Aligned]  # the clean parts of dropped texts


def sift(study: Study, domain: Domain) -> Sifted:
    """`domain` is the spec without examples."""
    moods = _moods(study)
    faults = {text: _fault(study, domain, text, moods) for text in study.texts}
    clean = [text for text, reason in faults.items() if not reason]
    dropped = Counter(filter(None, faults.values()))
    if len(clean) >= _MOST_EXAMPLES * 2:
        return Sifted(clean, dropped, [])
    excerpts = [study.aligned(pair) for text, reason in faults.items() if reason for pair in _excerpts(text)]
    moods |= {(_acts(text), _asks(text)) for text in excerpts if all(acts != _acts(text) for acts, _ in moods)}
    return Sifted(clean, dropped, [text for text in excerpts if not _fault(study, domain, text, moods)])


def _excerpts(text: Aligned) -> Iterator[Pair]:
    """Each act with the sentences that say its values, and without the chat around them."""
    for act, piece in zip(acts_of(text.pair.mr), pieces_of(text), strict=True):
        asks = any(leaf.value is Special.ASKED for leaf in piece.leaves)
        kept = [s for s in piece.sentences if s not in piece.spare or (asks and is_question(s))]
        if kept and len(kept) < len(text.sentences):
            written = " ".join(text.pair.text[sentence[0].start : sentence[-1].end] for sentence in kept)
            yield Pair(text.pair.line, (act,), written, None)


def _acts(text: Aligned) -> frozenset[str]:
    return frozenset(act.name for act in acts_of(text.pair.mr))


def _asks(text: Aligned) -> bool:
    return any(map(is_question, text.sentences))


def _moods(study: Study) -> set[tuple[frozenset[str], bool]]:
    """The acts that are often enough questions, or statements, for an example to be one."""
    counts = Counter((_acts(text), _asks(text)) for text in study.texts)
    return {(acts, asks) for (acts, asks), count in counts.items() if count >= counts[acts, not asks] * 0.6}


def _fault(study: Study, domain: Domain, text: Aligned, moods: set[tuple[frozenset[str], bool]]) -> str:
    try:
        mr, written = domain.read(text.pair.mr), text.pair.text
    except NlgcError:
        return _MISFIT
    for problem in domain.checker.check(mr, written).problems:
        if not (_is_arrangement(problem, written) or _is_marked(problem, written, domain)):
            return _REASONS.get(problem.kind, _ILL_FORMED)
    reading = domain.checker.expect(mr).read(written)
    if any(is_fragment(sentence, reading) for sentence in sentences_of(reading)):
        return _ILL_FORMED
    if any(is_garbled(study, sentence) for sentence in text.sentences):
        return _ILL_FORMED
    return "" if (_acts(text), _asks(text)) in moods else _REASONS["act"]


def _is_arrangement(problem: Problem, text: str) -> bool:
    """Whether it may only be that known words stand in a new order, which is what an example is there to show."""
    whole_sentence = text[: problem.span[1]].endswith((".", "!"))
    return problem.kind in ("garbled", "act") or (problem.kind == "addition" and whole_sentence)


def _is_marked(problem: Problem, text: str, domain: Domain) -> bool:
    """Whether it adds only a word like "was", which is right or wrong by domain: only its texts can show which."""
    words = domain.checker.tokenizer.key(text[slice(*problem.span)]).split()
    return problem.kind == "addition" and all(word in domain.bundle.words.marked for word in words)


def failing(texts: list[Aligned], domain: Domain) -> dict[Aligned, str]:
    """Those that fail although `domain` has them as its examples, each with the reason."""
    verdicts = {text: domain.checker.check(domain.read(text.pair.mr), text.pair.text) for text in texts}
    return {text: _REASONS.get(v.problems[0].kind, _ILL_FORMED) for text, v in verdicts.items() if not v.ok}


def covering(texts: list[Aligned]) -> list[Aligned]:
    """As few as show each act with each of its slots several times, and each slot in each of its forms."""
    texts = list({(text.pair.mr, text.pair.text): text for text in texts}.values())
    features = {text: _features(text) for text in texts}
    shown, kinds, chosen = Counter[tuple[str, ...]](), Counter[frozenset[str]](), []

    def gain(text: Aligned) -> float:
        return sum(0.4 ** shown[feature] for feature in features[text]) / len(_acts(text))

    # A gain only falls, so a stale one is an upper bound.
    queue = [(-gain(text), index) for index, text in enumerate(texts)]
    heapify(queue)
    while queue and len(chosen) < _MOST_EXAMPLES:
        bound, index = heappop(queue)
        text = texts[index]
        if gain(text) < -bound:
            heappush(queue, (-gain(text), index))
        elif kinds[_acts(text)] < _MOST_OF_A_KIND:
            chosen.append(text)
            kinds[_acts(text)] += 1
            shown.update(features[text])
    return sorted(chosen, key=lambda text: (len(_acts(text)), sorted(_acts(text)), text.pair.line))


def _features(text: Aligned) -> list[tuple[str, ...]]:
    acts = [act.name for act in acts_of(text.pair.mr)]
    forms = [(leaf.slot, "" if type(leaf.value) is str else str(leaf.value)) for leaf in text.leaves]
    return list(
        dict.fromkeys([*((act,) for act in acts), *((acts[leaf.act], leaf.slot) for leaf in text.leaves), *forms])
    )
