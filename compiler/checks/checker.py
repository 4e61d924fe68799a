"""Runs every rule check."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice, pairwise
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
from .scanner import PUNCTUATION, Scanner
from .tokens import Tokenizer
from .typography import tidied
from .usage import Usage, unsupported_items
from .wording import act_problems, additions, unattested_uses, unsaid_relations

MAX_TEXT_CHARACTERS = 10_000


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
        self.scanner = Scanner(checker.lexicon, self.facts, licences, {act.name for act in self.acts})
        self._rivals = rivals_of(self.facts)

    def read(self, text: str) -> Reading:
        return Reading(text, self.facts, self.scanner, sum(act.denies for act in self.acts), self._rivals)

    @cached_property
    def template(self) -> str:
        return template_answer(self.checker.shapes.values, self.mr)

    @cached_property
    def usages(self) -> list[Usage]:
        """What the template answer shows, and the examples whose wording is fair for this MR."""
        own = Usage()
        own.learn(self.template_reading)
        return [own, *(usage for theirs, usage in self.checker.usages.items() if theirs.teaches(self.situation))]

    @cached_property
    def template_reading(self) -> Reading:
        return self.read(self.template)

    @cached_property
    def situation(self) -> _Situation:
        return _Situation(self.checker.classes_of(self.mr), self.checker.shapes.passed_tests(self.mr))

    def attests(self, key: str) -> bool:
        """Returns whether the template or an example has this word."""
        return any(key in usage.words for usage in self.usages)

    @cached_property
    def reserved(self) -> set[tuple[str, str]]:
        """The pairs of words that the template has for the usual values and drops for these, as "in stock" for 0."""
        stand_ins, tokenizer = self.checker.stand_ins, self.checker.tokenizer
        if not self.situation.passed or stand_ins.is_usual(shape := self.checker.shapes.of(self.mr)):
            return set()
        usual = self.checker.expect(stand_ins.usual(shape).lexicalized).template_reading.items
        pairs = {(a.key, b.key) for a, b in pairwise(usual) if not (a.hits or b.hits or {a.key, b.key} & PUNCTUATION)}
        own = [usage.pairs for theirs, usage in self.checker.usages.items() if theirs == self.situation]
        return {pair for pair in pairs.difference(self.usages[0].pairs, *own) if not tokenizer.function >= {*pair}}

    def tidied(self, text: str) -> str:
        return tidied(self.read(text), self.template) if len(text) <= MAX_TEXT_CHARACTERS else text

    def cannot_pass(self, partial: str, is_open: bool) -> bool:
        """Returns whether no continuation of `partial`, which ends with a whole word, can pass.

        Where the vocabulary `is_open`, a new word alone is no reason.
        """
        items = self.scanner.scan(partial, self.checker.tokenizer.tokens(partial), partial=True)
        added = [item for item in unsupported_items(items) if not self.attests(item.key)]
        if any(
            not (is_open and problem.is_doubt)
            for problem in additions(partial, items, added, self.facts, self.checker.lexicon)
        ):
            return True
        limit = self.bundle.check.max_words
        return bool(limit and len(partial.split()) > limit) or any(forbidden_phrases(items, self.checker.lexicon))

    def judge(self, text: str) -> Verdict:
        """Returns the problems that the rules find, their doubts among them."""
        required = len({(f.identity, None if f.frame else f.entity) for f in self.facts if f.required})
        if len(text) > max(MAX_TEXT_CHARACTERS, 2 * len(self.template)):
            problem = Problem("length", "the text is far too long", (0, len(text)), None, "length")
            return Verdict([problem], [], required, required)
        reading, usages = self.read(text), self.usages
        unsupported = unsupported_items(reading.items)
        problems = list(reading.slot_problems(unsupported))
        added = [item for item in unsupported if not self.attests(item.key)]
        alike = [usage for theirs, usage in self.checker.usages.items() if theirs.classes == self.situation.classes]
        problems += [
            *additions(text, reading.items, added, self.facts, self.checker.lexicon),
            *act_problems(reading, self.acts, [usages[0], *alike]),
            *unsaid_relations(reading, self.template_reading, self._relations),
            *unattested_uses(reading, usages, self.checker.neighbours, self.reserved),
            *form_problems(reading, self.checker.shapes.language, self.bundle.check),
        ]
        if self.bundle.check.phrasing == "attested" and not problems:
            problems += islice(self._new_phrasings(reading), 1)
        mentions = [Mention(m.facts[0].name, m.span) for m in reading.mentions if m.facts]
        options = len({fact.identity for fact in self.facts if not fact.required and fact not in reading.said})
        return Verdict(problems, mentions, required, len(reading.unsaid), options)

    def familiarity(self, text: str) -> float:
        """Returns 1 if the examples and the template attest all of the phrasing, and less for each new part."""
        return 1 / (1 + sum(1 for _ in self._new_phrasings(self.read(text[:MAX_TEXT_CHARACTERS]))))

    def _new_phrasings(self, reading: Reading) -> Iterator[Problem]:
        for phrasing, span in phrasings_of(reading):
            if not any(phrasing in known for known in self._phrasings):
                yield Problem(
                    "garbled", f"no example is worded like `{reading.text[slice(*span)]}`", span, None, "phrasing"
                )

    @cached_property
    def _phrasings(self) -> list[set[Phrasing]]:
        taught = [known for theirs, known in self.checker.phrasings.items() if theirs.teaches(self.situation)]
        return [{*dict(phrasings_of(self.template_reading))}, *taught]
