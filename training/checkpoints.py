"""Each finished stage is a folder, named after everything that went into it. A new run takes what is there."""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from safetensors import SafetensorError

from ..dsl.diagnostics import fault
from ..runtime.files import read_text, write_text
from ..runtime.fingerprints import digest
from .progress import Advance, Progress

CHECKPOINT_FORMAT = 1
_RESULT = "result.json"


class Checkpoints:
    def __init__(self, folder: Path, progress: Progress) -> None:
        self.folder, self.progress = folder, progress

    def stage(self, name: str, inputs: object, steps: int, build: Callable[[Path, Advance], object]) -> Path:
        """Returns the stage's folder. `build` fills it, unless an earlier run with the same `inputs` has."""
        stem = re.sub(r"[^a-z0-9]+", "-", name.lower())
        path = self.folder / f"{stem}-{digest(CHECKPOINT_FORMAT, repr(inputs), size=6)}"
        if path.exists():
            self.progress.note(f"{self.progress.title(name)}: done in an earlier run")
        else:
            with self.progress.running(name, steps) as advance, drafted(path, self.folder) as draft:
                build(draft, advance)
        return path

    def rows(self, name: str, inputs: object, steps: int, compute: Callable[[], Iterable[Any]]) -> list[Any]:
        """Returns the results of a stage that gives one for each step, as JSON reads them back."""

        def build(folder: Path, advance: Advance) -> None:
            write_text(folder / _RESULT, json.dumps([advance() or row for row in compute()]))

        return json.loads(read_text(self.stage(name, inputs, steps, build) / _RESULT))


@contextmanager
def drafted(path: Path, scratch: Path) -> Iterator[Path]:
    """Yields an empty folder in `scratch` that then becomes `path`, so that `path` is whole or not there."""
    draft = scratch / "unfinished"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    yield draft
    for file in filter(Path.is_file, draft.rglob("*")):
        with file.open("rb+") as opened:
            os.fsync(opened.fileno())
    draft.rename(path)


@contextmanager
def claimed(student: Path) -> Iterator[Path]:
    """Yields the folder for a student's checkpoints, to one run at a time. The lock ends with its process."""
    try:
        student.mkdir(exist_ok=True)
        with FileLock(student / ".lock", blocking=False):
            yield student / "checkpoints"
    except Timeout:
        raise fault("busy", f"another `nlgc train` is working in `{student}`") from None
    except (OSError, SafetensorError) as error:
        reason = getattr(error, "strerror", None) or error
        raise fault("cannot-write", f"can't write in `{student}`: {reason}", hint="finished stages are kept") from None
