"""The rules on what a text says besides its values: added words, its act, its relations, its use of known words."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby, pairwise

from ..spec.bundle import Act
from ..verdicts import Problem
from .facts import Fact
from .lexicon import Lexicon
from .reading import Reading
from .scanner import PUNCTUATION, Item
from .usage import Usage, choices_of, is_question, negation_key, repeats_of, stutters_of

_PLACEHOLDER = re.compile(r"\w*_\w*|[{}<>]")


def additions(
    text: str, items: list[Item], added: list[Item], facts: list[Fact], lexicon: Lexicon
) -> Iterator[Problem]:
    """`added` are the items that neither the MR, the spec, the template nor an example supports."""
    new = []
    for item in added:
        written, sense, before = text[item.start : item.end], item.entry, items[item.index - 1]
        is_inside = (
            item.index and before.sentence == item.sentence and (before.key == "," or before.key not in PUNCTUATION)
        )
        if _PLACEHOLDER.fullmatch(written):
            yield Problem("placeholder", f"`{written}` looks like a placeholder", item.span, None, "placeholder")
        elif sense.acts:
            yield Problem("act", f"`{written}` belongs to act `{min(sense.acts)}`", item.span, None, "foreign-cue")
        elif slot := sense.values[0][0] if sense.values else min(sense.cues, default=None):
            rule = (
                "foreign-value"
                if any(_is_named(lexicon, facts, *value, item.key) for value in sense.values)
                else "foreign-cue"
            )
            yield Problem("addition", f"`{written}` says of `{slot}` what the MR does not", item.span, slot, rule)
        elif (
            rule := "figure"
            if item.is_number or item.key in lexicon.derived
            else "name"
            if is_inside and (written.istitle() or written.isupper())
            else ""
        ):
            yield Problem("addition", f"nothing in the MR or the spec supports `{written}`", item.span, None, rule)
        else:
            new.append(item)
    for _, run in groupby(enumerate(new), lambda pair: pair[1].index - pair[0]):
        words = [item for _, item in run]
        span = words[0].start, words[-1].end
        yield Problem(
            "addition", f"nothing in the MR or the spec supports `{text[slice(*span)]}`", span, None, "new-word"
        )


def _is_named(lexicon: Lexicon, facts: list[Fact], slot: str, value: str, key: str) -> bool:
    """Returns False for a mere cue of the value, such as "set", and for a value of a slot that the MR asks about."""
    own = [fact for fact in facts if fact.slot.name == slot]
    return any(fact.concrete for fact in own) or (not own and (slot, value, key) not in lexicon.value_cues)


def act_problems(reading: Reading, acts: list[Act], usages: list[Usage]) -> Iterator[Problem]:
    """`usages` are those of the template and of the examples with just these acts."""
    whole = 0, len(reading.text)
    cued = {act for item in reading.items for act in item.entry.acts}
    for act in {act.name: act for act in acts}.values():
        if act.name not in cued and (reading.missing_denials if act.denies else act.cues):
            yield Problem("act", f"no word marks the text as `{act.name}`", whole, None, "act-cue")
    if any(act.ordered for act in acts):
        order = [reading.facts.index(m.facts[0]) for m in reading.mentions if m.facts and m.facts[0].required]
        if order and max(order) != order[-1]:
            yield Problem("act", "the last slot of the MR must be the last one said", whole, None, "order")
    moods, fair = {act.mood for act in acts}, {asks for usage in usages for asks in usage.questions}
    if "question" in moods or "any" in moods or moods == {"statement"}:
        fair = {True} if "question" in moods else {True, False} if "any" in moods else {False}
    if is_question(reading) not in fair:
        yield Problem("act", f"a {'statement' if False in fair else 'question'} is wanted", whole, None, "mood")


def unsaid_relations(reading: Reading, template: Reading, counts: Mapping[str, int]) -> Iterator[Problem]:
    """A relation that does more than add must be said as often as the MR holds it and the template says it."""
    for name, count in counts.items():
        connectives = reading.lexicon.connectives[name]
        said, wanted = (sum(i.key in connectives and not i.hits for i in one.items) for one in (reading, template))
        if said < min(count, wanted):
            yield Problem("relation", f"no word says the relation `{name}`", (0, len(reading.text)), None, "connective")


def unattested_uses(
    reading: Reading, usages: list[Usage], neighbours: set[tuple[str, str]], reserved: set[tuple[str, str]]
) -> Iterator[Problem]:
    """Yields the familiar words that stand as the spec gives no ground for. The first usage is the template's."""
    for rule, repeats in (("restatement", repeats_of(reading)), ("repetition", stutters_of(reading))):
        for name, item in repeats:
            if not any(name in usage.repeats for usage in usages):
                slot = name if rule == "restatement" else None
                yield Problem("repetition", f"`{reading.written(item)}` is said again", item.span, slot, rule)
    for negator in reading.idle_negators:
        if not any(negation_key(reading, negator) in usage.words for usage in usages):
            yield Problem("addition", "this denies something that the MR does not", negator.span, None, "denial")
    for first, second in pairwise(reading.items) if reserved else ():
        if (first.key, second.key) in reserved:
            span = first.start, second.end
            message = f"the spec says `{reading.text[slice(*span)]}` only of other values"
            yield Problem("addition", message, span, None, "reserved-wording")
    if not any(first in reading.lexicon.alternatives for first, _ in usages[0].pairs):
        for item in choices_of(reading):
            message = f"`{reading.written(item)}` makes a choice of values that all hold"
            yield Problem("addition", message, item.span, None, "choice")
    for mention in [mention for mention in reading.mentions if mention.facts and mention.facts[0].concrete]:
        yield from _surroundings(reading, mention, (neighbours, usages[0].neighbours))
    for sentence in reading.sentences:
        if sentence[-1].key != "?" and not any(item.hits or item.entry.acts for item in sentence):
            pairs = [(a.key, b.key) for a, b in pairwise(sentence) if b.key not in PUNCTUATION]
            if any(all(pair not in usage.pairs for usage in usages) for pair in pairs):
                span = sentence[0].start, sentence[-1].end
                yield Problem("addition", "this sentence says nothing that is in the MR", span, None, "aside")


def _surroundings(reading: Reading, mention: Item, known: tuple[set[tuple[str, str]], ...]) -> Iterator[Problem]:
    """Yields what is new about the words next to a value: another slot's cue, a limit, a preposition."""
    cues, written, name = reading.cues, reading.written(mention), mention.facts[0].name
    if cue := cues.claimant(mention, mention.facts[0]):
        message = f"`{reading.written(cue)}` does not go with `{written}`"
        yield Problem("garbled", message, (cue.start, mention.end), name, "cue")
    bound = cues.bound(mention)
    if bound and not any((fact.name, f"{bound} _") in seen for fact in mention.facts for seen in known):
        yield Problem("addition", f"`{bound}` makes a limit of a value", mention.span, name, "bound")
    is_literal = all(fact.concrete and fact.slot.type in ("text", "number") for fact in mention.facts)
    for near in cues.neighbours(mention) if is_literal else ():
        if not any((f.name, near) in seen or cues.owns(mention, f) for f in mention.facts for seen in known):
            message = f"`{near.replace('_', written)}` is not how `{name}` is said"
            yield Problem(
                "garbled", message, mention.span, name, "link" if _links(reading, mention, near) else "preposition"
            )


def _links(reading: Reading, mention: Item, near: str) -> bool:
    """Returns whether `near` sets it just after another value, or joins it to a name by a preposition alone."""
    before = reading.items[max(0, mention.index - 2) : mention.index]
    has_preposition = near.endswith(" _") and len(before) == 2 and before[1].key in reading.lexicon.prepositions
    return near.startswith("<") or (has_preposition and _is_name(before[0]) and _is_name(mention))


def _is_name(item: Item) -> bool:
    return any(fact.slot.type == "text" and not fact.path for fact in item.facts)
