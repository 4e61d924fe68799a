"""The spec's trained student as a source. Nothing heavy is imported unless there is one."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ...dsl.diagnostics import NlgcError
from ..answers import Answer, SourceName
from ..gate import Gate
from ..requests import Request
from ..student import MANIFEST, student_folder
from .protocol import Miss, SerialSource

if TYPE_CHECKING:
    from .beams import Student


class StudentSource(SerialSource):
    name: SourceName = "student"

    def __init__(self, gate: Gate, spec: Path | None) -> None:
        self.gate, self.spec = gate, spec

    def answer_one(self, request: Request) -> Answer | Miss:
        """A student reads placeholders, so it can't tell values that the spec words differently from the usual ones."""
        if not self.student or not self.gate.domain.stand_ins.is_usual(request.shape):
            return Miss()
        return self.student.answers([request])[0] or Miss()

    @cached_property
    def student(self) -> "Student | None":
        """One that is damaged, or no longer matches the spec, is reported and not used."""
        if self.spec is None or not ((folder := student_folder(self.spec)) / MANIFEST).exists():
            return None
        from logging import getLogger

        from .beams import Student

        self.gate.judge.demand()
        try:
            return Student.open(self.gate, folder)
        except NlgcError as error:
            if error.diagnostics[0].severity == "error":
                raise
            getLogger("nlgc").warning("%s", error)
            return None
