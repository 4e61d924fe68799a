"""The words and fallback sentences of one language, read from its rule files."""

import re
from collections.abc import Iterable
from pathlib import Path
from string import Template

from ...compiler.checks.tokens import Tokenizer
from ...compiler.spec.blocks import read_block
from ...compiler.spec.bundle import Part
from ...compiler.spec.language import Language, pairs
from ...compiler.spec.notes import Notes
from ...dsl.diagnostics import NlgcError
from ...dsl.parser import parse
from ...runtime.files import read_text
from ...runtime.specs import compile_file


class WordClasses(Part):
    """`en.nlg` explains each list."""

    plain: list[str]
    opinions: list[str]
    claims: list[str]
    relators: list[str]
    sorts: list[str]
    directions: list[str]
    third_persons: list[str]
    advising: list[str]
    plural_verbs: list[str]
    namings: list[str]
    verbs: list[str]
    addressees: list[str]
    quantifiers: list[str]
    polite: list[str]
    nouns: list[str]
    copulas: list[str]
    owning: list[str]
    speakers: list[str]
    pronouns: list[str]
    existentials: list[str]
    conditionals: list[str]
    partitives: list[str]
    singulars: list[str]


class Wording:
    """Each set holds keys, as the checks' tokenizer makes them."""

    def __init__(self, code: str) -> None:
        bundle = compile_file("wording.nlg", f"domain wording\nlanguage {code}\nact inform").checked_bundle()
        self.code, self.words = code, bundle.words
        classes, self._phrases = _read_rules(Path(__file__).with_name(f"{code}.nlg"))
        self._irregular = pairs(classes.third_persons)
        spellings = [*self.words.spellings, *(f"{form} = {verb}" for verb, form in self._irregular.items())]
        self.tokenizer = Tokenizer(self.words.model_copy(update={"spellings": spellings}))
        self.language, self.key = Language(code, bundle.words), self.tokenizer.key
        words, keys = bundle.words, self.keys
        self.articles, self.prepositions = keys(words.articles), keys(words.prepositions)
        self.determiners, self.auxiliaries = keys(words.determiners) | self.articles, keys(words.auxiliaries)
        self.negators, self.alternatives = keys(words.negators), keys(words.alternatives)
        self.connectives = keys([*words.additives, *words.contrasts, *words.conjunctions]) | self.alternatives
        self.plain, self.opinions, self.claims = keys(classes.plain), keys(classes.opinions), keys(classes.claims)
        self.relators, self.verbs = keys(classes.relators), set(keys(classes.verbs))
        self.nouns, self.polite = keys(classes.nouns), keys(classes.polite)
        self.addressees, self.quantifiers = keys(classes.addressees), keys(classes.quantifiers)
        self.copulas, self.owning = keys(classes.copulas), keys(classes.owning)
        self.speakers, self.pronouns = keys(classes.speakers), keys(classes.pronouns)
        self.existentials, self.conditionals = keys(classes.existentials), keys(classes.conditionals)
        self.partitives, self.singulars = keys(classes.partitives), pairs(classes.singulars)
        self.sorts, self.directions = keys(classes.sorts), pairs(classes.directions)
        self.advising = keys(classes.advising)
        self._plural_verbs = pairs(classes.plural_verbs)
        self.namings = keys(classes.namings)
        self.numbers = pairs(words.numbers)
        self.truths = dict.fromkeys(words.true, True) | dict.fromkeys(words.false, False)
        self._participle_endings = tuple(words.participles)
        self.past_ending = words.participles[0]
        neutral = [key for key in keys(words.neutral) if " " not in key]
        self._grammatical = {*self.tokenizer.function, *neutral, *self.negators, *(self.connectives - self.claims)}

    def keys(self, phrases: Iterable[str]) -> frozenset[str]:
        return frozenset(map(self.key, phrases))

    def is_content(self, key: str) -> bool:
        """Whether the checks would refuse the word in a spec that does not mention it."""
        return key[:1].isalnum() and key not in self._grammatical

    def is_participle(self, key: str) -> bool:
        return len(key) > 4 and key.endswith(self._participle_endings)

    def is_noun(self, key: str) -> bool:
        """Or an adjective: any content word that does not begin a new phrase."""
        leads = key in self.relators or key in self.verbs or key in self.plain or self.is_participle(key)
        return self.is_content(key) and not leads and key not in self.claims

    def verb_of(self, key: str) -> str:
        """The known verb that the word is a form of, if there is one."""
        stems = [key.removesuffix(ending) for ending in self._participle_endings]
        stems = [stem for stem in stems if stem != key]
        # A verb may lose its last letter before an ending.
        return min((verb for verb in self.verbs if verb == key or verb in stems or verb[:-1] in stems), default="")

    def third_person(self, verb: str) -> str:
        return self._irregular.get(verb) or self.language.plural(verb)

    def plural_verb(self, verb: str) -> str:
        if verb in self._plural_verbs:
            return self._plural_verbs[verb]
        return next((base for base in sorted(self.verbs) if self.third_person(base) == verb), verb)

    def phrase(self, which: str, /, **parts: str) -> str:
        """An article in the phrase agrees with the part after it."""

        def agreeing(match: re.Match[str]) -> str:
            following = parts.get(match[2], "")
            fits = match[1] in self.words.indefinite and following[:1].isalpha()
            return f"{self.language.article(following)} ${match[2]}" if fits else match[0]

        return Template(re.sub(r"(\w+) \$(\w+)", agreeing, self._phrases[which])).substitute(parts)


def _read_rules(path: Path) -> tuple[WordClasses, dict[str, str]]:
    statements, faults = parse(read_text(path), str(path))
    notes = Notes()
    block = next(statement for statement in statements if statement.rule == "words")
    classes = read_block(WordClasses, {name: [] for name in WordClasses.model_fields}, block, notes)
    if faults or notes.diagnostics or classes is None:
        raise NlgcError(*faults, *notes.diagnostics)
    return classes, {phrase.texts[0]: phrase.texts[1] for phrase in statements if phrase.rule == "phrase"}
