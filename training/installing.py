"""Puts a finished student in its place. The manifest is replaced last and at once, so no reader meets half of one."""

import shutil
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from ..compiler.domain import Domain
from ..dsl.diagnostics import NlgcError
from ..dsl.mr import MR
from ..evaluation.cases import Case
from ..runtime.files import write_text
from ..runtime.fingerprints import digest
from ..runtime.gate import Gate
from ..runtime.judge import Judge
from ..runtime.learned.acceptability import FEWEST_EXAMPLES, REFITTED, fit_acceptability, write_acceptability
from ..runtime.sources.beams import Student
from ..runtime.student import MANIFEST, student_folder
from ..runtime.student.reconstruction import open_reconstructor
from ..runtime.student.representations import Representation
from ..runtime.student.store import Manifest, probes_of
from .checkpoints import drafted
from .report import TrainingReport, model_card, write_plot
from .scoring import Scores, score_of

CARD, PLOT = "README.md", "training.png"
_SPEC = "candidate.nlg"  # a judge finds a student by the name of its spec, and never opens the spec


def assemble(
    representation: Representation,
    student: Path,
    reconstructor: Path,
    right: Sequence[tuple[MR, str]],
    wrong: Sequence[tuple[MR, str]],
    stage: Path,
) -> None:
    """Writes a whole student folder inside `stage`. `right` are the student's lessons, and `wrong` its faults."""
    domain, folder = representation.domain, student_folder(stage / _SPEC)
    models = f"models-{digest(student.name, reconstructor.name, size=6)}"
    shutil.copytree(student, folder / models / "student")
    shutil.copytree(reconstructor, folder / models / "reconstructor")
    if domain.bundle.check.acceptability == "light" and len(right) >= FEWEST_EXAMPLES:
        write_acceptability(fit_acceptability(domain, right, wrong), folder)
    probes = probes_of(representation, [mr for mr, _ in right])
    manifest = Manifest(domain=domain.bundle.domain, representation=representation.name, models=models, probes=probes)
    write_text(folder / MANIFEST, manifest.model_dump_json())


def gate_with(domain: Domain, stage: Path) -> Gate:
    """Returns the gate as it will be once the student that was assembled in `stage` is installed."""
    return Gate(Judge(domain, stage / _SPEC))


def standing_scores(domain: Domain, spec: Path, requests: Sequence[Case]) -> Scores | None:
    """Returns the scores of the student that is in use, if one is."""
    folder = student_folder(spec)
    try:
        student, reconstructor = Student.open(Gate(Judge(domain, spec)), folder), open_reconstructor(domain, folder)
    except NlgcError:
        return None
    return score_of(student, requests, reconstructor)


def install(stage: Path, folder: Path, report: TrainingReport) -> None:
    candidate = student_folder(stage / _SPEC)
    manifest = Manifest.model_validate_json((candidate / MANIFEST).read_bytes())
    # A folder of the same name may be the one in use, or a damaged one, so the new models never take its name.
    source = candidate / manifest.models
    name = next(name for name in (f"{source.name}-{copy}" for copy in count(1)) if not (folder / name).exists())
    with drafted(folder / name, stage.parent) as draft:
        shutil.copytree(source, draft, dirs_exist_ok=True)
    write_plot(report, folder / PLOT)
    write_text(folder / CARD, model_card(report))
    if (candidate / REFITTED).exists():
        write_text(folder / REFITTED, (candidate / REFITTED).read_text(encoding="utf-8"))
    else:
        (folder / REFITTED).unlink(missing_ok=True)
    manifest.models, manifest.report = name, report.model_dump(mode="json")
    write_text(folder / MANIFEST, manifest.model_dump_json(indent=1))
    for old in folder.glob("models-*"):
        if old.name != name:
            shutil.rmtree(old, ignore_errors=True)
