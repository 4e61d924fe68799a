"""What a model reads and writes: the eight pairs of Heidari et al.'s Table 3."""

import re
from typing import NamedTuple

from ...compiler.domain import Domain
from ...compiler.meaning.shapes import Shape
from ...compiler.realize.textualize import textualize
from ...compiler.spec.patterns import capitalized, escape, pattern_of
from ...dsl.mr import MAX_QUERY_CHARACTERS, MR
from .trees import annotated, linearized
from .words import GLUE, Words, is_text, join_words, label, placeholder_in, split_words, starts_sentence

DEFAULT_REPRESENTATION = "delexed-textualized:delexed-text"
REPRESENTATIONS = (
    "lexed-structured:lexed-structured",
    "lexed-structured:delexed-structured",
    "lexed-structured:lexed-text",
    "lexed-structured:delexed-text",
    "delexed-structured:delexed-structured",
    "delexed-structured:delexed-text",
    "lexed-textualized:lexed-text",
    DEFAULT_REPRESENTATION,
)
_MOST_QUERY_WORDS = 48


class Question(NamedTuple):
    """A model's input for one MR."""

    source: Words
    shape: Shape  # its placeholders are those that the output holds


class Representation:
    """A sensitive value is a placeholder in the lexicalized forms too."""

    def __init__(self, domain: Domain, name: str = DEFAULT_REPRESENTATION) -> None:
        self.domain, self.name = domain, name
        reads, writes = (side.split("-") for side in name.split(":"))
        self.reads_values, self.reads_tree = reads[0] == "lexed", reads[1] == "structured"
        self.writes_values, self.writes_tree = writes[0] == "lexed", writes[1] == "structured"

    def question(self, mr: MR, query: str | None = None) -> Question:
        shapes = self.domain.shapes
        read = shapes.of(mr, only_sensitive=self.reads_values)
        source = linearized(shapes.spoken(read.mr)) if self.reads_tree else self._textualized(read)
        if query and self.domain.bundle.prompt.query:
            asked = read.query_pattern(query[:MAX_QUERY_CHARACTERS].lower())
            source += (label("query"), *_classed(split_words(asked)[:_MOST_QUERY_WORDS], read))
        same = self.reads_values == self.writes_values
        return Question(source, read if same else shapes.of(mr, only_sensitive=self.writes_values))

    def _textualized(self, shape: Shape) -> Words:
        text = textualize(self.domain.values, shape.mr)
        names = [(m.start(), m.end(), f"{{{m[0]}}}") for m in re.finditer(r"\w+", text) if m[0] in shape.bindings]
        return _classed(split_words(pattern_of(text, names)), shape)

    def target(self, question: Question, text: str) -> Words | None:
        """Returns the words to learn for `text`, or None if it would not hold for other values."""
        pattern = self.domain.delexicalize(question.shape, text)
        if pattern is None:
            return None
        words = _classed(split_words(pattern), question.shape)
        # A value that opens a sentence is learned as the source spells it, so that it is copied like any other.
        words = tuple(
            word.lower() if word.istitle() and word.lower() in question.source and starts_sentence(words, at) else word
            for at, word in enumerate(words)
        )
        return annotated(self.domain, question.shape, words) if self.writes_tree else words

    def pattern(self, question: Question, written: Words) -> str:
        """Returns what a model wrote, with capitals, and with articles that suit the words that it copied."""
        words, language = list(filter(is_text, written)), self.domain.language
        for at, word in enumerate(words):
            if name := placeholder_in(word):
                spelled = f"{{{name}}}" if name in question.shape.bindings else escape(f"{{{name}}}")
                words[at] = word.replace(word.strip(GLUE), spelled)
            elif word.strip(GLUE) in ("{", "}"):
                words[at] = escape(word)
            elif at and word in question.source and words[at - 1].lower() in language.words.indefinite:
                words[at - 1] = language.article(word)
        return join_words(
            capitalized(word) if word.islower() and starts_sentence(words, at) else word
            for at, word in enumerate(words)
        )


def _classed(words: Words, shape: Shape) -> Words:
    """Gives each placeholder its class, on which the sentence may depend."""
    return tuple(
        word.replace(name, shape.placeholder(name))
        if (name := placeholder_in(word)) and name in shape.bindings
        else word
        for word in words
    )
