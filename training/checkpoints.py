"""Each finished stage is a folder, named after everything that went into it. A new run takes what is there."""

import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..dsl.diagnostics import fault
from ..runtime.fingerprints import digest

CHECKPOINT_FORMAT = 1
_DRAFT = "unfinished"


class Checkpoints:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, name: str, inputs: object) -> Path:
        return (
            self.folder
            / f"{re.sub(r'[^a-z0-9]+', '-', name.lower())}-{digest(CHECKPOINT_FORMAT, repr(inputs), size=6)}"
        )

    def make(self, path: Path, build: Callable[[Path], object]) -> None:
        """`path` comes to exist whole or not at all."""
        draft = self.folder / _DRAFT
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        build(draft)
        for file in draft.rglob("*"):
            if file.is_file():
                with file.open("rb+") as opened:
                    os.fsync(opened.fileno())
        draft.rename(path)

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


@contextmanager
def claimed(student: Path) -> Iterator[Checkpoints]:
    """The checkpoints of a student's folder, for one run at a time. The lock ends with its process."""
    from filelock import FileLock, Timeout
    from safetensors import SafetensorError

    try:
        student.mkdir(exist_ok=True)
        with FileLock(student / ".lock", blocking=False):
            yield Checkpoints(student / "checkpoints")
    except Timeout:
        raise fault("busy", f"another `nlgc train` is working in `{student}`") from None
    except (OSError, SafetensorError) as error:
        reason = getattr(error, "strerror", None) or error
        raise fault("cannot-write", f"can't write in `{student}`: {reason}", hint="finished stages are kept") from None
