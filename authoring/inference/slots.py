"""Each slot's templates: for a value, for `dontcare`, and for asking."""

import re
from collections import Counter

from ...compiler.spec.bundle import Condition, Say, Slot
from ...dsl.mr import Special
from .alignment import is_question, lowered, runs_of
from .predicates import BE, HAVE, Predicate, usual_predicate
from .roles import is_printable
from .sentences import as_template, best_sentence
from .study import VALUE, Study, commonest, say, value_is
from .vocabulary import is_akin, is_word_of, usual_preposition

_AMOUNT = re.compile(r"\W?\d{1,4}(?:\.\d+)?(?: \w+)?")
_TIME = re.compile(r"\d:\d\d")


def infer_slot_templates(study: Study) -> None:
    for name, slot in study.slots.items():
        if slot.silent:
            continue
        if name not in study.top_level:
            slot.scheme = "value"
            slot.says = [say(parts_of(slot))] if slot.children else []
        elif not slot.negated:
            _infer_templates(study, slot)
    for name, base in study.negations.items():
        if study.slots[name].silent:
            continue
        study.slots[name].says = [say(_predicate(study, study.slots[base]).said(study, mode="not_"))]
    study.phrases["only_slots"] = study.phrases["more_slots"] = study.wording.phrase("pronoun")


def _infer_templates(study: Study, slot: Slot) -> None:
    wording, name = study.wording, slot.name
    has_role = name in (study.subject, study.kind, study.count)
    absences = {leaf.value for text in study.texts for leaf in text.leaves if leaf.slot == name and not leaf.concrete}
    if slot.type != "bool":
        slot.label = _stated_label(study, slot) or slot.label
        if not has_role and wording.key(slot.label) not in wording.keys(slot.cues):
            slot.cues.insert(0, slot.label)
    predicate = _predicate(study, slot)
    if slot.type == "bool":
        topic = slot.yes[0]
        for value, mode in (("yes", ""), ("no", "not_"), ("dontcare", "maybe_")):
            slot.says.append(say(predicate.said(study, as_template(topic), mode), value_is(value)))
        study.dontcare.add(wording.phrase("maybe"))
        fallback = wording.phrase("ask_whether", thing=study.noun, predicate=predicate.said(study, as_template(topic)))
    else:
        slot.says = [*_special_cases(study, slot, predicate), say(predicate.said(study, parts_of(slot)))]
        if Special.DONTCARE in absences or not has_role:
            slot.says.insert(0, say(_any_value(study, slot, predicate), value_is("dontcare")))
        fallback = _fallback_question(study, slot, predicate)
    # A small model does best with notes that are worded like the sentence.
    if has_role:
        slot.scheme = "value"
    else:
        slot.scheme, slot.text_template = "template", "{{ said }}"
    slot.ask = _question(study, slot) or ("" if has_role else fallback)
    slot.frame = name if name == study.subject else ""
    slot.shared = _is_shared(study, name)


def _predicate(study: Study, slot: Slot) -> Predicate:
    wording, name = study.wording, slot.name
    if name == study.subject:
        return _around(BE, wording.phrase("called", value=VALUE))
    if name == study.count:
        return _around(BE, wording.phrase("one_of", value=VALUE, things=wording.language.plural(study.noun)))
    if name == study.kind:
        return _around(BE, wording.phrase("one_such", thing=VALUE))
    if found := name not in study.deciding and usual_predicate(study, name, bool(_stated_label(study, slot))):
        _add_cue_words(study, slot, found)
        return found
    words = study.name_words["slot", name]
    first = wording.key(words[0])
    if slot.type == "bool":
        return _named_predicate(study, slot, words)
    if len(words) == 1 and first in wording.verbs - wording.nouns:
        return Predicate(first, usual_preposition(study, name, 0))
    if not study.todos["slot", name] and not _stated_label(study, slot):
        study.todo("slot", name, "no text gives a wording that can be reused; check `say`")
    if wording.key(words[-1]) in wording.relators | wording.prepositions:
        return Predicate(BE, slot.label) if first not in wording.verbs else Predicate(first, " ".join(words[1:]))
    if slot.children and not _stated_label(study, slot):
        return _around(BE, wording.phrase("concerning", value=VALUE))
    if slot.type == "number" and wording.key(slot.label) != slot.label:
        return Predicate(HAVE, "", as_template(slot.label))  # "has 4 stars"
    amounts = sum(bool(_AMOUNT.fullmatch(value)) for value in study.values[name]) > len(study.values[name]) / 2
    return _around(
        HAVE, wording.phrase("measured" if amounts else "labelled", label=as_template(slot.label), value=VALUE)
    )


def _around(verb: str, words: str) -> Predicate:
    before, _, after = words.partition(VALUE)
    return Predicate(verb, before.strip(), after.strip())


def _named_predicate(study: Study, slot: Slot, words: list[str]) -> Predicate:
    """What the name of a yes-or-no slot says, as `is_for_sale` and `dogs_allowed` do."""
    wording = study.wording
    first, last = wording.key(words[0]), wording.key(words[-1])
    small = " ".join(word for word in words[1:2] if word in wording.prepositions)
    if first in wording.copulas or first in wording.verbs:
        return Predicate(BE if first in wording.copulas else first, small)
    verb = wording.verb_of(last) if wording.is_participle(last) else ""
    if not verb and first not in wording.owning and not study.todos["slot", slot.name]:
        study.todo("slot", slot.name, "no text gives a wording that can be reused; check `say`")
    return Predicate(verb or HAVE)


def _add_cue_words(study: Study, slot: Slot, predicate: Predicate) -> None:
    """The slot's wording is fair with any act, whichever examples are chosen."""
    known = study.wording.keys([*slot.cues, *slot.allow, *study.allow])
    verb = "" if predicate.verb in (BE, HAVE) else predicate.verb
    words = [
        word for word in f"{verb} {predicate.words('')}".split() if study.wording.is_content(study.wording.key(word))
    ]
    slot.allow += [word for word in words if study.wording.key(word) not in known]


def _stated_label(study: Study, slot: Slot) -> str:
    """The words of "the phone number is VALUE"."""
    wording, labels = study.wording, Counter[str]()
    name = set(map(wording.key, study.name_words["slot", slot.name]))
    for sentence, at in study.mentions(slot.name):
        is_stated = at > 1 and sentence[at - 1].key in wording.copulas | wording.partitives
        runs = runs_of(sentence[:at], lambda u: is_word_of(study, u, slot.name) and wording.is_noun(u.key))
        for run in runs[-1:] if is_stated else ():
            if len(run) < 4 and all(any(is_akin(unit.key, {word}) for unit in run) for word in name):
                labels[slot.label if wording.key(lowered(run)) == wording.key(slot.label) else lowered(run)] += 1
    return commonest(labels) or ""


def _special_cases(study: Study, slot: Slot, predicate: Predicate) -> list[Say]:
    wording, values, says = study.wording, study.values[slot.name], []
    words = predicate.after.split()
    if words and "1" in values and (singular := wording.key(words[-1])) != words[-1].lower():
        says.append(say(predicate._replace(after=" ".join([*words[:-1], singular])).said(study), value_is("1")))
    # The value "moderately priced" holds the word that the template would add.
    if words and any(words[0].lower() in value.lower().split(maxsplit=1)[-1] and " " in value for value in values):
        bare = predicate._replace(after="") if len(words) == 1 else Predicate(BE)
        says.append(say(bare.said(study), Condition(name="value", like=f"* {words[0].lower()}*")))
    plurals = [value for value in values if wording.key(value) != value.lower() and value.isalpha()]
    if slot.name == study.kind and plurals:
        among = Predicate(BE).said(study, wording.phrase("one_among", value=VALUE))
        says.append(say(among, Condition(name="value", like="*" + wording.language.plural(""))))
    return says


def parts_of(slot: Slot) -> str:
    """The template of the slot's bare value."""
    printable = slot.children and all(map(is_printable, slot.children))
    return " ".join(f"{{{{ {part}.value }}}}" for part in slot.children) if printable else VALUE


def _noun_of(study: Study, slot: Slot) -> str:
    """The label as a noun: "meal" of "good for meal", and nothing of "near" or "leave"."""
    wording, words = study.wording, slot.label.split()
    small = [
        at
        for at, word in enumerate(words)
        if word in wording.prepositions - wording.partitives or word in wording.relators
    ]
    noun = words[small[-1] + 1 :] if small else words
    return "" if len(noun) == 1 and noun[0] in wording.verbs - wording.nouns else as_template(" ".join(noun))


def _any_value(study: Study, slot: Slot, predicate: Predicate) -> str:
    wording, noun = study.wording, _noun_of(study, slot)
    before = predicate.before.split()
    article = next((at for at, word in enumerate(before) if word in wording.articles), len(before))
    if not noun:
        study.dontcare.add(wording.phrase("anything"))
        return Predicate(predicate.verb, " ".join(before[:article])).said(study, wording.phrase("anything"))
    kept = predicate.after and all(value.isdigit() for value in study.values[slot.name]) and slot.name != study.count
    if kept:
        return Predicate(HAVE).said(study, wording.phrase("any_number", noun=predicate.after))
    fits = slot.name not in (study.subject, study.count) and wording.key(noun) not in wording.key(
        " ".join(before[:article])
    )
    frame = Predicate(predicate.verb, " ".join(before[:article])) if fits else Predicate(HAVE)
    return (Predicate(HAVE) if frame == Predicate(BE) else frame).said(study, wording.phrase("any_noun", noun=noun))


def _fallback_question(study: Study, slot: Slot, predicate: Predicate) -> str:
    values = study.values[slot.name]
    if slot.type == "number" and predicate.after and not predicate.after.startswith(tuple(study.wording.partitives)):
        return study.wording.phrase("ask_number", noun=predicate.after)
    if slot.label == predicate.verb and sum(bool(_TIME.search(value)) for value in values) > len(values) / 2:
        return study.wording.phrase("ask_when", verb=slot.label)
    if noun := _noun_of(study, slot):
        return study.wording.phrase("ask_noun", noun=noun)
    said = predicate._replace(after="").said(study, study.wording.phrase("anything"))
    return study.wording.phrase("ask_object", thing=study.noun, predicate=said)


def _question(study: Study, slot: Slot) -> str:
    """A question from the texts that asks for this slot alone, and names it."""
    wording = study.wording
    topics = {
        key
        for key in wording.keys([slot.label, *slot.yes, *slot.cues])
        if wording.is_content(key.split()[-1] if key else "")
    }
    found = []
    for piece in study.pieces:
        asked = [leaf for leaf in piece.leaves if not study.slots[leaf.slot].silent]
        if [(leaf.slot, leaf.value) for leaf in asked] == [(slot.name, Special.ASKED)]:
            for sentence in filter(is_question, piece.sentences):
                keys = f" {' '.join(unit.key for unit in sentence)} "
                found += [(piece, sentence)] * any(f" {topic} " in keys for topic in topics)
    return best_sentence(study, found, {slot.name})


def _is_shared(study: Study, name: str) -> bool:
    """Whether a value that several acts repeat is usually said once."""
    fewer = []
    for text in study.texts:
        leaves = [leaf for leaf in text.leaves if leaf.top == name and leaf.mentions]
        same = [leaf for leaf in leaves if leaf.value == leaves[0].value]
        fewer += [same[0].mentions < len(same)] if len({leaf.act for leaf in same}) > 1 else []
    return len(fewer) >= 3 and sum(fewer) > len(fewer) / 2
