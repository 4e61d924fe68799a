"""Keeps the bundle of a spec on disk for as long as every file that it was compiled from stays the same."""

import json
import os
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any

from ...compiler.spec.bundle import Bundle, Part
from ...dsl.diagnostics import NlgcError
from ..files import MAX_FILE_BYTES, write_text
from ..fingerprints import code_stamp, digest
from ..folders import cache_folder

FORMAT = 1

_MOST_KEPT = 100
_KIND = "\ud800"  # no text that was read from UTF-8 can be this key
_RECORDS = {record.__name__: record for record in Part.__subclasses__()}

# For each file that the compiler read or looked for, a digest of its bytes, or None if it was not there.
Inputs = dict[str, str | None]


def content_of(path: str | Path) -> str | None:
    try:
        if os.path.isfile(path) and os.path.getsize(path) <= MAX_FILE_BYTES:
            return blake2b(Path(path).read_bytes(), digest_size=16).hexdigest()
    except (OSError, ValueError):
        pass
    return None


def _place(spec: Path) -> Path:
    # Two installations of one version have their shipped rule files in different folders.
    return cache_folder() / "bundles" / f"{digest(FORMAT, str(spec.absolute()), __file__, code_stamp())}.txt"


def _unchanged(inputs: Inputs) -> bool:
    return all(content_of(path) == content for path, content in inputs.items())


def _fields(record: Part) -> dict[str, Any]:
    return {_KIND: [type(record).__name__, sorted(record.model_fields_set)], **vars(record)}


def _record(fields: dict[str, Any]) -> Any:
    """Rebuilds a record without validating it again: setting pydantic up would be most of a cold start."""
    if _KIND not in fields:
        return fields
    name, given = fields.pop(_KIND)
    return _RECORDS[name].model_construct(set(given), **fields)


def cached_bundle(spec: Path) -> Bundle | None:
    try:
        seal, _, body = _place(spec).read_text("ascii").partition("\n")
        if seal != digest(body):
            return None
        inputs, bundle = body.split("\n")
        return json.loads(bundle, object_hook=_record) if _unchanged(json.loads(inputs)) else None
    except (OSError, ValueError, KeyError):
        return None


def keep_bundle(spec: Path, inputs: Inputs, bundle: Bundle) -> None:
    """Stores the bundle if it can. A failure costs only the time to compile again."""
    if not spec.is_file() or not _unchanged(inputs):
        return
    with suppress(NlgcError, OSError, ValueError):
        place = _place(spec)
        body = f"{json.dumps(inputs)}\n{json.dumps(bundle, default=_fields)}"
        write_text(place, f"{digest(body)}\n{body}")
        for old in sorted(place.parent.glob("*.txt"), key=os.path.getmtime)[:-_MOST_KEPT]:
            old.unlink()
