"""Runs the spec's `test` blocks."""

from collections.abc import Iterator

from ...compiler.spec.bundle import SpecTest
from ...dsl.diagnostics import Diagnostic
from .subject import Subject, summary_of


def failing_cases(subject: Subject) -> Iterator[Diagnostic]:
    for index, case in enumerate(subject.bundle.tests):
        if failure := _failure(subject, case):
            yield Diagnostic("test-failed", f'test "{case.test}": {failure}', subject.places["case", index])


def _failure(subject: Subject, case: SpecTest) -> str | None:
    domain, settings = subject.domain, subject.bundle.check
    mr = domain.read(case.mr)
    if case.verdict == "expect":
        answer = domain.template(mr)
        return None if answer == case.text else f'the template answers "{answer}"'
    problems = domain.checker.check(mr, case.text).problems
    if not problems and (case.verdict == "reject" or subject.effort.learned):
        # A transformer needs torch, so what only it can decide is left to `nlgc verify`.
        if subject.effort.quick or not {settings.act_classifier, settings.acceptability} <= {"light", "none"}:
            return None
        problems = subject.judge.verify(mr, case.text).problems
    if case.verdict == "reject":
        return None if problems else "the checks accept this text"
    return f"the checks reject this text: {summary_of(problems)}" if problems else None
