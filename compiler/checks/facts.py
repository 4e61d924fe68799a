"""An MR as the list of things that its text must say."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from ...dsl.mr import MR, Node, acts_of
from ..meaning.discourse import entities_of
from ..meaning.values import ValueWriter, special_of
from ..spec.bundle import Slot
from ..spec.language import number_of, pairs
from .lexicon import Lexicon


@dataclass(slots=True, eq=False)
class Fact:
    slot: Slot
    value: str | bool
    entity: int  # facts of one act, or of one thing that an act compares, share it
    path: tuple[str, ...]  # the slots that it is nested in
    frame: str  # a fact with a frame says when, where or of what the entity's other facts hold
    required: bool
    # "asked", "dontcare", "unknown" or "empty"; "topic" where a nested slot's own cue must be said
    special: str = ""
    # Each phrase, and whether it says the fact only when negated, as "rain" does for `condition_not=rain`.
    phrases: dict[str, bool] = field(default_factory=dict)

    wording: str = ""  # the phrase that nlgc itself writes
    group: str = ""  # the value's class
    owners: tuple[tuple[Hashable, Hashable], ...] = ()  # (kind, which one) of its act, and of its nested slot
    exact: str = ""  # its one right written form, if it has one

    is_option: bool = False  # the spec lets it go unsaid, unless it tells what an act is about
    hidden: bool = False  # it is sensitive

    @property
    def has_paraphrases(self) -> bool:
        """Whether other words than the spec's can say it. A name, a number or a typed value must stand as it is."""
        is_worded = (self.slot.type in ("enum", "bool") and not (self.slot.delex or self.slot.is_list)) or (
            self.value == "0" and self.slot.no
        )
        return bool(self.special or (is_worded and not self.hidden))

    @property
    def concrete(self) -> bool:
        return not self.special

    @property
    def is_figure(self) -> bool:
        return self.slot.type == "number" or bool(self.exact)

    @property
    def name(self) -> str:
        return self.slot.name.rpartition(".")[2]

    @property
    def identity(self) -> tuple[str, str | bool]:
        return self.name, self.value

    @property
    def licences(self) -> tuple[str, ...]:
        return (*self.path, self.slot.name, f"{self.slot.name} = {self.value}")

    def describe(self) -> str:
        if self.special or self.hidden:
            return f"`{self.name}`"
        return f"`{self.name}` ({self.value if isinstance(self.value, str) else 'yes' if self.value else 'no'})"


class FactReader:
    def __init__(self, values: ValueWriter, lexicon: Lexicon) -> None:
        self.values, self.bundle, self.lexicon = values, values.bundle, lexicon
        self._number_words = pairs(self.bundle.words.numbers)
        self._listed: dict[tuple[str, str | bool], dict[str, bool]] = {}

    def facts(self, mr: MR) -> list[Fact]:
        entities = [(act.name, slots) for act in acts_of(mr) for slots in entities_of(self.bundle, act)]
        facts = []
        for entity, (act, slots) in enumerate(entities):
            for at, node in enumerate(slots):
                for fact in self._of(node, entity, ()):
                    fact.owners = ((act, entity), ((entity, node.name), at)) if node.children else ((act, entity),)
                    fact.is_option = not fact.required
                    fact.hidden = any(self.bundle.slots[name].sensitive for name in (*fact.path, fact.slot.name))
                    facts.append(fact)
        if not all(fact.required for fact in facts):
            _require_telling_options(facts, self.values.order)
        return facts

    def _of(self, node: Node, entity: int, parents: tuple[Slot, ...]) -> Iterator[Fact]:
        slot = self.bundle.child(parents[-1] if parents else None, node.name)
        if slot.silent:
            return
        frame = next((owner.frame for owner in (slot, *parents) if owner.frame), "")
        frame = "" if frame == "none" else frame
        required = not any(owner.optional_mention for owner in (slot, *parents))
        path = tuple(parent.name for parent in parents)
        if special := special_of(node) or ("topic" if node.children and slot.cues and slot.needs_cue else ""):
            topics = [slot.label, *slot.yes, *slot.unit, *(cue for cue in slot.cues if not self.lexicon.is_weak(cue))]
            topics += self.lexicon.plain(slot.no, slot.yes) if special == "asked" and slot.type == "bool" else []
            topics += [slot.ask.rstrip("? ")] if special == "asked" and slot.ask and "{" not in slot.ask else []
            part = "part" if special == "topic" else ""  # it tells whose parts the values near it are
            yield Fact(slot, special, entity, path, part, required, special, self._keys(topics, special == "empty"))
        elif not node.children:
            for value in node.value if isinstance(node.value, tuple) else [node.value]:
                listed = slot.values.get(value) if isinstance(value, str) else None
                if value is not None and not (listed and listed.silent):
                    needed = required and not (listed and listed.optional_mention)
                    written = slot.yes[0] if isinstance(value, bool) else self.values.filler(slot, value).text
                    phrases, wording = self._phrases(slot, value, written), self.lexicon.tokenizer.key(written)
                    group = self.values.class_of(slot.name, str(value)) if slot.classes else ""
                    exact = written if slot.form else ""
                    yield Fact(slot, value, entity, path, frame, needed, "", phrases, wording, group, (), exact)
        for child in node.children:
            yield from self._of(child, entity, (*parents, slot))

    def _keys(self, phrases: list[str], negated: bool) -> dict[str, bool]:
        return dict.fromkeys(map(self.lexicon.tokenizer.key, phrases), negated)

    def _phrases(self, slot: Slot, value: str | bool, written: str) -> dict[str, bool]:
        if isinstance(value, bool) or value in slot.values:
            if (slot.name, value) not in self._listed:
                self._listed[slot.name, value] = self._listed_phrases(slot, value)
            return self._listed[slot.name, value]
        if slot.form:
            return self._keys([written], slot.negated)
        if slot.type == "number":
            spelled = [value, written] if slot.ordinal else [written, self._number_words.get(value, written)]
            return self._keys([*spelled, *(slot.no if number_of(value) == 0 else [])], slot.negated)
        key = self.lexicon.tokenizer.key(value)
        unpunctuated = " ".join(word for word in key.split() if word not in ",:.-–()")
        return dict.fromkeys(filter(None, [key, unpunctuated]), slot.negated)

    def _listed_phrases(self, slot: Slot, value: str | bool) -> dict[str, bool]:
        if isinstance(value, bool):
            return self._keys(slot.yes, not value) | self._keys(self.lexicon.plain(slot.no, slot.yes), value)
        listed = slot.values[value]
        opposites = [
            phrase for other in listed.negates if other in slot.values for phrase in slot.values[other].phrases
        ]
        return self._keys(opposites, not slot.negated) | self._keys([*listed.phrases, *listed.cues], slot.negated)


def _require_telling_options(facts: list[Fact], order: dict[str, int]) -> None:
    """Makes an optional value required where it alone places an act, or tells it apart from another."""
    settings: dict[Hashable, list[Fact]] = {}  # each time or place; and each act's other values, slot by slot
    for fact in facts:
        if fact.concrete and (fact.frame or not fact.required):
            settings.setdefault((fact.owners[-1], fact.frame or fact.name), []).append(fact)
    alike: dict[Hashable, list[list[Fact]]] = {}
    for own in settings.values():
        required = frozenset(fact.identity for fact in own if fact.required)
        alike.setdefault((own[0].frame or own[0].name, required), []).append(own)
    for rivals in alike.values():
        for name in {fact.name for own in rivals for fact in own}:
            if len({frozenset(fact.value for fact in own if fact.name == name) for own in rivals}) > 1:
                for fact in [fact for own in rivals for fact in own if fact.name == name]:
                    fact.required = True
    for own in settings.values():
        if own[0].frame and not any(fact.required for fact in own):
            min(own, key=lambda fact: order[fact.slot.name]).required = True
