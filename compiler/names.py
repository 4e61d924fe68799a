"""Checks that every name in a spec refers to something."""

from graphlib import CycleError, TopologicalSorter

from ..dsl.diagnostics import NlgcError, Span, suggest
from .bundle import Bundle, Condition, Slot
from .declarations import Notes, Place
from .prompts import STYLE_VARIABLES
from .sandbox import variables_of
from .scope import TEMPLATE_VARIABLES

_CONTEXT = ("act", "relation", "value")


def resolve_names(bundle: Bundle, notes: Notes) -> None:
    for slot in list(bundle.slots.values()):
        _resolve_slot(bundle, slot, notes)
    slots = {name.rpartition(".")[2] for name in bundle.slots}
    for act in bundle.acts.values():
        for name in [name for name in act.slots or {} if name not in bundle.slots]:
            span = notes.places["takes", act.name, name]
            notes.error("unknown-slot", f"no slot `{name}` is declared", span, suggest(name, bundle.slots))
            del (act.slots or {})[name]
    if (style := bundle.prompt.style) not in bundle.styles:
        span = notes.places.get(("setting", "prompt", "style"), Span())
        notes.error("unknown-style", f"there is no prompt style `{style}`", span, suggest(style, bundle.styles))
    known = {*slots, *bundle.phrases, *TEMPLATE_VARIABLES}
    for owner, template, span in notes.templates:
        _resolve_template(template, span, set(STYLE_VARIABLES) if owner[0] == "style" else known, notes)
    for owner, condition, span in notes.conditions:
        _resolve_condition(bundle, owner, condition, span, slots, notes)
    _refuse_loops(bundle, notes)


def _resolve_slot(bundle: Bundle, slot: Slot, notes: Notes) -> None:
    for name in slot.children:
        if name not in bundle.slots and f"{slot.name}.{name}" not in bundle.slots:  # a part needs no declaration
            bundle.slots[f"{slot.name}.{name}"] = Slot(name=f"{slot.name}.{name}", label=name.replace("_", " "))
    for key, value in slot.values.items():
        for other in [other for other in value.negates if other not in slot.values]:
            span = notes.places.get(("value", slot.name, key), Span())
            notes.error(
                "unknown-value", f"slot `{slot.name}` has no value `{other}`", span, suggest(other, slot.values)
            )
    if slot.type == "enum" and not slot.values and not slot.open:
        span = notes.places["slot", slot.name]
        notes.error("empty-enum", f"slot `{slot.name}` lists no value", span, "list some, or write `enum open`")


def _resolve_template(template: str, span: Span, known: set[str], notes: Notes) -> None:
    try:
        unknown = variables_of(template) - known
    except NlgcError as error:
        return notes.error("bad-template", error.diagnostics[0].message, span, error.diagnostics[0].hint)
    for name in sorted(unknown):
        column = span.source_line.find(name, span.column)
        place = span._replace(column=column + 1, length=len(name)) if column > 0 else span
        notes.error("unknown-variable", f"the template has no variable `{name}`", place, suggest(name, sorted(known)))
    return None


def _resolve_condition(
    bundle: Bundle, owner: Place, condition: Condition, span: Span, slots: set[str], notes: Notes
) -> None:
    name = condition.name.rpartition(".")[2]
    if name not in slots and name not in _CONTEXT:
        hint = suggest(name, [*sorted(slots), *_CONTEXT])
        return notes.error("unknown-slot", f"the condition names no slot: `{name}`", span, hint)
    slot = bundle.slots.get(str(owner[1]) if name == "value" else name)
    closed = {"act": bundle.acts, "relation": bundle.relations}.get(name)
    if slot and slot.type == "enum" and not slot.open:
        closed = {**slot.values, "dontcare": None, "none": None, "?": None}
    if closed is not None and condition.equals is not None and condition.equals not in closed:
        notes.error("unknown-value", f"`{name}` is never `{condition.equals}`", span, suggest(condition.equals, closed))
    return None


def _refuse_loops(bundle: Bundle, notes: Notes) -> None:
    """A phrase may use only phrases that do not lead back to it."""

    if any(diagnostic.code == "bad-template" for diagnostic in notes.diagnostics):
        return
    uses = {name: variables_of(template) & bundle.phrases.keys() for name, template in bundle.phrases.items()}
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        loop = error.args[1]
        notes.error(
            "bad-template", "these phrases use each other: " + " -> ".join(loop), notes.places["phrase", loop[0]]
        )
