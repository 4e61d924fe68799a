"""An act's templates that take any slots: an opening, and then the slots' predicates as a list."""

from ...compiler.spec.bundle import Act, Say
from ...dsl.mr import Special
from .agreement import MANY, agreeing
from .alignment import Piece, is_question
from .leads import Lead, named_lead, unnamed_lead
from .study import Study, say

_THING = "thing"


def thing_of(study: Study, act: Act) -> str:
    """The noun in a template. It speaks the slot that holds that noun, if there is one."""
    if not _has_one_kind(study):
        return study.noun_of(act.name)
    study.phrases[_THING] = f"{{{{ {study.kind}.value or {study.noun!r} }}}}"
    return f"{{{{ {_THING} }}}}"


def _has_one_kind(study: Study) -> bool:
    return bool(study.kind) and study.wording.keys(study.values[study.kind]) == {study.wording.key(study.noun)}


def composed_templates(study: Study, act: Act, pieces: list[Piece], stated: list[Piece]) -> list[Say]:
    """`stated` are the pieces that have values to say."""
    wording, thing = study.wording, thing_of(study, act)
    said = [piece for piece in stated if piece.sentences]
    wants = sum(any(leaf.value is Special.ASKED for leaf in piece.leaves) for piece in pieces) > len(pieces) / 2
    asks = not wants and (bool(act.join) or sum(is_question(piece.sentences[0]) for piece in said) > len(said) / 2)
    lead = Lead(wording.phrase("wanted")) if wants else unnamed_lead(study, act, said, asks)
    if not lead and (act.denies or asks):
        lead = Lead(wording.phrase("denial" if act.denies else "question"), "?" if asks else ".")
        study.todo("act", act.name, "no text gives an opening that can be reused; check `say`")
    seen = {leaf.slot for piece in stated for leaf in piece.leaves}
    says = []
    if study.subject and not act.denies and (study.subject in seen or not lead):
        named = named_lead(study, act, said, asks) or (None if asks else Lead(""))
        texts = named.about(study, f"{{{{ {study.subject}.value }}}}", thing) if named else []
        says += [say(text, study.subject) for text in texts]
    if study.count and not act.denies and (study.count in seen or not lead):
        says += _counted(study, act, asks)
    if lead and lead.addressed and not (says or wants or asks or act.denies):
        # Without such a word, "you want a hotel near X" would pass as "this is a hotel near X".
        words = [*lead.words.lower().split(), *study.name_words["act", act.name]]
        act.cues = [word for word in dict.fromkeys(words) if word.isalpha() and wording.is_content(wording.key(word))]
    return says + _unnamed(study, act, lead)


def _counted(study: Study, act: Act, asks: bool) -> list[Say]:
    wording, noun = study.wording, study.noun_of(act.name)
    one, several = repr(noun), repr(wording.language.plural(noun))
    if study.kind:
        # A value such as "museums" is plural already.
        is_plural = any(wording.key(value) != value.lower() for value in study.values[study.kind] if value.isalpha())
        one = f"({study.kind}.value or {one})"
        several = f"({study.kind}.{'value' if is_plural else 'plural'} or {several})"
    key = f"counted_{noun}"
    study.phrases[key] = f"{{{{ {study.count}.value }}}} {{{{ {several} if {MANY} else {one} }}}}"
    be = agreeing(study, wording.phrase("being", words="")).strip()
    opening = wording.phrase("counted", be=be, things=f"{{{{ {key} }}}}")
    ending = f" {wording.phrase('ask_which')}" if asks else ""
    return [say(f"{opening}{rest}.{ending}", study.count) for rest in (f" {wording.phrase('that')}", "")]


def _unnamed(study: Study, act: Act, lead: Lead | None) -> list[Say]:
    wording, thing, says = study.wording, thing_of(study, act), []
    if lead and not lead.is_clause and not act.denies:  # "Every THING": the last slot is what holds of them all
        act.ordered = True
        says.append(say(f"{lead.words} {thing} {wording.phrase('that')} {{{{ last }}}}."))
    plain = "statement" if study.has_noun or act.name in study.act_nouns else "pronoun"
    says.append(say(lead.of_thing(study, thing) if lead else wording.phrase(plain, thing=thing)))
    if _has_one_kind(study) and not act.denies and not act.ordered:
        bare = f"{lead.words} {thing}{lead.end}" if lead else wording.phrase("exists", thing=thing)
        says.append(say(bare, study.kind))
    return says
