"""The stored student: a manifest, and the folder of models that it names."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from ...compiler.domain import Domain
from ...compiler.meaning.shapes import SILENT
from ...dsl.diagnostics import Diagnostic, NlgcError, Span
from ...dsl.mr import MR, walk, write_mr
from ...dsl.notations import read_mr
from ..files import read_text
from . import MANIFEST
from .engines import Model
from .representations import REPRESENTATIONS, Representation
from .words import Words, join_words

STUDENT_FORMAT = 1
_MOST_PROBES = 60
_PROBE_QUERY = "?"  # shows whether the spec has the query read


class Canary(BaseModel):
    """An MR, with stand-in values, and how it was put to the student in training."""

    mr: str
    source: Words
    placeholders: list[str]


class Manifest(BaseModel):
    format: int = STUDENT_FORMAT
    domain: str
    representation: str = Field(pattern=f"^({'|'.join(REPRESENTATIONS)})$")
    models: str = Field(pattern=r"^\w[\w-]*$")  # the subfolder, whose name changes with its contents
    probes: list[Canary]
    report: dict[str, Any] = {}


def probes_of(representation: Representation, mrs: Iterable[MR]) -> list[Canary]:
    """Returns a few MRs that between them hold every act and slot, and as many of the values as they can."""
    domain = representation.domain
    left = [(shape, _features(shape.mr)) for shape in map(domain.shapes.of, mrs)]
    chosen, covered = [], set()

    def gain(features: set[tuple[str, Any]]) -> int:
        return sum(1 if value else 100 for _, value in features - covered)

    while len(chosen) < _MOST_PROBES and (left := [pair for pair in left if pair[1] - covered]):
        shape, features = max(left, key=lambda pair: gain(pair[1]))
        covered |= features
        chosen.append(_probe(representation, write_mr(domain.stand_ins.of(shape).lexicalized)))
    return chosen


def _features(mr: MR) -> set[tuple[str, Any]]:
    values = [(node.name, node.value if isinstance(node.value, tuple) else (str(node.value),)) for node in walk(mr)]
    return {(name, item) for name, items in values for item in (None, *items)}


def _probe(representation: Representation, mr: str) -> Canary:
    source, shape = representation.question(representation.domain.validator.read_spoken(read_mr(mr)), _PROBE_QUERY)
    placeholders = [str(shape.placeholder(name)) for name in shape.bindings if not name.startswith(SILENT)]
    return Canary(mr=mr, source=source, placeholders=placeholders)


def read_manifest(folder: Path, domain: Domain) -> Manifest:
    """Raises a warning if the student is damaged, or if the spec now puts its MRs to it in other words."""
    try:
        stored = json.loads(read_text(folder / MANIFEST))
        if stored["format"] > STUDENT_FORMAT:
            raise _unusable(folder, "newer-student", "it was trained by a newer nlgc", "upgrade nlgc")
        manifest = Manifest.model_validate(stored)
    except (ValueError, KeyError, TypeError) as error:
        raise _damaged(folder, error) from None
    representation = Representation(domain, manifest.representation)
    for probe in manifest.probes:
        try:
            now = _probe(representation, probe.mr)
        except NlgcError as error:
            reason = f"the spec no longer takes `{probe.mr}`: {error.summary()}"
            raise _unusable(folder, "stale-student", reason) from None
        if now != probe:
            reason = f"it learned to read `{join_words(probe.source)}`, which is now `{join_words(now.source)}`"
            other = f"the spec now delexicalizes other values of `{probe.mr}`"
            raise _unusable(folder, "stale-student", reason if now.source != probe.source else other)
    return manifest


def open_model(folder: Path, manifest: Manifest, name: str) -> Model:
    try:
        return Model(folder / manifest.models / name)
    except Exception as error:  # the engines and their file formats share no base class
        if isinstance(error, NlgcError) and error.diagnostics[0].code == "missing-extra":
            raise
        raise _damaged(folder, error) from None


def _damaged(folder: Path, error: Exception) -> NlgcError:
    reason = error.summary() if isinstance(error, NlgcError) else " ".join(str(error).split())[:200]
    return _unusable(folder, "damaged-student", f"it is damaged: {reason}")


def _unusable(folder: Path, code: str, reason: str, hint: str = "run `nlgc train` again") -> NlgcError:
    return NlgcError(Diagnostic(code, f"the student is not used, because {reason}", Span(str(folder)), hint, "warning"))
