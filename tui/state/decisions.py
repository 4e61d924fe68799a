"""The steps that the reviewer can undo, and how far each shape has been reviewed."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from ...compiler.meaning.shapes import identity_of
from ...dsl.diagnostics import fault
from ...runtime.assembly import Runtime
from ...runtime.files import stamp_of
from ...runtime.phrasebook.entries import Change, Entry
from ...runtime.phrasebook.upkeep import why_doubtful
from ...runtime.specs import is_bundle
from . import additions
from .sources import ReviewItem

Coverage = Literal["approved", "started"]


class Step(NamedTuple):
    name: str
    item: ReviewItem
    text: str
    undo: Callable[[], object]


class Decisions:
    def __init__(self, runtime: Runtime, spec: Path) -> None:
        self.spec = spec
        self.steps: list[Step] = []
        self.progress: dict[str, Coverage] = {}  # by shape
        self._written: object = None
        self.use(runtime)

    def use(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.read()

    @property
    def changed_elsewhere(self) -> bool:
        return self._stamp() != self._seen

    def explains_spec_change(self) -> bool:
        """Returns whether the spec is as this review last wrote it."""
        return stamp_of(self.spec) == self._written

    def _stamp(self) -> object:
        path = self.runtime.phrasebook.path
        return path and stamp_of(path)

    def read(self) -> None:
        self._seen = self._stamp()
        self.progress = progress_of(self.runtime, self.runtime.phrasebook.entries())

    def record(self, name: str, item: ReviewItem, text: str, change: Change) -> None:
        """Makes a change to the phrasebook a step that can be undone."""
        if set(change.added) != set(change.removed):
            self.steps.append(Step(name, item, text, lambda: self.runtime.phrasebook.undo(change)))
        self.progress.pop(item.key, None)
        self.progress |= progress_of(self.runtime, self.runtime.phrasebook.entries(item.mr))

    def add_to_spec(self, name: str, item: ReviewItem, text: str, statement: str) -> None:
        if is_bundle(self.spec):
            raise fault("cannot-write", f"a compiled bundle takes no new {name}", hint="review its .nlg file")
        additions.append(self.spec, statement)
        self._written = stamp_of(self.spec)
        self.steps.append(Step(name, item, text, partial(additions.remove, self.spec, statement)))

    def undo(self) -> Step:
        """A step whose undoing fails stays, so that it can be tried again once the disk has room."""
        if not self.steps:
            raise fault("nothing-to-undo", "there is nothing to undo")
        found = self.steps[-1].undo() is not False
        step, self._written = self.steps.pop(), stamp_of(self.spec)
        self.read()
        if not found:
            raise fault("changed", f"the {step.name} has since been changed in {self.spec.name}, so it stays")
        return step


def progress_of(runtime: Runtime, entries: Iterable[Entry]) -> dict[str, Coverage]:
    """Returns the coverage of each shape that has decisions. A stale or doubtful approval leaves its shape open."""
    progress: dict[str, Coverage] = {}
    for entry in [entry for entry in entries if entry.status != "checked"]:
        identity, staleness = identity_of(entry.key, entry.when), runtime.staleness
        is_general = entry.status == "approved" and not entry.values
        if is_general and not staleness.why_stale(entry) and not why_doubtful(staleness, entry):
            progress[identity] = "approved"
        else:
            progress.setdefault(identity, "started")
    return progress
