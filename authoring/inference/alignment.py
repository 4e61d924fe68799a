"""Finds an MR's values in its text, and the sentences that belong to each of its acts."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from ...compiler.checks.scanner import SENTENCE_ENDS
from ...compiler.checks.tokens import Token
from ...dsl.mr import MR, Special, acts_of
from .pairs import Pair
from .wording import Wording


@dataclass(slots=True, eq=False)
class Leaf:
    """One value of an MR."""

    act: int
    top: str  # the act's slot that is, or holds, this one
    slot: str
    value: str | bool
    mentions: int = 0

    @property
    def concrete(self) -> bool:
        return not isinstance(self.value, Special)


@dataclass(slots=True, eq=False)
class Unit:
    """A word, or a whole mention of a value."""

    key: str
    text: str
    start: int
    end: int
    leaves: list[Leaf] = field(default_factory=list)
    owner: Leaf | None = None  # the value that a word stands with

    @property
    def slot(self) -> str:
        return self.leaves[0].top if self.leaves else ""


Sentence = list[Unit]


@dataclass(slots=True, eq=False)
class Piece:
    """One act of a pair. `spare` are the sentences that mention no value, which any of the pair's acts may own."""

    act: str
    leaves: list[Leaf]
    sentences: list[Sentence]
    spare: list[Sentence]
    text: str
    alone: bool  # whether it is the pair's only act


@dataclass(slots=True, eq=False)
class Aligned:
    pair: Pair
    leaves: list[Leaf]
    sentences: list[Sentence]

    @property
    def units(self) -> Iterator[Unit]:
        return (unit for sentence in self.sentences for unit in sentence)

    @property
    def words(self) -> list[str]:
        return list(dict.fromkeys(unit.key for unit in self.units if not unit.leaves))


def leaves_of(mr: MR) -> list[Leaf]:
    def under(nodes: MR, act: int, top: str) -> Iterator[Leaf]:
        for node in nodes:
            yield from under(node.children, act, top or node.name)
            for value in node.value if isinstance(node.value, tuple) else [node.value]:
                if value is not None:
                    yield Leaf(act, top or node.name, node.name, value)

    return [leaf for index, act in enumerate(acts_of(mr)) for leaf in under(act.children, index, "")]


def align(pair: Pair, phrases_of: Callable[[Leaf], Iterable[str]], wording: Wording) -> Aligned:
    leaves, tokens = leaves_of(pair.mr), wording.tokenizer.tokens(pair.text)
    wanted: dict[tuple[str, ...], list[Leaf]] = {}
    for leaf in leaves:
        for key in filter(None, dict.fromkeys(map(wording.key, phrases_of(leaf)))):
            wanted.setdefault(tuple(key.split()), []).append(leaf)
    phrases, keys = sorted(wanted, key=len, reverse=True), tuple(token.key for token in tokens)
    sentences: list[Sentence] = [[]]
    at = 0
    while at < len(tokens):
        found = next((p for p in phrases if p[0] == keys[at] and p == keys[at : at + len(p)]), None)
        if found and found[0] in wording.articles and len(found) == 1 and keys[at - 1] not in wording.articles:
            found = None  # the article, and not the grade "a"
        unit = _unit(pair.text, tokens, at, len(found or "."))
        unit.leaves = sorted(wanted[found], key=lambda leaf: leaf.mentions) if found else []
        for leaf in unit.leaves:
            leaf.mentions += 1
        sentences[-1].append(unit)
        sentences += [[]] if unit.key in SENTENCE_ENDS and not found else []
        at += len(found or ".")
    return Aligned(pair, leaves, [sentence for sentence in sentences if sentence])


def _unit(text: str, tokens: list[Token], at: int, length: int) -> Unit:
    start, end = tokens[at].start, tokens[at + length - 1].end
    key = " ".join(token.key for token in tokens[at : at + length])
    contracted = length == 1 and sum(token.start == start for token in tokens[max(0, at - 1) : at + 2]) > 1
    return Unit(key, key if contracted else text[start:end], start, end)


def is_question(sentence: Sentence) -> bool:
    return sentence[-1].key == "?"


def pieces_of(aligned: Aligned) -> list[Piece]:
    acts = acts_of(aligned.pair.mr)
    spare = [sentence for sentence in aligned.sentences if not any(unit.leaves for unit in sentence)]
    askers = {leaf.act for leaf in aligned.leaves if leaf.value is Special.ASKED}
    questions = [sentence for sentence in spare if is_question(sentence)]
    pieces = []
    for index, act in enumerate(acts):
        own = [
            sentence
            for sentence in aligned.sentences
            if len(acts) == 1
            or (askers == {index} and questions == [sentence])
            or (sentence not in spare and all(_is_of(unit, index) for unit in sentence))
        ]
        leaves = [leaf for leaf in aligned.leaves if leaf.act == index]
        pieces.append(Piece(act.name, leaves, own, spare, aligned.pair.text, len(acts) == 1))
    return pieces


def _is_of(unit: Unit, act: int) -> bool:
    return not unit.leaves or any(leaf.act == act for leaf in unit.leaves)


def runs_of(sentence: Sentence, wanted: Callable[[Unit], bool]) -> list[Sentence]:
    return [list(run) for is_wanted, run in groupby(sentence, wanted) if is_wanted]


def lowered(units: Iterable[Unit]) -> str:
    """The words as they stand inside a sentence. Initials keep their capitals."""
    return " ".join(unit.text.lower() if unit.text.istitle() else unit.text for unit in units)
