"""A training example, and the ways to make a longer or differently dressed one with the same labels."""

import re
from random import Random
from typing import NamedTuple

from corpus import JudgedText, Span


class Target(NamedTuple):
    present: bool | None  # None leaves the head untrained on this example
    span: Span | None = None

    def shifted(self, by: int) -> "Target":
        return Target(self.present, self.span and (self.span[0] + by, self.span[1] + by))


ABSENT, UNKNOWN = Target(False), Target(None)


class LabelledPair(NamedTuple):
    template: str
    text: str
    unsupported: Target = ABSENT
    garbled: Target = ABSENT
    omitted: Target = ABSENT

    @property
    def labels(self) -> tuple[Target, Target, Target]:
        return self.unsupported, self.garbled, self.omitted


def labelled(template: str, row: JudgedText) -> LabelledPair:
    """Returns the example for a row. A head is left untrained where the row's kind doesn't settle its label."""
    fault = Target(True, row.span)
    match row.kind:
        case "faithful":
            return LabelledPair(template, row.text)
        case "omission":
            return LabelledPair(template, row.text, omitted=fault)
        case "garbled":
            return LabelledPair(template, row.text, UNKNOWN, fault, UNKNOWN)
        case _:
            return LabelledPair(template, row.text, fault, omitted=ABSENT if row.kind == "addition" else UNKNOWN)


def wrapped(example: LabelledPair, template: tuple[str, str], text: tuple[str, str]) -> LabelledPair:
    """Returns the example with sound sentences put before and after its template and its text."""
    return LabelledPair(
        example.template.join(template),
        example.text.join(text),
        example.unsupported.shifted(len(text[0])),
        example.garbled.shifted(len(text[0])),
        example.omitted.shifted(len(template[0])),
    )


def joined(example: LabelledPair, template: str, text: str, random: Random) -> LabelledPair:
    """Returns the example with another, faithful pair before or after it."""
    if random.random() < 0.5:
        return wrapped(example, (template + " ", ""), (text + " ", ""))
    return wrapped(example, ("", " " + template), ("", " " + text))


def with_lower_case_names(example: LabelledPair, random: Random) -> LabelledPair:
    """Returns the example with the template's names in lower case, and mostly the text's too."""
    names = set(re.findall(r"(?<=[a-z,] )[A-Z][a-z]+\b", example.template))

    def lower(text: str) -> str:
        return re.sub(r"\b[A-Z][a-z]+\b", lambda word: word[0].lower() if word[0] in names else word[0], text)

    text = lower(example.text) if random.random() < 0.7 else example.text
    return example._replace(template=lower(example.template), text=text)
