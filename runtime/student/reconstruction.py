"""Reads an MR back from its text, with a model trained for that.

What is read back is the set of acts and of values that must be said. A text does not show where one act ends and the
next begins, nor which relation joins two sentences, so those are left to the rule checks.
"""

from collections.abc import Sequence
from pathlib import Path

from ...compiler.checks.facts import Fact
from ...compiler.domain import Domain
from ...compiler.meaning.shapes import Shape
from ...compiler.spec.patterns import escape
from ...dsl.mr import MR, acts_of
from .engines import Model
from .store import open_model, read_manifest
from .words import Words, join_words, label, label_in, placeholder_in, split_words


def reconstruction_row(domain: Domain, mr: MR, text: str) -> tuple[Words, Words]:
    """Returns what the model reads, and what it should write: the acts, then each value in the order of the text."""
    shape = domain.shapes.of(mr)
    reading = domain.checker.expect(shape.lexicalized).read(text)
    source = _disguised(split_words(domain.delexicalize_partly(shape, text)[0].lower()), shape)
    names = {(binding.slot.name, binding.value): name for name, binding in shape.bindings.items()}
    in_order = [fact for mention in reading.mentions for fact in mention.facts] + reading.facts
    values = [
        (label(fact.name), *_disguised(split_words(_value(domain, fact, names)), shape))
        for fact in in_order
        if fact.required
    ]
    acts = [(label(f"act {domain.bundle.acts[act.name].act_class}"),) for act in acts_of(mr)]
    return source, tuple(word for part in dict.fromkeys(acts + values) for word in part)


def _value(domain: Domain, fact: Fact, names: dict[tuple[str, str], str]) -> str:
    if fact.special or isinstance(fact.value, bool):
        return fact.special or ("yes" if fact.value else "no")
    if name := names.get((fact.slot.name, fact.value)):
        return f"{{{name}}}"
    value, listed = fact.value, fact.slot.values
    if value in listed and (phrases := listed[value].phrases):
        # No text tells apart two values of which each may be said in the other's words.
        value = next(k for k, v in listed.items() if phrases[0] in v.phrases and v.phrases[0] in phrases)
    return escape(domain.values.filler(fact.slot, value).text.lower())


def _disguised(words: Words, shape: Shape) -> Words:
    """Replaces numbers' placeholders, which would give their slots away, with numerals that are only copied."""
    numerals = {
        name: f"0{at}0" for at, (name, bound) in enumerate(shape.bindings.items()) if bound.slot.type == "number"
    }
    return tuple(numerals.get(placeholder_in(word) or "", word) for word in words)


def _parts(words: Words) -> set[str]:
    parts: list[list[str]] = [[]]
    for word in words:
        if name := label_in(word):
            parts.append([name])
        else:
            parts[-1].append(word)
    return {join_words(part) for part in parts if part}


class Reconstructor:
    def __init__(self, domain: Domain, model: Model) -> None:
        self.domain, self.model = domain, model

    def differences(self, pairs: Sequence[tuple[MR, str]]) -> list[set[str]]:
        """Returns, for each MR and text, what is in only one of the MR and the MR that is read back."""
        rows = [reconstruction_row(self.domain, mr, text) for mr, text in pairs]
        written = self.model.write([source for source, _ in rows])
        return [
            _parts(wanted) ^ _parts(found[0].words if found else ())
            for (_, wanted), found in zip(rows, written, strict=True)
        ]

    def reconstructs(self, pairs: Sequence[tuple[MR, str]]) -> list[bool]:
        return [not difference for difference in self.differences(pairs)]


def open_reconstructor(domain: Domain, folder: Path) -> Reconstructor:
    """Returns the reconstruction model in a `NAME.student` folder."""
    return Reconstructor(domain, open_model(folder, read_manifest(folder, domain), "reconstructor"))
