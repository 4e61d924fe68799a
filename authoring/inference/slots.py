"""Each slot's order, settings and templates: for a value, for `dontcare`, and for asking."""

import re
from dataclasses import replace
from itertools import groupby, takewhile
from statistics import mean

from ...dsl.mr import quote
from .alignment import Aligned, Sentence, commonest, grouped, is_question, lowered, search, shares_stem
from .cues import SlotWords
from .predicates import Predicate, named_predicate, usual_predicate
from .sentences import is_reusable, template_of, typical
from .speech import Speech
from .statements import comment, escaped, listed, printed, say, todo
from .structure import SlotDraft, Slots

_ROLES = {"subject": "names what is spoken of", "tally": "counts them", "kind": "says what sort it is"}
_FEWEST_REPEATS = 3  # of texts that repeat a value, before their majority counts


def in_spoken_order(slots: Slots, texts: list[Aligned], speech: Speech) -> Slots:
    """Templates speak slots, and their parts, in the order of declaration. This makes that the order of the texts."""
    said = [[unit.leaves[0] for unit in text.units if unit.leaves] for text in texts]
    places = grouped((leaf.top, (at + 0.5) / len(leaves)) for leaves in said for at, leaf in enumerate(leaves))
    runs = grouped(
        (top, [p.slot for p in run]) for leaves in said for (_, top), run in groupby(leaves, lambda p: (p.act, p.top))
    )

    def place(slot: SlotDraft) -> tuple[bool, bool, bool, float]:
        leads = slot.name in speech.roles or slot.mode == "deciding"
        return bool(slot.negates), slot.name != speech.roles.subject, not leads, mean(places[slot.name] or [1])

    def parts(slot: SlotDraft) -> tuple[str, ...]:
        order: list[str] = []
        for run in [*sorted(runs[slot.name], key=len, reverse=True), slot.parts]:
            at = 0
            for part in run:
                if part not in order:
                    order.insert(at, part)  # right after the one that it follows: "May" and "9"
                at = order.index(part) + 1
        return tuple(part for part in order if part in slot.parts)

    return {slot.name: replace(slot, parts=parts(slot)) for slot in sorted(slots.values(), key=place)}


def with_stated_label(slot: SlotDraft, mentions: list[tuple[Sentence, int]], speech: Speech) -> SlotDraft:
    """Gives `phone` the label "phone number", if the texts say "the phone number is VALUE"."""
    name, wording = speech.wording.keys(slot.label.split()), speech.wording
    labels = [found["label"] for place in mentions if (found := search(wording, "label", *place))]
    label = commonest(lowered(run) for run in labels if all(any(shares_stem(u.key, [w]) for u in run) for w in name))
    if not label or slot.type == "bool":
        return slot
    return replace(
        slot, label=slot.label if wording.key(label) == wording.key(slot.label) else label, is_label_stated=True
    )


def predicate_of(
    slot: SlotDraft, words: SlotWords, mentions: list[tuple[Sentence, int]], speech: Speech
) -> Predicate | None:
    """Returns None if neither the slot's role nor its texts give a wording."""
    wording = speech.wording
    by_role = {
        speech.roles.subject: Predicate(wording.be, wording.phrase("called")),
        speech.roles.tally: Predicate(wording.be, wording.phrase("one_of"), wording.language.plural(speech.noun())),
        speech.roles.kind: Predicate(wording.be, wording.words.indefinite[0]),
    }
    return by_role.get(slot.name) or (
        None if slot.mode == "deciding" else usual_predicate(slot, words, mentions, wording)
    )


def slot_lines(
    slot: SlotDraft, words: SlotWords, found: Predicate | None, texts: list[Aligned], speech: Speech
) -> list[str]:
    """Returns the statements of a slot that stands directly in an act. `texts` are those that have the slot."""
    predicate = found or named_predicate(slot, speech.wording)
    role = next((role for role, name in speech.roles._asdict().items() if name == slot.name), "")
    lines = [] if found or slot.is_label_stated else todo("no text gives a wording that can be reused; check `say`")
    lines += comment(f"This slot {_ROLES[role]}.") if role else []
    flags = {
        # A small model does best with notes that are worded like the sentence.
        "text value" if role else f"text template {quote(printed('said'))}": True,
        f"label {quote(slot.label)}": slot.label != slot.name.replace("_", " ") and slot.type != "bool",
        "needs_cue": words.needs_cue,
        "shared": _is_shared(slot.name, texts),
        "frame subject": role == "subject",
    }
    lines += ["  ".join(flag for flag, is_set in flags.items() if is_set), *listed("cue", words.cues)]
    lines += listed("allow", words.allow)
    lines += _bool_says(slot, predicate, speech) if slot.type == "bool" else _value_says(slot, predicate, speech)
    question = _question(slot, words, texts, speech) or (not role and _fallback_question(slot, predicate, speech))
    return lines + ([f"ask {quote(question)}"] if question else [])


def _is_shared(name: str, texts: list[Aligned]) -> bool:
    """Returns whether a value that several acts repeat is usually said once."""
    once = []
    for text in texts:
        mentions = [unit for unit in text.units if unit.slot == name]
        acts = {leaf.act for unit in mentions[:1] for leaf in unit.leaves}
        once += [sum(unit.key == mentions[0].key for unit in mentions) < len(acts)] if len(acts) > 1 else []
    return len(once) >= _FEWEST_REPEATS and sum(once) > len(once) / 2


def _bool_says(slot: SlotDraft, predicate: Predicate, speech: Speech) -> list[str]:
    topic = escaped(slot.topic)
    return [
        say(speech.stated(predicate, topic), "value = yes"),
        say(speech.denied(predicate, topic), "value = no"),
        say(f"{speech.wording.phrase('maybe')} {predicate.verb} {predicate.words(topic)}", "value = dontcare"),
    ]


def _value_says(slot: SlotDraft, predicate: Predicate, speech: Speech) -> list[str]:
    wording, after = speech.wording, predicate.after.split()
    says = [say(speech.stated(*_any_value(slot, predicate, speech)), "value = dontcare")]
    if after and "1" in slot.values and (singular := wording.key(after[-1])) != after[-1].lower():
        one = predicate._replace(after=" ".join([*after[:-1], singular]))
        says.append(say(speech.stated(one, slot.template), "value = 1"))
    # The value "moderately priced" holds the word that the template would add.
    if after and any(f" {after[0]}" in value.lower() for value in slot.values):
        bare = predicate._replace(after="") if len(after) == 1 else Predicate(wording.be)
        says.append(say(speech.stated(bare, slot.template), f"value like {quote(f'* {after[0]}*')}"))
    if slot.name == speech.roles.kind and speech.has_plural_kinds:
        among = speech.stated(Predicate(wording.be, wording.phrase("one_among")), slot.template, agrees=False)
        says.append(say(among, f"value like {quote('*' + wording.language.plural(''))}"))
    return [*says, say(speech.stated(predicate, slot.template, agrees=slot.name not in speech.roles))]


def _noun_of(slot: SlotDraft, speech: Speech) -> str:
    """Returns the label as a noun: "meal" of "good for meal", and nothing of "near" or "leave"."""
    has, words = speech.wording.has, slot.label.split()
    noun = " ".join(
        [*takewhile(lambda w: has(w, "partitive") or not has(w, "preposition", "relator"), words[::-1])][::-1]
    )
    return "" if has(noun, "verb") and not has(noun, "noun_too") else escaped(noun)


def _any_value(slot: SlotDraft, predicate: Predicate, speech: Speech) -> tuple[Predicate, str]:
    wording, noun, has = speech.wording, _noun_of(slot, speech), Predicate(speech.wording.have)
    before = " ".join(takewhile(lambda word: not wording.has(word, "article"), predicate.before.split()))
    if not noun:
        return Predicate(predicate.verb, before), wording.phrase("anything")
    if slot.name not in speech.roles and predicate.after and slot.type == "number":
        return has, wording.phrase("any_number", noun=escaped(predicate.after))
    fits = slot.name not in speech.roles and wording.key(noun) not in wording.key(before)
    frame = Predicate(predicate.verb, before) if fits and (before or predicate.verb != wording.be) else has
    return frame, wording.phrase("any_noun", noun=noun)


def _question(slot: SlotDraft, words: SlotWords, texts: list[Aligned], speech: Speech) -> str:
    """Returns a question from the texts that asks for this slot alone, and names it."""
    topics = speech.wording.content_keys([slot.label, slot.topic, *words.cues])
    own = speech.wording.keys([*words.cues, *words.allow, *slot.label.split()])
    # It serves every act, so it can't have the noun of one.
    risks = ["opinion"] if "" in speech.nouns else ["opinion", "thing"]
    found = [
        sentence
        for piece in (piece for text in texts for piece in text.pieces)
        if [(leaf.slot, leaf.special) for leaf in piece.leaves] == [(slot.name, "asked")]
        for sentence in filter(is_question, piece.sentences)
        if any(f" {topic} " in f" {' '.join(unit.key for unit in sentence)} " for topic in topics)
    ]
    return template_of(typical([sentence for sentence in found if is_reusable(sentence, own, *risks)]))


def _fallback_question(slot: SlotDraft, predicate: Predicate, speech: Speech) -> str:
    phrase, thing = speech.wording.phrase, speech.noun()
    if slot.type == "bool":
        return phrase("ask_whether", thing=thing, predicate=speech.stated(predicate, escaped(slot.topic), agrees=False))
    if slot.type == "number" and predicate.after and not speech.wording.has(predicate.after.split()[0], "partitive"):
        return phrase("ask_number", noun=escaped(predicate.after))
    if slot.label == predicate.verb and any(re.search(r"\d:\d\d", value) for value in slot.values):
        return phrase("ask_when", verb=slot.label)
    if noun := _noun_of(slot, speech):
        return phrase("ask_noun", noun=noun)
    anything = speech.stated(predicate._replace(after=""), phrase("anything"), agrees=False)
    return phrase("ask_object", thing=thing, predicate=anything)
