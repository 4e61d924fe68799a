"""How a slot's values are said: as they are, by a synonym, or not at all. That decides `delex`, `enum` and `silent`."""

from collections import Counter
from dataclasses import replace

from .alignment import Aligned, Leaf, Unit, frequencies, grouped, lowered, runs_of, shares_stem
from .statements import block, listed, literal, todo
from .structure import SlotDraft, Slots
from .wording import Wording

_MOST_VALUES = 40  # of an enum, so that a person can still review it
_FEW_VALUES = 6  # so few are an enum even without synonyms
_MOST_SYNONYMS = 5
_LONG_VALUE_WORDS = 4  # on average; writers reorder the words of such a value
_TEXTS_PER_PHRASE = 12  # a phrase must be in one text in this many, or it is a single writer's
# Shares of a slot's values that the texts say as they are.
_SILENT_BELOW = 0.2  # what matches so seldom matches by chance
_DELEX_FROM = 0.6  # most texts show where a placeholder goes
_ENUM_BELOW = 0.9  # enough texts use another wording to list it
# Shares of a word's uses that must come with a value. A synonym stands for the value, so it needs more than a cue.
_SYNONYM_SHARE, _CUE_SHARE = 0.85, 0.65

Uses = list[tuple[Aligned, Leaf]]


def with_values(slots: Slots, texts: list[Aligned], wording: Wording) -> Slots:
    used = frequencies(texts)
    uses = grouped((slots[leaf.slot].negates or leaf.slot, (text, leaf)) for text in texts for leaf in text.leaves)

    def described(slot: SlotDraft) -> SlotDraft:
        if slot.type == "bool":
            others = wording.keys(word for other in slots.values() if other is not slot for word in other.label.split())
            return _with_topic(slot, uses[slot.name], others, used, wording)
        given = [(text, leaf) for text, leaf in uses[slot.name] if not leaf.special]
        return slot if slot.parts or slot.negates else _with_wordings(slot, given, used, wording)

    return {name: described(slot) for name, slot in slots.items()}


def _with_wordings(slot: SlotDraft, uses: Uses, used: Counter[str], wording: Wording) -> SlotDraft:
    verbatim = sum(leaf in text.said for text, leaf in uses) / len(uses) if uses else 1
    # One of the values that differ only in case stands for them all.
    spellings = {value.casefold().replace("_", " "): value for value, _ in reversed(slot.values.most_common())}
    by_value = grouped((str(leaf.value).casefold(), (text, leaf)) for text, leaf in uses)
    values = {v: by_value[v.casefold()] for v in reversed(spellings.values()) if v.strip("_ ") and v.isprintable()}
    is_small = slot.type != "number" and 0 < len(values) <= _MOST_VALUES
    repeats = is_small and slot.values.total() >= 2 * len(values)
    if verbatim < _SILENT_BELOW and repeats:
        return _unsaid(slot, values, used, wording)
    if not verbatim:
        return slot.adding("optional_mention", *todo("no text says its value; list its wordings, or mark it `silent`"))
    is_numeric = sum(any(map(str.isdigit, value)) for value in values) > len(values) / 2
    is_long = sum(len(value.split()) for value in values) >= _LONG_VALUE_WORDS * len(values) > 0
    if is_long and not (slot.is_list or is_numeric or wording.has(slot.label.split()[-1], "naming")):
        return replace(slot, mode="delex").adding(*["loose"] * (verbatim < 1))
    synonyms = {value: _synonyms(value, found, used, wording) for value, found in values.items() if is_small}
    is_few = repeats and not is_numeric and (len(values) <= _FEW_VALUES or slot.is_list)
    if not is_few and not (verbatim < _ENUM_BELOW and any(synonyms.values())):
        return replace(slot, mode="delex" if verbatim >= _DELEX_FROM and values else "")
    for value, others in synonyms.items():
        phrases = [value.replace("_", " "), *others]
        slot = slot.adding(*listed(f"{literal(value)} =", phrases, " | ") if others else [literal(value)])
    return replace(slot, type="enum")


def _synonyms(value: str, uses: Uses, used: Counter[str], wording: Wording) -> list[str]:
    missing, key = [text for text, leaf in uses if leaf not in text.said], wording.key(value)
    forms = [lowered([unit]) for text in missing for unit in text.units if _is_free(unit) and _is_form(unit.key, key)]
    markers = _markers(missing, [text for text, _ in uses], used, _SYNONYM_SHARE) if len(uses) > 3 else []
    return list(dict.fromkeys(forms + markers))[:_MOST_SYNONYMS]


def _is_free(unit: Unit) -> bool:
    return unit.has("content") and not unit.has("plain", "claim", "number")


def _is_form(word: str, value: str) -> bool:
    """As "moderately" is of "moderate", but not "cheapest" of "cheap": that one claims more."""
    stem = value if word.startswith(value) else value[:-1]
    return " " not in value and len(stem) > 3 and word.startswith(stem) and len(word) - len(stem) <= 2


def _markers(texts: list[Aligned], among: list[Aligned], used: Counter[str], share: float) -> list[str]:
    """Returns the short phrases that recur in `texts`, and whose words have `share` of their uses in `among`."""
    distinctive = {key for key, count in frequencies(set(among)).items() if count >= share * used[key]}
    phrases = Counter[str]()
    for text in dict.fromkeys(texts):
        runs = runs_of(text, lambda unit: _is_free(unit) and unit.key in distinctive)
        phrases.update(list(dict.fromkeys(lowered(run) for run in runs if len(run) <= 3)))
    least = max(2, len(texts) / _TEXTS_PER_PHRASE)
    return [phrase for phrase, count in phrases.most_common(_MOST_SYNONYMS) if count >= least]


def _unsaid(slot: SlotDraft, values: dict[str, Uses], used: Counter[str], wording: Wording) -> SlotDraft:
    """A slot such as `task=delete_alarm` is never said, yet its value may choose the words, such as "deleted"."""
    cues = {}
    for value, uses in values.items():
        texts, (verb, *others) = [text for text, _ in uses], wording.key(value.replace("_", " ")).split() or [""]
        forms = [lowered([u]) for text in texts for u in text.units if u.has("content") and shares_stem(u.key, [verb])]
        markers = [word for word in _markers(texts, texts, used, _CUE_SHARE) if " " not in word]
        words = [word for word in dict.fromkeys(forms + markers) if wording.key(word) not in others]
        marked = sum(not wording.keys(words).isdisjoint(text.words) for text in texts)
        cues[value] = words if forms and marked >= len(texts) / 2 else []
    if len(cues) < 2 or not any(cues.values()):
        guess = todo("no text says it, so it is `silent`; give it wordings if it matters")
        return replace(slot, mode="silent").adding("silent", *guess)
    lines = [
        line for value, words in cues.items() for line in block(literal(value), listed("cue", words) or ["silent"])
    ]
    guess = todo("its values are not said but choose the words; check each value's cues")
    return replace(slot, type="enum", mode="deciding").adding(*lines, *guess)


def _with_topic(slot: SlotDraft, uses: Uses, others: set[str], used: Counter[str], wording: Wording) -> SlotDraft:
    """Finds the words that a yes-or-no slot is about: "dogs" for `dogs_allowed`. `others` name other slots."""
    texts, name = [text for text, _ in uses], slot.label.split()
    own = {key for key in wording.content_keys(name) if not wording.has(key, "plain") and not wording.verb_of(key)}
    counts, unnamed, opposites = Counter[str](), [], []
    for text in texts:
        runs = runs_of(text, lambda unit: unit.slot == slot.name or (unit.key in own and not unit.leaves))
        runs = [run for run in runs if not (own - others or own).isdisjoint(" ".join(u.key for u in run).split())]
        for words in ([word for word in lowered(run).split() if wording.key(word) in own] for run in runs):
            counts += Counter({" ".join(words): len(words) ** 2})
        unnamed += [] if runs else [text]
    denied = [text for text, leaf in uses if leaf.value is False and not any(u.has("negator") for u in text.units)]
    for marker in _markers(unnamed, texts, used, _SYNONYM_SHARE):
        words = [word for word in marker.split() if not wording.verb_of(word)]
        using = [text for text in unnamed if set(wording.key(marker).split()) <= set(text.words)]
        if sum(text in denied for text in using) > len(using) / 2:
            opposites.append(marker)  # "single-player"
        elif words and not any(wording.has(word, "opinion") for word in words):
            counts[" ".join(words)] += len(using)
    label = " ".join(word for word in name if wording.key(word) in own) or slot.label
    phrases = grouped((wording.key(phrase), phrase) for phrase in [*dict(counts.most_common()), label])
    topics = [forms[0] for forms in phrases.values()]
    guess = [] if counts else todo("no text shows how it is said; check the words after `yes`")
    return replace(slot, topic=topics[0]).adding(*listed("yes", topics, " | "), *listed("no", opposites, " | "), *guess)
