"""Two meanings that the checks, or a model, can't tell apart."""

from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import combinations

from ...compiler.realize.textualize import textualize
from ...compiler.spec.bundle import Act, Slot
from ...dsl.diagnostics import Diagnostic, NlgcError
from ...dsl.mr import MR, Node, acts_of, write_mr
from .probes import Probe
from .subject import Subject, warning

_NEAREST = 4  # how many of the earlier lookalikes each one is compared with


def same_values(subject: Subject) -> Iterator[Diagnostic]:
    """Reports a value whose own wording would pass for another value."""
    key = subject.domain.checker.tokenizer.key
    for slot in [slot for slot in subject.bundle.slots.values() if not slot.silent]:
        spoken = {name: [*value.phrases, *value.cues] for name, value in slot.values.items() if not value.silent}
        spoken |= {"yes": slot.yes, "no": slot.no} if slot.type == "bool" and slot.no else {}
        keys = {name: {key(phrase) for phrase in phrases} for name, phrases in spoken.items()}
        meanings = defaultdict[str, list[str]](list)
        for name, phrases in keys.items():
            for phrase in phrases:
                meanings[phrase].append(name)
        reported: set[frozenset[str]] = set()
        for name, phrases in spoken.items():
            for other in meanings[key(phrases[0])][:_NEAREST]:
                pair = frozenset([name, other])
                if other == name or pair in reported or _are_spellings(pair, keys):
                    continue
                reported.add(pair)
                place = ("slot", slot.name) if slot.type == "bool" else ("value", slot.name, other)
                if span := subject.own_place(place):
                    message = f'"{phrases[0]}" would pass for both `{name}` and `{other}` of slot `{slot.name}`'
                    yield warning("same-values", message, span, "give each value its own phrases")


def _are_spellings(pair: frozenset[str], keys: dict[str, set[str]]) -> bool:
    """Returns whether the two are one value that upstream spells in two ways, such as `sun` and `sunny`."""
    first, second = (keys[name] for name in pair)
    shared = first & second
    return shared in (first, second) and all(any(_resembles(name, phrase) for phrase in shared) for name in pair)


def _resembles(name: str, phrase: str) -> bool:
    name = name.casefold().replace("_", " ")[:100]
    return name in phrase or phrase in name or SequenceMatcher(None, name, phrase[:100]).ratio() >= 0.75


def same_slots(subject: Subject) -> Iterator[Diagnostic]:
    """Reports two slots whose values can change places in a text, unnoticed."""
    probes, reported = subject.probes, set[str]()
    for act, first, second in _lookalikes(subject):
        if second.name in reported or not (span := subject.own_place(("slot", second.name))):
            continue
        values = probes.values(first)
        values = [value for value in probes.values(second) if value in values] if first.type == "enum" else values
        if len(values) < 2:
            continue
        meant = probes.mr(act, Node(first.name, values[0]), Node(second.name, values[-1]))
        swapped = probes.mr(act, Node(first.name, values[-1]), Node(second.name, values[0]))
        if text := _passes_for(subject, swapped, meant):
            reported.add(second.name)
            message = f'the checks can\'t tell `{first.name}` from `{second.name}`: "{text}" passes for '
            hint = "give each its own `yes` phrases" if first.type == "bool" else "give each its own `cue`"
            yield warning("same-slots", f"{message}`{write_mr(meant)}`", span, hint)


def _lookalikes(subject: Subject) -> Iterator[tuple[Act, Slot, Slot]]:
    """Yields pairs of slots of one type that share a cue, or that have none and are meant to stand together."""
    bundle, lexicon = subject.bundle, subject.domain.checker.lexicon
    order = {name: index for index, name in enumerate(bundle.slots)}
    unrestricted = [act for act in bundle.acts.values() if act.slots is None][:1]
    groups = [(act, subject.probes.takes(act), False) for act in unrestricted]
    groups += [(act, act.slots, True) for act in bundle.acts.values() if act.slots]
    for example in subject.domain.examples:
        groups += [(bundle.acts[act.name], {n.name: False for n in act.children}, True) for act in acts_of(example.mr)]
    seen: set[tuple[str, str]] = set()
    for act, names, together in groups:
        alike = defaultdict[tuple[object, ...], list[Slot]](list)
        for slot in [bundle.slots[name] for name in sorted(names, key=order.__getitem__)]:
            if slot.type == "nested" or slot.silent or slot.optional_mention or slot.name in act.defers:
                continue
            cues = slot.yes if slot.type == "bool" else [*slot.cues, *slot.unit, slot.label * (slot.scheme != "value")]
            marks = {lexicon.tokenizer.key(cue) for cue in cues} - {""} or ({""} if together else set())
            for mark in sorted(marks):
                earlier = alike[slot.form or slot.type, slot.is_list, slot.negated, mark]
                for other in [other for other in earlier[-_NEAREST:] if (other.name, slot.name) not in seen]:
                    seen.add((other.name, slot.name))
                    yield act, other, slot
                earlier.append(slot)


def _passes_for(subject: Subject, said: MR, meant: MR) -> str | None:
    """Returns the template answer of `said`, if the checks take it for an answer to `meant`."""
    try:
        text = subject.domain.template(said)
        return text if subject.domain.checker.check(meant, text).ok else None
    except NlgcError:  # the trials report a template that fails
        return None


def same_textualization(subject: Subject) -> Iterator[Diagnostic]:
    """Reports two MRs that a model is shown in the same words, though an answer to one is wrong for the other."""
    alike = defaultdict[str, list[Probe]](list)
    for probe in subject.probes.all:
        try:
            alike[textualize(subject.domain.values, probe.mr).casefold()].append(probe)
        except NlgcError as error:
            yield Diagnostic(error.diagnostics[0].code, error.diagnostics[0].message, subject.place(*probe.places[1:]))
    reported: set[str] = set()
    for text, probes in alike.items():
        for first, second in combinations(probes[:_NEAREST], 2):
            if second.slot.name in reported or not _differ(subject, first.mr, second.mr):
                continue
            if span := subject.own_place(("slot", second.slot.name), ("slot", first.slot.name)):
                reported.add(second.slot.name)
                message = f'`{write_mr(first.mr)}` and `{write_mr(second.mr)}` are both shown to a model as "{text}"'
                yield warning("same-textualization", message, span, "let the slot's `text` show the difference")
    yield from _same_acts(subject)


def _differ(subject: Subject, first: MR, second: MR) -> bool:
    return not _passes_for(subject, first, second) and not _passes_for(subject, second, first)


def _same_acts(subject: Subject) -> Iterator[Diagnostic]:
    first: dict[str, Act] = {}
    for act in subject.bundle.acts.values():
        if (other := first.setdefault(act.text.casefold(), act)).act_class != act.act_class:
            message = f'acts `{other.name}` and `{act.name}` are both shown to a model as "{act.text}"'
            span = subject.place(("act", act.name), ("act", other.name))
            yield warning("same-textualization", message, span, "give each its own `text`, or both one `class`")
