"""Chooses the examples, and the stand-in values that are in none of them.

Examples are the model's shots, and the checks learn from them what is harmless. So a pair is kept only if the spec,
with no examples at all, accounts for each of its words.
"""

import re
from collections import Counter
from collections.abc import Iterator

from ...compiler.checks.reading import Reading
from ...compiler.checks.scanner import PUNCTUATION, Item
from ...compiler.domain import Domain
from ...dsl.mr import acts_of
from .alignment import Aligned, is_question, search, written
from .pairs import TextPair
from .statements import listed, todo
from .structure import SlotDraft
from .wording import Wording

MOST_EXAMPLES = 120
_MOST_OF_A_KIND = 12
_MOOD_RATIO = 0.6  # to the act's usual mood; a rarer one is likely a mislabelled act
_REPEAT_GAIN = 0.4  # below a half, so that a new feature outweighs two that are shown once
_SAMPLES = 3
_MOST_CANDIDATES = 200  # of a slot's commonest values; each is searched for in all examples

_ILL_FORMED = "are ill-formed"
_REASONS = {
    **dict.fromkeys(["omission", "value"], "leave out or change a value"),
    **dict.fromkeys(["polarity", "binding", "contradiction"], "contradict the MR, or blur which slot is meant"),
    "addition": "say something that the MR does not",
    "act": "do not read as their act",
}


def faults_of(texts: list[Aligned], studied: list[Aligned], domain: Domain, wording: Wording) -> dict[Aligned, str]:
    """Returns why each text can't be an example, or "". `domain` is the spec without examples."""
    moods = Counter((_acts(text), _asks(text)) for text in studied)

    def fault(text: Aligned) -> str:
        _, mr, answer = text.pair
        said = {(leaf.slot, leaf.value) for leaf in text.said}
        if any(leaf.required and not leaf.special and (leaf.slot, leaf.value) not in said for leaf in text.leaves):
            return _REASONS["omission"]  # known already, and checking takes most of the time
        for problem in domain.checker.check(mr, answer).problems:
            # An example is there to show known words in a new order, and whether a word such as "was" is right.
            is_sentence = answer[: problem.span[1]].endswith((".", "!"))
            is_marked = set(answer[slice(*problem.span)].lower().split()) <= set(domain.bundle.words.marked)
            if problem.kind not in ("garbled", "act") and not (
                problem.kind == "addition" and (is_sentence or is_marked)
            ):
                return _REASONS.get(problem.kind, _ILL_FORMED)
        reading = domain.checker.expect(mr).read(answer)
        if any(_is_bare_list(sentence, reading) for sentence in reading.sentences):
            return _ILL_FORMED
        if any(search(wording, "garbled", sentence) is not None for sentence in text.sentences):
            return _ILL_FORMED
        is_usual = moods[_acts(text), _asks(text)] >= _MOOD_RATIO * moods[_acts(text), not _asks(text)]
        return "" if is_usual else _REASONS["act"]

    return {text: fault(text) for text in texts}


def _is_bare_list(sentence: list[Item], reading: Reading) -> bool:
    """Returns whether it has several values and no word that could be a verb: "Today, no rain, in Napa"."""
    lexicon, words = reading.lexicon, {word for item in sentence for word in item.key.split()}
    others = {item.key for item in sentence if not item.hits} - PUNCTUATION - lexicon.tokenizer.function
    has_verb = others or words & (lexicon.auxiliaries | lexicon.subjects)
    return not has_verb and sum(bool(item.hits) for item in sentence) > 1


def failing(texts: list[Aligned], domain: Domain) -> dict[Aligned, str]:
    """Returns those that fail although `domain` has them as its examples, each with the reason."""
    verdicts = {text: domain.checker.check(text.pair.mr, text.pair.text) for text in texts}
    return {text: _REASONS.get(v.problems[0].kind, _ILL_FORMED) for text, v in verdicts.items() if not v.ok}


def excerpts_of(text: Aligned) -> Iterator[Aligned]:
    """Yields each act with the sentences that say its values, and without the chat around them."""
    for piece in text.pieces:
        asks = any(leaf.special == "asked" for leaf in piece.leaves)
        kept = [s for s in piece.sentences if s not in piece.valueless or (asks and is_question(s))]
        if kept and len(kept) < len(text.sentences):
            pair = TextPair(text.pair.line, (piece.act,), " ".join(map(written, kept)))
            yield Aligned(pair, [leaf._replace(act=0) for leaf in piece.leaves], kept)


def _acts(text: Aligned) -> frozenset[str]:
    return frozenset(act.name for act in acts_of(text.pair.mr))


def _asks(text: Aligned) -> bool:
    return any(map(is_question, text.sentences))


def covering(texts: list[Aligned]) -> list[Aligned]:
    """Returns as few as show each act with each of its slots several times, and each slot in each of its forms."""
    left = {
        text: (_acts(text), _features(text))
        for text in {(text.pair.mr, text.pair.text): text for text in texts}.values()
    }
    gains = {feature: 1.0 for _, features in left.values() for feature in features}
    kinds, chosen = Counter[frozenset[str]](), []
    while left and len(chosen) < MOST_EXAMPLES:
        best = max(left, key=lambda text: sum(map(gains.__getitem__, left[text][1])) / len(left[text][0]))
        acts, features = left.pop(best)
        chosen.append(best)
        gains |= {feature: gains[feature] * _REPEAT_GAIN for feature in features}
        kinds[acts] += 1
        if kinds[acts] == _MOST_OF_A_KIND:
            left = {text: found for text, found in left.items() if found[0] != acts}
    return sorted(chosen, key=lambda text: (len(_acts(text)), sorted(_acts(text)), text.pair.line))


def _features(text: Aligned) -> list[tuple[str, ...]]:
    acts = [act.name for act in acts_of(text.pair.mr)]
    forms = [(leaf.slot, leaf.special, str(leaf.value is False)) for leaf in text.leaves]
    return sorted({*((act,) for act in acts), *((acts[leaf.act], leaf.slot) for leaf in text.leaves), *forms})


def sample_lines(slot: SlotDraft, examples: list[Aligned], wording: Wording) -> list[str]:
    """Returns stand-ins that are in no example, since a model would copy that example's facts."""
    if slot.mode != "delex":
        return []
    shown = " ".join(["", *(unit.key for text in examples for unit in text.units), ""])
    words = {key for text in examples for key in text.words}
    seen = [value for value, _ in slot.values.most_common(_MOST_CANDIDATES) if value.strip() and value.isprintable()]
    # Only the last digit changes, so that a time stays a time.
    made = [re.sub(r"\d(?=\D*$)", digit, value) for value in seen[:_SAMPLES] for digit in "456789"]
    values = [value for value in dict.fromkeys(seen + made) if f" {wording.key(value)} " not in shown]
    values = [value for value in values if slot.type != "number" or (value[-1:].isdigit() and value not in ("0", "1"))]

    def rank(value: str) -> tuple[bool, bool, bool]:
        """Puts seen, plain and short values first. A model picks apart "Thai Time Restaurant"."""
        keys = wording.key(value).split()
        return value not in slot.values, len(keys) > 1 and not words.isdisjoint(keys), len(keys) > 3

    samples = listed("sample", sorted(values, key=rank)[:_SAMPLES])
    return ["delex", *(samples or todo("every value is in an example; add a `sample` that is in none"))]
