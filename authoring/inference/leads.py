"""An act's templates that take any slots: an opening, and then the slots' predicates as a list."""

from typing import NamedTuple

from .alignment import Piece, Sentence, commonest, is_question, search
from .sentences import is_reusable, template_of
from .speech import Speech
from .statements import printed

_TEXTS_PER_LEAD = 3  # a statement gets an opening only if one text in this many has one


class ActTraits(NamedTuple):
    name: str
    label: str
    pieces: list[Piece]
    keys: set[str]  # the content words of its name
    claim: str  # a word of its name that changes what is claimed, such as "only"
    own: set[str]  # words that other acts' texts seldom have
    habits: set[str]  # words that many of its texts have
    denies: bool
    offers_choice: bool
    asks: bool  # whether it states its slots in a question
    wants: bool  # whether it asks for slots, so that the values are the user's


def composed_templates(act: ActTraits, pieces: list[Piece], lead: str, speech: Speech) -> list[tuple[str, ...]]:
    """Returns each template with its conditions. `lead` is the act's opening before the noun, if it has one."""
    phrase, roles, thing = speech.wording.phrase, speech.roles, speech.thing(act.name)
    seen, that = {leaf.slot for piece in pieces for leaf in piece.leaves}, phrase("that")
    end, says = "?" if act.asks else ".", []
    if roles.subject and not act.denies and (roles.subject in seen or not lead):
        says += [(text, roles.subject) for text in _named(act, pieces, speech)]
    if roles.tally and not act.denies and (roles.tally in seen or not lead):
        opening = phrase("counted", be=speech.finite(speech.wording.be), things=speech.counted(act.name))
        closing = f" {phrase('ask_which')}" if act.asks else ""
        says += [(f"{opening}{rest}.{closing}", roles.tally) for rest in (f" {that}", "")]
    if every := speech.wording.singulars.get(act.claim, "").capitalize():  # the last slot is what holds of them all
        return [*says, (f"{every} {thing} {that} {printed('last')}.",), (f"{every} {thing} {printed('rest')}.",)]
    plain = phrase("statement", thing=thing) if speech.nouns.keys() & {"", act.name} else phrase("pronoun")
    says.append((speech.wording.with_articles(f"{lead} {thing} {that}{end}") if lead else plain,))
    if thing != speech.noun(act.name) and not act.denies:
        says.append((f"{lead or phrase('exists')} {thing}{end}", roles.kind))
    return says


def _named(act: ActTraits, pieces: list[Piece], speech: Speech) -> list[str]:
    """Returns the templates for a named thing. Without an opening that marks the act, the name opens the sentence."""
    wording, name, thing = speech.wording, printed(f"{speech.roles.subject}.value"), speech.thing(act.name)
    if act.claim and act.claim not in wording.singulars:
        claimed = f"{name} {wording.phrase('claimed', claim=act.claim)} {thing}"
        return [f"{claimed} {wording.phrase('that')}.", f"{claimed}."]
    leads = []
    for sentence in (sentence for piece in pieces for sentence in piece.sentences):
        found = search(wording, "named", tuple(u.tagged("act") if u.key in act.keys else u for u in sentence))
        fits = found and (found["lead"][-1].has("act") or (act.asks and is_question(sentence)))
        if found and fits and is_reusable(found["lead"], act.keys, "opinion", "rare"):
            leads.append(f"{template_of(found['lead'])} {name}{'?' if is_question(sentence) else '.'}")
    if lead := commonest(sorted(leads, key=len)):
        return [lead]  # the phrase `more_slots` says the other slots
    if advice := _advice(act, speech):
        return [f"{advice} {name}."]
    return [] if act.asks else [f"{name} {printed('rest')}.", wording.phrase("named", name=name, thing=thing)]


def usual_lead(act: ActTraits, pieces: list[Piece], speech: Speech) -> str:
    """Returns the words before the noun, such as "Sorry, there is no", or "" if the act has none of its own."""
    wording, named = speech.wording, {speech.roles.subject, speech.roles.tally}
    if act.wants or act.claim:
        return wording.phrase("wanted") if act.wants else wording.phrase("claimed_one", claim=act.claim)
    pieces, leads = [piece for piece in pieces if named.isdisjoint(leaf.slot for leaf in piece.leaves)], []
    for sentence in (sentence for piece in pieces for sentence in piece.sentences if is_question(sentence) == act.asks):
        words = (search(wording, "lead", sentence) or {}).get("lead")
        if (
            words
            and is_reusable(words, act.keys, "opinion", "rare")
            and act.denies == any(u.has("negator") for u in words)
        ):
            leads += [words] if not act.asks or not words[0].has("speaker") or words[0].has("addressee") else []
    addressed = any(unit.has("addressee") for words in leads for unit in words)
    if leads and (act.denies or act.asks or addressed or len(leads) >= max(2, len(pieces) / _TEXTS_PER_LEAD)):
        return commonest(sorted((_singular(words, speech) for words in leads), key=len)) or ""
    advice = _advice(act, speech)
    return advice and f"{advice} {wording.words.indefinite[0]}"


def _advice(act: ActTraits, speech: Speech) -> str:
    verbs = sorted(key for key in act.keys if speech.wording.has(key, "advising"))
    return speech.wording.phrase("advice", verb=verbs[0]) if verbs and not (act.asks or act.denies) else ""


def _singular(words: Sentence, speech: Speech) -> str:
    """Returns the opening as it stands before a singular noun."""
    singulars, article = speech.wording.singulars, speech.wording.words.indefinite[0]
    if any(unit.has("existential") for unit in words) and not any(unit.has("speaker") for unit in words[-3:]):
        words = tuple(unit._replace(text=singulars.get(unit.text.lower(), unit.text)) for unit in words)
    return template_of(words) + ("" if words[-1].has("quantifier", "indefinite") else f" {article}")
