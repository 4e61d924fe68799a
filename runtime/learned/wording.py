"""A text as the learned checks see it: its wording, without the MR's values."""

from typing import NamedTuple

from ...compiler.domain import Domain
from ...compiler.meaning.shapes import Shape
from ...dsl.mr import MR

# A classifier reads no further, so that its time stays bounded.
MAX_CHARACTERS = 4_000


class Word(NamedTuple):
    form: str  # `<slot>` for a value of the MR
    start: int
    end: int


def words_of(domain: Domain, mr: MR, text: str) -> list[Word]:
    reading = domain.checker.expect(mr).read(text[:MAX_CHARACTERS])
    values = {item.start: item for item in reading.mentions}
    words: list[Word] = []
    masked_until = 0
    for key, start, end in reading.tokens:
        if start < masked_until:
            continue
        if item := values.get(start):
            words.append(Word(f"<{(item.facts or [item.hits[0][0]])[0].name}>", start, masked_until := item.end))
        else:
            written = text[start:end]  # a key has lost its plural, which agreement depends on
            form = "<number>" if key[-1].isdigit() else written.casefold() if written.isalpha() else key
            words.append(Word(form, start, end))
    return words


def forms_of(domain: Domain, mr: MR, text: str) -> list[str]:
    return [word.form for word in words_of(domain, mr, text)]


def with_stand_ins(domain: Domain, mr: MR, text: str) -> tuple[MR, str]:
    """Returns the MR and text as a pretrained model is shown them: with stand-ins for delexicalized values."""
    shape = domain.shapes.of(mr)
    shown = domain.stand_ins.of(shape)
    return shown.lexicalized, with_values_of(domain, shape, shown, text[:MAX_CHARACTERS])


def with_values_of(domain: Domain, real: Shape, other: Shape, text: str) -> str:
    """Returns `text` with the values of `other` for those of `real`, even where the checks can't place one."""
    shapes, taken = domain.shapes, {binding.value for binding in other.bindings.values()}
    text = shapes.relexicalize(other, domain.delexicalize_partly(real, text)[0])
    left = real._replace(bindings={name: bound for name, bound in real.bindings.items() if bound.value not in taken})
    return shapes.relexicalize(other, left.query_pattern(text))


def template_lessons(domain: Domain, per_act: int, like_examples: int) -> list[tuple[MR, str]]:
    """Returns template answers for seeded MRs: right texts that cost the author nothing."""
    sampler = domain.sampler()
    mrs = [sampler.arbitrary(act) for act in domain.bundle.acts for _ in range(per_act)]
    mrs += [example.mr for example in domain.examples[:: 1 + len(domain.examples) // like_examples]]
    return [(mr, domain.template(mr)) for mr in dict.fromkeys(mrs)]
