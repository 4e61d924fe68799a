"""What the reviewer does, and its undoing. Each decision is on disk when its method returns."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from ...dsl.diagnostics import fault
from ...dsl.mr import MR
from ...runtime.generator import Generator
from ...runtime.phrasebook import Change, Entry, Phrasebook
from ...runtime.phrasebook.file import stamp_of
from ...runtime.specs import is_bundle
from . import additions
from .sources import Sighting

Progress = Literal["approved", "started"]


class Deed(NamedTuple):
    name: str
    sighting: Sighting
    text: str
    undo: Callable[[], object]


class Decisions:
    def __init__(self, generator: Generator, spec: Path) -> None:
        self.spec = spec
        self.deeds: list[Deed] = []
        self.progress: dict[str, Progress] = {}  # by shape
        self._written: object = None
        self.use(generator)

    def use(self, generator: Generator) -> None:
        self.generator = generator
        self.read()

    @property
    def changed_elsewhere(self) -> bool:
        return self._stamp() != self._seen

    def explains_spec_change(self) -> bool:
        """Whether the spec is as this review last wrote it."""
        return stamp_of(str(self.spec)) == self._written

    def _stamp(self) -> object:
        path = self.generator.phrasebook.path
        return path and stamp_of(str(path))

    def read(self) -> None:
        self._seen = self._stamp()
        self.progress = progress_of(self.generator.phrasebook)

    def approve(self, sighting: Sighting, text: str) -> Change:
        return self._record("approval", sighting, text, self.generator.phrasebook.approve(sighting.mr, text))

    def reject(self, sighting: Sighting, text: str, replacement: str | None = None) -> Change:
        change = self.generator.phrasebook.reject(sighting.mr, text, replacement=replacement)
        return self._record("rejection", sighting, text, change)

    def withdraw(self, sighting: Sighting, text: str) -> Change:
        return self._record("withdrawal", sighting, text, self.generator.phrasebook.withdraw(sighting.mr, text))

    def _record(self, name: str, sighting: Sighting, text: str, change: Change) -> Change:
        if change.added != change.removed:
            self.deeds.append(Deed(name, sighting, text, lambda: self.generator.phrasebook.undo(change)))
        self._update(sighting)
        return change

    def _update(self, sighting: Sighting) -> None:
        book = self.generator.phrasebook
        self.progress.pop(sighting.key, None)
        self.progress |= progress_of(book, book.entries(sighting.mr))

    def save_example(self, sighting: Sighting, text: str) -> None:
        statement = additions.example_statement(self.generator.domain, self._mr(sighting), text)
        self._append("example", sighting, text, statement)

    def save_test(self, sighting: Sighting, text: str, verdict: Literal["accept", "reject"]) -> None:
        statement = additions.case_statement(self.generator.domain, self._mr(sighting), text, verdict)
        self._append("test", sighting, text, statement)

    def _mr(self, sighting: Sighting) -> MR:
        return self.generator.domain.read(sighting.mr)

    def _append(self, name: str, sighting: Sighting, text: str, statement: str) -> None:
        if is_bundle(self.spec):
            raise fault("cannot-write", f"a compiled bundle takes no new {name}", hint="review its .nlg file")
        additions.append(self.spec, statement)
        self._written = stamp_of(str(self.spec))
        self.deeds.append(Deed(name, sighting, text, partial(additions.remove, self.spec, statement)))

    def export(self, path: Path) -> int:
        if os.path.exists(path):
            raise fault("cannot-write", f"`{path}` exists already", hint="choose another name")
        return self.generator.phrasebook.export(path)

    def undo(self) -> Deed:
        """A deed whose undoing fails stays, so that it can be tried again once the disk has room."""
        if not self.deeds:
            raise fault("nothing-to-undo", "there is nothing to undo")
        found = self.deeds[-1].undo() is not False
        deed, self._written = self.deeds.pop(), stamp_of(str(self.spec))
        self.read()
        if not found:
            raise fault("changed", f"the {deed.name} has since been changed in {self.spec.name}, so it stays")
        return deed


def progress_of(book: Phrasebook, entries: Iterable[Entry] | None = None) -> dict[str, Progress]:
    progress: dict[str, Progress] = {}
    for entry in book.all_entries() if entries is None else entries:
        if entry.status == "approved" and not entry.values and not book.why_stale(entry):
            progress[entry.key] = "approved"
        elif entry.status in ("approved", "rejected"):
            progress.setdefault(entry.key, "started")
    return progress
