"""Checks that every name in a spec refers to something."""

import re
from dataclasses import replace
from functools import cache
from graphlib import CycleError, TopologicalSorter

from ...dsl.diagnostics import NlgcError, Span, suggest
from ...dsl.mr import MAX_MR_DEPTH, MAX_MR_NODES
from .bundle import Act, Bundle, Condition, Slot
from .forms import EXPECTED, canonical, format_fault, is_currency
from .language import locale_of, number_of
from .notes import Notes, Place
from .sandbox import ATTRIBUTES, STYLE_VARIABLES, TEMPLATE_VARIABLES, attributes_of, variables_of

_CONTEXT = ("act", "relation", "value")
# The phrases that the template answer falls back on.
_NEEDED_PHRASES = (
    *(f"{kind}_slot" for kind in ("named", "counted", "negated", "stated", "empty", "dontcare", "unknown", "asked")),
    *(f"{kind}_sentence" for kind in ("empty", "dontcare", "unknown", "asked")),
    *("only_slots", "more_slots", "bare_act"),
)


def missing_phrases(bundle: Bundle) -> list[str]:
    missing = [f"phrase `{name}`" for name in _NEEDED_PHRASES if name not in bundle.phrases]
    return missing + [f"`{name}` in `words`" for name in ("true", "false") if not getattr(bundle.words, name)]


def resolve_language(bundle: Bundle, language: Span, notes: Notes) -> None:
    for setting, span in (("language", language), ("locale", notes.places.get(("locale",), language))):
        try:
            if getattr(bundle, setting) not in ("", "en"):  # the default is spared loading Babel
                locale_of(getattr(bundle, setting))
        except NlgcError as error:
            notes.add(replace(error.diagnostics[0], span=span))
            bundle.locale = "en"
    if missing := missing_phrases(bundle):
        more = f" and {len(missing) - 1} more" * (len(missing) > 1)
        message = f"the rule file of language `{bundle.language}` lacks {missing[0]}{more}"
        notes.error("missing-phrase", message, language, "`std/en.nlg` shows all that it needs")


def resolve_names(bundle: Bundle, notes: Notes) -> None:
    for slot in list(bundle.slots.values()):
        _resolve_slot(bundle, slot, notes)
    slots = {name.rpartition(".")[2] for name in bundle.slots}
    for act in bundle.acts.values():
        for name in [name for name in act.slots or {} if name not in bundle.slots]:
            span = notes.places["takes", act.name, name]
            notes.error("unknown-slot", f"no slot `{name}` is declared", span, suggest(name, bundle.slots))
            del (act.slots or {})[name]
        _resolve_deferrals(bundle, act, notes)
    if (style := bundle.prompt.style) not in bundle.styles:
        span = notes.places.get(("setting", "prompt", "style"), Span())
        notes.error("unknown-style", f"there is no prompt style `{style}`", span, suggest(style, bundle.styles))
    known = {*slots, *bundle.phrases, *TEMPLATE_VARIABLES}
    for owner, template, span in notes.templates:
        _resolve_template(template, span, {*STYLE_VARIABLES} if owner[0] == "style" else known, notes)
    for owner, condition, span in notes.conditions:
        _resolve_condition(bundle, owner, condition, span, slots, notes)
    _refuse_loops(bundle, notes)
    _refuse_endless_parts(bundle, notes)


def _resolve_slot(bundle: Bundle, slot: Slot, notes: Notes) -> None:
    for name in slot.children:
        if name not in bundle.slots and f"{slot.name}.{name}" not in bundle.slots:  # a part needs no declaration
            bundle.slots[f"{slot.name}.{name}"] = Slot(
                name=f"{slot.name}.{name}", label=name.replace("_", " ").strip() or name
            )
    for key, value in slot.values.items():
        for other in [other for other in value.negates if other not in slot.values]:
            span = notes.places.get(("value", slot.name, key), Span())
            notes.error(
                "unknown-value", f"slot `{slot.name}` has no value `{other}`", span, suggest(other, slot.values)
            )
    for sample in [] if slot.open else slot.samples:
        if (slot.type == "enum" and sample not in slot.values) or (slot.type == "number" and number_of(sample) is None):
            span = notes.places.get(("sample", slot.name, sample), notes.places["slot", slot.name])
            message = f"slot `{slot.name}` can't hold this sample, `{sample:.60}`"
            notes.error("bad-value", message, span, suggest(sample, slot.values))
    if slot.form:
        _resolve_form(slot, bundle.locale or bundle.language, notes)
    if slot.type == "enum" and not slot.values and not slot.open:
        span = notes.places["slot", slot.name]
        notes.error("empty-enum", f"slot `{slot.name}` lists no value", span, "list some, or write `enum open`")


def _resolve_form(slot: Slot, locale: str, notes: Notes) -> None:
    def place(*key: str) -> Span:
        return notes.places.get(key, notes.places["slot", slot.name])

    if slot.currency and not is_currency(slot.currency):
        message = f"`{slot.currency:.60}` is not a currency"
        notes.error("bad-setting", message, place("currency", slot.name), "give its ISO 4217 code, such as USD or EUR")
        slot.currency = "USD"
    if slot.format and (why := format_fault(slot, locale)):
        notes.error("bad-setting", f"this format can't be used: {why}", place("format", slot.name))
        slot.format = ""
    samples, slot.samples = slot.samples, []
    for sample in samples:
        try:
            slot.samples.append(canonical(slot, sample.strip(), locale))
        except ValueError as error:
            message = f"slot `{slot.name}` takes {EXPECTED[slot.form]}, not `{sample:.60}`"
            notes.error("bad-value", message, place("sample", slot.name, sample), str(error))


def _resolve_deferrals(bundle: Bundle, act: Act, notes: Notes) -> None:
    """A deferred value is moved before the MR is validated, so the act must take it at its new place."""
    for name, other in list(act.defers.items()):
        source, target = bundle.slots.get(name), bundle.slots.get(other)
        if source is None or target is None:
            why = ""  # it is reported as an unknown slot
        elif "." in other or (act.slots is not None and (other not in act.slots or act.slots.get(name))):
            why = f"the act's `slots` must list `{other}`, and can't require `{name}`"
        elif not _holds_as_much(target, source):
            why = f"`{other}` can't hold every value of `{name}`"
        else:
            continue
        del act.defers[name]
        if why:
            notes.error("misplaced", f"`{name}` can't be deferred: {why}", notes.places["defers", act.name, name])


def _holds_as_much(target: Slot, source: Slot) -> bool:
    if any(getattr(target, field) != getattr(source, field) for field in ("type", "form", "is_list", "children")):
        return False
    return target.open or (not source.open and source.values.keys() <= target.values.keys())


def _resolve_template(template: str, span: Span, known: set[str], notes: Notes) -> None:
    try:
        unknown = [(name, f"variable `{name}`", known) for name in variables_of(template) - known]
        unknown += [(name, f"`.{name}`", ATTRIBUTES) for name in attributes_of(template).difference(ATTRIBUTES)]
    except NlgcError as error:
        return notes.error("bad-template", error.diagnostics[0].message, span, error.diagnostics[0].hint)
    for name, what, options in sorted(unknown, key=lambda found: found[1]):
        literal = span.source_line[span.column - 1 : span.column - 1 + span.length]
        written = re.search(rf"\{{[{{%][^{{}}]*?\b({re.escape(name)})\b", literal)
        place = span.shifted(written.start(1), len(name)) if written else span
        notes.error("unknown-variable", f"the template has no {what}", place, suggest(name, sorted(options)))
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
        closed = None if condition.equals in ("dontcare", "none", "?") else slot.values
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


def _refuse_endless_parts(bundle: Bundle, notes: Notes) -> None:
    """The parts that a nested slot requires must fit in an MR."""

    @cache
    def size(name: str, depth: int) -> int:
        slot = bundle.slots[name]
        if depth > MAX_MR_DEPTH:
            return MAX_MR_NODES
        parts = [bundle.child(slot, part).name for part, required in slot.children.items() if required]
        return min(MAX_MR_NODES, 1 + sum(size(part, depth + 1) for part in parts))

    for name in [name for name, slot in bundle.slots.items() if slot.children and size(name, 2) >= MAX_MR_NODES]:
        message = f"no MR can hold all the parts that slot `{name}` requires"
        notes.error("too-deep", message, notes.places["slot", name], "make a part optional with `?`")
