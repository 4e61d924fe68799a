"""Chooses, among sentences of the texts, one that can serve as a template: typical, short, and free of added facts."""

from collections import Counter
from statistics import mean

from .alignment import Aligned, Sentence, Unit, frequencies, search, written
from .cues import SlotWords
from .statements import escaped
from .structure import Slots
from .wording import Wording

_MOST_COMPARED = 200  # bounds the time for an act with many texts


def with_risks(texts: list[Aligned], slots: Slots, words: dict[str, SlotWords], wording: Wording) -> list[Aligned]:
    """Tags as `specific` the words that could make a sentence untrue of another MR, and as `rare` a possible typo."""
    used = frequencies(texts)
    barred = wording.keys(value for slot in slots.values() for value in slot.values)
    barred |= wording.content_keys(cue for own in words.values() for cue in own.cues)

    def tagged(sentence: Sentence, at: int) -> Unit:
        unit = sentence[at]
        is_name = at > 0 and unit.text[:1].isupper() and not unit.has("speaker")
        is_slip = unit.has("progressive") and search(wording, "garbled", sentence) is not None
        if (
            is_name
            or is_slip
            or ((unit.key in barred or unit.has("claim", "number")) and not unit.has("plain", "thing"))
        ):
            return unit.tagged("specific")
        return (
            unit.tagged("rare")
            if unit.has("content") and used[unit.key] < 2 and not unit.has("plain", "polite")
            else unit
        )

    return [text.mapped(tagged) for text in texts]


def is_reusable(units: Sentence, own: set[str], *risks: str) -> bool:
    """Returns whether no word is `specific` or has one of the tags `risks`, apart from values and the `own` words."""
    return not any(unit.has("specific", *risks) and not unit.leaves and unit.key not in own for unit in units)


def typical(sentences: list[Sentence]) -> Sentence:
    """Returns the sentence whose words the others share most, if possible one without a rare word."""
    sentences = [sentence for sentence in sentences if sentence[0].has("pronoun") or not sentence[0].has("connective")][
        :_MOST_COMPARED
    ]
    counts = Counter(key for sentence in sentences for key in {unit.key for unit in sentence})

    def score(sentence: Sentence) -> tuple[bool, float]:
        keys = [unit.key for unit in sentence if unit.key[0].isalnum()] or [""]
        # A mild penalty below four words keeps a bare "Okay." from winning.
        return not any(unit.has("rare") for unit in sentence), mean(counts[k] for k in keys) * min(len(keys), 4) ** 0.25

    return max(sentences, key=score, default=())


def template_of(units: Sentence) -> str:
    text = escaped(written(units))
    return text[:1].upper() + text[1:]
