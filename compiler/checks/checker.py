"""Runs every rule check."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import groupby, islice, pairwise
from typing import TYPE_CHECKING

from ...dsl.mr import MR, acts_of, walk
from .facts import Fact, FactReader
from .forbidden import forbidden_phrases
from .form import form_problems
from .lexicon import Lexicon
from .phrasing import Phrasing, phrasings_of
from .problems import Mention, Problem, Verdict
from .reading import Reading
from .rivals import rivals_of
from .scanner import PUNCTUATION, Item, Scanner
from .sentences import dangling_predicate, is_fragment, loose_part, sentences_of, spliced_command
from .tokens import Tokenizer
from .typography import tidied
from .usage import (
    Usage,
    choices_of,
    deeds_of,
    is_question,
    negation_key,
    repeats_of,
    strangers_of,
)

if TYPE_CHECKING:
    from ..domain import Domain

MAX_TEXT_CHARACTERS = 10_000

_PLACEHOLDER = re.compile(r"\w*_\w*|[{}<>]")


class Checker:
    def __init__(self, domain: "Domain") -> None:
        self.domain = domain
        self.tokenizer = Tokenizer(domain.bundle.words)
        self.lexicon = Lexicon(domain.bundle, self.tokenizer)
        self.facts = FactReader(domain, self.lexicon).facts
        self.expect = lru_cache(maxsize=256)(lambda mr: Expectation(self, mr))

    def check(self, mr: MR, text: str) -> Verdict:
        return self.expect(mr).judge(text)

    def classes_of(self, mr: MR) -> frozenset[str]:
        return frozenset(self.domain.bundle.acts[act.name].act_class for act in acts_of(mr))

    @cached_property
    def usages(self) -> dict[frozenset[str], Usage]:
        """What the examples show, by the classes of their acts."""
        usages: dict[frozenset[str], Usage] = {}
        for example in self.domain.examples:
            reading = Expectation(self, example.mr).read(example.text[:MAX_TEXT_CHARACTERS])
            usages.setdefault(self.classes_of(example.mr), Usage()).learn(reading)
        return usages

    @cached_property
    def phrasings(self) -> dict[frozenset[str], set[Phrasing]]:
        """Apart from `usages`, since most specs never ask for them."""
        phrasings: dict[frozenset[str], set[Phrasing]] = {}
        for example in self.domain.examples:
            reading = Expectation(self, example.mr).read(example.text[:MAX_TEXT_CHARACTERS])
            phrasings.setdefault(self.classes_of(example.mr), set()).update(dict(phrasings_of(reading)))
        return phrasings

    @cached_property
    def neighbours(self) -> set[tuple[str, str]]:
        return {neighbour for usage in self.usages.values() for neighbour in usage.neighbours}


class Expectation:
    """What one MR asks of its text. Built once, it judges any number of candidates."""

    def __init__(self, checker: Checker, mr: MR) -> None:
        self.checker, self.mr, self.domain = checker, mr, checker.domain
        self.facts: list[Fact] = checker.facts(mr)
        self.acts = [self.domain.bundle.acts[act.name] for act in acts_of(mr)]
        licences = {licence for fact in self.facts for licence in fact.licences}
        licences |= {f"act {act.act_class}" for act in self.acts}
        licences |= {f"relation {node.name}" for node in walk(mr) if node.kind == "relation"}
        self.scanner = Scanner(checker.lexicon, self.facts, licences)
        self._rivals = rivals_of(self.facts)

    def read(self, text: str) -> Reading:
        return Reading(text, self.facts, self.scanner, sum(act.denies for act in self.acts), self._rivals)

    @cached_property
    def template(self) -> str:
        return self.domain.template(self.mr)

    @cached_property
    def _usages(self) -> list[Usage]:
        """What the template answer shows, and the examples that have no other acts than this MR."""
        own, classes = Usage(), self.checker.classes_of(self.mr)
        own.learn(self.read(self.template))
        return [own, *(usage for acts, usage in self.checker.usages.items() if acts <= classes)]

    def _attested(self, key: str) -> bool:
        return any(key in usage.words for usage in self._usages)

    def tidied(self, text: str) -> str:
        return tidied(self.read(text), self.template) if len(text) <= MAX_TEXT_CHARACTERS else text

    def doomed(self, partial: str) -> bool:
        """Whether no continuation of `partial`, which ends with a whole word, can pass."""
        items = self.scanner.scan(partial, self.checker.tokenizer.tokens(partial), partial=True)
        if any(not item.licensed and item.key not in PUNCTUATION and not self._attested(item.key) for item in items):
            return True
        limit = self.domain.bundle.check.max_words
        return bool(limit and len(partial.split()) > limit) or any(forbidden_phrases(items, self.checker.lexicon))

    def judge(self, text: str) -> Verdict:
        required = len({(f.identity, None if f.frame else f.entity) for f in self.facts if f.required})
        if len(text) > max(MAX_TEXT_CHARACTERS, 2 * len(self.template)):
            return Verdict([Problem("length", "the text is far too long", (0, len(text)))], [], required, required)
        reading = self.read(text)
        strangers = strangers_of(reading)
        problems = list(reading.slot_problems(strangers))
        problems += self._additions(reading, [item for item in strangers if not self._attested(item.key)])
        problems += self._act_problems(reading)
        problems += self._usage_problems(reading)
        problems += form_problems(reading, self.domain.language, self.domain.bundle.check)
        if not problems and self.domain.bundle.check.phrasing == "attested":
            problems += islice(self._new_phrasings(reading), 1)
        mentions = [Mention(m.facts[0].name, m.span) for m in reading.mentions if m.facts]
        options = len({fact.identity for fact in self.facts if not fact.required and fact not in reading.said})
        return Verdict(problems, mentions, required, len(reading.unsaid), options)

    def _additions(self, reading: Reading, strangers: list[Item]) -> Iterator[Problem]:
        unknown = []
        for item in strangers:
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
        fair = self._usages[0].questions | self.checker.usages.get(self.checker.classes_of(self.mr), Usage()).questions
        if "question" in moods or "any" in moods or moods == {"statement"}:
            fair = {True} if "question" in moods else {True, False} if "any" in moods else {False}
        if is_question(reading) not in fair:
            yield Problem("act", "a statement is wanted" if False in fair else "a question is wanted", whole)

    def _new_phrasings(self, reading: Reading) -> Iterator[Problem]:
        for phrasing, span in phrasings_of(reading):
            if not any(phrasing in known for known in self._phrasings):
                yield Problem("garbled", f"no example is worded like `{reading.text[slice(*span)]}`", span)

    @cached_property
    def _phrasings(self) -> list[set[Phrasing]]:
        own, classes = {*dict(phrasings_of(self.read(self.template)))}, self.checker.classes_of(self.mr)
        return [own, *(known for acts, known in self.checker.phrasings.items() if acts <= classes)]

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
        for person, verb in deeds_of(reading):
            doers = {doer for doer in lexicon.persons for usage in usages if (doer, verb) in usage.deeds}
            if doers and person.key not in doers:
                yield Problem("act", f"no example says `{verb}` of `{reading.written(person)}`", person.span)
        if not any(first in lexicon.alternatives for first, _ in usages[0].pairs):
            for item in choices_of(reading):
                yield Problem(
                    "addition", f"`{reading.written(item)}` makes a choice of values that all hold", item.span
                )
        for sentence in sentences_of(reading):
            span, asks = (sentence[0].start, sentence[-1].end), sentence[-1].key == "?"
            if sentence[0].key in lexicon.auxiliaries and sentence[-1].key == "." and not sentence[0].hits:
                if not any(sentence[0].key in usage.openings for usage in usages):
                    yield Problem("garbled", "this is worded as a question and written as a statement", span)
            elif is_fragment(sentence, reading) and not any(usage.fragments for usage in usages):
                yield Problem("garbled", "this sentence has no verb", span)
            elif start := (
                dangling_predicate(sentence, reading, usages)
                or spliced_command(sentence, reading, usages)
                or (not any(usage.loose_parts for usage in usages) and loose_part(sentence, reading))
            ):
                yield Problem("garbled", f"only a comma joins `{reading.written(start)}` to its sentence", start.span)
            elif not asks and not any(item.hits or item.entry.acts for item in sentence):
                pairs = [(a.key, b.key) for a, b in pairwise(sentence) if b.key not in PUNCTUATION]
                if any(all(pair not in usage.pairs for usage in usages) for pair in pairs):
                    yield Problem("addition", "this sentence says nothing that is in the MR", span)
