"""What the texts speak of: the slot that names it, the noun for it, and the slot that counts it."""

from collections import Counter
from collections.abc import Callable

from ...compiler.spec.sandbox import TEMPLATE_VARIABLES
from .alignment import Sentence
from .study import Study, commonest

_RESERVED = {*TEMPLATE_VARIABLES, "and", "or", "not", "if", "else", "in", "is", "true", "false", "none", "self"}
_RESERVED |= {"act", "relation", "many", "thing", "things"}

Test = Callable[[Study, Sentence, int], bool]


def is_printable(slot: str) -> bool:
    """Whether a template can refer to the slot by its name."""
    return slot.isidentifier() and slot not in _RESERVED


def infer_roles(study: Study, domain: str) -> None:
    wording = study.wording
    simple = [name for name, slot in study.slots.items() if slot.type in ("text", "number") and not slot.is_list]
    names = [name for name in simple if name in study.top_level and is_printable(name)]
    study.count = _fittest(study, names, _counts, 0.4)
    if study.count:
        study.slots[study.count].type, study.slots[study.count].open = "number", True
    names = [name for name in names if name != study.count and not _is_numeric(study, name)]
    varied = [name for name in names if len(study.values[name]) > min(3, study.values[name].total() / 2)]
    named = [name for name in names if wording.key(study.name_words["slot", name][-1]) in wording.namings]
    study.subject = _fittest(study, named, _is_subject, 0.05) or _fittest(study, varied, _is_subject, 0.25)
    study.subject = study.subject or next(iter(named), "")
    names = [name for name in names if name != study.subject]
    sorts = [name for name in names if wording.key(study.name_words["slot", name][-1]) in wording.sorts]
    study.kind = _fittest(study, sorts, _is_head, 0.15) or _fittest(study, names, _is_head, 0.6)
    _infer_nouns(study, domain)
    for sentence in (sentence for text in study.texts for sentence in text.sentences):
        for at, unit in enumerate(sentence):
            if unit.key in wording.pronouns or unit.slot == study.subject != "":
                _learn_verb(study, sentence, at)


def _fittest(study: Study, names: list[str], test: Test, share: float) -> str:
    """The slot that passes the test most often, among those that pass it in this share of their mentions."""
    results = {name: [test(study, *place) for place in study.mentions(name)] for name in names}
    return commonest(+Counter({n: sum(r) for n, r in results.items() if sum(r) >= share * len(r)})) or ""


def _is_numeric(study: Study, slot: str) -> bool:
    return sum(value[:1].isdigit() for value in study.values[slot]) > len(study.values[slot]) / 2


def _key(sentence: Sentence, at: int) -> str:
    return sentence[at].key if 0 <= at < len(sentence) else ""


def _is_subject(study: Study, sentence: Sentence, at: int) -> bool:
    wording = study.wording
    opens = at == 0 or (at <= 4 and not any(u.leaves or u.key in wording.prepositions for u in sentence[:at]))
    following = [_key(sentence, at + 1), _key(sentence, at + 2) if at < 2 else ""]
    return opens and any(key in wording.auxiliaries or key in wording.verbs for key in following)


def _counts(study: Study, sentence: Sentence, at: int) -> bool:
    """As in "there are 3"."""
    wording = study.wording
    before = [unit.key for unit in sentence[max(0, at - 3) : at] if unit.key not in wording.claims][-2:]
    is_number = sentence[at].key.isdigit() or sentence[at].key in (*wording.numbers.values(), *wording.claims)
    opens = len(before) == 2 and before[0] in wording.existentials | wording.speakers
    return is_number and opens and before[1] not in wording.determiners | wording.prepositions


def _is_head(study: Study, sentence: Sentence, at: int) -> bool:
    """Whether the unit ends a noun phrase that tells what sort of thing is meant: "is a cheap hotel", "3 hotels"."""
    wording = study.wording
    if at + 1 < len(sentence) and not sentence[at + 1].leaves and wording.is_noun(sentence[at + 1].key):
        return False
    for back in range(at - 1, max(-1, at - 6), -1):
        unit = sentence[back]
        if unit.slot and unit.slot in (study.count, study.subject):
            return unit.slot == study.count or back == at - 1
        if unit.key in wording.words.indefinite or unit.key in wording.negators:
            is_attribute = _key(sentence, back - 1) in wording.owning | wording.prepositions | wording.connectives
            return not is_attribute or any(earlier.key in wording.speakers for earlier in sentence[:back])
        if not unit.leaves and (not wording.is_content(unit.key) or unit.key in wording.relators | wording.verbs):
            return False
    return False


def _infer_nouns(study: Study, domain: str) -> None:
    wording, heads = study.wording, _heads(study)
    # In `hotel_inform` and `train_inform`, each act speaks of its own thing, and no one noun is true of both.
    firsts = Counter(study.name_words["act", name][0] for name in study.acts if "_" in name)
    nouns = {word for word, acts in firsts.items() if acts > 1 and study.frequency[wording.key(word)]}
    if len(nouns) > 1 and any(heads[wording.key(noun)] for noun in nouns):
        study.act_nouns = {name: first for name in study.acts if (first := study.name_words["act", name][0]) in nouns}
    for key in heads.keys() & wording.key(domain.replace("_", " ")).split():
        heads[key] *= 3
    ranked = [*heads.most_common(2), ("", 0), ("", 0)]
    stands_out = ranked[0][1] >= max(2, len(study.texts) / 10, 1.3 * ranked[1][1])
    study.has_noun = stands_out and not study.act_nouns
    study.noun = ranked[0][0] if study.has_noun else wording.phrase("thing")


def _heads(study: Study) -> Counter[str]:
    wording, heads = study.wording, Counter[str]()
    excluded = {key for name in study.slots for key in study.name_keys("slot", name)}
    excluded |= wording.opinions | wording.plain
    if len(sorts := wording.keys(study.values[study.kind])) > 1:
        excluded |= sorts  # "college" is one of the sorts, and is not true of them all
    for sentence in (sentence for text in study.texts for sentence in text.sentences):
        for at, unit in enumerate(sentence):
            is_word = not unit.leaves and wording.is_noun(unit.key)
            if unit.key.isalpha() and unit.key not in excluded and (is_word or unit.slot == study.kind != ""):
                ends = not wording.is_noun(_key(sentence, at + 1)) and not any(u.leaves for u in sentence[at + 1 :][:1])
                definite = ends and _key(sentence, at - 1) in wording.determiners
                heads[unit.key] += 2 if _is_head(study, sentence, at) else definite
    return heads


def _learn_verb(study: Study, sentence: Sentence, subject: int) -> None:
    """The word in "it serves lunch": it follows a subject, has the ending of the third person, and has an object."""
    if subject + 2 < len(sentence) and not (word := sentence[subject + 1]).leaves:
        wording, after = study.wording, sentence[subject + 2]
        is_third_person = word.text == wording.language.plural(word.key) and wording.is_content(word.key)
        if is_third_person and after.key not in wording.auxiliaries and after.key[0].isalnum():
            wording.verbs.add(word.key)
