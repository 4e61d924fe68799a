"""What a slot says of its subject: "is near X", "serves X food". A list of these can follow a name or "that"."""

from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

from ...compiler.spec.bundle import Slot
from .alignment import Sentence, Unit, is_question, lowered
from .study import VALUE, Study
from .vocabulary import is_akin, is_word_of

BE, HAVE = "being", "having"  # each names a family of phrases in the language's rule file
_STATEMENT_WEIGHT = 3  # against a question, whose word order is less to be trusted


class Predicate(NamedTuple):
    verb: str  # BE, HAVE, or a verb as it stands after "to"
    before: str = ""
    after: str = ""

    def words(self, value: str) -> str:
        return " ".join(filter(None, [self.before, value, self.after]))

    def said(self, study: Study, value: str = VALUE, mode: str = "") -> str:
        """`mode` is "", "not_" or "maybe_"."""
        wording, words = study.wording, self.words(value)
        if self.verb in (BE, HAVE):
            return wording.phrase(mode + self.verb, words=words)
        if mode:
            return wording.phrase(f"{mode}doing", words=f"{self.verb} {words}")
        return f"{wording.third_person(self.verb)} {words}"


def usual_predicate(study: Study, slot: str, has_label: bool) -> Predicate | None:
    """The wording that the texts use most, among those that could not be taken for another slot's.

    With `has_label`, they also say "the LABEL is VALUE", which is then safer than a rare wording.
    """
    counts, values, mentions = Counter[Predicate](), defaultdict[str, set[str]](set), list(study.mentions(slot))
    for sentence, at in mentions:
        first, last = _extent(sentence, at)
        if at == first and _is_verbatim(study, sentence[at]) and (found := _predicate_at(study, sentence, first, last)):
            counts[found] += 1 if is_question(sentence) else _STATEMENT_WEIGHT
            values[found.after].add(sentence[at].key)
    name, scores = study.name_keys("slot", slot), {}
    for predicate, count in counts.items():
        after = study.wording.key(predicate.after).split()
        # "Puzzle solving" is no way to say every genre.
        general = not after or len(values[predicate.after]) > 1 or any(is_akin(key, name) for key in after)
        usual = count / _STATEMENT_WEIGHT >= max(2, len(mentions) / 5)
        trusted = usual or not has_label or count / _STATEMENT_WEIGHT >= 5
        if general and trusted and (merit := _merit(study, study.slots[slot], predicate, usual)):
            scores[predicate] = count * merit
    return _with_article(study, slot, max(scores, key=scores.__getitem__)) if scores else None


def _merit(study: Study, slot: Slot, predicate: Predicate, usual: bool) -> float:
    """Higher for a wording that names the slot, and 0 for one that does not mark it."""
    wording, name = study.wording, study.name_keys("slot", slot.name)
    keys = set(wording.key(f"{predicate.verb} {predicate.words('')}").split())
    named, own = bool(keys & name), bool(keys & study.slot_words[slot.name])
    has_digits = any(value[:1].isdigit() for value in study.values[slot.name])
    if slot.needs_cue:
        marks = not keys.isdisjoint(wording.keys(slot.cues)) and (own or not wording.verb_of(slot.label))
    else:
        marks = slot.type == "bool" or named or own + usual + (not has_digits) >= 2
    if not marks or keys & wording.relators - name:  # "leaves after" is not true of every time
        return 0
    has_article, has_verb = bool(keys & wording.articles), predicate.verb not in (BE, HAVE)
    return 1 + 1.5 * named + 0.5 * has_article + 0.25 * (own + has_verb)


def _with_article(study: Study, slot: str, predicate: Predicate) -> Predicate:
    """Writers drop the article of "a 900 dollar price"."""
    wording, after = study.wording, predicate.after.split()
    singular = after and wording.key(after[-1]) == after[-1] and after[0] not in wording.partitives
    measures = len(after) > 1 or all(value[:1].isdigit() for value in study.values[slot])
    lacks = predicate[:2] == (HAVE, "") and singular and measures and study.slots[slot].type != "number"
    return predicate._replace(before=wording.words.indefinite[0]) if lacks else predicate


def _is_verbatim(study: Study, mention: Unit) -> bool:
    leaf = mention.leaves[0]
    if isinstance(leaf.value, bool):
        return mention.key in study.wording.keys(study.slots[leaf.slot].yes)
    return leaf.top != leaf.slot or mention.key == study.wording.key(leaf.value) or leaf.value.isdigit()


def _extent(sentence: Sentence, at: int) -> tuple[int, int]:
    """The first and last mention of a list's items, or of a nested slot's parts."""
    same = [index for index, unit in enumerate(sentence) if unit.slot == sentence[at].slot]
    first = last = at
    while closer := [index for index in same if 0 < first - index <= 3]:
        first = closer[0]
    while closer := [index for index in same if 0 < index - last <= 3]:
        last = closer[-1]
    return first, last


def _predicate_at(study: Study, sentence: Sentence, first: int, last: int) -> Predicate | None:
    wording, slot = study.wording, sentence[first].slot
    after = _words_after(study, sentence, last, slot)
    if after is None:
        return None
    start = first
    while start and _may_precede(study, sentence[start - 1], slot):
        start -= 1
    before = [unit for unit in sentence[start:first] if unit.key not in wording.negators]
    ahead = [unit.key for unit in sentence[:start] if unit.key not in wording.negators]
    verb = ahead.pop() if ahead else ""
    if verb in wording.owning or verb in wording.verbs or verb in wording.copulas:
        while ahead and ahead[-1] in wording.auxiliaries | wording.prepositions:
            ahead.pop()
        is_label = verb in wording.copulas and start > 1 and (sentence[start - 2].owner or "'s" in ahead[-3:])
        of_speaker = ahead and ahead[-1] in wording.speakers | wording.existentials | wording.determiners
        if is_label or (of_speaker and (verb in wording.copulas or not before or before[0].key in wording.articles)):
            return None
        verb = BE if verb in wording.copulas else HAVE if verb in wording.owning else "" if of_speaker else verb
    else:
        verb = ""
    return _finite(study, verb or _implied_verb(study, before, after), before, after)


def _finite(study: Study, verb: str, before: list[Unit], after: list[Unit]) -> Predicate | None:
    """Puts "is going to" and "is to" as "goes to", and refuses what only looks like a predicate."""
    wording, opener = study.wording, before[0].key if before else ""
    if any(unit.key in wording.directions and following.owner for unit, following in pairwise(before)):
        return None  # "like to suggest"
    if verb == BE and wording.is_participle(opener):
        if not opener.endswith(wording.past_ending):
            verb, before = wording.verb_of(opener), before[1:]
        elif after and len(before) == 1:  # "received good ratings" is active
            return None
    elif verb == BE and opener in wording.directions:
        verb = wording.directions[opener]
    elif verb in wording.nouns | {HAVE} and opener in wording.prepositions:  # "support for"
        return None
    if not verb or any(wording.is_participle(unit.key) and wording.verb_of(unit.key) for unit in after[-1:] if before):
        return None
    return Predicate(verb, lowered(before), lowered(after))


def _may_precede(study: Study, unit: Unit, slot: str) -> bool:
    wording = study.wording
    if unit.leaves or unit.key in wording.owning or unit.key in wording.verbs:
        return False
    small = unit.key in wording.articles | wording.prepositions | wording.negators
    return small or is_word_of(study, unit, slot) or (unit.key in wording.plain and wording.is_participle(unit.key))


def _words_after(study: Study, sentence: Sentence, last: int, slot: str) -> list[Unit] | None:
    """The slot's own words that follow the value; None if the value only modifies some other noun."""
    wording, end = study.wording, last + 1

    def is_own(at: int) -> bool:
        return at < len(sentence) and is_word_of(study, sentence[at], slot) and sentence[at].key not in wording.relators

    while is_own(end) or (
        end == last + 1 < len(sentence) and sentence[end].key in wording.partitives and is_own(end + 1)
    ):
        end += 1
    following = sentence[end] if end < len(sentence) else None
    if following and following.key == "'s":
        return None
    is_noun = following and (following.leaves or wording.is_noun(following.key))
    return None if is_noun else sentence[last + 1 : end]


def _implied_verb(study: Study, before: list[Unit], after: list[Unit]) -> str:
    """The verb for words that stand without one: "in the north", "a 9 hour battery"."""
    wording = study.wording
    opener = before[0].key if before else ""
    if opener in wording.prepositions | wording.relators or wording.is_participle(opener):
        return "" if opener in wording.partitives else BE
    if not before and len(after) == 1 and after[0].key.endswith(wording.past_ending):
        return BE
    has_noun = after or any(unit.owner for unit in before)
    return HAVE if has_noun and (not before or opener in wording.articles) else ""
