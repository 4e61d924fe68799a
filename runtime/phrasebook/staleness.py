"""Checks an entry again after the spec, or the entry itself, has changed."""

from pathlib import Path
from typing import TYPE_CHECKING

from ...compiler.bundle import Bundle
from ...compiler.domain import Domain
from ...compiler.patterns import placeholders_of
from ...compiler.shapes import Shape
from ...dsl.diagnostics import Diagnostic, NlgcError, Span
from ..fingerprints import fingerprints_of
from .entries import Entry
from .file import Contents, phrasebook_path

if TYPE_CHECKING:
    from ..judge import Judge


def with_values(shape: Shape, values: tuple[tuple[str, str], ...]) -> Shape:
    given = dict(values)
    return Shape(shape.mr, {name: b._replace(value=given.get(name, b.value)) for name, b in shape.bindings.items()})


def refiled(domain: Domain, entry: Entry) -> Entry:
    """The entry under its new key, where the spec has only put its slots in another order."""
    try:
        key = domain.shapes.from_key(entry.key).key
    except NlgcError:
        return entry
    return entry._replace(key=key) if sorted(key) == sorted(entry.key) else entry


def why_stale(judge: "Judge", entry: Entry) -> str:
    """Why the entry can't be used under this spec, or nothing if it can."""
    shapes = judge.domain.shapes
    try:
        shape = shapes.from_key(entry.key)
        if shape.key != entry.key:
            return f"the spec now gives this MR the key `{shape.key}`"
        if unknown := {*placeholders_of(entry.pattern), *dict(entry.values)} - shape.bindings.keys():
            return f"the MR has no placeholder `{min(unknown)}`"
        if entry.status == "rejected":
            return ""
        shape = with_values(shape, entry.values)
        mr = judge.domain.validator.read_spoken(shape.lexicalized)
    except NlgcError as error:
        return error.summary()
    text = shapes.relexicalize(shape, entry.pattern)
    accepted = entry.overrides if entry.status == "approved" else ()
    if problem := next((found for found in judge.verify(mr, text).problems if found.kind not in accepted), None):
        return f"{problem.kind}: {problem.message}"
    written = shapes.delexicalize(shape, text)
    if not entry.values and (written is None or {*placeholders_of(written)} - {*placeholders_of(entry.pattern)}):
        return "the text would not hold for other values"
    return ""


def phrasebook_diagnostics(bundle: Bundle, spec: str | Path) -> list[Diagnostic]:
    """A warning at the line of each stale entry, and an error at the first damaged one."""
    from ..judge import Judge

    path, found = phrasebook_path(Path(spec)), []
    if not path.exists():
        return []
    judge, fingerprints = Judge(Domain(bundle), Path(spec)), fingerprints_of(bundle)
    try:
        for line, entry in Contents(path).numbered():
            if entry != entry.sealed(fingerprints) and (reason := why_stale(judge, entry)):
                message = f"the {entry.status} text `{entry.pattern:.200}` is set aside: {reason}"
                found.append(Diagnostic("stale-entry", message, Span(str(path), line), _HINTS[entry.status], "warning"))
    except NlgcError as error:
        found += error.diagnostics
    return found


_HINTS = {
    "checked": "`nlgc precompute` replaces it",
    "approved": "approve it again in `nlgc review`, or delete the line",
    "rejected": "it is still barred for MRs with these acts and slots",
}
