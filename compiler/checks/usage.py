"""What a spec's examples and templates show to be fair to say, beyond the facts themselves."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from .reading import Reading
from .scanner import PUNCTUATION, Item


@dataclass(slots=True)
class Usage:
    words: set[str] = field(default_factory=set)
    pairs: set[tuple[str, str]] = field(default_factory=set)
    neighbours: set[tuple[str, str]] = field(default_factory=set)  # (slot, "by _")
    repeats: set[str] = field(default_factory=set)  # slots, and runs of words, that stand twice in a text
    questions: set[bool] = field(default_factory=set)

    def learn(self, reading: Reading) -> None:
        wrong = {fact.slot.name for fact in reading.unsaid}
        for item in unsupported_items(reading.items):
            # An example that gets a value wrong must not teach that the wrong value, or any number, is harmless.
            if not item.is_number and wrong.isdisjoint(slot for slot, _ in item.entry.values):
                self.words.add(item.key)
        self.words.update(negation_key(reading, negator) for negator in reading.idle_negators)
        self.pairs.update(pairwise(item.key for item in reading.items))
        self.repeats.update(name for name, _ in [*repeats_of(reading), *stutters_of(reading)])
        self.questions.add(is_question(reading))
        for mention in reading.mentions:
            self.neighbours.update((f.name, near) for f in mention.facts for near in reading.cues.neighbours(mention))
            if bound := reading.cues.bound(mention):
                self.neighbours.update((fact.name, f"{bound} _") for fact in mention.facts)


def unsupported_items(items: list[Item]) -> list[Item]:
    """The items that neither the MR nor the spec's declarations support."""
    return [item for item in items if not item.licensed and item.key not in PUNCTUATION]


def negation_key(reading: Reading, negator: Item) -> str:
    return " ".join(item.key for item in reading.items[negator.index : negator.index + 2])


def is_question(reading: Reading) -> bool:
    return any(item.key == "?" and not item.hits for item in reading.items)


def repeats_of(reading: Reading) -> list[tuple[str, Item]]:
    """Returns each value that is said more often than the MR holds it, by its slot's name."""
    repeats, counts, function = [], Counter[str](), reading.lexicon.tokenizer.function
    for mention in reading.mentions:
        counts[mention.key] += 1
        if counts[mention.key] > len(mention.hits) and mention.hits[0][0].concrete and mention.key not in function:
            repeats.append((mention.hits[0][0].name, mention))
    return repeats


def stutters_of(reading: Reading) -> Iterator[tuple[str, Item]]:
    """Yields each run of five words that stands twice, and each word that follows itself."""
    words, seen = [item for item in reading.items if item.key not in PUNCTUATION], set()
    for index, item in enumerate(words):
        run, before = " ".join([word.key for word in words[max(0, index - 4) : index + 1]]), words[index - 1]
        if run in seen or (index and item.key == before.key and not item.hits and item.chunk == before.chunk):
            yield run, item
        seen.add(run)


def choices_of(reading: Reading) -> Iterator[Item]:
    """Each "or" between two amounts, dates or the like of one slot."""
    for first, second in pairwise(mention for mention in reading.mentions if mention.facts):
        if first.facts[0].exact and first.facts[0].slot is second.facts[0].slot:
            yield from (i for i in reading.items[first.index : second.index] if i.key in reading.lexicon.alternatives)
