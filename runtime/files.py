"""Reading and writing whole text files, with failures as diagnostics."""

import os
from pathlib import Path

from ..dsl.diagnostics import Span, fault

MAX_FILE_BYTES = 200_000_000


def read_text(path: str | Path) -> str:
    try:
        if os.path.getsize(path) > MAX_FILE_BYTES:
            raise fault("too-large", f"a file of this kind can have at most {MAX_FILE_BYTES:,} bytes", Span(str(path)))
        return Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise fault("bad-encoding", "this file is not UTF-8 text", Span(str(path), line), "save it as UTF-8") from None
    except OSError as error:
        raise fault("missing-file", f"can't read `{path}`: {error.strerror}") from None


def write_text(path: Path, text: str) -> None:
    """Replaces the file at once, so that a reader or a crash never meets half of it."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("w", encoding="utf-8", newline="") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    except OSError as error:
        if draft.exists():
            draft.unlink()
        raise fault("cannot-write", f"can't write `{path}`: {error.strerror}") from None
