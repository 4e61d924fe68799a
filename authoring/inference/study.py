"""What is known so far of the spec being inferred. Each step of inference reads it and adds to it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from ...compiler.spec.bundle import Act, Condition, Relation, Say, Slot
from ...dsl.mr import acts_of
from .alignment import Aligned, Leaf, Piece, Sentence, align, pieces_of
from .pairs import Pair
from .wording import Wording

T = TypeVar("T")

VALUE = "{{ value }}"


@dataclass
class Study:
    wording: Wording
    pairs: list[Pair] = field(default_factory=list)  # those whose texts are studied
    slots: dict[str, Slot] = field(default_factory=dict)
    acts: dict[str, Act] = field(default_factory=dict)
    relations: dict[str, Relation] = field(default_factory=dict)
    phrases: dict[str, str] = field(default_factory=dict)
    allow: list[str] = field(default_factory=list)
    dontcare: set[str] = field(default_factory=set)  # more ways to say that a slot does not matter
    todos: dict[tuple[str, str], list[str]] = field(default_factory=lambda: defaultdict(list))

    values: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    name_words: dict[tuple[str, str], list[str]] = field(default_factory=dict)  # of each ("slot" or "act", name)
    top_level: set[str] = field(default_factory=set)  # slots that stand directly in an act
    negations: dict[str, str] = field(default_factory=dict)  # `condition_not` and its `condition`
    deciding: set[str] = field(default_factory=set)  # slots whose values are not said, but choose the words
    subject: str = ""  # the slot that names what is spoken of
    kind: str = ""  # the slot that says what sort of thing it is
    count: str = ""  # the slot that says how many there are
    noun: str = ""  # what the texts call it
    has_noun: bool = False  # whether the texts gave it, and not the language
    act_nouns: dict[str, str] = field(default_factory=dict)
    slot_words: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    confusable: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    texts: list[Aligned] = field(default_factory=list)
    pieces: list[Piece] = field(default_factory=list)
    frequency: Counter[str] = field(default_factory=Counter)  # how many texts use each word
    frequency_with: dict[str, Counter[str]] = field(default_factory=dict)  # the same, among the texts of each act
    texts_with: Counter[str] = field(default_factory=Counter)  # how many texts have each act
    value_words: set[str] = field(default_factory=set)  # no text may use one of these without that value

    def realign(self) -> None:
        self.texts = [self.aligned(pair) for pair in self.pairs]
        self.pieces = [piece for text in self.texts for piece in pieces_of(text)]
        self.frequency = Counter(key for text in self.texts for key in text.words)
        self.frequency_with = {name: Counter() for name in self.acts}
        self.texts_with.clear()
        for text in self.texts:
            for name in {act.name for act in acts_of(text.pair.mr)}:
                self.frequency_with[name].update(text.words)
                self.texts_with[name] += 1

    def aligned(self, pair: Pair) -> Aligned:
        return align(pair, self._phrases_of, self.wording)

    def _phrases_of(self, leaf: Leaf) -> list[str]:
        slot = self.slots[leaf.slot]
        if not leaf.concrete:
            return []
        if isinstance(leaf.value, bool):
            return [*slot.yes, *slot.no]
        if listed := slot.values.get(leaf.value):
            return [*listed.phrases, *listed.cues]
        return [leaf.value, self.wording.numbers.get(leaf.value, "") if slot.type == "number" else ""]

    def mentions(self, slot: str) -> Iterator[tuple[Sentence, int]]:
        for text in self.texts:
            for sentence in text.sentences:
                yield from ((sentence, at) for at, unit in enumerate(sentence) if unit.slot == slot)

    def name_keys(self, kind: str, name: str) -> set[str]:
        keys = map(self.wording.key, self.name_words[kind, name])
        return {key for key in keys if self.wording.is_content(key)}

    def noun_of(self, act: str) -> str:
        return self.act_nouns.get(act, self.noun)

    def todo(self, kind: str, name: str, message: str) -> None:
        self.todos[kind, name].append(message)


def say(template: str, *conditions: str | Condition) -> Say:
    when = [[Condition(name=c) if isinstance(c, str) else c] for c in conditions]
    return Say(template=template, when=when)


def value_is(value: str, name: str = "value") -> Condition:
    return Condition(name=name, equals=value)


def commonest(counts: Counter[T]) -> T | None:
    return next((item for item, _ in counts.most_common(1)), None)
