"""How an act's sentences open: "I recommend NAME", "There is no THING that", "Would you like a THING that"."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from ...compiler.spec.bundle import Act
from .alignment import Piece, Sentence, Unit, is_question
from .sentences import is_familiar, source_of, strays
from .study import Study


class Lead(NamedTuple):
    words: str  # what stands before the name or the noun
    end: str = "."
    is_clause: bool = True  # false for "Every", which leaves the verb to the slots
    addressed: bool = False  # whether it speaks of what the user wants, and not of what there is
    link: str = ""  # what stands between the name and the noun: "is the only"

    def of_thing(self, study: Study, thing: str) -> str:
        rest = study.wording.phrase("that") if self.is_clause else "{{ rest }}"
        words, _, last = self.words.rpartition(" ")
        if last in study.wording.words.indefinite and thing[0].isalpha():
            last = study.wording.language.article(thing)
        return f"{words} {last} {thing} {rest}{self.end}".lstrip()

    def about(self, study: Study, name: str, thing: str) -> list[str]:
        """The templates for a named thing: with other slots, and without."""
        wording = study.wording
        if self.link:
            return [f"{name} {self.link} {thing} {wording.phrase('that')}.", f"{name} {self.link} {thing}."]
        if self.words:
            return [f"{self.words} {name}{self.end}"]  # the language's `more_slots` says the others
        return [f"{name} {{{{ rest }}}}.", wording.phrase("named", name=name, thing=thing)]


def named_lead(study: Study, act: Act, pieces: list[Piece], asks: bool) -> Lead | None:
    """An opening that marks the act. Without one, the name itself opens the sentence."""
    wording, name = study.wording, study.name_keys("act", act.name)
    leads = Counter[Lead]()
    for piece, sentence, at in _first_mentions(pieces, lambda unit: unit.slot == study.subject):
        before = sentence[: at - (at > 0 and sentence[at - 1].key in wording.articles)]
        keys = {unit.key for unit in before}
        claim = next((index for index, unit in enumerate(sentence) if unit.key in name & wording.claims), 0)
        if (
            at < claim <= at + 3
            and sentence[at + 1].key in wording.copulas
            and _is_plain(study, piece, sentence[at + 1 : claim])
        ):
            leads[Lead("", link=piece.text[sentence[at + 1].start : sentence[claim].end])] += 10
        elif before and (keys & name or (asks and is_question(sentence))) and _is_plain(study, piece, before):
            ends_well = before[-1].key in name or (is_question(sentence) and before[-1].key not in wording.auxiliaries)
            if ends_well and keys.isdisjoint(wording.negators | wording.conditionals):
                leads[Lead(source_of(piece, before), sentence[-1].key if is_question(sentence) else ".")] += 1
    claims = sorted(name & wording.claims)
    fallback = (
        Lead("", link=wording.phrase("claimed", claim=claims[0]))
        if claims and claims[0] not in wording.singulars
        else None
    )
    return _likeliest(leads) or fallback or (None if asks else _advice(study, name))


def unnamed_lead(study: Study, act: Act, pieces: list[Piece], asks: bool) -> Lead | None:
    wording, name = study.wording, study.name_keys("act", act.name)
    if claim := min(name & wording.claims, default=""):
        general = wording.singulars.get(claim, "").capitalize()
        return Lead(general, is_clause=False) if general else Lead(wording.phrase("claimed_one", claim=claim))
    unnamed = [p for p in pieces if all(leaf.slot not in (study.subject, study.count) for leaf in p.leaves)]
    leads = Counter[Lead]()
    for piece, words in _openings(study, act, unnamed, asks):
        if lead := _singular(study, piece, words, "?" if asks else "."):
            leads[lead] += 1 + any(unit.key in name for unit in words)
    best = _likeliest(leads)
    if best and (act.denies or asks or best.addressed or leads.total() >= max(2, len(unnamed) / 3)):
        return best
    advice = None if asks or act.denies else _advice(study, name)
    return advice and advice._replace(words=f"{advice.words} {wording.words.indefinite[0]}")


def _openings(study: Study, act: Act, pieces: list[Piece], asks: bool) -> Iterator[tuple[Piece, list[Unit]]]:
    """The words before the noun and its modifiers, where they say nothing of the values."""
    wording, noun = study.wording, study.wording.key(study.noun_of(act.name))
    for piece, sentence, at in _first_mentions(pieces, lambda u: u.slot == study.kind != "" or u.key == noun):
        words = sentence[:at]
        while words and (words[-1].leaves or words[-1].owner or words[-1].key in wording.opinions):
            words.pop()
        denies = any(unit.key in wording.negators for unit in words)
        fits = words and denies == act.denies and is_question(sentence) == asks
        if fits and words[0].key not in wording.conditionals and _is_plain(study, piece, words):
            yield piece, words


def _advice(study: Study, name: set[str]) -> Lead | None:
    verbs = sorted(name & study.wording.advising)
    return Lead(study.wording.phrase("advice", verb=verbs[0])) if verbs else None


def _first_mentions(pieces: list[Piece], wanted: Callable[[Unit], bool]) -> Iterator[tuple[Piece, Sentence, int]]:
    for piece in pieces:
        places = ((piece, s, at) for s in piece.sentences for at, unit in enumerate(s) if wanted(unit))
        yield from islice(places, 1)


def _is_plain(study: Study, piece: Piece, units: list[Unit]) -> bool:
    return (
        len(units) <= 12
        and not any(unit.leaves for unit in units)
        and not strays(study, piece, units)
        and is_familiar(study, piece, units)
    )


def _singular(study: Study, piece: Piece, before: list[Unit], end: str) -> Lead | None:
    """The opening as it stands before a singular noun, if it is one that "that ..." can complete."""
    wording, last = study.wording, before[-1].key
    keys = [unit.key for unit in before]
    is_clause = not (wording.speakers | wording.existentials).isdisjoint(keys)
    if not is_clause:
        word = wording.singulars.get(last, last)
        stands = len(before) == 1 and (last in wording.negators or last in wording.claims)
        return Lead(word.capitalize(), end, False) if stands else None
    determined = last in (*wording.words.indefinite, *wording.negators, *wording.singulars, *wording.quantifiers)
    takes_object = last in wording.prepositions | wording.auxiliaries | wording.plain
    if not determined and not takes_object:
        return None
    if end == "?" and keys[0] in wording.speakers - wording.addressees:
        return None  # the question came later in the sentence
    if not wording.existentials.isdisjoint(keys) and wording.copulas.isdisjoint(keys):
        return None
    if last in wording.negators and last not in wording.quantifiers:  # "there is not train"
        return None
    words = source_of(piece, before).split()
    for at, word in enumerate(words):
        beside = {other.lower() for other in words[max(0, at - 1) : at + 2]}
        if word.lower() in wording.singulars and (beside & wording.existentials or at == len(words) - 1):
            singular = wording.singulars[word.lower()]
            words[at] = singular if word.islower() else singular.capitalize()
    if last in wording.words.indefinite or not determined:
        words[len(words) - determined :] = wording.words.indefinite[:1]
    speaker = [key for key in keys if key in wording.speakers | wording.existentials][-1]
    return Lead(" ".join(words), end, addressed=speaker in wording.addressees)


def _likeliest(leads: Counter[Lead]) -> Lead | None:
    return max(leads, key=lambda lead: (leads[lead], lead.is_clause, -len(lead.words)), default=None)
