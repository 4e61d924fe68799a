"""Each act's templates and words, whether it denies, and each relation's connective."""

from collections import Counter, defaultdict

from ...compiler.spec.bundle import Act, Say
from ...dsl.mr import Special, walk
from .alignment import Piece, Sentence, is_question, lowered
from .composition import composed_templates, thing_of
from .deciding import decided_templates
from .sentences import best_sentence, is_familiar, is_of_act, names_act, strays
from .study import Study, commonest, say
from .vocabulary import MOST_WORDS, is_word_of


def infer_acts(study: Study) -> None:
    by_act: dict[str, list[Piece]] = defaultdict(list)
    for piece in study.pieces:
        by_act[piece.act].append(piece)
    for name, act in study.acts.items():
        pieces = by_act[name]
        act.denies = _denies(study, act, pieces)
        act.join = _join(study, pieces)
        act.says = _templates(study, act, pieces)
        _declare_words(study, act, pieces)
    _infer_relations(study)


def _stated(study: Study, piece: Piece) -> bool:
    """Whether the act has something to say, as opposed to something to ask or nothing at all."""
    return any(
        leaf.value not in (Special.ASKED, Special.UNKNOWN) and not study.slots[leaf.slot].silent
        for leaf in piece.leaves
    )


def _denies(study: Study, act: Act, pieces: list[Piece]) -> bool:
    wording = study.wording
    telling = [piece for piece in pieces if piece.sentences and all(leaf.concrete for leaf in piece.leaves)]
    if pieces and all({leaf.value for leaf in piece.leaves} == {Special.UNKNOWN} for piece in pieces):
        return False
    denials = 0
    for piece in telling:
        negators = sum(not u.leaves and u.key in wording.negators for sentence in piece.sentences for u in sentence)
        denials += negators > sum(leaf.value is False or study.slots[leaf.slot].negated for leaf in piece.leaves)
    is_named_so = not wording.negators.isdisjoint(study.name_words["act", act.name])
    return is_named_so or denials > max(1, len(telling) / 2)


def _join(study: Study, pieces: list[Piece]) -> str:
    """ "or", for an act that offers a choice between the values of one slot."""
    choices, word = [], study.wording.words.alternatives[0]
    for piece in pieces:
        counts = Counter(leaf.slot for leaf in piece.leaves if not study.slots[leaf.slot].is_list)
        if max(counts.values(), default=0) > 1 and not _compares(study, piece):
            bools = all(study.slots[leaf.slot].type == "bool" for leaf in piece.leaves if counts[leaf.slot] > 1)
            choices.append(bools or any(u.key == word for sentence in piece.sentences for u in sentence))
    return word if choices and sum(choices) >= len(choices) / 2 and len(choices) > len(pieces) / 4 else ""


def _compares(study: Study, piece: Piece) -> bool:
    named = [at for at, leaf in enumerate(piece.leaves) if leaf.slot == study.subject]
    return len(named) > 1 and named[0] == 0 and named[1] > 1


def _templates(study: Study, act: Act, pieces: list[Piece]) -> list[Say]:
    stated = [piece for piece in pieces if _stated(study, piece)]
    bare = [piece for piece in pieces if all(study.slots[leaf.slot].silent for leaf in piece.leaves)]
    alone = _bare_sentence(study, act, bare)
    if act.denies and not alone:
        alone = study.wording.phrase("bare_denial", thing=thing_of(study, act))
    # Were such an act to come with slots, it must deny those too.
    stated = stated or (pieces if act.denies and not alone.endswith(",") else [])
    if not stated and (bare or not pieces):
        if not alone:
            study.todo("act", act.name, "no text shows this act by itself; write its `say`")
        return [say(alone)] if alone else []
    opening, closing = (_extra_sentence(study, act, stated, asks) for asks in (False, True))
    if not (opening or closing) and alone.endswith("?") and any(names_act(study, p, s) for p in bare for s in p.spare):
        closing = alone  # the slots alone would not make an offer
    if any(_compares(study, piece) for piece in stated):
        act.closing, opening, closing = closing, "", ""
    says = [*decided_templates(study, act, stated), *composed_templates(study, act, pieces, stated)]
    for template in says:
        template.template = " ".join(filter(None, [opening, template.template, closing]))
    return says + ([say(alone)] if alone else [])


def _bare_sentence(study: Study, act: Act, pieces: list[Piece]) -> str:
    """What the act says when it has no slots."""
    own = [(piece, sentence) for piece in pieces for sentence in piece.sentences]
    found = own + [(p, s) for p in pieces if not p.sentences for s in p.spare if _own_words(study, act, s)]
    found = [(p, s) for p, s in found if act.denies != study.wording.negators.isdisjoint(unit.key for unit in s)]
    answers = [word for word in study.name_words["act", act.name] if word in study.wording.truths]
    if answers == study.name_words["act", act.name]:
        return answers[0].capitalize() + ","
    return best_sentence(study, found)


def _own_words(study: Study, act: Act, sentence: Sentence) -> list[str]:
    return [
        unit.key for unit in sentence if study.wording.is_content(unit.key) and is_of_act(study, act.name, unit.key)
    ]


def _extra_sentence(study: Study, act: Act, pieces: list[Piece], asks: bool) -> str:
    """A sentence without values that most of the act's texts have, such as "Shall I book it?"."""
    wording = study.wording

    def marks_act(piece: Piece, sentence: Sentence) -> bool:
        common = [
            key
            for key in _own_words(study, act, sentence)
            if study.frequency_with[act.name][key] >= max(2, 0.4 * len(pieces))
        ]
        marks = names_act(study, piece, sentence) or (asks and (bool(common) or _compares(study, piece)))
        return marks and is_familiar(study, piece, sentence)

    telling = [piece for piece in pieces if all(leaf.mentions for leaf in piece.leaves)]
    found = [(p, s) for p in telling for s in p.spare if is_question(s) == asks and marks_act(p, s)]
    found = [(p, s) for p, s in found if wording.negators.isdisjoint(unit.key for unit in s)]
    enough = len({piece for piece, _ in found}) >= len(telling) / 8
    return best_sentence(study, found) if enough and not act.denies else ""


def _declare_words(study: Study, act: Act, pieces: list[Piece]) -> None:
    wording, name = study.wording, study.name_keys("act", act.name)
    counts, written = Counter[str](), {}
    for piece in pieces:
        for sentence in piece.sentences + [s for s in piece.spare if s not in piece.sentences]:
            stray = strays(study, piece, sentence)
            units = [u for u in sentence if not u.leaves and wording.is_content(u.key) and u not in stray]
            units = [u for u in units if not (u.owner and is_word_of(study, u, u.owner.top))]
            if sentence not in piece.sentences:
                units = [u for u in units if study.frequency_with[act.name][u.key] >= 0.75 * study.frequency[u.key]]
                units = units if not piece.leaves else []
            counts.update(list(dict.fromkeys(unit.key for unit in units)))
            written.update((unit.key, lowered([unit])) for unit in units)
    known = wording.keys(study.allow) | {key for words in study.slot_words.values() for key in words - wording.verbs}
    least = max(2, len(pieces) / 25)
    words = [
        key
        for key, count in counts.most_common()
        if key not in known and (count >= least or key in name | wording.polite)
    ]
    # An act named for "only" or "all" is false without it.
    claimed = [word for key in sorted(name & wording.claims) for word in (key, wording.singulars.get(key)) if word]
    cues = claimed or act.cues
    marked = all(not wording.keys(cues).isdisjoint(wording.key(say.template).split()) for say in act.says)
    act.cues = cues if marked else []
    act.allow = [written[key] for key in words[:MOST_WORDS] if key not in act.cues]
    if act.name in study.act_nouns and wording.key(study.act_nouns[act.name]) not in words:
        act.allow.append(study.act_nouns[act.name])


def _infer_relations(study: Study) -> None:
    """A relation's connective is the one that its texts use and the others don't."""
    wording = study.wording
    for name, relation in study.relations.items():
        texts = [text for text in study.texts if any(node.name == name for node in walk(text.pair.mr))]
        used = Counter(key for text in texts for key in text.words if key in wording.connectives - wording.prepositions)
        others = max(1, len(study.texts) - len(texts))
        gain = Counter({key: n / len(texts) - (study.frequency[key] - n) / others for key, n in used.items()})
        best = commonest(gain)
        relation.join = best if best and gain[best] > 0.3 else wording.words.additives[0]
        if not best or gain[best] <= 0.3:
            study.todo("relation", name, "its texts share no connective of their own; check `join`")
