"""Chooses, among sentences of the texts, one that can serve as a template: typical, short, and free of stray facts."""

import re
from collections import Counter
from collections.abc import Collection
from statistics import mean

from .alignment import Piece, Sentence, Unit
from .study import Study
from .vocabulary import is_akin

_MOST_COMPARED = 200


def as_template(text: str) -> str:
    """Text from the data file stays text: Jinja prints it as it is."""
    return re.sub(r"\{(?=[{%#])|\{$", "{{ '{' }}", text)


def source_of(piece: Piece, units: list[Unit]) -> str:
    text = as_template(piece.text[units[0].start : units[-1].end])
    return text[:1].upper() + text[1:]


def strays(study: Study, piece: Piece, units: list[Unit], slots: Collection[str] = ()) -> list[Unit]:
    """The words that would make the units untrue of another MR: values, names, opinions and other slots' words."""
    wording = study.wording
    own = study.name_keys("act", piece.act).union(*(study.slot_words[slot] for slot in slots))
    barred = study.value_words | wording.claims | set(wording.numbers.values())
    if piece.leaves:  # "have a nice day" is an act's own business
        barred |= wording.opinions
    barred |= {
        key for name in study.top_level for key in wording.keys(study.slots[name].cues) if wording.is_content(key)
    }
    barred -= own | {wording.key(study.noun_of(piece.act))} | wording.plain
    # A slot's question serves every act, so it can't have the noun of one.
    barred |= wording.keys(noun for noun in study.act_nouns.values() if slots or noun != study.noun_of(piece.act))

    def is_stray(at: int, unit: Unit) -> bool:
        is_name = at > 0 and unit.text[0].isupper() and unit.text not in wording.words.capitalized
        return not unit.leaves and (unit.key in barred or is_name or any(map(str.isdigit, unit.key)))

    return [unit for at, unit in enumerate(units) if is_stray(at, unit)]


def is_garbled(study: Study, sentence: Sentence) -> bool:
    """Slips of hurried writers that the checks let pass: "a 2 hotels", "what is the area you looking for"."""
    wording = study.wording
    keys = ["", "", *(unit.key for unit in sentence)]
    for unit, earlier, previous in zip(sentence, keys, keys[1:], strict=False):
        if unit.leaves and unit.slot == study.count and previous in wording.words.indefinite:
            return True
        progressive = wording.is_participle(unit.key) and not unit.key.endswith(wording.past_ending)
        if progressive and previous in wording.speakers and earlier not in wording.auxiliaries | wording.prepositions:
            return True
    return False


def stands_alone(study: Study, sentence: Sentence) -> bool:
    return sentence[0].key not in study.wording.connectives - study.wording.pronouns and not is_garbled(study, sentence)


def typical(study: Study, found: list[tuple[Piece, Sentence]]) -> tuple[Piece, Sentence] | None:
    """The sentence whose words the others share most, and texts of other acts least."""
    found = found[:_MOST_COMPARED]
    if not found:
        return None
    act = found[0][0].act
    here = Counter(key for _, sentence in found for key in {unit.key for unit in sentence})
    elsewhere = study.frequency - study.frequency_with[act]

    def score(candidate: tuple[Piece, Sentence]) -> float:
        keys = [unit.key for unit in candidate[1] if unit.key[0].isalnum()] or [""]
        shared = mean(here[key] / (1 + elsewhere[key] / (1 + study.frequency_with[act][key])) for key in keys)
        return shared * min(len(keys), 4) ** 0.25

    return max(found, key=score)


def best_sentence(study: Study, found: list[tuple[Piece, Sentence]], slots: Collection[str] = ()) -> str:
    sound = [
        (piece, sentence)
        for piece, sentence in found[:_MOST_COMPARED]
        if not strays(study, piece, sentence, slots) and stands_alone(study, sentence)
    ]
    sound = [pair for pair in sound if is_familiar(study, *pair)] or sound
    best = typical(study, [pair for pair in sound if names_act(study, *pair)] or sound)
    return source_of(*best) if best else ""


def names_act(study: Study, piece: Piece, sentence: Sentence) -> bool:
    name = study.name_keys("act", piece.act)
    keys = {unit.key for unit in sentence if study.wording.is_content(unit.key)} - study.wording.plain
    return any(is_akin(key, name) for key in keys) or any(is_akin(word, keys) for word in name)


def is_of_act(study: Study, act: str, key: str) -> bool:
    """Whether the texts of no other act use the word more readily."""
    rates = {name: counts[key] / (1 + study.texts_with[name]) for name, counts in study.frequency_with.items()}
    return rates[act] > 0 and rates[act] == max(rates.values())


def is_familiar(study: Study, piece: Piece, units: list[Unit]) -> bool:
    """Whether no word of it is one writer's whim."""
    wording = study.wording
    known = wording.plain | wording.polite | study.name_keys("act", piece.act)
    return all(u.leaves or not wording.is_content(u.key) or u.key in known or study.frequency[u.key] > 1 for u in units)
