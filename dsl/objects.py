"""Reads an MR given as JSON or Python objects."""

from collections.abc import Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

from .diagnostics import NlgcError, fault
from .mr import MAX_MR_DEPTH, MR, Node, Special, canonical_name

_SHAPE_HINT = 'write {"act": "inform", "slots": {"name": "value"}}, or a list of these'


def too_deep() -> NlgcError:
    return fault("too-deep", f"an MR nests at most {MAX_MR_DEPTH} deep")


def read_objects(source: Any, depth: int = 0) -> MR:
    if depth > MAX_MR_DEPTH:
        raise too_deep()
    if isinstance(source, Node):
        return (source,)
    if isinstance(source, list | tuple):
        return tuple([node for item in source for node in read_objects(item, depth + 1)])
    if not isinstance(source, dict | Mapping):
        raise fault("bad-mr", f"expected an object in the MR, found `{source!r:.40}`", hint=_SHAPE_HINT)
    if "act" in source:
        slots = read_objects(source["slots"], depth + 1) if source.get("slots") else ()
        return (Node(_name(source["act"]), None, slots + _members(source, depth, ("act", "slots")), "act"),)
    if "relation" in source and "acts" in source:
        acts = read_objects(source["acts"], depth + 1) + _members(source, depth, ("relation", "acts"))
        return (Node(_name(source["relation"]), None, acts, "relation"),)
    if len(source) == 1 and "slots" in source:
        return read_objects(source["slots"], depth + 1)
    return _members(source, depth)


def _members(source: Mapping[Any, Any], depth: int, skipped: tuple[str, ...] = ()) -> MR:
    return tuple([_member(_name(key), value, depth) for key, value in source.items() if key not in skipped])


def _member(name: str, value: Any, depth: int) -> Node:
    if isinstance(value, str | bool):
        return Node(name, value)
    if isinstance(value, dict):
        return Node(name, None, read_objects(value, depth + 1), "")
    if isinstance(value, list | tuple):
        if value and isinstance(value[0], Mapping):
            return Node(name, None, read_objects(value, depth + 1), "")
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
    if isinstance(value, float | Decimal | Real) and not isinstance(value, int) and Decimal(str(value)).is_finite():
        return format(Decimal(str(value)), "f")
    hint = "a value is text, a finite number, true, false, null, a list of these, or an object of slots"
    raise fault("bad-value", f"slot `{name}` holds a {type(value).__name__} that can't be spoken", hint=hint)


def _name(name: Any) -> str:
    if not isinstance(name, str) or len(name) > 200:
        raise fault("bad-mr", f"`{name!r:.40}` is not a name", hint=_SHAPE_HINT)
    return canonical_name(name)
