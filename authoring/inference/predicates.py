"""What a slot says of its subject: "is near X", "serves X food". A list of these can follow a name or "that"."""

import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from .alignment import Sentence, grouped, is_question, lowered, search, shares_stem
from .cues import SlotWords
from .statements import escaped
from .structure import SlotDraft
from .wording import Wording

_AMOUNT = re.compile(r"\W?\d{1,4}(?:\.\d+)?(?: \w+)?")
_QUESTION_WEIGHT = 1 / 3  # against a statement, whose word order is more to be trusted
_TRUSTED_USES = 5  # so many are no slip; with fewer, a label that the texts state is safer
_MENTIONS_PER_USUAL = 5  # a wording is usual if one mention in this many has it


class Predicate(NamedTuple):
    verb: str  # as it stands after "to"
    before: str = ""
    after: str = ""

    def words(self, value: str) -> str:
        return " ".join(filter(None, [escaped(self.before), value, escaped(self.after)]))


def usual_predicate(
    slot: SlotDraft, words: SlotWords, mentions: list[tuple[Sentence, int]], wording: Wording
) -> Predicate | None:
    """Returns the wording that the texts use most, among those that could not be taken for another slot's."""
    found = [(predicate, s, at) for s, at in mentions if (predicate := _predicate_at(s, at, wording))]
    values = grouped((predicate.after, sentence[at].key) for predicate, sentence, at in found)
    counts: dict[Predicate, float] = defaultdict(float)
    for predicate, sentence, _ in found:
        counts[predicate] += _QUESTION_WEIGHT if is_question(sentence) else 1
    name, cues, scores = wording.content_keys(slot.label.split()), wording.keys(words.cues), {}
    own_words = wording.content_keys([*words.cues, *words.allow])
    has_digits = any(value[:1].isdigit() for value in slot.values)
    for predicate, count in counts.items():
        keys, after = wording.keys(" ".join(predicate).split()), wording.keys(predicate.after.split())
        named, own, usual = (
            bool(keys & name),
            bool(keys & own_words),
            count >= max(2, len(mentions) / _MENTIONS_PER_USUAL),
        )
        if words.needs_cue:
            marks = bool(keys & cues) and (own or not wording.verb_of(slot.label))
        else:
            marks = slot.type == "bool" or named or own + usual + (not has_digits) >= 2
        # "Puzzle solving" is no way to say every genre, and "leaves after" is not true of every time.
        general = not after or len(set(values[predicate.after])) > 1 or any(shares_stem(key, name) for key in after)
        trusted = usual or count >= _TRUSTED_USES or not slot.is_label_stated
        if marks and general and trusted and not any(wording.has(key, "relator") for key in keys - name):
            # Naming the slot outweighs the rest, which only tells a full phrase from a clipped one.
            has_article = any(wording.has(key, "article") for key in keys)
            scores[predicate] = count * (1 + 1.5 * named + 0.5 * has_article + 0.25 * own)
    return max(scores, key=scores.__getitem__, default=None)


def _predicate_at(sentence: Sentence, at: int, wording: Wording) -> Predicate | None:
    found = search(wording, "predicate", sentence, at)
    is_first = all(unit.slot != sentence[at].slot for unit in sentence[:at])
    if not found or not is_first or search(wording, "other_subject", sentence, at) is not None:
        return None
    before, after = [unit for unit in found["before"] if not unit.has("negator")], found["after"]
    opener = before[0].tags if before else frozenset()
    if found["verb"]:
        word = found["verb"][0]
        verb = wording.be if word.has("copula") else wording.have if word.has("owning") else wording.verb_of(word.key)
    elif opener & {"preposition", "relator", "participle"}:  # "in the north"
        verb = "" if "partitive" in opener else wording.be
    else:  # "a 9 hour battery"
        has_noun = after or any(unit.owner for unit in before)
        verb = wording.have if has_noun and (not before or "article" in opener) else ""
    if verb == wording.be and "progressive" in opener:
        verb, before = wording.verb_of(before[0].key), before[1:]
    elif verb == wording.be and "direction" in opener:
        verb = wording.go
    # "Support for" is a noun, "received good ratings" is active, and "like to suggest" is the speaker's.
    is_noun = "preposition" in opener and (verb == wording.have or wording.has(verb, "noun_too"))
    is_active = "past" in opener and len(before) == 1 and after
    is_infinitive = any(unit.has("direction") and following.owner for unit, following in pairwise(before))
    is_clause = after and after[-1].has("participle") and wording.verb_of(after[-1].key)
    is_gerund = before and before[0].has("progressive") and wording.has(verb, "verb")  # "go swimming"
    is_one = after and sentence[at].leaves[0].value == "1"  # "1 bath" does not show the plural
    if not verb or is_one or is_gerund or is_noun or is_active or is_infinitive or is_clause:
        return None
    # Writers drop the article of "a 9 hour battery".
    is_measure = sentence[at].has("number") and " " in sentence[at].key + lowered(after)
    is_singular = after and after[-1].key == after[-1].text and not after[0].has("partitive")
    lacks_article = verb == wording.have and not before and is_measure and is_singular
    return Predicate(verb, wording.words.indefinite[0] if lacks_article else lowered(before), lowered(after))


def named_predicate(slot: SlotDraft, wording: Wording) -> Predicate:
    """Returns the wording that the slot's name alone suggests."""
    first, *others = words = slot.label.split()
    verb = wording.verb_of(first) if wording.has(first, "verb") else ""
    if slot.type == "bool":
        if verb or wording.has(first, "copula"):
            return Predicate(verb or wording.be, " ".join(w for w in others[:1] if wording.has(w, "preposition")))
        return Predicate(wording.verb_of(words[-1]) or wording.have)
    if wording.has(words[-1], "relator", "preposition") or (verb == slot.label and not wording.has(verb, "noun_too")):
        return Predicate(verb, " ".join(others)) if verb else Predicate(wording.be, slot.label)
    if slot.parts:
        return Predicate(wording.be, wording.phrase("concerning"))
    if slot.type == "number" and wording.key(slot.label) != slot.label:
        return Predicate(wording.have, "", slot.label)  # "has 4 stars"
    amounts = sum(bool(_AMOUNT.fullmatch(value)) for value in slot.values) > len(slot.values) / 2
    return Predicate(wording.have, wording.phrase("measured" if amounts else "labelled", label=slot.label))
