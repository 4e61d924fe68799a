"""Compiles a spec, and runs every lint that its errors leave room for."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ...compiler.compile import Compilation
from ...compiler.spec.names import missing_phrases
from ...compiler.spec.notes import Place
from ...dsl.diagnostics import Diagnostic, NlgcError, Span
from ...runtime.specs import compile_file, is_bundle, load_bundle
from . import ambiguity, cases, examples, reach, stored, trials, wording
from .silencing import silenced
from .subject import Effort, Subject

# A compile error can make a lint report what is only its consequence. These are the errors of each such kind.
_NO_RULES = frozenset(["no-rules", "unknown-language", "too-large", "too-many-errors", "too-deep", "empty-value"])
_NO_TEMPLATES = _NO_RULES | {"bad-template", "unknown-variable"}
_LOST_DECLARATIONS = _NO_RULES | {"syntax", "unclosed-block", "bad-string", "missing-file"}
_LOST_NAMES = _LOST_DECLARATIONS | _NO_TEMPLATES | {"unknown-slot", "no-acts"}
_LOST_EXAMPLES = _LOST_NAMES | {"unknown-act", "unknown-value", "missing-slot", "bad-value", "bad-mr", "bad-example"}
_BROKEN_RULES = _LOST_DECLARATIONS | _NO_TEMPLATES | {"unknown-type", "unknown-keyword", "empty-enum"}

Lint = Callable[[Subject], Iterable[Diagnostic]]

# Each lint, and the errors after which it stays silent.
_LINTS: list[tuple[Lint, frozenset[str]]] = [
    (wording.unknown_scorers, frozenset()),
    (wording.unknown_wildcards, _LOST_NAMES),
    (wording.keywords_as_values, frozenset()),
    (wording.repeated_items, frozenset()),
    (reach.unused_declarations, _LOST_NAMES),
    (reach.unreachable_templates, _NO_RULES | {"bad-template"}),
    (reach.foreign_conditions, frozenset(["unknown-slot"])),
    (examples.faulty_examples, _NO_RULES | {"bad-template"}),
    (examples.missing_examples, _LOST_EXAMPLES),
    (cases.failing_cases, _NO_RULES | {"bad-template"}),
    (ambiguity.same_values, _NO_RULES),
    (ambiguity.same_slots, _BROKEN_RULES),
    (ambiguity.same_textualization, _BROKEN_RULES),
    (trials.unsound_templates, _BROKEN_RULES),
]
_OF_SOUND_SPECS: list[Lint] = [stored.stale_bundle, stored.stale_phrasebook, stored.stale_student]


class Findings(NamedTuple):
    diagnostics: list[Diagnostic]
    compilation: Compilation | None  # None if the file could not be read


def check_spec(path: str | Path, source: str | None = None, **effort: Any) -> Findings:
    """Checks the spec at `path`, or `source` as though it stood there. `effort` holds fields of `Effort`."""
    path = Path(path)
    try:
        if source is None and is_bundle(path):
            return _check_bundle(path, Effort(**effort))
        compilation = compile_file(path, source)
    except NlgcError as error:
        return Findings(_placed(error, Span(str(path))), None)
    subject, found = Subject(path, compilation, Effort(**effort)), list(compilation.diagnostics)
    errors = {diagnostic.code for diagnostic in found} | ({"no-rules"} if missing_phrases(subject.bundle) else set())
    lints = [lint for lint, blinding in _LINTS if not errors & blinding]
    for lint in lints if errors or subject.effort.quick else lints + _OF_SOUND_SPECS:
        try:
            found.extend(lint(subject))
        except NlgcError as error:
            found += _placed(error, subject.start)
    found = silenced(list(dict.fromkeys(found)), compilation.sources)
    return Findings(sorted(found, key=lambda diagnostic: diagnostic.span[:3]), compilation)


def _check_bundle(path: Path, effort: Effort) -> Findings:
    """A bundle keeps no lines and no `ignore` comments, so the spec's own warnings are left to the spec."""
    bundle, span = load_bundle(path), Span(str(path))
    places: dict[Place, Span] = {("example", index): span for index in range(len(bundle.examples))}
    places |= {("case", index): span for index in range(len(bundle.tests))}
    compilation = Compilation(bundle, [], places, {span.file: ""}, [])
    subject = Subject(path, compilation, effort)
    found = [*examples.faulty_examples(subject), *cases.failing_cases(subject)]
    return Findings([d for d in found if d.severity == "error"] + [*stored.stale_phrasebook(subject)], compilation)


def _placed(error: NlgcError, span: Span) -> list[Diagnostic]:
    return [found if found.span.file else replace(found, span=span) for found in error.diagnostics]
