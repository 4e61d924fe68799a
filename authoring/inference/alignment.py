"""Texts as tagged words, in which the checks have found each value of the MR."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import groupby
from typing import NamedTuple, TypeVar

from ...compiler.checks.scanner import SENTENCE_ENDS
from ...compiler.domain import Domain
from ...dsl.mr import Node, acts_of
from .pairs import TextPair
from .wording import Wording

T = TypeVar("T")


class Leaf(NamedTuple):
    """One thing that an MR's text must say."""

    act: int
    top: str  # the act's slot that is, or holds, this one
    slot: str
    value: str | bool
    special: str  # "asked", "dontcare" or "unknown", in place of a value
    required: bool


class Unit(NamedTuple):
    """A word, or a whole mention of a value."""

    key: str
    gap: str  # what stands before it
    text: str
    tags: frozenset[str]
    leaves: tuple[Leaf, ...] = ()
    owner: str = ""  # the slot that a word belongs to

    @property
    def slot(self) -> str:
        return self.leaves[0].top if self.leaves else ""

    def has(self, *tags: str) -> bool:
        return not self.tags.isdisjoint(tags)

    def tagged(self, *tags: str) -> "Unit":
        return self._replace(tags=self.tags.union(tags))


Sentence = tuple[Unit, ...]


class Piece(NamedTuple):
    """One act of a pair. The `valueless` sentences may belong to any of the pair's acts."""

    act: Node
    leaves: list[Leaf]
    sentences: list[Sentence]
    valueless: list[Sentence]
    unsaid: list[Leaf]

    @property
    def is_stating(self) -> bool:
        """Whether the act has something to say, and not only something to ask."""
        return any(leaf.special not in ("asked", "unknown") for leaf in self.leaves)


@dataclass(frozen=True, eq=False)
class Aligned:
    pair: TextPair
    leaves: list[Leaf]
    sentences: list[Sentence]

    @cached_property
    def units(self) -> list[Unit]:
        return [unit for sentence in self.sentences for unit in sentence]

    @cached_property
    def words(self) -> list[str]:
        return list(dict.fromkeys(unit.key for unit in self.units if not unit.leaves))

    @cached_property
    def said(self) -> set[Leaf]:
        return {leaf for unit in self.units for leaf in unit.leaves}

    @cached_property
    def pieces(self) -> list[Piece]:
        acts, pieces = acts_of(self.pair.mr), []
        valueless = [sentence for sentence in self.sentences if not any(unit.leaves for unit in sentence)]
        askers = {leaf.act for leaf in self.leaves if leaf.special == "asked"}
        questions = list(filter(is_question, valueless))
        for index, act in enumerate(acts):
            leaves = [leaf for leaf in self.leaves if leaf.act == index]
            own = [
                sentence
                for sentence in self.sentences
                if len(acts) == 1
                or (askers == {index} and questions == [sentence])
                or (sentence not in valueless and all(set(u.leaves) & set(leaves) for u in sentence if u.leaves))
            ]
            pieces.append(Piece(act, leaves, own, valueless, [leaf for leaf in leaves if leaf not in self.said]))
        return pieces

    def mapped(self, change: Callable[[Sentence, int], Unit]) -> "Aligned":
        return replace(self, sentences=[tuple(change(s, at) for at in range(len(s))) for s in self.sentences])


def align(pair: TextPair, domain: Domain, wording: Wording) -> Aligned:
    """`domain` must have no frames, so that each of its entities is one act."""
    reading = domain.checker.expect(pair.mr).read(pair.text)
    leaves = {f: Leaf(f.entity, (*f.path, f.name)[0], f.name, f.value, f.special, f.required) for f in reading.facts}
    mentions = {mention.start: mention for mention in reading.mentions}
    sentences: list[list[Unit]] = [[]]
    position, is_value = 0, False
    for key, start, end in reading.tokens:
        if is_value and start < position:
            continue
        mention = mentions.get(start)
        facts = [fact for fact in mention.facts or dict(mention.hits) if fact.concrete] if mention else []
        tags, is_value = wording.tags(key), bool(facts)
        if mention and facts:
            key, end, tags = mention.key, mention.end, wording.tags(mention.key) & {"number", "claim"} | {"value"}
        # Both halves of a contraction have its whole span, and the first takes its text.
        gap, text = pair.text[position:start], pair.text[max(start, position) : end]
        sentences[-1].append(Unit(key, gap, text, tags, tuple(leaves[fact] for fact in facts)))
        sentences += [[]] if key in SENTENCE_ENDS and not facts else []
        position = end
    return Aligned(pair, list(leaves.values()), [tuple(sentence) for sentence in sentences if sentence])


def search(wording: Wording, pattern: str, sentence: Sentence, at: int = -1) -> dict[str, Sentence] | None:
    """Returns the words of each named group, if the language's pattern matches about the unit `at`."""
    slot = sentence[at].slot if at >= 0 else ""
    line = "".join(
        [_encoded(u.tags, index == at, u.slot == slot != "", u.owner == slot != "") for index, u in enumerate(sentence)]
    )
    if not (found := wording.pattern(pattern).search(line)):
        return None
    spans = {name: [line.count(">", 0, max(0, end)) for end in found.span(name)] for name in found.groupdict()}
    return {name: sentence[first:last] for name, (first, last) in spans.items()}


@cache
def _encoded(tags: frozenset[str], is_this: bool, is_same: bool, is_own: bool) -> str:
    return " ".join(["<", *tags, "this" * is_this, "same" * is_same, "own" * is_own, ">"])


def mentions_of(texts: list[Aligned]) -> dict[str, list[tuple[Sentence, int]]]:
    """Returns the places of each slot's values."""
    places = [(s, at) for text in texts for s in text.sentences for at, unit in enumerate(s) if unit.leaves]
    return grouped((sentence[at].slot, (sentence, at)) for sentence, at in places)


def grouped(items: Iterable[tuple[str, T]]) -> dict[str, list[T]]:
    groups: dict[str, list[T]] = defaultdict(list)
    for name, item in items:
        groups[name].append(item)
    return groups


def frequencies(texts: Iterable[Aligned]) -> Counter[str]:
    """Returns how many of the texts use each word."""
    return Counter(key for text in texts for key in text.words)


def commonest(items: Iterable[T]) -> T | None:
    return next((item for item, _ in Counter(items).most_common(1)), None)


def is_question(sentence: Sentence) -> bool:
    return sentence[-1].key == "?"


def runs_of(text: Aligned, wanted: Callable[[Unit], bool]) -> list[Sentence]:
    return [tuple(run) for is_wanted, run in groupby(text.units, wanted) if is_wanted]


def written(units: Iterable[Unit]) -> str:
    return "".join(unit.gap + unit.text for unit in units).strip()


def lowered(units: Iterable[Unit]) -> str:
    """Returns the words as they stand inside a sentence. Initials keep their capitals."""
    return " ".join(unit.text.lower() if unit.text.istitle() else unit.text or unit.key for unit in units)


def shares_stem(key: str, words: Iterable[str]) -> bool:
    """Returns whether `key` starts like one of `words`, as "arrival" does like "arrive"."""
    return any(key == word or (len(word) > 3 and key.startswith(word[: max(4, len(word) - 1)])) for word in words)
