"""The small model that `nlgc train` stores beside a spec. Nothing heavy is imported unless there is one."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from ...dsl.diagnostics import NlgcError

if TYPE_CHECKING:
    from ..generator import Generator
    from .answering import Student

MANIFEST = "student.json"


def student_folder(spec: Path) -> Path:
    """`NAME.student`, beside `NAME.nlg` or the bundle `NAME.bundle`."""
    spec = spec.absolute()
    return (spec.parent if spec.name == "bundle.json" else spec).with_suffix(".student")


def find_student(generator: "Generator") -> "Student | None":
    """The generator's student. One that is damaged, or no longer matches the spec, is reported and not used."""
    if generator.path is None or not ((folder := student_folder(generator.path)) / MANIFEST).exists():
        return None
    from .store import open_student

    try:
        return open_student(generator.scorers, folder)
    except NlgcError as error:
        if error.diagnostics[0].severity == "error":
            raise
        logging.getLogger("nlgc").warning("%s", error)
        return None
