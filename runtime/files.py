"""Reading and writing whole text files, with failures as diagnostics."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO, TextIOWrapper
from pathlib import Path

from ..dsl.diagnostics import Span, fault

MAX_FILE_BYTES = 200_000_000

_LOCK_SECONDS = 30

Stamp = tuple[int, int, int] | None


def stamp_of(path: str | Path) -> Stamp:
    """Returns what changes whenever the file does, or None if there is no such file."""
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError):
        return 0, 0, 0
    return status.st_mtime_ns, status.st_size, status.st_ino


def read_bytes(path: str | Path) -> bytes:
    try:
        if os.path.getsize(path) > MAX_FILE_BYTES:
            raise fault("too-large", f"a file of this kind can have at most {MAX_FILE_BYTES:,} bytes", Span(str(path)))
        return Path(path).read_bytes()
    except OSError as error:
        raise fault("missing-file", f"can't read `{path}`: {error.strerror}") from None


def read_text(path: str | Path) -> str:
    try:
        return TextIOWrapper(BytesIO(read_bytes(path)), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise fault("bad-encoding", "this file is not UTF-8 text", Span(str(path), line), "save it as UTF-8") from None


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keeps other processes from changing the file meanwhile."""
    from glob import escape

    from filelock import FileLock, Timeout

    path = path.resolve()
    try:
        with FileLock(path.with_name(f".{path.name}.lock"), timeout=_LOCK_SECONDS):
            for draft in path.parent.glob(f".{escape(path.name)}.*.tmp"):  # left by a writer that was killed
                draft.unlink()
            yield
    except Timeout:
        raise fault("cannot-write", f"another process has held `{path}` for {_LOCK_SECONDS} seconds") from None
    except OSError as error:
        raise fault("cannot-write", f"can't write `{path}`: {error.strerror}") from None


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
