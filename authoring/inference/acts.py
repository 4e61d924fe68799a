"""Each act's statements, and each relation's connective."""

from collections import Counter

from ...dsl.mr import quote, walk
from .alignment import Aligned, Piece, Sentence, frequencies, is_question, lowered, shares_stem
from .cues import MOST_WORDS
from .leads import ActTraits, composed_templates, usual_lead
from .sentences import is_reusable, template_of, typical
from .speech import Speech
from .statements import listed, say, todo
from .structure import Slots
from .wording import Wording

# What only a few of an act's texts have is their writers' habit. One text in this many must have:
_TEXTS_PER_CHOICE = 4  # several values of a slot, for the act to offer a choice
_TEXTS_PER_EXTRA = 8  # a sentence without values, for the template to get one
_TEXTS_PER_WORD = 25  # a word, for the act to allow it
_HABIT_SHARE = 0.4  # of an act's texts have a word that marks its closing question
_OWN_SHARE = 0.75  # of a word's uses are with the act, if a sentence that any act might own counts for it
_CONNECTIVE_GAIN = 0.3  # in share of texts, with the relation over without; a common word such as "and" stays below


def act_traits(
    name: str, label: str, texts: list[Aligned], used: Counter[str], slots: Slots, speech: Speech
) -> ActTraits:
    """`texts` are those that have the act, and `used` counts the words of all texts."""
    wording, pieces = speech.wording, [piece for text in texts for piece in text.pieces if piece.act.name == name]
    keys = wording.content_keys(label.split())
    counts = {key: count for key, count in frequencies(texts).items() if "content" in wording.tags(key)}
    offers_choice = _offers_choice(pieces, slots, speech)
    wants = _most([any(leaf.special == "asked" for leaf in piece.leaves) for piece in pieces])
    questions = [is_question(piece.sentences[0]) for piece in pieces if piece.sentences and piece.is_stating]
    return ActTraits(
        name,
        label,
        pieces,
        keys,
        own={key for key in counts if counts[key] >= _OWN_SHARE * used[key]} | keys,
        habits={key for key in counts if counts[key] >= max(2, _HABIT_SHARE * max(len(texts), used[key]))},
        claim=min((key for key in keys if wording.has(key, "claim")), default=""),
        denies=_denies(label, pieces, slots, wording),
        offers_choice=offers_choice,
        asks=not wants and (offers_choice or _most(questions)),
        wants=wants,
    )


def act_lines(act: ActTraits, speech: Speech) -> list[str]:
    lines = [f"text {quote(act.label)}"] if act.label != act.name.replace("_", " ") else []
    lines += ["denies"] if act.denies else []
    lines += [f"join {quote(speech.wording.words.alternatives[0])}"] if act.offers_choice else []

    stated, bare = [p for p in act.pieces if p.is_stating], [p for p in act.pieces if not p.leaves]
    alone = _bare_sentence(act, bare, speech)
    # Were a denying act to come with slots, it must deny those too.
    if stated or (act.pieces and not bare) or (act.denies and not alone.endswith(",")):
        lines += _stating_lines(act, stated, alone, speech)
    elif not alone:
        lines += todo("no text shows this act by itself; write its `say`")
    cues = " ".join(line for line in lines if line.startswith("cue"))
    allow = [word for word in _allowed_words(act, speech) if quote(word) not in cues]
    return [*listed("allow", dict.fromkeys(allow)), *lines, *([say(alone)] if alone else [])]


def _most(votes: list[bool]) -> bool:
    return sum(votes) > len(votes) / 2


def _denies(label: str, pieces: list[Piece], slots: Slots, wording: Wording) -> bool:
    if pieces and all({leaf.special for leaf in piece.leaves} == {"unknown"} for piece in pieces):
        return False
    votes = [
        sum(unit.has("negator") for sentence in piece.sentences for unit in sentence)
        > sum(leaf.value is False or bool(slots[leaf.slot].negates) for leaf in piece.leaves)
        for piece in pieces
        if piece.sentences and not any(leaf.special for leaf in piece.leaves)
    ]
    return any(wording.has(word, "negator") for word in label.split()) or (sum(votes) > 1 and _most(votes))


def _compares(piece: Piece, speech: Speech) -> bool:
    named = [at for at, leaf in enumerate(piece.leaves) if leaf.slot == speech.roles.subject]
    return len(named) > 1 and named[0] == 0 and named[1] > 1


def _offers_choice(pieces: list[Piece], slots: Slots, speech: Speech) -> bool:
    votes = []
    for piece in pieces:
        counts = Counter(leaf.slot for leaf in piece.leaves if not slots[leaf.slot].is_list)
        if (repeated := [name for name in counts if counts[name] > 1]) and not _compares(piece, speech):
            has_word = any(unit.key in speech.wording.words.alternatives for s in piece.sentences for unit in s)
            votes.append(has_word or all(slots[name].type == "bool" for name in repeated))
    return len(votes) > len(pieces) / _TEXTS_PER_CHOICE and sum(votes) >= len(votes) / 2


def _has_word(sentence: Sentence, keys: set[str]) -> bool:
    """Returns whether a word is akin to one of `keys`, as "book" is to "booking" or "goodbye" to "bye"."""
    words = [unit.key for unit in sentence if unit.has("content") and not unit.has("plain")]
    return any(
        shares_stem(word, [key]) or shares_stem(key, [word]) or word.endswith(key) for word in words for key in keys
    )


def _bare_sentence(act: ActTraits, pieces: list[Piece], speech: Speech) -> str:
    """Returns what the act says when it has no slots."""
    if act.label in (*speech.wording.words.true, *speech.wording.words.false):
        return act.label.capitalize() + ","
    alone = [sentence for piece in pieces for sentence in piece.sentences]
    beside_others = [s for piece in pieces if not piece.sentences for s in piece.valueless if _has_word(s, act.own)]
    alone, beside_others = (
        [s for s in found if is_reusable(s, act.keys) and act.denies == any(unit.has("negator") for unit in s)]
        for found in (alone, beside_others)
    )
    found = alone or beside_others
    best = typical(
        [s for s in found if _has_word(s, act.keys)] or [s for s in found if _has_word(s, act.habits)] or found
    )
    return template_of(best) or (
        speech.wording.phrase("bare_denial", thing=speech.thing(act.name)) if act.denies else ""
    )


def _stating_lines(act: ActTraits, pieces: list[Piece], alone: str, speech: Speech) -> list[str]:
    wording, lines = speech.wording, []
    lead, compares = usual_lead(act, pieces, speech), any(_compares(piece, speech) for piece in pieces)
    if not lead and (act.denies or act.asks):
        lead = wording.phrase("denial" if act.denies else "question")
        lines += todo("no text gives an opening that can be reused; check `say`")
    templates = composed_templates(act, pieces, lead, speech)
    extra = _extra_sentence(act, pieces, compares)
    if not extra and alone.endswith("?") and any(shares_stem(key, wording.key(alone).split()) for key in act.keys):
        extra = alone  # the slots alone would not make an offer
    if compares and extra:
        lines, extra = [*lines, f"closing {quote(extra)}"], ""
    # An act named for "only" is false without it, and "you want a hotel" must not pass as "this is a hotel".
    is_addressed = any(wording.has(word, "addressee") for word in lead.split()) and not (
        act.wants or act.asks or act.denies
    )
    cues = [word for word in lead.lower().split() if is_addressed and word.isalpha() and wording.has(word, "content")]
    cues = [act.claim, *filter(None, [wording.singulars.get(act.claim)])] if act.claim else cues
    if cues and all(wording.keys(cues) & set(wording.key(text).split()) for text, *_ in templates):
        lines += listed("cue", dict.fromkeys([*cues, *sorted(act.keys) * is_addressed]))
    lines += ["ordered"] * (act.claim in wording.singulars)
    layout = "{1} {0}" if extra.endswith((".", "!")) else "{0} {1}"
    return lines + [say(layout.format(text, extra).strip(), *conditions) for text, *conditions in templates]


def _extra_sentence(act: ActTraits, pieces: list[Piece], compares: bool) -> str:
    """Returns a sentence without values that recurs in the act's texts, such as "Shall I book it?", or ""."""
    complete, found = [piece for piece in pieces if not piece.unsaid and not act.denies], []
    for piece in complete:
        for sentence in piece.valueless:
            is_usual = sentence in piece.sentences and (compares or any(unit.key in act.habits for unit in sentence))
            marks_act = _has_word(sentence, act.keys) or (is_usual and is_question(sentence))
            found += [sentence] if marks_act and is_reusable(sentence, act.keys, "opinion", "rare", "negator") else []
    return template_of(typical(found)) if len(found) >= len(complete) / _TEXTS_PER_EXTRA else ""


def _allowed_words(act: ActTraits, speech: Speech) -> list[str]:
    counts, spellings = Counter[str](), {}
    for piece in act.pieces:
        units = [unit for sentence in piece.sentences for unit in sentence]
        units += [
            unit
            for s in piece.valueless
            for unit in s
            if unit.key in act.own and not piece.leaves and unit not in units
        ]
        risks = ["specific", "plain", "thing", *["opinion"] * bool(piece.leaves)]  # "have a nice day" states nothing
        units = [u for u in units if u.has("content") and not u.owner and (u.key in act.keys or not u.has(*risks))]
        counts.update(list(dict.fromkeys(unit.key for unit in units)))
        spellings |= {unit.key: lowered([unit]) for unit in units}
    least = max(2, len(act.pieces) / _TEXTS_PER_WORD)
    keys = [
        key for key, n in counts.most_common() if n >= least or key in act.keys or speech.wording.has(key, "polite")
    ]
    return [*(spellings[key] for key in keys[:MOST_WORDS]), *filter(None, [speech.nouns.get(act.name)])]


def relation_lines(name: str, texts: list[Aligned], wording: Wording) -> list[str]:
    """A relation's connective is the one that its texts use and the others don't."""
    own = [text for text in texts if any(node.name == name for node in walk(text.pair.mr))]
    used, others = frequencies(texts), max(1, len(texts) - len(own))
    gains = {key: count / len(own) - (used[key] - count) / others for key, count in frequencies(own).items()}
    found = [
        k
        for k in gains
        if gains[k] > _CONNECTIVE_GAIN and wording.has(k, "connective") and not wording.has(k, "preposition")
    ]
    join = f"join {quote(max(found, key=gains.__getitem__, default=wording.words.additives[0]))}"
    return [join] if found else [join, *todo("its texts share no connective of their own; check `join`")]
