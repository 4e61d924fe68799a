"""Examples that differ in one word, over a wider vocabulary than the written pairs have."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from corpus import TextGroup
from edits import difference
from examples import UNKNOWN, LabelledPair, Target

# Each line holds words of which none implies another.
CONTRASTS = [line.split() for line in Path(__file__).with_name("contrasts.txt").read_text().splitlines()]


def contrasted(pairs: Sequence[LabelledPair], random: Random) -> Iterator[LabelledPair]:
    """Yields pairs with a word exchanged for a contrasting one: one that both sides have, or one reworded."""
    shared, reworded = defaultdict(list), defaultdict(list)
    for pair in pairs:
        for word in _shared_words(pair):
            shared[word].append(pair)
        for word in set(re.findall(r"(?<![\w'-])[a-z]{3,}(?![\w'-])", pair.template)):
            if pair.template.count(word) == 1 and word[:4] not in pair.text.lower():
                reworded[word].append(pair)
    while True:
        old, new = random.sample(random.choice(CONTRASTS), 2)
        places = shared if random.random() < 0.65 else reworded
        if not places[old] or new in "".join((pair := random.choice(places[old]))[:2]):
            continue
        if places is shared:
            yield _changed(pair, old, new, inserted=False, random=random)
        elif random.random() < 0.3:
            yield pair
        else:
            template = pair.template.replace(old, new)
            omitted = Target(True, difference(pair.template, template)[1])
            yield LabelledPair(template, pair.text, Target(True), omitted=omitted)


def modified(groups: Sequence[TextGroup], pairs: Sequence[LabelledPair], random: Random) -> Iterator[LabelledPair]:
    """Yields faithful pairs with a one-word addition of the groups put before a word that has had one."""
    modifiers, heads = set(), set()
    for row in (row for group in groups for row in group.faulty if row.kind == "addition"):
        start, end = row.span or (0, 0)
        found = re.match(r"([a-z-]+) ([a-z]{5,})\b", row.text[start:])
        if found and start + found.end(1) == end:
            modifiers.add(found[1])
            heads.add(found[2])
    choices = sorted(modifiers)
    while True:
        pair, modifier = random.choice(pairs), random.choice(choices)
        if (words := [word for word in _shared_words(pair) if word in heads]) and modifier not in "".join(pair[:2]):
            word = random.choice(words)
            yield _changed(pair, word, f"{modifier} {word}", inserted=True, random=random)


def _shared_words(pair: LabelledPair) -> list[str]:
    template, text = (re.findall(r"[\w'-]+", side) for side in pair[:2])
    return [word for word in text if text.count(word) == template.count(word) == 1]


def _changed(pair: LabelledPair, old: str, new: str, inserted: bool, random: Random) -> LabelledPair:
    """Returns the pair with the word changed in the text, in the template, or in both, which keeps it faithful."""
    template, text = (re.sub(rf"(?<![\w'-]){re.escape(old)}(?![\w'-])", new, side) for side in pair[:2])
    in_template, in_text = difference(pair.template, template), difference(pair.text, text)
    draw = random.random()
    if draw < 0.25:
        return LabelledPair(template, text, garbled=UNKNOWN)
    if draw < 0.7:
        omitted = UNKNOWN if inserted else Target(True, in_template[0])
        return LabelledPair(pair.template, text, Target(True, in_text[1]), UNKNOWN, omitted)
    unsupported = UNKNOWN if inserted else Target(True, in_text[0])
    return LabelledPair(template, pair.text, unsupported, omitted=Target(True, in_template[1]))
