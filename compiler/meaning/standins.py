"""Other values for a shape's placeholders: ordinary ones to show to models, and far-apart ones to try a text with."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice, tee
from string import ascii_uppercase
from typing import NamedTuple

from ...dsl.mr import MR, SPECIAL_SPELLINGS, Node, Placeholder, Quoted, map_values
from ...dsl.notations import read_mr
from ..spec.bundle import Slot
from ..spec.forms import extreme_values, in_group, spare_values
from .conditions import described, operand, telling_values, values_around
from .shapes import GIVEN, SILENT, Binding, Shape, Shapes
from .validation import InvalidNode, Validator
from .values import comparable, leaves_of, special_of

_WRITTEN = re.compile(r"\{(\w+)((?::\w+)?)\}")
_MOST_SEEN = 50
_FAR_APART = 3


class Shot(NamedTuple):
    """An example, with its MR validated."""

    mr: MR
    text: str
    query: str | None = None


class StandIns:
    """Without `from_examples`, no example of the spec has a bearing on the values."""

    def __init__(self, shapes: Shapes, validator: Validator, from_examples: bool = True) -> None:
        self.from_examples = from_examples
        self.shapes, self.validator, self.bundle = shapes, validator, shapes.bundle

    def of(self, shape: Shape) -> Shape:
        """Returns the same shape with ordinary values from the spec, which small models handle best.

        Where no value that the spec suggests has the shape's outcomes, the result has other outcomes.
        """
        return self._filled(shape, shape.outcomes)

    def far_apart(self, shape: Shape) -> list[Shape]:
        """Returns the same shape a few times over, with values as unlike its own as it allows."""
        others = [self._filled(shape, shape.outcomes, turn) for turn in range(_FAR_APART)]
        found = {str(other.values): other for other in others if other.identity == shape.identity}
        return [other for other in found.values() if other.values != shape.values]

    def usual(self, shape: Shape) -> Shape:
        """Returns the shape with the spec's first stand-ins and no silent slot, whatever their outcomes."""
        return self._filled(shape._replace(mr=self.shapes.spoken(shape.mr)), None)

    def is_usual(self, shape: Shape) -> bool:
        """Returns whether the values fare in the spec's tests as those stand-ins do."""
        return shape.outcomes is None or shape.outcomes == self.usual(shape).outcomes

    def from_key(self, key: str, outcomes: Sequence[str] | None = None) -> Shape:
        """Returns the shape that a phrasebook names so. Raises `NlgcError` if the spec no longer takes it."""
        written = next((outcome.removeprefix(GIVEN) for outcome in outcomes or () if outcome.startswith(GIVEN)), key)
        bindings: dict[str, Binding] = {}
        mr = self._marked(read_mr(written), None, False, bindings)
        bindings = self._chosen(mr, bindings, None, None)
        mr = map_values(mr, lambda text: bindings[text.name].value if type(text) is Placeholder else text)
        shape = self.shapes.of(self.validator.read_spoken(mr))
        return shape if outcomes is None else self._filled(shape, outcomes)

    def _marked(self, nodes: MR, parent: Slot | None, hidden: bool, bindings: dict[str, Binding]) -> MR:
        """Turns each `{name}` into a placeholder, and adds it to `bindings` with no value."""

        def one(node: Node) -> Node:
            slots = self.bundle.slots
            slot = slots.get(f"{parent.name}.{node.name}" if parent else "") or slots.get(node.name)
            secret = hidden or bool(slot and slot.sensitive)

            def mark(text: str) -> str:
                if not slot or type(text) is not str or not (written := _WRITTEN.fullmatch(text)):
                    return text
                bindings[written[1]] = Binding("", slot=slot, value="", hidden=secret, group=written[2], passed=())
                return Placeholder(written[1] + written[2])

            children = self._marked(node.children, slot, secret, bindings)
            return node._replace(children=children) if children else map_values((node,), mark)[0]

        return tuple(map(one, nodes))

    def _filled(self, shape: Shape, outcomes: Sequence[str] | None, turn: int | None = None) -> Shape:
        return self.shapes.assembled(shape.mr, self._chosen(shape.mr, shape.bindings, outcomes, turn), shape.sensitive)

    def _chosen(
        self, mr: MR, bindings: dict[str, Binding], outcomes: Sequence[str] | None, turn: int | None
    ) -> dict[str, Binding]:
        """Gives each placeholder the first value that has the outcomes and, if it can be, that no other has.

        With a `turn`, extreme values come first, and that many of them are passed over.
        """
        taken: set[str] = set()
        map_values(mr, lambda text: taken.add(text) or text)
        chosen: dict[str, Binding] = {}

        def has_outcomes(name: str, new: Binding) -> bool:
            tests = map(described, self.shapes.tests_of(new.slot.name, new.group))
            results = [(f"{name} {test}", test in new.passed, False) for test in tests]
            results += self.shapes.comparisons(mr, chosen | {name: new})
            return all(held == (label in (outcomes or ())) for label, held, _ in results)

        for name, old in bindings.items():
            made_up = (f"{old.slot.label.title()} {letter}" for letter in ascii_uppercase[1:])
            values = chain(self._suggested(old, len(taken), chosen.values()), self._valid(old.slot, made_up))
            if turn is not None:
                values = chain(self._valid(old.slot, extreme_values(old.slot, old.group)), values)
            bound = (self.shapes.bind(old.slot, value, old.hidden, name.startswith(SILENT)) for value in values)
            of_group = (new for new in bound if new and new.group == old.group and new.value not in SPECIAL_SPELLINGS)
            of_group, fitting = tee(of_group)
            fitting, free = tee(new for new in fitting if outcomes is None or has_outcomes(name, new))
            free = (new for new in free if new.value not in taken and (turn is None or new.value != old.value))
            best = next(chain(islice(free, turn, None), fitting, of_group), None)
            chosen[name] = best or replace(old, text=name, value=name)
            taken.add(chosen[name].value)
        return chosen

    def _suggested(self, old: Binding, spare: int, chosen: Iterable[Binding]) -> Iterator[str]:
        """Yields the slot's samples, its values in the spec, spare ones, and then those that its tests suggest."""
        slot, group = old.slot, old.group[1:]
        yield from slot.samples
        yield from (member for member in slot.classes.get(group, ()) if member in slot.values)
        yield from [*slot.values, *self.seen_values.get(slot.name, ())]
        yield from map(str, range(0 if group else 2, spare + 32)) if slot.type == "number" else ()
        yield from (in_group(slot, value, group) for value in spare_values(slot, spare + 5))
        sample = next(iter([*slot.samples, *spare_values(slot, 1), *self.seen_values.get(slot.name, ())]), slot.label)
        told = [
            value for test in self.shapes.tests_of(slot.name, old.group) for value in telling_values(test, slot, sample)
        ]
        for other in chosen if self.shapes.pair_tests else ():
            number = operand(other.slot, other.value, None)
            told += values_around(number, slot, sample) if isinstance(number, float) else [other.value]
        yield from self._valid(slot, told)

    def _valid(self, slot: Slot, values: Iterable[str]) -> Iterator[str]:
        for value in values:
            with suppress(InvalidNode):
                valid = self.validator.value(Node(slot.name), slot, Quoted(value), True)
                yield from valid if isinstance(valid, tuple) else [str(valid)]

    @cached_property
    def examples(self) -> list[Shot]:
        return [Shot(self.validator.read(example.mr), example.text, example.query) for example in self.bundle.examples]

    @cached_property
    def seen_values(self) -> dict[str, list[str]]:
        """The values of each slot in the examples, the rarest first: a model confuses a stand-in with its shots."""
        seen: dict[str, Counter[str]] = {}
        for example in self.examples if self.from_examples else ():
            for node, slot, _, silent in leaves_of(self.bundle, example.mr):
                if not (silent or special_of(node) or isinstance(node.value, bool)):
                    spoken = [v for v in comparable(node) if not (v in slot.values and slot.values[v].silent)]
                    seen.setdefault(slot.name, Counter()).update(map(str, spoken))
        return {name: [value for value, _ in reversed(seen[name].most_common())][:_MOST_SEEN] for name in seen}
