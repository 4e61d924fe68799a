"""How values are said: as they are, by a synonym, or not at all. That decides `delex`, `enum` and `silent`."""

from collections import Counter, defaultdict

from ...compiler.spec.bundle import EnumValue, Slot
from .alignment import Aligned, Leaf, Unit, lowered, runs_of
from .study import Study
from .vocabulary import is_akin

_MOST_VALUES = 40
_MOST_SYNONYMS = 5

Occurrences = list[tuple[Aligned, Leaf]]


def infer_synonyms(study: Study) -> None:
    found: dict[str, Occurrences] = defaultdict(list)
    for text in study.texts:
        for leaf in text.leaves:
            found[leaf.slot].append((text, leaf))
    for name, slot in study.slots.items():
        if slot.type == "bool":
            _infer_topic(study, slot, found[name])
        elif slot.type != "nested" and not slot.negated:
            negated = [other for other, base in study.negations.items() if base == name]
            given = [pair for other in (name, *negated) for pair in found[other] if pair[1].concrete]
            _infer_values(study, slot, given)
    for name, base in study.negations.items():
        study.slots[name] = study.slots[base].model_copy(update={"name": name, "negated": True, "says": []})


def _infer_values(study: Study, slot: Slot, given: Occurrences) -> None:
    seen = study.values[slot.name]
    verbatim = sum(leaf.mentions > 0 for _, leaf in given) / len(given) if given else 1
    repeats = seen.total() >= 2 * len(seen) > 0 and len(seen) <= _MOST_VALUES
    numeric = slot.type == "number" or sum(any(map(str.isdigit, value)) for value in seen) > len(seen) / 2
    if verbatim < 0.2 and slot.type != "number" and repeats:
        return _infer_deciding(study, slot, given)
    if not verbatim:
        slot.optional_mention = True
        return study.todo("slot", slot.name, "no text says its value; list its wordings, or mark it `silent`")
    synonyms = {} if slot.type == "number" else _synonyms(study, given)
    # Writers reorder the words of a long value.
    is_long = sum(len(value.split()) for value in seen) >= 4 * len(seen) > 0 and not slot.is_list and not numeric
    if is_long and slot.name != study.subject:
        slot.delex, slot.loose = True, verbatim < 1
        return None
    few = repeats and not numeric and (len(seen) <= 6 or slot.is_list)
    if few or (synonyms and verbatim < 0.9 and len(seen) <= _MOST_VALUES):
        slot.type, slot.open = "enum", True
        for value in _spellings(seen):
            slot.values[value] = EnumValue(phrases=[value.replace("_", " "), *synonyms.get(value, [])])
    slot.delex = slot.type != "enum" and verbatim >= 0.6 and bool(seen) and slot.name != study.kind
    slot.optional_mention = verbatim < 0.4 and not synonyms and len(given) >= 10
    return None


def _spellings(seen: Counter[str]) -> list[str]:
    """The values, most frequent first, and one of those that differ only in case."""
    values: dict[str, str] = {}
    for value, _ in seen.most_common():
        values.setdefault(value.casefold().replace("_", " "), value)
    return [value for value in values.values() if value.strip("_ ") and value.isprintable()]


def _free_runs(study: Study, text: Aligned) -> list[list[Unit]]:
    """The runs of content words that say none of the MR's values."""
    wording = study.wording

    def is_free(unit: Unit) -> bool:
        return not unit.leaves and wording.is_content(unit.key) and unit.key not in wording.plain | wording.claims

    return [run for sentence in text.sentences for run in runs_of(sentence, is_free)]


def _marks(study: Study, texts: list[Aligned], among: list[Aligned], share: float) -> list[str]:
    """Phrases that recur in `texts`, each of whose words stands in `among` for `share` of the times it is used."""
    inside = Counter(key for text in among for key in text.words)
    phrases: Counter[str] = Counter()
    for text in texts:
        runs = [
            r
            for run in _free_runs(study, text)
            for r in runs_of(run, lambda u: inside[u.key] >= share * study.frequency[u.key])
        ]
        phrases.update(list(dict.fromkeys(lowered(run) for run in runs if len(run) <= 3)))
    common = [phrase for phrase, count in phrases.most_common() if count >= max(2, len(texts) / 12)]
    return [phrase for phrase in common if not any(map(str.isdigit, phrase))][:_MOST_SYNONYMS]


def _synonyms(study: Study, given: Occurrences) -> dict[str, list[str]]:
    by_value: dict[str, Occurrences] = defaultdict(list)
    for text, leaf in given:
        by_value[str(leaf.value)].append((text, leaf))
    synonyms = {}
    for value, found in by_value.items():
        if missing := [text for text, leaf in found if not leaf.mentions]:
            key = study.wording.key(value)
            units = (unit for text in missing for run in _free_runs(study, text) for unit in run)
            forms = [lowered([unit]) for unit in units if _is_form_of(unit.key, key)]
            marks = _marks(study, missing, [text for text, _ in found], 0.85) if len(found) > 3 else []
            synonyms[value] = list(dict.fromkeys(forms + marks))[:_MOST_SYNONYMS]
    return {value: phrases for value, phrases in synonyms.items() if phrases}


def _is_form_of(word: str, value: str) -> bool:
    """As "moderately" is of "moderate", but not "cheapest" of "cheap": that one claims more."""
    stem = value if word.startswith(value) else value[:-1]
    return " " not in value and len(stem) > 3 and word.startswith(stem) and len(word) - len(stem) <= 2


def _deciding_cues(study: Study, value: str, texts: list[Aligned]) -> list[str]:
    """The words that mark a value: forms of its own first word, as "deleted" is, and words that its texts share."""
    wording, verb = study.wording, study.wording.key(value.replace("_", " ")).partition(" ")[0]
    units = (unit for text in texts for unit in text.units if not unit.leaves and unit.key != wording.key(study.noun))
    forms = [lowered([unit]) for unit in units if is_akin(unit.key, {verb}) and wording.is_content(unit.key)]
    shared = _marks(study, texts, texts, 0.65) if len(texts) < 0.8 * len(study.texts) else []
    marks = [mark for mark in dict.fromkeys(forms + shared) if " " not in mark and mark != study.noun]
    marked = sum(not wording.keys(marks).isdisjoint(text.words) for text in texts)
    return marks if marked >= len(texts) / 2 and forms else []


def _infer_deciding(study: Study, slot: Slot, given: Occurrences) -> None:
    """A slot such as `task=delete_alarm` is never said, yet its value chooses the words."""
    cues = {
        value: _deciding_cues(study, value, list(dict.fromkeys(text for text, leaf in given if leaf.value == value)))
        for value in _spellings(study.values[slot.name])
    }
    if len(cues) < 2 or not any(cues.values()):
        slot.silent = True
        return study.todo("slot", slot.name, "no text says it, so it is `silent`; give it wordings if it matters")
    slot.type, slot.open = "enum", True
    slot.values = {value: EnumValue(cues=marks, silent=not marks) for value, marks in cues.items()}
    study.deciding.add(slot.name)
    return study.todo("slot", slot.name, "its values are not said but choose the words; check each value's cues")


def _infer_topic(study: Study, slot: Slot, found: Occurrences) -> None:
    """The words that a yes-or-no slot is about: "dogs" for `dogs_allowed`."""
    wording, texts = study.wording, list(dict.fromkeys(text for text, _ in found))
    inside = Counter(key for text in texts for key in text.words)

    own = {key for key in study.name_keys("slot", slot.name) if key not in wording.plain and not wording.verb_of(key)}
    foreign = {key for other in study.slots if other != slot.name for key in study.name_keys("slot", other)}
    marking = {key for key in own - foreign if inside[key] >= 0.6 * study.frequency[key]} or own
    named, unnamed = Counter[str](), []
    for text in texts:
        runs = [run for s in text.sentences for run in runs_of(s, lambda unit: unit.key in own and not unit.leaves)]
        runs = [run for run in runs if any(unit.key in marking for unit in run)]
        named.update(map(lowered, runs))
        unnamed += [] if runs else [text]
    label = " ".join(word for word in study.name_words["slot", slot.name] if wording.key(word) in own) or slot.label
    counts = Counter({phrase: count * len(phrase.split()) ** 2 for phrase, count in named.items()})
    denied = [text for text, leaf in found if leaf.value is False]
    for mark in _marks(study, unnamed, texts, 0.85):
        words = [
            word for word in mark.split() if not wording.verb_of(wording.key(word)) and word not in wording.opinions
        ]
        using = [text for text in unnamed if set(wording.key(mark).split()) <= set(text.words)]
        if sum(text in denied and wording.negators.isdisjoint(text.words) for text in using) > len(using) / 2:
            slot.no.append(mark)  # "single-player"
        elif words:
            counts[" ".join(words)] += len(using)
    phrases = [*(phrase for phrase, _ in counts.most_common()), label]
    slot.yes = [phrase for at, phrase in enumerate(phrases) if wording.key(phrase) not in wording.keys(phrases[:at])]
    if not counts:
        study.todo("slot", slot.name, "no text shows how it is said; check the words after `yes`")
