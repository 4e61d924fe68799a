"""The word classes, word order and fallback sentences of one language, read from its rule files."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from string import Template

from ...compiler.domain import Domain
from ...compiler.spec.language import pairs
from ...dsl.parser import parse
from ...runtime.files import read_text
from ...runtime.specs import compile_file


def compiled(source: str) -> Domain:
    return Domain(compile_file("inferred.nlg", source).checked_bundle())


class Wording:
    """Words are compared by their keys, as the checks' tokenizer makes them."""

    def __init__(self, code: str) -> None:
        statements = parse(read_text(Path(__file__).with_name(f"{code}.nlg")), f"{code}.nlg")[0]
        lists = {setting.texts[0]: setting.texts[1:] for statement in statements for setting in statement.body}
        self._phrases = {found.texts[0]: found.texts[1] for found in statements if found.rule == "phrase"}
        self._third_persons, self.plural_verbs = pairs(lists.pop("third_persons")), pairs(lists.pop("plural_verbs"))
        self.singulars = pairs(lists.pop("singulars"))
        self.be, self.have, self.do, self.go = (self._phrases[verb] for verb in ("be", "have", "do", "go"))
        domain = compiled(f"domain wording\nlanguage {code}\nact inform")
        self.language, self.words, self.key = domain.language, domain.bundle.words, domain.checker.tokenizer.key
        words = self.words
        lists |= {
            "article": words.articles,
            "indefinite": words.indefinite,
            "determiner": [*words.determiners, *words.articles],
            "preposition": words.prepositions,
            "auxiliary": words.auxiliaries,
            "negator": words.negators,
            "connective": [*words.additives, *words.contrasts, *words.conjunctions, *words.alternatives],
            "function": [*domain.checker.tokenizer.function, *words.neutral],
            "number": pairs(words.numbers).values(),
        }
        # A verb may lose its last letter to an ending.
        self._verbs = {stem + end: v for v in lists["verb"] for stem in (v, v[:-1]) for end in words.participles}
        finite = {self.key(form): verb for verb in lists["verb"] for form in (verb, self.third_person(verb))}
        self._verbs |= finite
        self._listed: dict[str, set[str]] = defaultdict(set)
        for tag, listed in [*lists.items(), ("verb", finite)]:
            for key in self.keys(listed):
                self._listed[key].add(tag)
        self.tags, self.pattern = cache(self._tags), cache(self._pattern)

    def keys(self, phrases: Iterable[str]) -> set[str]:
        return set(map(self.key, phrases))

    def _tags(self, key: str) -> frozenset[str]:
        """Returns the word's classes. A `content` word is one that the checks refuse unless the spec mentions it."""
        tags = set(self._listed.get(key, ()))
        if key[:1].isdigit():
            tags.add("number")
        if len(key) > 4 and key.endswith(tuple(self.words.participles)):
            tags |= {"participle", "past" if key.endswith(self.words.participles[0]) else "progressive"}
        if key[:1].isalnum() and not tags & {"function", "negator"} and ("claim" in tags or "connective" not in tags):
            tags.add("content")
            if not tags & {"relator", "verb", "plain", "participle", "claim"}:
                tags.add("nominal")
        return frozenset(tags)

    def has(self, word: str, *tags: str) -> bool:
        return not self.tags(self.key(word)).isdisjoint(tags)

    def content_keys(self, words: Iterable[str]) -> set[str]:
        return {key for key in self.keys(words) if "content" in self.tags(key)}

    def verb_of(self, word: str) -> str:
        """Returns the known verb that the word is a form of, or ""."""
        return self._verbs.get(self.key(word), "")

    def third_person(self, verb: str) -> str:
        return self._third_persons.get(verb) or self.language.plural(verb)

    def phrase(self, which: str, /, **parts: str) -> str:
        return self.with_articles(Template(self._phrases[which]).substitute(parts))

    def with_articles(self, text: str) -> str:
        """Returns the text with each indefinite article agreeing with the word after it."""
        return re.sub(rf"\b{self.words.indefinite[0]}(?= (\w+))", lambda found: self.language.article(found[1]), text)

    def _pattern(self, name: str) -> re.Pattern[str]:
        """Compiles a pattern of the rule file, for a sentence that is written as `< tag tag >< tag >`."""

        def word(found: re.Match[str]) -> str:
            tests = (f"(?{'!' if test[0] == '!' else '='}[^>]* (?:{test.lstrip('!')}) )" for test in found[1].split())
            return f"(?:<{''.join(tests)}[^>]*>)".replace(" ", r"\s")

        source = self._phrases[f"{name}_pattern"]
        while "$" in source:
            source = Template(source).substitute(self._phrases)
        return re.compile(re.sub(r"(?<!\?P)<([^>]*)>", word, source), re.VERBOSE)
