"""What a slot says of its subject: "is near X", "serves X food". Any of these can follow a name or "that", in a list."""

from collections import Counter, defaultdict
from typing import NamedTuple

from .alignment import Sentence, Unit, is_question, lowered
from .study import VALUE, Study
from .vocabulary import is_akin, is_word_of

BE, HAVE = "being", "having"  # each names a family of phrases in the language's rule file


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
    name, counts = study.name_keys("slot", slot), Counter[Predicate]()
    values: dict[str, set[str]] = defaultdict(set)
    for sentence, at in study.mentions(slot):
        first, last = _extent(sentence, at)
        if at == first and _is_verbatim(study, sentence[at]) and (found := _predicate_at(study, sentence, first, last)):
            counts[found] += 1 if is_question(sentence) else 3
            values[found.after].add(sentence[at].key)
    mentions = sum(1 for _ in study.mentions(slot))

    def is_akin_to_name(words: str) -> bool:
        return any(is_akin(key, name) for key in study.wording.key(words).split())

    def score(predicate: Predicate) -> float:
        keys = set(study.wording.key(f"{predicate.verb} {predicate.words('')}").split())
        named, own = bool(keys & name), bool(keys & study.slot_words[slot])
        # "Puzzle solving" is no way to say every genre, nor "leaves after" every time.
        of_one_value = predicate.after and len(values[predicate.after]) == 1 and not is_akin_to_name(predicate.after)
        usual = counts[predicate] >= max(6, mentions * 0.6)
        if has_label and not usual:
            return 0
        if (
            of_one_value
            or keys & study.wording.relators - name
            or not _is_distinct(study, slot, keys, named, own, usual)
        ):
            return 0
        return counts[predicate] * (
            1
            + 1.5 * named
            + 0.25 * own
            + 0.5 * bool(keys & study.wording.articles)
            + 0.25 * (predicate.verb not in (BE, HAVE))
        )

    best = max(counts, key=score, default=None)
    if not best or not score(best):
        return None
    # Notes such as "1900 dollars price" drop the article.
    is_counted = best.after and study.wording.key(best.after) == best.after and study.slots[slot].type != "number"
    if best[:2] == (HAVE, "") and is_counted and best.after.split()[0] not in study.wording.partitives:
        if " " in best.after or all(value[:1].isdigit() for value in study.values[slot]):
            return best._replace(before=study.wording.words.indefinite[0])
    return best


def _is_distinct(study: Study, name: str, keys: set[str], named: bool, own: bool, usual: bool) -> bool:
    slot = study.slots[name]
    if slot.type == "bool":
        return True
    if slot.needs_cue:
        return not keys.isdisjoint(study.wording.keys(slot.cues)) and (own or not study.wording.verb_of(slot.label))
    has_digits = any(value[:1].isdigit() for value in study.values[name])
    return named or (own and not has_digits) or (usual and (own or not has_digits))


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
