"""Declarations that no MR can reach."""

from collections.abc import Iterator

from ...compiler.spec.declarations import name_of
from ...compiler.spec.sandbox import variables_of
from ...dsl.diagnostics import Diagnostic, suggest
from ...dsl.mr import canonical_name
from ...dsl.syntax import Statement
from .subject import Subject, descendants, warning

_GAPS = {"rest", "asked", "unknown"}  # a template that prints one of these is passed over when it is empty


def reachable_slots(subject: Subject) -> set[str]:
    bundle, reached = subject.bundle, set[str]()
    waiting = list(subject.probes.hosts)
    while waiting:
        if (name := waiting.pop()) not in reached:
            reached.add(name)
            waiting += [bundle.child(bundle.slots[name], part).name for part in bundle.slots[name].children]
    return reached


def base_slots(subject: Subject) -> set[str]:
    """Returns the slots that others copy, with `like` or `not`."""
    return {name_of(typed) for typed in subject.own("type") if typed.has("like") or typed.has("not")}


def unused_declarations(subject: Subject) -> Iterator[Diagnostic]:
    bundle, used = subject.bundle, reachable_slots(subject) | base_slots(subject)
    for name in bundle.slots:
        if name not in used and (span := subject.own_place(("slot", name))):
            yield warning("unused", f"no act takes slot `{name}`", span, "add it to an act's `slots`, or remove it")
    templates = [s for s in descendants(subject.statements) if s.rule in ("say", "ask", "phrase") or s.has("template")]
    named = {name for statement in templates for name in variables_of(statement.texts[-1])}
    # One that replaces a phrase of a rule file may be one that nlgc itself asks for.
    named |= {name_of(s) for s in subject.statements if s.rule == "phrase" and not subject.is_own(s.span)}
    for phrase in subject.own("phrase"):
        if name_of(phrase) not in named:
            yield warning("unused", f"no template uses phrase `{name_of(phrase)}`", phrase.span)
    for style in subject.own("style"):
        if name_of(style) != bundle.prompt.style:
            hint = f"choose it with `prompt {{ style {name_of(style)} }}`"
            yield warning("unused", f"style `{name_of(style)}` is not the prompt's style", style.span, hint)


def unreachable_templates(subject: Subject) -> Iterator[Diagnostic]:
    for block in subject.own("slot", "act", "entry"):
        slot = subject.bundle.slots.get(name_of(block)) if block.rule == "slot" else None
        earlier: dict[frozenset[frozenset[tuple[str, ...]]], Statement] = {}
        for say in [part for part in block.body if part.rule == "say"]:
            clauses = _clauses(say)
            # A slot's general template is not said of `no`, `none` and the like, so a later one may be meant for them.
            for_absence = slot and any("value" in condition for clause in clauses for condition in clause)
            for_absence = for_absence and slot and (slot.type == "bool" or _names_absence(say))
            wider = [clauses] if for_absence else [clauses, frozenset(), *(frozenset([clause]) for clause in clauses)]
            if winner := next((earlier[key] for key in wider if key in earlier), None):
                hint = "the first that fits is used, so put the more specific one first"
                message = f"this template is never used: the one on line {winner.span.line} always fits first"
                yield warning("unreachable", message, say.span, hint)
            elif not variables_of(say.texts[0]) & _GAPS and not (slot and slot.type == "bool" and not clauses):
                earlier[clauses] = say


def _clauses(say: Statement) -> frozenset[frozenset[tuple[str, ...]]]:
    return frozenset(
        frozenset(tuple(atom.text for atom in condition.atoms) for condition in clause.body)
        for when in say.body
        for clause in when.body
    )


def _names_absence(say: Statement) -> bool:
    return any(part.texts[-1] in ("dontcare", "none", "?") for part in descendants([say]) if part.rule == "condition")


def foreign_conditions(subject: Subject) -> Iterator[Diagnostic]:
    for block in subject.own("act"):
        act = subject.bundle.acts.get(name_of(block))
        if act is None or act.slots is None:
            continue
        for condition in [part for part in descendants([block]) if part.rule == "condition" and not part.has("not")]:
            name = canonical_name(condition.texts[0]).partition(".")[0]
            if name in subject.bundle.slots and name not in act.slots:
                hint = suggest(name, act.slots)
                hint = hint if hint.startswith("did") else "add it to the act's `slots`"
                message = f"this condition never holds: act `{act.name}` does not take `{name}`"
                yield warning("unreachable", message, condition.span, hint)
