"""A short cut from an MR as it was given to its shelf.

It holds no rule of its own. It notes where the general path took an MR, and takes the next MR with the same keys and
the same classes of value to the same place. Anything else, every faulty MR included, is left to the general path.
"""

import os
from collections.abc import Hashable, Iterator
from itertools import count
from typing import Any, NamedTuple

from ...compiler.bundle import Slot
from ...compiler.domain import Domain
from ...compiler.patterns import Filler
from ...compiler.shapes import Shape
from ...dsl.diagnostics import NlgcError
from ...dsl.mr import MAX_MR_DEPTH, MR, Node, Special
from ...dsl.notations import read_mr, split_values
from ...dsl.objects import read_objects
from ..answers import Answer
from .shelf import Shelf

_MOST_PLANS, _MOST_ROUTES, _MOST_VALUES = 2_000, 20_000, 2_000
_LONGEST_TEXT = 4_000
_NAMING = ("act", "relation")  # their values are names, and so part of the structure
_CLOSE = object()


class _Unplannable(Exception):
    pass


class _Item(NamedTuple):
    slot: str
    value: str
    filler: Filler


class _Mark(str):
    """Stands in a copy of the MR for the leaf of this number."""

    __slots__ = ()


def _parted(source: Any) -> tuple[tuple[Any, ...], list[Any]]:
    """The MR's structure, and its values in order."""
    if type(source) is not str:
        structure, leaves = [type(source)], []
        _flatten(source, structure, leaves, 0)
        return tuple(structure), leaves
    if len(source) > _LONGEST_TEXT or '"' in source:
        raise _Unplannable
    parts = split_values(source)
    return tuple(parts[::2]), list(map(str.strip, parts[1::2]))


def _flatten(source: Any, structure: list[Any], leaves: list[Any], depth: int) -> None:
    if depth > MAX_MR_DEPTH:
        raise _Unplannable
    if type(source) is dict:
        for key, value in source.items():
            structure.append(key)
            kind = type(value)
            if kind is dict or (kind is list and value and type(value[0]) is dict):
                structure.append(kind)
                _flatten(value, structure, leaves, depth + 1)
            elif key in _NAMING:
                if kind is not str:
                    raise _Unplannable
                structure.append((value,))
            else:
                leaves.append(value)
    elif type(source) is list:
        for item in source:
            structure.append(type(item))
            _flatten(item, structure, leaves, depth + 1)
    else:
        raise _Unplannable
    structure.append(_CLOSE)


def _marked(source: Any, numbers: Iterator[int], key: Any = None) -> Any:
    if type(source) is dict:
        return {key: _marked(value, numbers, key) for key, value in source.items()}
    if type(source) is list and source and type(source[0]) is dict:
        return [_marked(item, numbers) for item in source]
    return source if key in _NAMING else _Mark(next(numbers))


def _read_marked(source: Any) -> MR:
    if type(source) is not str:
        return read_objects(_marked(source, count()))

    def marked(node: Node) -> Node:
        value = marks.get(str(node.value), node.value)
        return node._replace(value=value, children=tuple(map(marked, node.children)))

    parts = split_values(source)
    marks = {os.urandom(8).hex(): _Mark(number) for number in range(len(parts) // 2)}
    parts[1::2] = marks
    return tuple(map(marked, read_mr("".join(parts))))


class _SlotReader:
    """Gives what a value adds to the shape, and its items. Raises for a value that the slot does not take."""

    def __init__(self, domain: Domain, slot: Slot, hidden: bool, silent: bool) -> None:
        self.domain, self.slot, self.hidden, self.silent = domain, slot, hidden, silent
        self.known: dict[str | int, tuple[Hashable, tuple[_Item, ...]]] = {}

    def read(self, given: Any) -> tuple[Hashable, tuple[_Item, ...]]:
        kind, slot = type(given), self.slot
        plain = kind is str or kind is int
        if plain and (known := self.known.get(given)):
            return known
        node = Node("_", given) if kind is str else read_objects({"_": given})[0]
        if node.kind != "slot" or (type(node.value) is tuple and not slot.is_list):
            raise _Unplannable
        value = self.domain.validator.value(node, slot, node.value)
        if self.silent or type(value) is bool or type(value) is Special:
            read = None if self.silent else value, ()
        elif type(value) is tuple:
            read = tuple(map(self._token, value)), tuple(map(self._item, value))
        else:
            read = (None, self._token(value)), (self._item(value),)
        if plain and not self.hidden:
            if len(self.known) >= _MOST_VALUES:
                self.known.clear()
            self.known[given] = read
        return read

    def _token(self, value: Any) -> Hashable:
        group = self.domain.shapes.kept_of(self.slot, value, self.hidden, False)
        return (value,) if group is None else group

    def _item(self, value: Any) -> _Item:
        return _Item(self.slot.name, value, self.domain.values.filler(self.slot, value))


class _Plan(NamedTuple):
    readers: list[_SlotReader]
    repeats: bool  # whether two items can be of one slot, and so share a placeholder when they are equal
    token: object  # sets this plan's routes apart from those of others

    def read(self, leaves: list[Any]) -> tuple[Hashable, list[_Item]]:
        route: list[Hashable] = [self.token]
        items: list[_Item] = []
        for reader, leaf in zip(self.readers, leaves, strict=True):
            token, found = reader.read(leaf)
            route.append(token)
            items += found
        if self.repeats:
            first: dict[_Item, int] = {}
            route += [first.setdefault(item, at) for at, item in enumerate(items)]
        return tuple(route), items


class Plans:
    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self._plans: dict[tuple[Any, ...], _Plan | None] = {}
        self._readers: dict[Hashable, _SlotReader] = {}
        self._routes: dict[Hashable, tuple[Shelf, list[tuple[str, int]]]] = {}

    def answer(self, source: Any, seed: int) -> Answer | None:
        try:
            structure, leaves = _parted(source)
            if not (plan := self._plans.get(structure)):
                return None
            route, items = plan.read(leaves)
        except Exception:  # the general path will say what is wrong
            return None
        if not (known := self._routes.get(route)):
            return None
        values, fillers = {}, {}
        for name, at in known[1]:
            _, values[name], fillers[name] = items[at]
        return known[0].answer(values, fillers, seed)

    def learn(self, source: Any, shape: Shape, shelf: Shelf) -> None:
        """Notes that the general path took `source`, a valid MR, to this shape and shelf."""
        try:
            key, leaves = _parted(source)
            if key not in self._plans and len(self._plans) < _MOST_PLANS:
                self._plans[key] = None
                self._plans[key] = self._plan(source, len(leaves))
            if plan := self._plans.get(key):
                route, items = plan.read(leaves)
                places = {item[:2]: at for at, item in enumerate(items)}
                if len(self._routes) >= _MOST_ROUTES:
                    self._routes.clear()
                self._routes[route] = shelf, [(n, places[b.slot.name, b.value]) for n, b in shape.bindings.items()]
        except (_Unplannable, NlgcError, TypeError):
            pass

    def _plan(self, source: Any, leaves: int) -> _Plan:
        found: dict[int, _SlotReader] = {}
        written, checked = _read_marked(source), self.domain.read(source)
        if len(checked) == 1 and written[0].name != checked[0].name:  # slots with no act
            checked = checked[0].children
        self._find_readers(written, checked, None, False, False, found)
        if len(found) != leaves:
            raise _Unplannable
        slots = [reader.slot for reader in found.values()]
        repeats = len({slot.name for slot in slots}) < len(slots) or any(slot.is_list for slot in slots)
        return _Plan([found[number] for number in range(leaves)], repeats, object())

    def _find_readers(
        self, written: MR, checked: MR, parent: Slot | None, hidden: bool, silent: bool, found: dict[int, _SlotReader]
    ) -> None:
        if [node.name for node in written] != [node.name for node in checked]:
            raise _Unplannable
        for given, node in zip(written, checked, strict=True):
            slot = self.domain.bundle.child(parent, node.name) if node.kind == "slot" else None
            flags = (hidden or slot.sensitive, silent or slot.silent) if slot else (False, False)
            if slot and type(given.value) is _Mark:
                reader = self._readers.setdefault((slot.name, *flags), _SlotReader(self.domain, slot, *flags))
                found[int(given.value)] = reader
            elif given.value is not None:
                raise _Unplannable
            else:
                self._find_readers(given.children, node.children, slot, *flags, found)
