"""The phrasebook of one generator: it answers requests, and records decisions."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from ...compiler.shapes import Shape
from ...dsl.diagnostics import NlgcError, fault
from ...dsl.mr import MR
from ...dsl.notations import MRInput
from ..answers import Answer, Job
from .entries import Change, Entry, Status
from .file import Contents, rewrite, stamp_of
from .reading import Reading
from .shelf import applies, values_of
from .staleness import refiled, why_stale

if TYPE_CHECKING:
    from ..generator import Generator

_WEIGHTIEST_FIRST: tuple[Status, ...] = ("rejected", "approved", "checked")


class Phrasebook:
    """Each write is on disk when it returns. One that raises has changed nothing."""

    def __init__(self, generator: "Generator", path: Path | None) -> None:
        self.generator, self.domain, self.path = generator, generator.domain, path
        self._file = str(path.absolute()) if path else ""
        # Why an entry does not hold under this spec, whatever its seal says.
        self.recheck = lru_cache(maxsize=100_000)(lambda entry: why_stale(generator.judge, entry))
        self._reading = self._read(Contents(path))
        self._stamp = self._reading.contents.stamp

    def _read(self, contents: Contents) -> Reading:
        return Reading(self.generator, contents, self.recheck)

    def current(self) -> Reading:
        """Follows the file as others change it. While it is broken, the last good entries stay in service."""
        if self._file and (stamp := stamp_of(self._file)) != self._stamp:
            try:
                self._reading = self._read(Contents(Path(self._file)))
            except NlgcError as error:
                from logging import getLogger

                getLogger("nlgc").warning("keeping the phrasebook as it was\n%s", error)
            self._stamp = stamp
        return self._reading

    def answer(self, job: Job, patient: bool = True) -> Answer | None:
        """Without `patient`, raises `Unprepared` where a text would have to be checked first."""
        reading, shapes = self.current(), self.domain.shapes
        if not reading.contents.lines:
            return None
        shape = shapes.of(job.mr) if self.domain.bundle.prompt.placeholders == "none" else job.shape
        shelf = reading.shelf(shape, patient)
        answer = shelf.answer_for(shape, job.seed)
        if answer and type(job.given) in (dict, list, str):
            reading.plans.learn(job.given, shape, shelf)
        return answer

    def answer_for(self, shape: Shape) -> Answer | None:
        return self.current().shelf(shape).answer_for(shape)

    def has_answer(self, shape: Shape) -> bool:
        """Whether a stored entry answers the shape, whatever its values."""
        return any(not tier[0].values for tier in self.current().stored(shape).tiers)

    def replacement(self, job: Job) -> Answer | None:
        """A stored text for an MR whose template is rejected. No limit of length holds it back."""
        shape = self.domain.shapes.of(job.mr)
        return self.current().stored(shape).answer_for(shape, job.seed, guarded=False)

    def rejects(self, mr: MR, text: str, patient: bool = True) -> bool:
        if not (reading := self.current()).has_rejections:
            return False
        shape = self.domain.shapes.of(mr)
        return reading.barring(shape, patient).rejects(text, values_of(shape), self.domain.shapes.fillers(shape))

    def without_rejected(self, mr: MR, answer: Answer) -> Answer | None:
        """The answer or, if its text is rejected, the next of its candidates that passes and is not."""
        texts = [answer.text, *(candidate.text for candidate in answer.candidates if candidate.verdict.ok)]
        return next((answer._replace(text=text) for text in texts if not self.rejects(mr, text)), None)

    def _shape(self, mr: MRInput) -> Shape:
        return self.domain.shapes.of(self.domain.read(mr))

    def key_of(self, mr: MRInput) -> str:
        return self._shape(mr).key

    def entries(self, mr: MRInput) -> list[Entry]:
        """Those of the MR's shape, stale ones too."""
        return self.entries_of(self.key_of(mr))

    def entries_of(self, key: str) -> list[Entry]:
        return self.current().contents.of_shape(key)

    def all_entries(self) -> list[Entry]:
        return [entry for _, entry in self.current().contents.numbered()]

    def why_stale(self, entry: Entry) -> str:
        """Why the entry is set aside under this spec, or nothing if it is in use."""
        return "" if entry == entry.sealed(self.generator.fingerprints) else self.recheck(entry)

    def text_of(self, mr: MRInput, entry: Entry) -> str | None:
        """The entry's sentence for this MR, or None if it holds for other values only."""
        shape = self._shape(mr)
        return self.domain.shapes.relexicalize(shape, entry.pattern) if applies(entry, values_of(shape)) else None

    def status_of(self, mr: MRInput, text: str) -> Status | None:
        found = self._reading_as(self._shape(mr), text, self.current().contents)
        statuses = {entry.status for entry in found if entry.status == "rejected" or not self.why_stale(entry)}
        return next((status for status in _WEIGHTIEST_FIRST if status in statuses), None)

    def _reading_as(self, shape: Shape, text: str, contents: Contents) -> list[Entry]:
        relexicalize = self.domain.shapes.relexicalize
        entries = [entry for entry in contents.of_shape(shape.key) if applies(entry, values_of(shape))]
        return [entry for entry in entries if relexicalize(shape, entry.pattern) == text.strip()]

    def approve(self, mr: MRInput, text: str) -> Change:
        """Serves `text` for every MR of this shape, whatever the checks say of it.

        A text that could not hold for other values is served for these values only: see `Entry.values`.
        """
        return self._decide(self.domain.read(mr), [(text, "approved")])

    def reject(self, mr: MRInput, text: str, replacement: str | None = None) -> Change:
        """Bars `text` from every source. A template's answer can only be rejected for a replacement."""
        approval: list[tuple[str, Status | None]] = [] if replacement is None else [(replacement, "approved")]
        if replacement is not None and replacement.strip() == text.strip():
            raise fault("needs-replacement", "the replacement is the rejected text itself")
        return self._decide(self.domain.read(mr), [(text, "rejected"), *approval])

    def withdraw(self, mr: MRInput, text: str) -> Change:
        """Removes whatever is stored of `text`."""
        return self._decide(self.domain.read(mr), [(text, None)])

    def undo(self, change: Change) -> Change:
        return self._write(lambda _: Change(change.removed, change.added))

    def add_checked(self, entries: Iterable[Entry]) -> Change:
        """Stores texts that have just passed the checks, except where a reviewer has decided on them."""
        sealed = [entry.sealed(self.generator.fingerprints) for entry in entries]

        def undecided(contents: Contents) -> Change:
            stored = [old for key in {entry.key for entry in sealed} for old in contents.of_shape(key)]
            decided, new = {old[:2] for old in stored if old.status != "checked"}, {entry[:2] for entry in sealed}
            replaced = [old for old in stored if old.status == "checked" and old[:2] in new]
            return Change(tuple(entry for entry in sealed if entry[:2] not in decided), tuple(replaced))

        return self._write(undecided) if sealed else Change()

    def renew(self, everything: bool = False) -> int:
        """Seals the entries that hold under a changed spec, and drops the stale ones that no reviewer decided on.

        Gives the number dropped. With `everything`, sealed entries are checked too.
        """
        fingerprints, fates = self.generator.fingerprints, {}
        for entry in self.all_entries():
            if everything or entry != entry.sealed(fingerprints):
                current = refiled(self.domain, entry)
                if not self.recheck(current):
                    fates[entry] = current.sealed(fingerprints)
                elif entry.status == "checked" or entry == entry.sealed(fingerprints):
                    fates[entry] = None if entry.status == "checked" else entry._replace(seal="")

        def still_there(contents: Contents) -> Change:
            old = [entry for _, entry in contents.numbered() if fates.get(entry, entry) != entry]
            return Change(tuple(filter(None, map(fates.get, old))), tuple(old))

        change = self._write(still_there) if fates else Change()
        return len(change.removed) - len(change.added)

    def export(self, path: str | Path) -> int:
        """Writes the approvals and rejections to a .csv or .jsonl file, and gives their number."""
        from .export import export_decisions

        return export_decisions(self.all_entries(), Path(path))

    def _decide(self, mr: MR, verdicts: list[tuple[str, Status | None]]) -> Change:
        shape = self.domain.shapes.of(mr)

        def decide(contents: Contents) -> Change:
            changes = [self._change_for(mr, text.strip(), status, contents) for text, status in verdicts]
            added = [entry for change in changes for entry in change.added]
            removed = dict.fromkeys(entry for change in changes for entry in change.removed)
            if any(status != "approved" for _, status in verdicts):
                self._demand_an_answer(mr, shape, [e for e in contents.of_shape(shape.key) if e not in removed] + added)
            return Change(tuple(added), tuple(removed))

        return self._write(decide)

    def _change_for(self, mr: MR, text: str, status: Status | None, contents: Contents) -> Change:
        """A decision takes the place of whatever was stored of that text."""
        from .decisions import Sentence

        shape = self.domain.shapes.of(mr)
        same, added = self._reading_as(shape, text, contents), []
        if status:
            known = next((entry.pattern for entry in same if not entry.values and not self.why_stale(entry)), None)
            sentence = Sentence(self.generator.judge, mr, text, known)
            added = sentence.approval() if status == "approved" else sentence.rejection()
        replaced = {(entry.pattern, entry.values) for entry in added}
        if not status:
            replaced.add((self.domain.shapes.delexicalize(shape, text) or "", ()))
        removed = [old for old in contents.of_shape(shape.key) if old in same or (old.pattern, old.values) in replaced]
        return Change(tuple(entry.sealed(self.generator.fingerprints) for entry in added), tuple(removed))

    def _demand_an_answer(self, mr: MR, shape: Shape, entries: list[Entry]) -> None:
        """The template is the last resort, so an approved text must stand in wherever it is rejected."""
        template, relexicalize = self.domain.template(mr), self.domain.shapes.relexicalize
        entries = [entry for entry in entries if applies(entry, values_of(shape))]
        barring = [e for e in entries if e.status == "rejected" and relexicalize(shape, e.pattern) == template]
        approved = [entry for entry in entries if entry.status == "approved" and not self.why_stale(entry)]
        if barring and not approved:
            raise fault("needs-replacement", "a rejected template needs an approved text to replace it")
        if any(not entry.values for entry in barring) and all(entry.values for entry in approved):
            hint = "write each value just as the MR gives it"
            raise fault("needs-replacement", "the template's replacement would not hold for other values", hint=hint)

    def _write(self, decide: Callable[[Contents], Change]) -> Change:
        if not self._file:
            raise fault("cannot-write", "this generator was made without a path, so it has no phrasebook file")
        change = rewrite(Path(self._file), decide)
        self._stamp = (0, 0, -1)  # two writes within one tick of the clock could otherwise look alike
        return change
