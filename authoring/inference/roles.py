"""What the texts speak of: the slot that names it, the slot that counts it, and the noun for it."""

from collections import Counter
from typing import NamedTuple

from .alignment import Aligned, commonest, frequencies, mentions_of, search
from .structure import Slots
from .wording import Wording

# The share of its mentions in which a slot must act the role. A kind needs least, as its name must suggest it too.
_COUNT_SHARE, _SUBJECT_SHARE, _KIND_SHARE = 0.4, 0.25, 0.15
# A wrong noun would be in every template, so it must be common and well ahead of the next.
_TEXTS_PER_NOUN, _NOUN_MARGIN = 10, 1.3
_DOMAIN_NOUN_WEIGHT = 3  # a domain is usually named for its thing


class Roles(NamedTuple):
    """Each is a slot's name, or empty."""

    subject: str = ""  # names what is spoken of
    tally: str = ""  # says how many there are
    kind: str = ""  # says what sort of thing it is


def infer_roles(slots: Slots, texts: list[Aligned], wording: Wording) -> Roles:
    def best(names: list[str], pattern: str, share: float, roles: Roles) -> str:
        places = mentions_of(with_roles(texts, roles, set()))
        fits = {n: [n for place in places[n] if search(wording, pattern, *place) is not None] for n in names}
        common = [n for n in names if n not in roles and len(fits[n]) >= share * len(places[n])]
        return commonest(fit for name in common for fit in fits[name]) or ""

    def ending_in(tag: str) -> list[str]:
        return [name for name in words if wording.has(slots[name].label.split()[-1], tag)]

    simple = [s for s in slots.values() if s.is_top and s.is_printable and not (s.is_list or s.negates or s.parts)]
    simple = [slot for slot in simple if slot.type != "bool" and slot.mode in ("", "delex")]
    roles = Roles(tally=best([slot.name for slot in simple if slot.type != "enum"], "count", _COUNT_SHARE, Roles()))
    words = [s.name for s in simple if sum(value[:1].isdigit() for value in s.values) <= len(s.values) / 2]
    named = [name for name in ending_in("naming") if name != roles.tally]
    varied = [name for name in words if len(slots[name].values) > min(3, slots[name].values.total() / 2)]
    subject = (
        best(named, "subject", 0, roles) or next(iter(named), "") or best(varied, "subject", _SUBJECT_SHARE, roles)
    )
    roles = roles._replace(subject=subject)
    return roles._replace(kind=best(ending_in("sort"), "head", _KIND_SHARE, roles))


def with_roles(texts: list[Aligned], roles: Roles, nouns: set[str]) -> list[Aligned]:
    """Returns the texts with a tag on each value that has a role, and `thing` on each of the `nouns`."""
    tags = {name: (role, "role") for role, name in roles._asdict().items() if name}
    words = dict.fromkeys(nouns, ("thing",))
    return [
        text.mapped(
            lambda s, at: s[at].tagged(*new) if (new := tags.get(s[at].slot) or words.get(s[at].key)) else s[at]
        )
        for text in texts
    ]


def infer_nouns(domain: str, acts: list[str], slots: Slots, texts: list[Aligned], wording: Wording) -> dict[str, str]:
    """Returns what each act's texts call the thing, and under "" the noun that holds for all. Either may be missing."""
    excluded = wording.keys(word for slot in slots.values() for word in slot.label.split())
    sorts = wording.keys(str(unit.leaves[0].value) for text in texts for unit in text.units if unit.has("kind"))
    excluded |= sorts if len(sorts) > 1 else set()  # "college" is one of the sorts, and is not true of them all
    singulars = {unit.text.lower() for text in texts for unit in text.units if unit.text.isalpha()}
    candidates, heads = singulars - excluded, Counter[str]()
    for sentence in (sentence for text in texts for sentence in text.sentences):
        for at, unit in enumerate(sentence):
            if unit.has("nominal", "kind") and not unit.has("opinion") and unit.key in candidates:
                is_head = search(wording, "head", sentence, at) is not None
                weight = _DOMAIN_NOUN_WEIGHT if unit.key in wording.key(domain.replace("_", " ")).split() else 1
                heads[unit.key] += weight * (2 if is_head else search(wording, "definite", sentence, at) is not None)
    # In `hotel_inform` and `train_inform`, each act speaks of its own thing, and no one noun is true of both.
    firsts = {act: act.partition("_")[0] for act in acts if "_" in act}
    used = frequencies(texts) + heads
    nouns = {word for word, count in Counter(firsts.values()).items() if count > 1 and used[wording.key(word)]}
    if len(nouns) > 1 and any(heads[noun] for noun in nouns):
        return {act: first for act, first in firsts.items() if first in nouns}
    (noun, count), (_, second), *_ = [*heads.most_common(2), ("", 0), ("", 0)]
    return {"": noun} if count >= max(2, len(texts) / _TEXTS_PER_NOUN, _NOUN_MARGIN * second) else {}
