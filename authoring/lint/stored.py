"""Files beside a spec that were made from an earlier version of it."""

from collections.abc import Iterator
from dataclasses import replace

from ...dsl.diagnostics import Diagnostic, NlgcError
from ...runtime.bundles import bundle_files
from ...runtime.files import read_text
from ...runtime.phrasebook.file import PhrasebookFile, phrasebook_path
from ...runtime.phrasebook.staleness import Staleness
from ...runtime.phrasebook.upkeep import diagnostics
from ...runtime.student import MANIFEST, student_folder
from .subject import Subject, warning


def stale_bundle(subject: Subject) -> Iterator[Diagnostic]:
    folder = subject.path.with_suffix(".bundle")
    if not (folder / "bundle.json").is_file():
        return
    files = bundle_files(subject.bundle)
    stale = [name for name, text in files.items() if not (folder / name).is_file() or read_text(folder / name) != text]
    if stale:
        message = f"`{folder}` was compiled from another version of this spec: `{stale[0]}` differs"
        yield warning("stale-bundle", message, subject.place(("domain",)), f"run `nlgc compile {subject.path}`")


def stale_phrasebook(subject: Subject) -> Iterator[Diagnostic]:
    return diagnostics(PhrasebookFile(phrasebook_path(subject.path)), Staleness(subject.judge))


def stale_student(subject: Subject) -> Iterator[Diagnostic]:
    if ((folder := student_folder(subject.path)) / MANIFEST).is_file():
        from ...runtime.student.store import read_manifest

        try:
            read_manifest(folder, subject.domain)
        except NlgcError as error:
            yield from (replace(diagnostic, span=subject.place(("domain",))) for diagnostic in error.diagnostics)
