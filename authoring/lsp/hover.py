"""What a model is shown, and what the template answers, for the MR, slot, value or act under the cursor."""

from ...compiler.compile import Compilation
from ...compiler.domain import Domain
from ...compiler.realize.textualize import textualize
from ...compiler.spec.bundle import Slot
from ...compiler.spec.names import missing_phrases
from ...compiler.spec.notes import Place
from ...dsl.diagnostics import NlgcError
from ...dsl.mr import MR, write_mr
from ...dsl.syntax import Atom
from ..lint.probes import Probes
from ..lint.subject import descendants


def hover_text(compilation: Compilation, file: str, line: int, column: int, place: Place | None) -> str | None:
    if missing_phrases(compilation.bundle):
        return None
    domain = Domain(compilation.bundle)
    atoms = [atom for statement in descendants(compilation.statements) for atom in statement.atoms]
    written = next((a for a in atoms if a.kind == "mr" and a.span.file == file and _covers(a, line, column)), None)
    lines = [_heading(domain, place)] if place else []
    try:
        if mr := domain.read(written.text) if written else _sample(domain, place) if place else None:
            lines += [
                f"MR:          {write_mr(mr)}",
                f"textualized: {textualize(domain.values, mr)}",
                f"template:    {domain.template(mr)}",
            ]
    except NlgcError:  # the diagnostics say why
        pass
    return "\n".join(filter(None, lines)) or None


def _covers(atom: Atom, line: int, column: int) -> bool:
    rows = atom.text.split("\n")
    end = len(rows[-1]) + (1 if len(rows) > 1 else atom.span.column)
    return (atom.span.line, atom.span.column) <= (line, column) <= (atom.span.line + len(rows) - 1, end)


def _heading(domain: Domain, place: Place) -> str:
    bundle, (kind, name) = domain.bundle, map(str, place[:2])
    if kind == "slot":
        return _signature(bundle.slots[name])
    if kind == "value":
        value = bundle.slots[name].values[str(place[2])]
        return f"{name} = {place[2]}: " + " | ".join(f'"{phrase}"' for phrase in [*value.phrases, *value.cues])
    if kind == "act":
        return f"act {name}: {bundle.acts[name].define}".removesuffix(": ")
    if kind == "relation":
        return f'relation {name}: "{bundle.relations[name].join}"'
    return f'phrase {name} "{bundle.phrases[name]}"' if kind == "phrase" else ""


def _signature(slot: Slot) -> str:
    parts = ", ".join(name + "?" * (not required) for name, required in slot.children.items())
    kind = f"{{ {parts} }}" if parts else "list of " * slot.is_list + slot.type + " open" * slot.open
    flags = [flag for flag in ("negated", "delex", "sensitive", "silent", "optional_mention") if getattr(slot, flag)]
    return ", ".join([f"slot {slot.name}: {kind}", *flags])


def _sample(domain: Domain, place: Place) -> MR | None:
    probes = Probes(domain)
    if place[0] == "act":
        shown = [example.mr for example in domain.examples if [node.name for node in example.mr] == [place[1]]]
        return shown[0] if shown else probes.mr(domain.bundle.acts[str(place[1])])
    whole = [probe for probe in probes.all if place == ("slot", probe.mr[0].children[-1].name)]
    return next((probe.mr for probe in [*(p for p in probes.all if place in p.places), *whole]), None)
