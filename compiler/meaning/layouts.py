"""Remembers how MRs were read, since traffic repeats a few layouts with ever new values.

It has no rule of its own. An MR that differs from a known one only in values that leave the shape as it is takes that
one's reading. Any other, and every faulty one, is read in full, which takes five times as long.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from functools import partial
from operator import getitem
from typing import Any, NamedTuple

from ...dsl.diagnostics import NlgcError
from ...dsl.mr import MR, SPECIAL_SPELLINGS, Node, Special, Value, walk
from ...dsl.notations import MRInput, read_mr, split_values
from ..spec.bundle import Slot
from .shapes import Binding, Shape, Shapes
from .validation import InvalidNode, Validator
from .values import leaves_of

_MOST_SHAPES, _MOST_VALUES, _LONGEST_MR = 20_000, 2_000, 100  # in all; of one slot; in values


class _Read(NamedTuple):
    """One value, validated."""

    kept: Hashable  # what a shape keeps of it
    bindings: tuple[Binding, ...]  # what a shape takes out
    marks: tuple[str, ...]  # equal where two of those share a placeholder
    value: Value


class _SlotValues(dict[Any, _Read]):
    """The values that a slot has been given lately, except sensitive ones."""

    def __init__(self, validator: Validator, shapes: Shapes, slot: Slot, hidden: bool, silent: bool) -> None:
        self.validator, self.shapes, self.slot, self.hidden, self.silent = validator, shapes, slot, hidden, silent
        self.node = Node(slot.name)

    def __missing__(self, given: Any) -> _Read:
        if type(given) is tuple and not (self.slot.is_list and all(type(item) is str for item in given)):
            raise TypeError  # it would repeat the slot, and so change the layout
        value = self.validator.value(self.node, self.slot, given, self.hidden)
        if type(value) is bool or type(value) is Special:
            read = _Read((type(value), value), (), (), value)
        else:
            kept, bindings = [], []
            for item in value if isinstance(value, tuple) else [str(value)]:
                binding = self.shapes.bind(self.slot, item, self.hidden, self.silent)
                kept.append((binding.group, binding.passed) if binding else item)
                bindings += [binding] if binding else []
            marks = tuple([f"{self.slot.name} {binding.value}" for binding in bindings])
            read = _Read((type(value) is tuple, *kept), tuple(bindings), marks, value)
        if len(self) >= _MOST_VALUES:
            self.clear()
        if not self.hidden:
            self[given] = read
        return read


class _Known(NamedTuple):
    slots: list[_SlotValues]  # one for each value
    mr: MR
    places: list[bool]  # for each of its nodes, whether one of the values goes there
    repeats: bool  # whether two values can be of one slot, and so share a placeholder when they are equal
    shapes: dict[Hashable, tuple[Shape, list[tuple[str, int]]]]  # each with the binding of each placeholder


class Layouts:
    def __init__(self, validator: Validator, shapes: Shapes) -> None:
        self.validator, self.shapes = validator, shapes
        self._layouts: dict[Hashable, _Known | None] = {}
        self._slots: dict[Hashable, _SlotValues] = {}
        self._count = 0

    def read(self, source: MRInput) -> tuple[Shape, Callable[[], MR]]:
        """Returns the MR's shape, and what gives the validated MR."""
        try:
            structure, values = split_values(source)
            if layout := self._layouts.get(structure):
                kept, bindings, read = _read_values(layout, values)
                if known := layout.shapes.get(kept):
                    shape = Shape({name: bindings[at] for name, at in known[1]}, *known[0][1:])
                    return shape, partial(_with_values, layout, read)
        except (InvalidNode, NlgcError, TypeError):  # the full reading says what is wrong, if anything is
            structure = values = None
        shape = self.shapes.of(mr := self.validator.read(source))
        if structure and values is not None and len(values) <= _LONGEST_MR and not self.shapes.pair_tests:
            with suppress(TypeError):
                self._learn(structure, values, source, mr, shape)
        return shape, lambda: mr

    def _learn(self, structure: Hashable, values: list[Any], source: MRInput, mr: MR, shape: Shape) -> None:
        if (count := self._count + 1) > _MOST_SHAPES:
            self._layouts, count = {}, 0
        self._count = count
        if not (layout := self._layouts.get(structure) or self._layout(values, read_mr(source), mr)):
            return
        kept, bindings, _ = _read_values(layout, values)
        places = {(binding.slot.name, binding.value): at for at, binding in enumerate(bindings)}
        named = [(name, places.get((bound.slot.name, bound.value), -1)) for name, bound in shape.bindings.items()]
        if all(at >= 0 for _, at in named):
            self._layouts[structure], layout.shapes[kept] = layout, (shape._replace(bindings={}), named)

    def _layout(self, values: list[Any], written: MR, mr: MR) -> _Known | None:
        """Returns None unless the values that were cut out are just those that the full reading found, in order."""
        given, nodes = list(walk(written)), list(walk(mr))
        given = [mr[0], *given] if len(nodes) == len(given) + 1 else given  # slots with no act
        places = [type(node.value) in (str, tuple) for node in given]
        if [node.name for node in given] != [node.name for node in nodes] or not SPECIAL_SPELLINGS.keys().isdisjoint(
            values
        ):
            return None
        leaves = leaves_of(self.shapes.bundle, mr)
        held = [(next(leaves), place) for node, place in zip(nodes, places, strict=True) if node.value is not None]
        slots = [leaf[1:] for leaf, place in held if place]
        found = [node.value for node, place in zip(given, places, strict=True) if place]
        if (
            found != values
            or len(slots) != len(values)
            or any(type(node.value) is tuple for (node, *_), place in held if not place)
        ):
            return None
        new = partial(_SlotValues, self.validator, self.shapes)
        tables = [self._slots.setdefault((slot.name, *flags), new(slot, *flags)) for slot, *flags in slots]
        repeats = len({slot.name for slot, *_ in slots}) < len(slots) or any(slot.is_list for slot, *_ in slots)
        return _Known(tables, mr, places, repeats, {})


def _read_values(layout: _Known, values: list[Any]) -> tuple[Hashable, tuple[Binding, ...], tuple[Value, ...]]:
    kept, taken, marks, read = zip(*map(getitem, layout.slots, values), strict=True) if values else [()] * 4
    if layout.repeats:
        marks = sum(marks, ())
        kept += tuple(map(marks.index, marks))
    return kept, sum(taken, ()), read


def _with_values(layout: _Known, values: tuple[Value, ...]) -> MR:
    places, remaining = iter(layout.places), iter(values)

    def filled(nodes: MR) -> Iterator[Node]:
        for node in nodes:
            yield node._replace(
                value=next(remaining) if next(places) else node.value, children=(*filled(node.children),)
            )

    return tuple(filled(layout.mr))
