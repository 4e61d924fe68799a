"""Keeps the bundle of a spec on disk for as long as every file that it was compiled from stays the same."""

import json
import os
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

from ...compiler.bundle import Bundle
from ...dsl.diagnostics import NlgcError
from ..files import MAX_FILE_BYTES, write_text
from ..fingerprints import code_stamp, digest
from ..folders import cache_folder

FORMAT = 1

_MOST_KEPT = 100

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
    return cache_folder() / "bundles" / f"{digest(FORMAT, str(spec.absolute()), __file__, code_stamp())}.jsonl"


def _unchanged(inputs: Inputs) -> bool:
    return all(content_of(path) == content for path, content in inputs.items())


def cached_bundle(spec: Path) -> Bundle | None:
    try:
        inputs, bundle = _place(spec).read_bytes().split(b"\n")
        return Bundle.model_validate_json(bundle) if _unchanged(dict(json.loads(inputs))) else None
    except (OSError, ValueError, TypeError):
        return None


def keep_bundle(spec: Path, inputs: Inputs, bundle: Bundle) -> None:
    """A cache that can't be written costs only the time to compile again."""
    if not spec.is_file() or not _unchanged(inputs):
        return
    with suppress(NlgcError, OSError, ValueError):
        place = _place(spec)
        write_text(place, f"{json.dumps(inputs)}\n{bundle.model_dump_json(exclude_defaults=True)}")
        for old in sorted(place.parent.glob("*.jsonl"), key=os.path.getmtime)[:-_MOST_KEPT]:
            old.unlink()
