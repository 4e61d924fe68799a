"""The strict check of wording: a text may only recombine what the examples and the template answer show."""

from collections.abc import Iterator
from itertools import pairwise

from .reading import Reading
from .scanner import Item

Phrasing = tuple[str, str] | frozenset[str]


def phrasings_of(reading: Reading) -> Iterator[tuple[Phrasing, tuple[int, int]]]:
    """Each pair of neighbouring words, and the words that carry each sentence whichever slots it has; with spans."""
    for sentence in [sentence for sentence in reading.sentences if not sentence[0].is_verbatim]:
        yield ("", _form(sentence[0])), sentence[0].span
        for first, second in pairwise(sentence):
            yield (_form(first), _form(second)), (first.start, second.end)
        carriers = frozenset(_form(item) for item in sentence if _carries(item, reading))
        yield carriers, (sentence[0].start, sentence[-1].end)


def _form(item: Item) -> str:
    return f"<{item.hits[0][0].name}>" if item.hits and not _is_worded(item) else item.key


def _is_worded(item: Item) -> bool:
    """Whether the value is said by words of its own, which the grammar around it depends on."""
    fact = item.hits[0][0]
    listed = fact.slot.values.get(str(fact.value))
    return not fact.concrete or isinstance(fact.value, bool) or bool(listed and listed.cues)


def _carries(item: Item, reading: Reading) -> bool:
    lexicon = reading.lexicon
    if item.hits:
        return _is_worded(item) and not isinstance(item.hits[0][0].value, bool)
    small = (lexicon.determiners, lexicon.prepositions, lexicon.connectors, lexicon.negators)
    belongs_to_a_slot = item.entry.cues or not item.entry.allowed_with.isdisjoint(f.slot.name for f in reading.facts)
    return item.key in lexicon.auxiliaries or not (belongs_to_a_slot or any(item.key in words for words in small))
