"""Digests of the parts of a spec that stored answers depend on."""

import os
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from ..compiler.spec.bundle import Bundle, Part

_SHAPING = ("type", "is_list", "open", "delex", "sensitive", "silent", "ordinal", "frame", "no", "classes", "children")
_NOT_CHECKED = {"policy", "prompt", "generate", "ranker", "styles", "responses", "tests"}


class Fingerprints(NamedTuple):
    shapes: str  # what decides the key of an MR
    checks: str  # what decides whether a text passes
    whole: str


def digest(*parts: object, size: int = 16) -> str:
    return blake2b(ascii(parts).encode(), digest_size=size).hexdigest()


def fingerprints_of(bundle: Bundle) -> Fingerprints:
    """They don't use pydantic's serializer, which takes longer to set up than a stored answer takes from cold."""
    parts = {name: digest(part) for name, part in _stated(bundle).items() if name != "value_tests"}
    slots = [(name, [getattr(slot, field) for field in _SHAPING], slot.form) for name, slot in bundle.slots.items()]
    return Fingerprints(
        digest(bundle.language, slots, [name for name, act in bundle.acts.items() if act.ordered]),
        digest([part for part in parts.items() if part[0] not in _NOT_CHECKED]),
        digest([part for part in parts.items() if part[0] not in ("tests", "responses")]),
    )


def _stated(value: Any) -> Any:
    """Plain data, less the defaults, so that a field which a later nlgc adds changes no fingerprint."""
    if type(value) is list:
        return [item if type(item) is str else _stated(item) for item in value]
    if type(value) is dict:
        return {key: _stated(item) for key, item in value.items()}
    if not isinstance(value, Part):
        return value
    defaults = _defaults(type(value))
    return {name: _stated(item) for name, item in sorted(vars(value).items()) if item != defaults[name]}


@cache
def _defaults(record: type[Part]) -> dict[str, Any]:
    return {name: field.default for name, field in record.model_fields.items()}


@cache
def code_stamp() -> str:
    """Changes whenever nlgc's grammar or compiler does, so that nothing disposable outlives the code that made it."""
    root = os.path.dirname(os.path.dirname(__file__))
    trees = [tree for top in ("dsl", "compiler", "runtime/datafiles") for tree in os.walk(os.path.join(root, top))]
    files = sorted(os.path.join(at, name) for at, _, names in trees if "__pycache__" not in at for name in names)
    return digest([(os.path.basename(file), crc32(Path(file).read_bytes())) for file in files])
