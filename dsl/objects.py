"""Reads an MR given as JSON or Python objects."""

import json
from collections import Counter
from collections.abc import Mapping, Sized
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from numbers import Real
from typing import Any

from .diagnostics import NlgcError, fault
from .mr import MAX_MR_DEPTH, MAX_MR_NODES, MR, Node, Special, canonical_name

_MOST_ENTRIES = 5 * MAX_MR_NODES  # keys and items, of which each act or slot takes a few
_NAMING = {"act", "relation"}  # their values are names, and so part of the structure
_SHAPE_HINT = 'write {"act": "inform", "slots": {"name": "value"}}, or a list of these'


def too_deep() -> NlgcError:
    return fault("too-deep", f"an MR nests at most {MAX_MR_DEPTH} deep")


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """For `json`'s `object_pairs_hook`. Left alone, it keeps the last of two values and drops the other."""
    if len(members := dict(pairs)) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise fault("data-ambiguous", f"the key {json.dumps(key[:60])} appears twice in one object", hint="keep one")
    return members


def read_objects(source: Any) -> MR:
    return _Reader().nodes(source, 0)


def split_objects(source: Any) -> tuple[tuple[Any, ...], list[Any]]:
    """Returns the keys and brackets of plain dicts and lists, and their values as text; or raises `TypeError`."""
    structure: list[Any] = []
    values: list[Any] = []
    _split(source, structure, values)
    return tuple(structure), values


def _split(source: Any, structure: list[Any], values: list[Any]) -> None:
    if (kind := type(source)) not in (dict, list) or len(structure) + len(source) > MAX_MR_NODES // 2:
        raise TypeError
    structure.append(kind)
    for key, value in source.items() if kind is dict else enumerate(source):
        structure.append(key)
        if (form := type(value)) is str and key not in _NAMING:
            values.append(value)
        elif form is dict or (form is list and value and type(value[0]) is dict):
            _split(value, structure, values)
        elif form is str or form is bool or value is None:
            structure.append((value,))
        else:
            values.append(tuple([_scalar("", item) for item in value]) if form is list else _scalar("", value))
    structure.append(None)


class _Reader:
    """Counts what it reads, since objects can hold one another many times over in very little memory."""

    __slots__ = ("left",)

    def __init__(self) -> None:
        self.left = _MOST_ENTRIES

    def _enter(self, container: Sized, depth: int) -> None:
        if depth > MAX_MR_DEPTH:
            raise too_deep()
        self.left -= len(container)
        if self.left < 0:
            raise fault("too-large", f"an MR can have at most {MAX_MR_NODES:,} acts, slots and list items")

    def nodes(self, source: Any, depth: int, only_slots: bool = False) -> MR:
        """With `only_slots`, every key is a slot, even one that is called `act` or `slots`."""
        if isinstance(source, Node):
            return (source,)
        if isinstance(source, list | tuple):
            self._enter(source, depth)
            return tuple([node for item in source for node in self.nodes(item, depth + 1, only_slots)])
        if not isinstance(source, dict | Mapping):
            raise fault("bad-mr", f"expected an object in the MR, found {_described(source)}", hint=_SHAPE_HINT)
        self._enter(source, depth)
        if only_slots:
            return self._members(source, depth, (), True)
        if "act" in source:
            slots = self.nodes(source["slots"], depth + 1, True) if source.get("slots") else ()
            return (Node(_name(source["act"]), None, slots + self._members(source, depth, ("act", "slots")), "act"),)
        if "relation" in source and "acts" in source:
            acts = self.nodes(source["acts"], depth + 1) + self._members(source, depth, ("relation", "acts"))
            return (Node(_name(source["relation"]), None, acts, "relation"),)
        if len(source) == 1 and "slots" in source:
            return self.nodes(source["slots"], depth + 1, True)
        return self._members(source, depth, ())

    def _members(self, source: Mapping[Any, Any], depth: int, skipped: tuple[str, ...], only_slots: bool = False) -> MR:
        return tuple([self._member(_name(k), v, depth, only_slots) for k, v in source.items() if k not in skipped])

    def _member(self, name: str, value: Any, depth: int, only_slots: bool) -> Node:
        if isinstance(value, str | bool):
            return Node(name, value)
        is_list = isinstance(value, list | tuple)
        if isinstance(value, dict) or (is_list and value and isinstance(value[0], Mapping)):
            return Node(name, None, self.nodes(value, depth + 1, only_slots), "")
        if is_list:
            self._enter(value, depth)
            return Node(name, tuple([_scalar(name, item) for item in value]))
        return Node(name, _scalar(name, value))


def _scalar(name: str, value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return Special.UNKNOWN
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int) and value.bit_length() < 1024:
        return str(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, float | Decimal | Real) and not isinstance(value, int):
        with suppress(ArithmeticError, ValueError):  # a fraction has no digits to speak
            if (number := Decimal(str(value))).is_finite() and abs(number.adjusted()) < 400:
                return format(number, "f")
    hint = "a value is text, a finite number, true, false, null, a list of these, or an object of slots"
    raise fault("bad-value", f"slot `{name}` holds a {type(value).__name__} that can't be spoken", hint=hint)


def _name(name: Any) -> str:
    if not isinstance(name, str) or len(name) > 200:
        raise fault("bad-mr", f"expected a name in the MR, found {_described(name)}", hint=_SHAPE_HINT)
    return canonical_name(name)


def _described(thing: Any) -> str:
    return f"`{thing:.40}`" if isinstance(thing, str) else "null" if thing is None else f"a {type(thing).__name__}"
