"""Runs the spec's `test` blocks."""

from collections.abc import Iterator

from ...compiler.bundle import Case
from ...dsl.diagnostics import Diagnostic
from ...runtime.judge import Judge
from .subject import Subject, summary_of


def failing_cases(subject: Subject) -> Iterator[Diagnostic]:
    judge, settings = Judge(subject.domain), subject.bundle.check
    # A transformer needs torch, so it is left to `nlgc verify`.
    learned = subject.learned and {settings.act_classifier, settings.acceptability} <= {"light", "none"}
    for index, case in enumerate(subject.bundle.tests):
        if failure := _failure(judge, case, learned):
            yield Diagnostic("test-failed", f'test "{case.test}": {failure}', subject.places["case", index])


def _failure(judge: Judge, case: Case, learned: bool) -> str | None:
    mr = judge.domain.read(case.mr)
    if case.verdict == "expect":
        answer = judge.domain.template(mr)
        return None if answer == case.text else f'the template answers "{answer}"'
    problems = (judge.verify if learned else judge.domain.checker.check)(mr, case.text).problems
    if case.verdict == "reject":
        return None if problems or not learned else "the checks accept this text"
    return f"the checks reject this text: {summary_of(problems)}" if problems else None
