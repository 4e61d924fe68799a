"""What a spec's examples and templates show to be fair to say, beyond the facts themselves."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from .reading import Reading
from .scanner import PUNCTUATION, Item
from .sentences import is_fragment, loose_part, sentences_of


@dataclass(slots=True)
class Usage:
    words: set[str] = field(default_factory=set)
    pairs: set[tuple[str, str]] = field(default_factory=set)
    neighbours: set[tuple[str, str]] = field(default_factory=set)  # (slot, "by _")
    subject_verbs: set[tuple[str, str]] = field(default_factory=set)  # ("you", "need")
    repeats: set[str] = field(default_factory=set)  # slots, and runs of words, that stand twice in a text
    openings: set[str] = field(default_factory=set)  # the first words of statements
    questions: set[bool] = field(default_factory=set)
    fragments: bool = False  # whether a sentence may lack a verb
    loose_parts: bool = False  # whether a comma alone may join a value to one

    def learn(self, reading: Reading) -> None:
        wrong = {fact.slot.name for fact in reading.unsaid}
        for item in unsupported_items(reading):
            # An example that gets a value wrong must not teach that the wrong value, or any number, is harmless.
            if not item.is_number and wrong.isdisjoint(slot for slot, _ in item.entry.values):
                self.words.add(item.key)
        self.words.update(negation_key(reading, negator) for negator in reading.idle_negators)
        self.pairs.update(pairwise(item.key for item in reading.items))
        self.subject_verbs.update((person.key, verb) for person, verb in subject_verbs(reading))
        self.repeats.update(name for name, _ in repeats_of(reading))
        self.fragments |= any(is_fragment(sentence, reading) for sentence in sentences_of(reading))
        self.loose_parts |= any(loose_part(sentence, reading) for sentence in sentences_of(reading))
        self.openings.update(sentence[0].key for sentence in sentences_of(reading) if sentence[-1].key != "?")
        self.questions.add(is_question(reading))
        for mention in reading.mentions:
            self.neighbours.update((f.name, near) for f in mention.facts for near in reading.cues.neighbours(mention))
            if bound := reading.cues.bound(mention):
                self.neighbours.update((fact.name, f"{bound} _") for fact in mention.facts)


def unsupported_items(reading: Reading) -> list[Item]:
    """The items that neither the MR nor the spec's declarations support."""
    return [item for item in reading.items if not item.licensed and item.key not in PUNCTUATION]


def negation_key(reading: Reading, negator: Item) -> str:
    return " ".join(item.key for item in reading.items[negator.index : negator.index + 2])


def subject_verbs(reading: Reading) -> Iterator[tuple[Item, str]]:
    """Each "I" or "you", with the verb after it."""
    lexicon = reading.lexicon
    for person in [item for item in reading.items if item.key in lexicon.persons and not item.hits]:
        words = [word for item in reading.items[person.index + 1 :][:4] for word in item.key.split()]
        verb = next((word for word in words if word not in lexicon.auxiliaries | lexicon.negators), ".")
        if verb[0].isalpha() and verb not in lexicon.tokenizer.function:
            yield person, verb


def is_question(reading: Reading) -> bool:
    return any(item.key == "?" and not item.hits for item in reading.items)


def repeats_of(reading: Reading) -> list[tuple[str, Item]]:
    """Each value that is said more often than the MR holds it, and each run of words that stands twice."""
    repeats, counts, function = [], Counter[str](), reading.lexicon.tokenizer.function
    for mention in reading.mentions:
        counts[mention.key] += 1
        if counts[mention.key] > len(mention.hits) and mention.hits[0][0].concrete and mention.key not in function:
            repeats.append((mention.hits[0][0].name, mention))
    for first, second in pairwise(reading.mentions):
        if first.is_frame and (first.key, first.clause) == (second.key, second.clause) and first.hits[0][0].concrete:
            repeats += [(f"{first.hits[0][0].name} twice running", second)] * (
                len({f.name for f, _ in first.hits}) == 1
            )
    repeats += [(f"the word {item.key}", item) for item in _echoes(reading)]
    words, seen = [item for item in reading.items if item.key not in PUNCTUATION], set()
    for index, item in enumerate(words):
        run = " ".join([word.key for word in words[max(0, index - 4) : index + 1]])
        last = [word.key for word in words[max(0, index - 5) : index + 1] if word.chunk == item.chunk]
        stutters = not item.hits and any(
            last[-2 * size : -size] == last[-size:] for size in (2, 3) if len(last) >= 2 * size
        )
        if (
            stutters
            or run in seen
            or (index and item.key == words[index - 1].key and not item.hits and item.chunk == words[index - 1].chunk)
        ):
            repeats.append((run, item))
        seen.add(run)
    return repeats


def _echoes(reading: Reading) -> Iterator[Item]:
    """A word that comes again with only a preposition and values between: "games with puzzle games"."""
    last, lexicon = None, reading.lexicon
    for item in reading.items:
        if not (item.hits or item.key in lexicon.prepositions or item.key in lexicon.articles):
            if (
                item.key == last
                and not item.entry.cues
                and item.key[0].isalpha()
                and item.key not in lexicon.tokenizer.function
            ):
                yield item
            last = item.key


def choices_of(reading: Reading) -> Iterator[Item]:
    """Each "or" between two amounts, dates or the like of one slot."""
    for first, second in pairwise(mention for mention in reading.mentions if mention.facts):
        if first.facts[0].exact and first.facts[0].slot is second.facts[0].slot:
            yield from (i for i in reading.items[first.index : second.index] if i.key in reading.lexicon.alternatives)
