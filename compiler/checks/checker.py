"""Runs every rule check."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import groupby, islice, pairwise
from typing import NamedTuple

from ...dsl.mr import MR, acts_of, walk
from ..meaning.standins import StandIns
from ..realize.templates import template_answer
from ..verdicts import Mention, Problem, Verdict
from .facts import Fact, FactReader
from .forbidden import forbidden_phrases
from .form import form_problems
from .lexicon import Lexicon
from .phrasing import Phrasing, phrasings_of
from .reading import Reading
from .rivals import rivals_of
from .scanner import PUNCTUATION, Item, Scanner
from .sentences import dangling_predicate, is_fragment, loose_part, sentences_of, spliced_command
from .tokens import Tokenizer
from .typography import tidied
from .usage import (
    Usage,
    choices_of,
    is_question,
    negation_key,
    repeats_of,
    subject_verbs,
    unsupported_items,
)

MAX_TEXT_CHARACTERS = 10_000

_PLACEHOLDER = re.compile(r"\w*_\w*|[{}<>]")


class _Situation(NamedTuple):
    """What an example is about, as far as that decides which other MRs its wording is fair for."""

    classes: frozenset[str]  # of its acts
    passed: frozenset[tuple[str, frozenset[str]]]  # for each tested slot, the spec's tests that its values pass

    def teaches(self, other: "_Situation") -> bool:
        """The example for a stock of 5 says nothing of a stock of 0, if the spec words the two differently."""
        theirs = dict(other.passed)
        return self.classes <= other.classes and all(theirs.get(slot, own) == own for slot, own in self.passed)


class Checker:
    def __init__(self, stand_ins: StandIns) -> None:
        self.stand_ins, self.shapes, self.bundle = stand_ins, stand_ins.shapes, stand_ins.bundle
        self.tokenizer = Tokenizer(self.bundle.words)
        self.lexicon = Lexicon(self.bundle, self.tokenizer)
        self.facts = FactReader(self.shapes.values, self.lexicon).facts
        self.expect = lru_cache(maxsize=256)(lambda mr: Expectation(self, mr))

    def check(self, mr: MR, text: str) -> Verdict:
        return self.expect(mr).judge(text)

    def classes_of(self, mr: MR) -> frozenset[str]:
        return frozenset(self.bundle.acts[act.name].act_class for act in acts_of(mr))

    @cached_property
    def _examples(self) -> list[tuple[_Situation, Reading]]:
        expectations = [(Expectation(self, example.mr), example.text) for example in self.stand_ins.examples]
        return [(one.situation, one.read(text[:MAX_TEXT_CHARACTERS])) for one, text in expectations]

    @cached_property
    def usages(self) -> dict[_Situation, Usage]:
        usages: dict[_Situation, Usage] = {}
        for situation, reading in self._examples:
            usages.setdefault(situation, Usage()).learn(reading)
        return usages

    @cached_property
    def phrasings(self) -> dict[_Situation, set[Phrasing]]:
        """Apart from `usages`, since most specs never ask for them."""
        phrasings: dict[_Situation, set[Phrasing]] = {}
        for situation, reading in self._examples:
            phrasings.setdefault(situation, set()).update(dict(phrasings_of(reading)))
        return phrasings

    @cached_property
    def neighbours(self) -> set[tuple[str, str]]:
        return {neighbour for usage in self.usages.values() for neighbour in usage.neighbours}


class Expectation:
    """What one MR asks of its text. Built once, it judges any number of candidates."""

    def __init__(self, checker: Checker, mr: MR) -> None:
        self.checker, self.mr, self.bundle = checker, mr, checker.bundle
        self.facts: list[Fact] = checker.facts(mr)
        self.acts = [self.bundle.acts[act.name] for act in acts_of(mr)]
        licences = {licence for fact in self.facts for licence in fact.licences}
        licences |= {f"act {act.act_class}" for act in self.acts}
        self._relations = Counter(node.name for node in walk(mr) if node.kind == "relation")
        licences |= {f"relation {name}" for name in self._relations}
        self.scanner = Scanner(checker.lexicon, self.facts, licences)
        self._rivals = rivals_of(self.facts)

    def read(self, text: str) -> Reading:
        return Reading(text, self.facts, self.scanner, sum(act.denies for act in self.acts), self._rivals)

    @cached_property
    def template(self) -> str:
        return template_answer(self.checker.shapes.values, self.mr)

    @cached_property
    def _usages(self) -> list[Usage]:
        """What the template answer shows, and the examples whose wording is fair for this MR."""
        own = Usage()
        own.learn(self._template_reading)
        return [own, *(usage for theirs, usage in self.checker.usages.items() if theirs.teaches(self.situation))]

    @cached_property
    def _template_reading(self) -> Reading:
        return self.read(self.template)

    @cached_property
    def situation(self) -> _Situation:
        return _Situation(self.checker.classes_of(self.mr), self.checker.shapes.passed_tests(self.mr))

    def _attested(self, key: str) -> bool:
        return any(key in usage.words for usage in self._usages)

    def tidied(self, text: str) -> str:
        return tidied(self.read(text), self.template) if len(text) <= MAX_TEXT_CHARACTERS else text

    def cannot_pass(self, partial: str) -> bool:
        """Returns whether no continuation of `partial`, which ends with a whole word, can pass."""
        items = self.scanner.scan(partial, self.checker.tokenizer.tokens(partial), partial=True)
        if any(not item.licensed and item.key not in PUNCTUATION and not self._attested(item.key) for item in items):
            return True
        limit = self.bundle.check.max_words
        return bool(limit and len(partial.split()) > limit) or any(forbidden_phrases(items, self.checker.lexicon))

    def judge(self, text: str) -> Verdict:
        required = len({(f.identity, None if f.frame else f.entity) for f in self.facts if f.required})
        if len(text) > max(MAX_TEXT_CHARACTERS, 2 * len(self.template)):
            return Verdict([Problem("length", "the text is far too long", (0, len(text)))], [], required, required)
        reading = self.read(text)
        unsupported = unsupported_items(reading)
        problems = list(reading.slot_problems(unsupported))
        problems += self._additions(reading, [item for item in unsupported if not self._attested(item.key)])
        problems += self._act_problems(reading)
        problems += self._unsaid_relations(reading)
        problems += self._reserved_wordings(reading)
        problems += self._usage_problems(reading)
        problems += form_problems(reading, self.checker.shapes.language, self.bundle.check)
        if not problems and self.bundle.check.phrasing == "attested":
            problems += islice(self._new_phrasings(reading), 1)
        mentions = [Mention(m.facts[0].name, m.span) for m in reading.mentions if m.facts]
        options = len({fact.identity for fact in self.facts if not fact.required and fact not in reading.said})
        return Verdict(problems, mentions, required, len(reading.unsaid), options)

    def _additions(self, reading: Reading, unsupported: list[Item]) -> Iterator[Problem]:
        unknown = []
        for item in unsupported:
            written, entry = reading.written(item), item.entry
            if _PLACEHOLDER.fullmatch(written):
                yield Problem("placeholder", f"`{written}` looks like a placeholder", item.span)
            elif entry.acts:
                yield Problem("act", f"`{written}` belongs to act `{min(entry.acts)}`", item.span)
            elif slot := entry.values[0][0] if entry.values else min(entry.cues, default=None):
                yield Problem("addition", f"`{written}` says of `{slot}` what the MR does not", item.span, slot)
            else:
                unknown.append(item)
        for _, run in groupby(enumerate(unknown), lambda pair: pair[1].index - pair[0]):
            items = [item for _, item in run]
            span = (items[0].start, items[-1].end)
            yield Problem(
                "addition", f"nothing in the MR or the spec supports `{reading.text[span[0] : span[1]]}`", span
            )
        for negator in reading.idle_negators:
            if not self._attested(negation_key(reading, negator)):
                yield Problem("addition", "this denies something that the MR does not", negator.span)

    def _act_problems(self, reading: Reading) -> Iterator[Problem]:
        whole = (0, len(reading.text))
        cued = {act for item in reading.items for act in item.entry.acts}
        for act in {act.name: act for act in self.acts}.values():
            if act.name not in cued and (reading.missing_denials if act.denies else act.cues):
                yield Problem("act", f"no word marks the text as `{act.name}`", whole)
        if any(act.ordered for act in self.acts):
            order = [self.facts.index(m.facts[0]) for m in reading.mentions if m.facts and m.facts[0].required]
            if order and max(order) != order[-1]:
                yield Problem("act", "the last slot of the MR must be the last one said", whole)
        moods = {act.mood for act in self.acts}
        fair = self._usages[0].questions.union(
            *(
                usage.questions
                for theirs, usage in self.checker.usages.items()
                if theirs.classes == self.situation.classes
            )
        )
        if "question" in moods or "any" in moods or moods == {"statement"}:
            fair = {True} if "question" in moods else {True, False} if "any" in moods else {False}
        if is_question(reading) not in fair:
            yield Problem("act", "a statement is wanted" if False in fair else "a question is wanted", whole)

    def _unsaid_relations(self, reading: Reading) -> Iterator[Problem]:
        """A relation that does more than add must be said as often as the MR holds it and the template says it."""
        for name, count in self._relations.items():
            if connectives := self.checker.lexicon.connectives[name]:
                said, wanted = (
                    sum(item.key in connectives and not item.hits for item in one.items)
                    for one in (reading, self._template_reading)
                )
                if said < min(count, wanted):
                    yield Problem("relation", f"no word says the relation `{name}`", (0, len(reading.text)))

    def _reserved_wordings(self, reading: Reading) -> Iterator[Problem]:
        for first, second in pairwise(reading.items) if self._reserved else ():
            if (first.key, second.key) in self._reserved:
                span = first.start, second.end
                yield Problem("addition", f"the spec says `{reading.text[slice(*span)]}` only of other values", span)

    @cached_property
    def _reserved(self) -> set[tuple[str, str]]:
        """The pairs of words that the template has for the usual values and drops for these, as "in stock" for 0."""
        stand_ins, tokenizer = self.checker.stand_ins, self.checker.tokenizer
        if not self.situation.passed or stand_ins.is_usual(shape := self.checker.shapes.of(self.mr)):
            return set()
        usual = self.checker.expect(stand_ins.usual(shape).lexicalized)._template_reading.items
        pairs = {(a.key, b.key) for a, b in pairwise(usual) if not (a.hits or b.hits or {a.key, b.key} & PUNCTUATION)}
        own = [usage.pairs for theirs, usage in self.checker.usages.items() if theirs == self.situation]
        return {pair for pair in pairs.difference(self._usages[0].pairs, *own) if not tokenizer.function >= {*pair}}

    def _new_phrasings(self, reading: Reading) -> Iterator[Problem]:
        for phrasing, span in phrasings_of(reading):
            if not any(phrasing in known for known in self._phrasings):
                yield Problem("garbled", f"no example is worded like `{reading.text[slice(*span)]}`", span)

    @cached_property
    def _phrasings(self) -> list[set[Phrasing]]:
        taught = [known for theirs, known in self.checker.phrasings.items() if theirs.teaches(self.situation)]
        return [{*dict(phrasings_of(self._template_reading))}, *taught]

    def familiarity(self, text: str) -> float:
        """1 if the examples and the template attest all of the text's phrasing, and less for each that they don't."""
        return 1 / (1 + sum(1 for _ in self._new_phrasings(self.read(text[:MAX_TEXT_CHARACTERS]))))

    def _usage_problems(self, reading: Reading) -> Iterator[Problem]:
        """Familiar words in an arrangement that the spec gives no ground for."""
        usages, lexicon = self._usages, self.checker.lexicon
        for name, item in repeats_of(reading):
            if not any(name in usage.repeats for usage in usages):
                yield Problem(
                    "repetition", f"`{reading.written(item)}` is said again", item.span, name if item.hits else None
                )
        for mention in reading.mentions:
            if (
                mention.facts
                and mention.facts[0].concrete
                and (cue := reading.cues.claimant(mention, mention.facts[0]))
            ):
                message = f"`{reading.written(cue)}` does not go with `{reading.written(mention)}`"
                yield Problem("garbled", message, (cue.start, mention.end), mention.facts[0].name)
            facts = [fact for fact in mention.facts if fact.concrete and fact.slot.type in ("text", "number")]
            known, bound = (self.checker.neighbours, usages[0].neighbours), reading.cues.bound(mention)
            if bound and not any((f.name, f"{bound} _") in seen for f in mention.facts for seen in known):
                yield Problem("addition", f"`{bound}` makes a limit of a value", mention.span, mention.facts[0].name)
            for near in reading.cues.neighbours(mention) if facts and facts == mention.facts else ():
                if not any((f.name, near) in seen or reading.cues.owns(mention, f) for f in facts for seen in known):
                    message = f"`{near.replace('_', reading.written(mention))}` is not how `{facts[0].name}` is said"
                    yield Problem("garbled", message, mention.span, facts[0].name)
        for person, verb in subject_verbs(reading):
            doers = {doer for doer in lexicon.persons for usage in usages if (doer, verb) in usage.subject_verbs}
            if doers and person.key not in doers:
                yield Problem("act", f"no example says `{verb}` of `{reading.written(person)}`", person.span)
        if not any(first in lexicon.alternatives for first, _ in usages[0].pairs):
            for item in choices_of(reading):
                yield Problem(
                    "addition", f"`{reading.written(item)}` makes a choice of values that all hold", item.span
                )
        attested, openings = [usage.pairs for usage in usages], set().union(*(usage.openings for usage in usages))
        for sentence in sentences_of(reading):
            span, asks = (sentence[0].start, sentence[-1].end), sentence[-1].key == "?"
            if sentence[0].key in lexicon.auxiliaries and sentence[-1].key == "." and not sentence[0].hits:
                if sentence[0].key not in openings:
                    yield Problem("garbled", "this is worded as a question and written as a statement", span)
            elif is_fragment(sentence, reading) and not any(usage.fragments for usage in usages):
                yield Problem("garbled", "this sentence has no verb", span)
            elif start := (
                dangling_predicate(sentence, reading, attested)
                or spliced_command(sentence, reading, attested, openings)
                or (not any(usage.loose_parts for usage in usages) and loose_part(sentence, reading))
            ):
                yield Problem("garbled", f"only a comma joins `{reading.written(start)}` to its sentence", start.span)
            elif not asks and not any(item.hits or item.entry.acts for item in sentence):
                pairs = [(a.key, b.key) for a, b in pairwise(sentence) if b.key not in PUNCTUATION]
                if any(all(pair not in usage.pairs for usage in usages) for pair in pairs):
                    yield Problem("addition", "this sentence says nothing that is in the MR", span)
