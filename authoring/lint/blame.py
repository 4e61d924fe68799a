"""Which line of the spec an author should mend when a template answer is wrong."""

import re
from collections.abc import Iterator

from ...compiler.realize.draft import Draft
from ...compiler.realize.scope import Scope
from ...compiler.spec.notes import Place
from ...compiler.verdicts import Problem
from ...dsl.diagnostics import Diagnostic, Span
from ...dsl.mr import MR, Node, acts_of
from .subject import Subject

_VARYING = re.compile(r"\{%.*%\}|\{\{.*?\}\}")
_WORD = re.compile(r"\w{3,}")  # shorter ones include articles, which change


def blame_problem(subject: Subject, mr: MR, answer: str, problem: Problem) -> Span:
    """Returns the place of the template that holds the offending words, else of the slot at fault, else of the act."""
    of_slots = list(_of_slots(subject, mr))
    of_acts = [place for place in _of_acts(subject, mr) if place[0] == "act" or _wrote(str(place[-1]), answer)]
    words = answer[slice(*problem.span)].casefold()
    templates = [place for place in [*(place for _, place in of_slots), *of_acts] if place[0] == "template"]
    holding = [place for place in templates if words and words in _VARYING.sub(" ", str(place[-1])).casefold()]
    # `{{ slot.value }}` and `{{ slot.label }}` pass over the slot's own template.
    holding += [place for place in templates if place[1] == "act" and f"{problem.slot}." in str(place[-1])]
    at_fault = [place for name, place in of_slots if name == problem.slot]
    of_acts = [p for p in of_acts if p[0] == "act" or problem.slot is None or problem.slot in str(p[-1])]
    return subject.place(*_with_copies(holding), *at_fault, *of_acts)


def blame_error(subject: Subject, mr: MR, cause: Diagnostic) -> Span:
    """Returns the place of the template that the error's message quotes, else of the act."""
    quoted = [p for p in subject.places if p[0] == "template" and f"`{str(p[-1])[:200]}`" in cause.message]
    return subject.place(*quoted, *_of_acts(subject, mr))


def _with_copies(templates: list[Place]) -> list[Place]:
    """A slot that is `like` another has templates that were written under that one's name."""
    return [*templates, *(("template", place[-1]) for place in templates)]


def _wrote(template: str, answer: str) -> bool:
    return set(_WORD.findall(_VARYING.sub(" ", template).casefold())) <= set(_WORD.findall(answer.casefold()))


def _scope(subject: Subject, act: Node) -> Scope:
    return Scope(Draft(subject.domain.values), act.children, {"act": [act.name], "relation": ()})


def _of_acts(subject: Subject, mr: MR) -> Iterator[Place]:
    for act in acts_of(mr):
        scope = _scope(subject, act)
        for say in subject.bundle.acts[act.name].says:
            if scope.holds(say):
                yield "template", "act", act.name, say.template
        yield "act", act.name


def _of_slots(subject: Subject, mr: MR) -> Iterator[tuple[str, Place]]:
    def places(scope: Scope, nodes: MR) -> Iterator[tuple[str, Place]]:
        for node in nodes:
            slot = scope.slot(node.name)
            if template := scope.own_template(node):
                yield node.name, ("template", "slot", slot.name, template)
            yield from places(Scope(scope.draft, node.children, scope.context, slot), node.children)
            yield node.name, ("slot", slot.name)

    for act in acts_of(mr):
        yield from places(_scope(subject, act), act.children)
