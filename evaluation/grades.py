"""Grades each text of a record for its slots, its act and the gate's problems."""

from typing import NamedTuple

from ..compiler.verdicts import Problem
from ..runtime.gate import Gate
from ..runtime.requests import Request
from .act_judge import ActJudge
from .cases import act_label
from .records import Record


class Grade(NamedTuple):
    slots: int
    slot_errors: int
    right_act: bool
    problems: list[Problem]

    @property
    def perfect(self) -> bool:
        return self.right_act and not self.slot_errors


class Graded(NamedTuple):
    record: Record
    act: str
    answer: Grade
    samples: list[Grade]
    equals_template: bool

    @property
    def by_model(self) -> bool:
        return self.record.source != "template"

    @property
    def perfect(self) -> bool:
        """Whether the answer is perfect and is not the template's."""
        return self.answer.perfect and self.by_model


class Grader:
    """Remembers its grades, since every ranker of a sweep chooses among the same texts."""

    def __init__(self, gate: Gate, act_judge: ActJudge) -> None:
        self.gate, self.act_judge = gate, act_judge
        self._grades: dict[tuple[str, str], Grade] = {}

    def graded(self, record: Record) -> Graded:
        domain = self.gate.domain
        mr = domain.read(record.mr)
        texts = [record.text, *(record.candidates[index].text for index in record.samples)]
        if new := [text for text in dict.fromkeys(texts) if (record.mr, text) not in self._grades]:
            verdicts = self.gate.verdicts(Request.of(domain, mr), new)
            for text, verdict, right_act in zip(new, verdicts, self.act_judge.performs(mr, new), strict=True):
                self._grades[record.mr, text] = Grade(verdict.slots, verdict.slot_errors, right_act, verdict.problems)
        answer, *samples = [self._grades[record.mr, text] for text in texts]
        return Graded(record, act_label(mr), answer, samples, record.text == domain.checker.expect(mr).template)
