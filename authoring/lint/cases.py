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
    domain, settings, effort = subject.domain, subject.bundle.check, subject.effort
    mr = domain.read(case.mr)
    if case.verdict == "expect":
        answer = domain.template(mr)
        return None if answer == case.text else f'the template answers "{answer}"'
    verdict = domain.checker.check(mr, case.text)
    problems, is_rejection = verdict.problems, case.verdict == "reject"
    is_sure = not (verdict.without_doubts() if subject.judge.is_open else verdict).ok
    # The judge is asked only where the rules alone would fail the line, so that most specs need no model.
    if not is_sure and (effort.learned or verdict.ok == is_rejection):
        # A transformer needs torch, so what only it can decide is left to `nlgc verify`.
        needs_torch = not {settings.act_classifier, settings.acceptability} <= {"light", "none"}
        is_attested = verdict.ok and domain.checker.expect(mr).familiarity(case.text) == 1
        if effort.quick or (needs_torch and verdict.ok) or ("judge" in subject.judge.skipped and not is_attested):
            return None
        problems = subject.judge.verify(mr, case.text).problems
    if is_rejection:
        return None if problems else "the checks accept this text"
    return f"the checks reject this text: {summary_of(problems)}" if problems else None
