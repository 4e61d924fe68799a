"""Tries the template on every listed value and on random MRs. Its answer must pass the spec's own checks."""

from collections.abc import Iterator
from itertools import islice

from ...compiler.domain import Domain
from ...compiler.spec.bundle import Bundle
from ...compiler.verdicts import Problem
from ...dsl.diagnostics import Diagnostic, NlgcError, Span
from ...dsl.mr import MR, acts_of, walk, write_mr
from .blame import blame_error, blame_problem
from .subject import Subject, summary_of, warning

_MOST_FAILURES = 50  # past these, more of them tell an author nothing new
_MOST_SHRINKS = 300

Failure = list[Problem] | NlgcError


def unsound_templates(subject: Subject) -> Iterator[Diagnostic]:
    found: dict[Span, tuple[int, Diagnostic]] = {}
    failing = (mr for mr in _trials(subject) if _failure(subject.domain, mr))
    for mr in islice(failing, _MOST_FAILURES):
        smallest = _shrunk(subject.domain, mr)
        size, diagnostic = len(list(walk(smallest))), _explained(subject, smallest)
        if diagnostic.span not in found or size < found[diagnostic.span][0]:
            found[diagnostic.span] = size, diagnostic
        if diagnostic.code == "too-large":  # each further try would take as long
            break
    return (diagnostic for _, diagnostic in found.values())


def _trials(subject: Subject) -> Iterator[MR]:
    probes, sampler = subject.probes, subject.domain.sampler(subject.effort.seed)
    # An act that lists no slots is not meant to go without any, unless it says so.
    yield from (probes.mr(act) for act in subject.bundle.acts.values() if not any(probes.takes(act)))
    yield from (probe.mr for probe in probes.all)
    for trial in range(subject.effort.trials if subject.bundle.acts else 0):
        mr = subject.domain.read(sampler.plausible() if trial % 2 else sampler.arbitrary())
        if not _contradicts_itself(subject.bundle, mr):
            yield mr


def _contradicts_itself(bundle: Bundle, mr: MR) -> bool:
    """No text is right for `inform(condition=rain, condition_not=rain)`, and that is no fault of the spec."""
    for act in acts_of(mr):
        negated = {node.value for node in act.children if bundle.slots[node.name].negated}
        if any(node.value in negated for node in act.children if not bundle.slots[node.name].negated):
            return True
    return False


def _failure(domain: Domain, mr: MR) -> Failure:
    try:
        expectation = domain.checker.expect(mr)
        return expectation.judge(expectation.template).problems
    except NlgcError as error:
        return error


def _shrunk(domain: Domain, mr: MR) -> MR:
    """The MR with every act, slot and item removed that it still fails without."""
    budget = _MOST_SHRINKS
    while budget > 0:
        for smaller in islice(_smaller(mr), budget):
            budget -= 1
            if _is_valid(domain, smaller) and _failure(domain, smaller):
                mr = smaller
                break
        else:
            break
    return mr


def _smaller(nodes: MR) -> Iterator[MR]:
    for at, node in enumerate(nodes):
        if len(nodes) > 1:
            yield nodes[:at] + nodes[at + 1 :]
        if node.kind == "relation":
            yield nodes[:at] + node.children + nodes[at + 1 :]
    for at, node in enumerate(nodes):
        variants = (node._replace(children=children) for children in _smaller(node.children))
        if isinstance(items := node.value, tuple) and len(items) > 1:
            variants = (node._replace(value=items[:cut] + items[cut + 1 :]) for cut in range(len(items)))
        yield from ((*nodes[:at], variant, *nodes[at + 1 :]) for variant in variants)


def _is_valid(domain: Domain, mr: MR) -> bool:
    try:
        return bool(domain.read(mr))
    except NlgcError:
        return False


def _explained(subject: Subject, mr: MR) -> Diagnostic:
    failure = _failure(subject.domain, mr)
    if isinstance(failure, NlgcError):
        cause = failure.diagnostics[0]
        return Diagnostic(cause.code, f"{cause.message}, for `{write_mr(mr)}`", blame_error(subject, mr, cause))
    answer = subject.domain.template(mr)
    message = f'the template\'s answer to `{write_mr(mr)}` fails the checks: "{answer}"'
    return warning("unsound-template", message, blame_problem(subject, mr, answer, failure[0]), summary_of(failure))
