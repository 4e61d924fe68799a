"""Gives each word of the texts to the slot that it stands with. A slot's words are its cues, or are allowed with it."""

import re
from collections import Counter, defaultdict
from itertools import combinations

from ...compiler.spec.bundle import Slot
from ...dsl.mr import Special
from .alignment import Aligned, Leaf, Sentence, Unit, lowered, runs_of
from .study import Study, commonest

_REACH = 5
MOST_WORDS = 20


def infer_vocabulary(study: Study) -> None:
    wording = study.wording
    names = {name: study.name_keys("slot", name) for name in study.slots}
    for text in study.texts:
        for sentence in text.sentences:
            for at, unit in enumerate(sentence):
                if not unit.leaves and wording.is_content(unit.key) and unit.key != wording.key(study.noun):
                    unit.owner = _owner(study, names, text, sentence, at)
    used = Counter(unit.key for text in study.texts for unit in text.units if not unit.leaves)
    owned: dict[str, Counter[str]] = defaultdict(Counter)
    for unit in (unit for text in study.texts for unit in text.units if unit.owner):
        owned[unit.owner.top if unit.owner else ""][unit.key] += 1
    _find_confusable(study)
    study.value_words = {wording.key(value) for values in study.values.values() for value in values}
    for name, slot in study.slots.items():
        if name in study.top_level and not slot.silent:
            study.slot_words[name] = _own_words(study, name, names, owned[name], used)
    for name in study.top_level - study.negations.keys():
        _declare_words(study, study.slots[name], names[name])
    plain = [key for key, _ in used.most_common() if key in wording.plain and wording.is_content(key)]
    study.allow = list(dict.fromkeys([study.noun, *plain]))


def _owner(study: Study, names: dict[str, set[str]], text: Aligned, sentence: Sentence, at: int) -> Leaf | None:
    wording, key = study.wording, sentence[at].key
    before, after = _nearest(study, sentence, at, -1), _nearest(study, sentence, at, 1)
    beside = [sentence[index].leaves[0] for index in (after, before) if index is not None]
    unsaid = [leaf for leaf in text.leaves if not leaf.mentions and not study.slots[leaf.slot].silent]
    if named := next((leaf for leaf in [*beside, *unsaid] if is_akin(key, names[leaf.top])), None):
        return named
    leads = key in wording.verbs or key in wording.relators or wording.is_participle(key)
    between = sentence[before + 1 : at] if before is not None else []
    trails = before is not None and all(wording.is_content(u.key) or u.key in wording.partitives for u in between)
    if trails and before is not None and (after is None or not leads):
        return sentence[before].leaves[0]
    if after is not None:
        return sentence[after].leaves[0]
    topics = [leaf for leaf in unsaid if not leaf.concrete]
    alone = len(topics) == 1 and (topics[0].value is not Special.ASKED or sentence[-1].key == "?")
    if alone:
        return topics[0]
    return beside[0] if beside and isinstance(beside[0].value, bool) else None


def _nearest(study: Study, sentence: Sentence, at: int, step: int) -> int | None:
    """The nearest mention on one side, within the same part of the sentence."""
    wording = study.wording
    for index in range(at + step, min(len(sentence), at + _REACH + 1) if step > 0 else max(-1, at - _REACH - 1), step):
        unit = sentence[index]
        if unit.slot == study.subject != "" and step > 0:
            continue  # "the address of NAME is VALUE"
        if unit.leaves:
            return None if unit.slot in (study.subject, study.kind, study.count, *study.deciding) else index
        if (
            unit.key in wording.connectives
            or unit.key in (",", ";", wording.key(study.noun))
            or unit.key in wording.pronouns
        ):
            return None
    return None


def _own_words(
    study: Study, name: str, names: dict[str, set[str]], owned: Counter[str], used: Counter[str]
) -> set[str]:
    wording = study.wording
    barred = wording.opinions | wording.claims | study.value_words | wording.keys(study.act_nouns.values())
    barred |= {key for other, keys in names.items() if other != name for key in keys & wording.relators}
    foreign = {key for other, keys in names.items() if other != name for key in keys}
    least = max(2, owned.total() / 60)
    words = [
        key
        for key, count in owned.most_common()
        if key not in barred
        and key.isalpha()
        and count >= used[key] * (0.25 if key not in foreign or key in wording.verbs else 0.4)
        and (count >= least or (least == 2 and used[key] <= 2 and _may_stand_alone(study, key, names[name])))
    ]
    return {*words[:MOST_WORDS], *names[name]}


def _may_stand_alone(study: Study, key: str, name: set[str]) -> bool:
    """A word that is seen once may be a writer's own addition, unless it is a verb or is akin to the slot's name."""
    return key in study.wording.verbs or study.wording.is_participle(key) or is_akin(key, name)


def is_akin(key: str, name: set[str]) -> bool:
    """As "arrival" is to `arrive`, and "postcode" to `post`."""
    return any(key == word or (len(word) > 3 and key.startswith(word[: max(4, len(word) - 1)])) for word in name)


def _find_confusable(study: Study) -> None:
    """Slots whose values look alike, as departure and arrival do. Only the words beside a value tell them apart."""
    looks = {
        name: {re.sub(r"\d", "0", study.wording.key(value)) for value in values}
        for name, values in study.values.items()
        if name in study.top_level - study.negations.keys() - {study.subject, study.kind, study.count}
    }
    for one, other in combinations(looks, 2):
        if len(looks[one] & looks[other]) > min(len(looks[one]), len(looks[other])) / 10:
            study.confusable[one].add(other)
            study.confusable[other].add(one)


def _declare_words(study: Study, slot: Slot, name: set[str]) -> None:
    wording, words = study.wording, study.slot_words[slot.name]
    written: dict[str, str] = {}
    marked = [any(unit.key in words for unit in sentence) for sentence, _ in study.mentions(slot.name)]
    for sentence in (sentence for text in study.texts for sentence in text.sentences):
        for run in runs_of(sentence, lambda unit: is_word_of(study, unit, slot.name)):
            for unit in run:
                written.setdefault(unit.key, lowered([unit]))
    for word in (
        study.name_words["slot", slot.name] if slot.name not in (study.subject, study.kind, study.count) else ()
    ):
        written.setdefault(wording.key(word), word)
    spoken = {*wording.keys([*slot.yes, *slot.no]), wording.key(study.noun)}
    listed = {key: word for key, word in written.items() if key in words - spoken}
    if slot.type == "bool" or slot.name in (study.subject, study.kind, study.count):
        slot.allow = list(listed.values())
        return
    # A word that two slots of like values use marks neither. A verb is let be: it "leaves Ely" and "leaves at 9".
    shared = {
        key for other in study.confusable[slot.name] for key in study.slot_words[other] if not wording.verb_of(key)
    }
    shared -= name if len(name) == 1 else set()
    slot.cues = [word for key, word in listed.items() if key not in shared | wording.plain | wording.opinions]
    slot.allow = [word for word in listed.values() if word not in slot.cues]
    digits = slot.type == "number" or all(any(map(str.isdigit, value)) for value in study.values[slot.name])
    slot.needs_cue = slot.type != "nested" and (
        bool(study.confusable[slot.name]) or (digits and sum(marked) >= max(1, 0.7 * len(marked)))
    )
    usual = usual_preposition(study, slot.name)
    rivals = {usual_preposition(study, other) for other in study.confusable[slot.name]}
    if slot.needs_cue and usual and usual not in rivals:
        slot.cues.append(usual)


def usual_preposition(study: Study, slot: str, share: float = 1 / 3) -> str:
    wording, counts, mentions = study.wording, Counter[str](), list(study.mentions(slot))
    for sentence, at in mentions:
        before = [unit.key for unit in sentence[max(0, at - 2) : at] if unit.key not in wording.articles]
        counts.update(key for key in before[-1:] if key in wording.prepositions - wording.partitives)
    usual = commonest(counts)
    return usual if usual and counts[usual] >= share * len(mentions) else ""


def is_word_of(study: Study, unit: Unit, slot: str) -> bool:
    return unit.owner is not None and unit.owner.top == slot and unit.key in study.slot_words[slot]
