"""Digests of the parts of a spec that stored answers depend on."""

import os
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from ..compiler.bundle import Bundle

_SHAPING = {"type", "is_list", "open", "delex", "sensitive", "silent", "ordinal", "frame", "no", "classes", "children"}
_NOT_CHECKED = {"policy", "prompt", "generate", "ranker", "styles", "responses", "tests"}


class Fingerprints(NamedTuple):
    shapes: str  # what decides the key of an MR
    checks: str  # what decides whether a text passes
    whole: str


def digest(*parts: object, size: int = 16) -> str:
    return blake2b(ascii(parts).encode(), digest_size=size).hexdigest()


def fingerprints_of(bundle: Bundle) -> Fingerprints:
    def part(**chosen: Any) -> str:
        return digest(bundle.model_dump(mode="json", exclude_defaults=True, **chosen))

    return Fingerprints(
        part(include={"language": True, "slots": {"__all__": _SHAPING}, "acts": {"__all__": {"ordered"}}}),
        part(exclude=_NOT_CHECKED),
        digest(bundle.model_dump(mode="json", exclude={"tests", "responses"})),
    )


@cache
def code_stamp() -> str:
    """Changes whenever nlgc's grammar or compiler does, so that nothing disposable outlives the code that made it."""
    root = os.path.dirname(os.path.dirname(__file__))
    folders = [os.path.join(root, folder) for folder in ("dsl", "compiler", "compiler/checks", "runtime/datafiles")]
    files = sorted(entry.path for folder in folders for entry in os.scandir(folder) if entry.is_file())
    return digest([(os.path.basename(file), crc32(Path(file).read_bytes())) for file in files])
