"""Every phrase that a spec gives a meaning to, by its tokens."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ..spec.bundle import Bundle, Slot
from ..spec.language import pairs
from .tokens import Tokenizer

ANY_VALUE = "_"  # in a cue: `between _ and`
EVERYWHERE = ""


@dataclass(slots=True)
class Sense:
    values: list[tuple[str, str]] = field(default_factory=list)  # (slot, value) that the phrase says
    cues: set[str] = field(default_factory=set)  # slots
    acts: set[str] = field(default_factory=set)  # acts that it is a cue of
    allowed_with: set[str] = field(default_factory=set)  # names as `Fact.licences` gives them
    operator: str = ""  # "not", "dontcare" or "unknown"


def prefixes_of(keys: Iterable[str]) -> set[str]:
    return {key[:index] for key in keys for index, character in enumerate(key) if character == " "}


class Lexicon:
    def __init__(self, bundle: Bundle, tokenizer: Tokenizer) -> None:
        self.tokenizer, self.entries = tokenizer, dict[str, Sense]()
        words = bundle.words
        self.articles, self.prepositions = self._set(words.articles), self._set(words.prepositions)
        self.determiners, self.auxiliaries = self._set(words.determiners) | self.articles, self._set(words.auxiliaries)
        self.subjects, self.linkers = self._set(words.subjects), self._set(words.linkers)
        self.persons = self._set(words.persons)
        self.free = tokenizer.function - self._set(words.marked)
        self.bounds = self._set(words.bounds)
        self.additives, self.alternatives = self._set(words.additives), self._set(words.alternatives)
        self.contrasts, self.conjunctions = self._set(words.contrasts) | {";"}, self._set(words.conjunctions)
        self.connectors = self.additives | self.alternatives | {","}
        self.dangling = self._set(words.dangling)
        # By first word: each phrase that can't stand in a text, and whether the spec bans it.
        self.forbidden: dict[str, list[tuple[list[str], bool]]] = {}
        for phrase in [*words.never, *bundle.ban]:
            keys = [
                key
                for word in phrase.split()
                for key in ([word] if word[0] + word[-1] == "<>" else tokenizer.key(word).split())
            ]
            self.forbidden.setdefault("".join(keys[:1]), []).append((keys, phrase in bundle.ban))
        self.units = self._set(unit for slot in bundle.slots.values() for unit in slot.unit)
        self.list_words = self.connectors | self.prepositions | self.units  # all that stands between a list's values
        self.derived = self._set([*words.derived, *pairs(words.numbers).values()]) - tokenizer.function
        self.negators = self._set(words.negators)
        # A cue of function words alone, such as "by", counts only just before its value.
        self.weak_cues: dict[str, list[list[str]]] = {}
        self.cued: set[str] = set()
        self.value_cues: set[tuple[str, str, str]] = set()  # slot, value and cue
        for operator, phrases in (("not", words.negators), ("dontcare", words.dontcare), ("unknown", words.unknown)):
            for entry in self._entries(phrases):
                entry.operator = operator
        self._allow([*words.neutral, *words.idioms, *bundle.allow], EVERYWHERE)
        for slot in bundle.slots.values():
            self._add_slot(slot)
        for act in bundle.acts.values():
            self._allow([*act.allow, *act.cues], f"act {act.act_class}")
            for entry in self._entries(act.cues):
                entry.acts.add(act.name)
        self.connectives: dict[str, frozenset[str]] = {}  # by relation; none for one that merely adds
        for name, relation in bundle.relations.items():
            self._allow([relation.join, *relation.allow], f"relation {name}")
            synonyms = words.contrasts if relation.join in words.contrasts else []
            said = [relation.join, *relation.allow, *synonyms] if relation.join not in ("", *words.additives) else []
            self.connectives[name] = self._set(said)
        self.prefixes = prefixes_of(self.entries)

    def _set(self, phrases: Iterable[str]) -> frozenset[str]:
        return frozenset(filter(None, map(self.tokenizer.key, phrases)))

    def _entries(self, phrases: Iterable[str]) -> list[Sense]:
        return [self.entries.setdefault(key, Sense()) for key in self._set(phrases)]

    def _allow(self, phrases: Iterable[str], licence: str) -> None:
        for entry in self._entries(phrases):
            entry.allowed_with.add(licence)

    def is_weak(self, phrase: str) -> bool:
        words = self.tokenizer.key(phrase).split()
        return ANY_VALUE in words or all(word in self.tokenizer.function for word in words)

    def plain(self, phrases: Iterable[str], bases: Iterable[str]) -> list[str]:
        """The phrases that are more than a negator before one of `bases`. The others are left to negation's scope."""
        negations = {f"{negator} {base}" for base in self._set(bases) for negator in self.negators}
        return [phrase for phrase in phrases if self.tokenizer.key(phrase) not in negations]

    def _add_slot(self, slot: Slot) -> None:
        named = slot.scheme in ("default", "name") and slot.type != "bool" and "." not in slot.name
        cues = [*slot.cues, *slot.unit, *([slot.label] if named else [])]
        self.weak_cues[slot.name] = [self.tokenizer.key(cue).split() for cue in cues if self.is_weak(cue)]
        for entry in self._entries(cue for cue in cues if not self.is_weak(cue)):
            entry.cues.add(slot.name)
        if cues:
            self.cued.add(slot.name)
        self._allow(
            [*slot.allow, *(word for cue in cues if self.is_weak(cue) for word in cue.split() if word != ANY_VALUE)],
            slot.name,
        )
        said = {"yes": slot.yes, "no": self.plain(slot.no, slot.yes)}
        for key, value in slot.values.items():
            said[key] = [*said.get(key, ()), *value.phrases, *value.cues]
            self.value_cues |= {(slot.name, key, cue) for cue in self._set(value.cues)}
            self._allow(value.allow, f"{slot.name} = {key}")
        for key, phrases in said.items() if not slot.silent else ():
            for entry in self._entries(phrases):
                entry.values.append((slot.name, key))
