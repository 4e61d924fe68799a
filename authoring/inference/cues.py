"""Gives each word of the texts to the slot that it stands with. A slot's words are its cues, or are allowed with it."""

import re
from collections import Counter
from typing import NamedTuple

from .alignment import (
    Aligned,
    Sentence,
    Unit,
    commonest,
    grouped,
    is_question,
    lowered,
    mentions_of,
    search,
    shares_stem,
)
from .roles import Roles
from .structure import Slots
from .wording import Wording

MOST_WORDS = 20  # in one list, so that a person can still review it
_WORDS_PER_USE = 60  # a word must be one in this many of a slot's, or it is a single writer's
_OWN_SHARE = 0.25  # of a word's uses must be beside the slot
_CUED_SHARE = 0.7  # if so many mentions of a number have a cue, one without is suspect
_MENTIONS_PER_PREPOSITION = 3  # a preposition is the usual one if one mention in this many has it
_VALUES_PER_OVERLAP = 10  # slots that share the form of one value in this many can be taken for each other


class SlotWords(NamedTuple):
    cues: list[str]
    allow: list[str]
    needs_cue: bool


def with_owners(texts: list[Aligned], slots: Slots, wording: Wording) -> list[Aligned]:
    """Returns the texts with each slot as the `owner` of the words that are its own."""
    names = {name: wording.content_keys(slot.label.split()) for name, slot in slots.items()}
    texts = [_with_neighbours(text, names, slots, wording) for text in texts]
    used = Counter(unit.key for text in texts for unit in text.units if not unit.leaves)
    values = wording.keys(value for slot in slots.values() for value in slot.values)
    kept = {(name, key) for name, keys in names.items() for key in keys}
    for name, units in grouped((u.owner, u) for text in texts for u in text.units if u.owner).items():
        least = max(2, len(units) / _WORDS_PER_USE)
        for key, count in Counter(unit.key for unit in units).most_common(MOST_WORDS):
            # A word that is seen once may be a writer's own addition, unless it is a verb or is akin to the name.
            is_safe = used[key] <= 2 and (wording.has(key, "verb", "participle") or shares_stem(key, names[name]))
            is_foreign = wording.has(key, "relator") and any(key in keys for keys in names.values())
            is_barred = is_foreign or key in values or wording.has(key, "opinion", "claim") or not key.isalpha()
            if not is_barred and count >= _OWN_SHARE * used[key] and (count >= least or (least == 2 and is_safe)):
                kept.add((name, key))

    def settled(sentence: Sentence, at: int) -> Unit:
        unit = sentence[at]
        return unit._replace(owner="") if unit.owner and (unit.owner, unit.key) not in kept else unit

    return [text.mapped(settled) for text in texts]


def _with_neighbours(text: Aligned, names: dict[str, set[str]], slots: Slots, wording: Wording) -> Aligned:
    unsaid = [leaf for leaf in text.leaves if leaf not in text.said]
    topics = [leaf for leaf in unsaid if leaf.special]

    def owner(sentence: Sentence, at: int) -> str:
        after, before = (search(wording, side, sentence, at) or {} for side in ("after", "before"))
        beside = [found["value"][0].slot for found in (after, before) if found]
        named = [
            name for name in [*beside, *(leaf.top for leaf in unsaid)] if shares_stem(sentence[at].key, names[name])
        ]
        trails = before and all(unit.has("content", "partitive") for unit in before["between"])
        if named or after or trails:
            leads = after and sentence[at].has("verb", "relator", "participle")
            return named[0] if named else beside[-1 if trails and not leads else 0]
        if len(topics) == 1 and (topics[0].special != "asked" or is_question(sentence)):
            return topics[0].top
        return beside[0] if beside and slots[beside[0]].type == "bool" else ""

    def owned(sentence: Sentence, at: int) -> Unit:
        unit = sentence[at]
        name = unit.has("content") and not unit.has("thing") and owner(sentence, at)
        return unit.tagged("owned")._replace(owner=name) if name and slots[name].mode != "deciding" else unit

    return text.mapped(owned)


def infer_slot_words(slots: Slots, roles: Roles, texts: list[Aligned], wording: Wording) -> dict[str, SlotWords]:
    """Slots whose values look alike, as departure and arrival do, are told apart only by the words beside a value."""
    places, owned = mentions_of(texts), grouped((unit.owner, unit) for text in texts for unit in text.units)
    words, forms, prepositions = {}, {}, {}
    for name, slot in slots.items():
        spellings = [*(lowered([unit]) for unit in owned[name]), *(slot.label.split() if name not in roles else ())]
        words[name] = {key: same[0] for key, same in grouped((wording.key(word), word) for word in spellings).items()}
        is_rival = slot.is_top and not slot.negates and name not in roles
        forms[name] = {re.sub(r"\d", "0", wording.key(value)) for value in slot.values if is_rival}
        found = [match["word"][0].key for place in places[name] if (match := search(wording, "preposition", *place))]
        usual = commonest(found) or ""
        prepositions[name] = usual if found.count(usual) >= len(places[name]) / _MENTIONS_PER_PREPOSITION else ""

    def words_of(name: str) -> SlotWords:
        slot, own = slots[name], {key: word for key, word in words[name].items() if wording.has(key, "content")}
        if slot.type == "bool" or name in roles:
            return SlotWords([], [word for key, word in own.items() if key != wording.key(slot.topic)], False)
        overlaps = {other: len(forms[name] & forms[other]) * _VALUES_PER_OVERLAP for other in slots if other != name}
        rivals = [other for other, size in overlaps.items() if size > min(len(forms[name]), len(forms[other]))]
        # A word that two slots of like values use marks neither. A verb is let be: it "leaves Ely" and "leaves at 9".
        shared = {key for other in rivals for key in words[other] if not wording.verb_of(key)}
        shared -= keys if len(keys := wording.content_keys(slot.label.split())) == 1 else set()
        cues = [word for key, word in own.items() if key not in shared and not wording.has(key, "plain", "opinion")]
        marked = sum(any(unit.key in own for unit in sentence) for sentence, _ in places[name])
        has_digits = slot.type == "number" or all(any(map(str.isdigit, value)) for value in slot.values)
        needs_cue = not slot.parts and (
            bool(rivals) or (has_digits and marked >= max(1, _CUED_SHARE * len(places[name])))
        )
        if needs_cue and prepositions[name] not in ["", *(prepositions[other] for other in rivals)]:
            cues.append(prepositions[name])
        cues = [slot.label] * (wording.key(slot.label) not in wording.keys(cues)) + cues
        return SlotWords(cues, [word for word in own.values() if word not in cues], needs_cue)

    return {name: words_of(name) for name, slot in slots.items() if slot.is_top and slot.mode != "silent"}
