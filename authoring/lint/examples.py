"""Examples teach both the model and the checks, so a wrong or missing one spoils both."""

from collections import Counter
from collections.abc import Iterator

from ...compiler.meaning.standins import Shot
from ...compiler.spec.bundle import Bundle, Slot
from ...compiler.verdicts import Problem
from ...dsl.diagnostics import Diagnostic
from ...dsl.mr import MR, acts_of
from .reach import base_slots, reachable_slots
from .subject import Subject, summary_of, warning

FEWEST_EXAMPLES = 3


def faulty_examples(subject: Subject) -> Iterator[Diagnostic]:
    first: dict[Shot, int] = {}
    for index, example in enumerate(subject.domain.examples):
        span = subject.places["example", index]
        if (earlier := first.setdefault(example, index)) != index:
            place = subject.places["example", earlier]
            yield warning("repeated", "this example is given twice", span, f"first at {place.file}:{place.line}")
        elif problems := subject.domain.checker.check(example.mr, example.text).problems:
            message = f"this example fails its own checks: {summary_of(problems)}"
            yield Diagnostic("example-fails", message, span, _advice(problems[0]))
        elif name := _stuck_value(subject, example):
            message = f"the value of `{name}` can't be delexicalized: the text does not say it as nlgc would write it"
            yield warning("not-delexicalizable", message, span, "use the value's first phrase, or drop `delex`")


def _advice(problem: Problem) -> str:
    if problem.kind in ("omission", "value"):
        return "mend the text, or list its wording as a phrase of the value"
    return "mend the text, or add a `cue`" if problem.kind in ("binding", "act") else ""


def _stuck_value(subject: Subject, example: Shot) -> str | None:
    """A `delex` slot whose value the text words in another way. A member of a `class` is free to have synonyms."""
    shape = subject.domain.shapes.of(example.mr)
    # A name or a number that passed the checks stands in the text as it is. That two slots agree is no fault.
    counts = Counter(bound.value for bound in shape.bindings.values())
    listed = {name: b.slot for name, b in shape.bindings.items() if b.slot.type == "enum" and counts[b.value] == 1}
    if not any(slot.delex for slot in listed.values()):
        return None
    pattern, holds = subject.domain.delexicalize_partly(shape, example.text)
    stuck = [slot for name, slot in listed.items() if f"{{{name}}}" not in pattern]
    return None if holds else next((slot.name for slot in stuck if slot.delex and not slot.optional_mention), None)


def missing_examples(subject: Subject) -> Iterator[Diagnostic]:
    bundle, examples = subject.bundle, subject.domain.examples
    if bundle.policy == "template" and not any(act.policy for act in bundle.acts.values()):
        return
    counts = Counter(name for example in examples for name in {act.name for act in acts_of(example.mr)})
    for act in bundle.acts.values():
        fewest = FEWEST_EXAMPLES if any(not bundle.slots[name].silent for name in subject.probes.takes(act)) else 1
        if counts[act.name] < fewest and (act.policy or bundle.policy) != "template":
            message = f"act `{act.name}` has {counts[act.name] or 'no'} example{'s' * (counts[act.name] != 1)}"
            hint = f"give at least {fewest}, or `policy template`"
            yield warning("few-examples", message, subject.place(("act", act.name)), hint)
    if examples:
        yield from _slots_not_shown(subject)


def _slots_not_shown(subject: Subject) -> Iterator[Diagnostic]:
    bundle = subject.bundle
    shown = {name for example in subject.domain.examples for name in _slots_of(bundle, example.mr, None)}
    modelled = [act for act in bundle.acts.values() if (act.policy or bundle.policy) != "template"]
    templated = {name for act in bundle.acts.values() for name in act.slots or ()}
    templated -= {name for act in modelled for name in act.slots or ()}
    if any(act.slots is None for act in modelled):
        templated = set()
    for name in sorted(reachable_slots(subject) - shown - templated - base_slots(subject)):
        if not bundle.slots[name].silent and (span := subject.places.get(("slot", name))) and subject.is_own(span):
            yield warning("slot-not-shown", f"no example shows slot `{name}`", span, "a model will guess how to say it")


def _slots_of(bundle: Bundle, nodes: MR, parent: Slot | None) -> Iterator[str]:
    for node in nodes:
        slot = bundle.child(parent, node.name) if node.kind == "slot" else None
        if slot:
            yield slot.name
        yield from _slots_of(bundle, node.children, slot)
