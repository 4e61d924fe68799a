"""A phrasebook as reviewers use it: their decisions go in here."""

import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...compiler.meaning.shapes import Shape
from ...dsl.diagnostics import fault
from ...dsl.mr import MR, write_mr
from ...dsl.notations import MRInput
from .contents import Contents
from .entries import Change, Entry
from .file import PhrasebookFile
from .staleness import Staleness

if TYPE_CHECKING:
    from .decisions import Sentence


class Variant(NamedTuple):
    mr: str
    text: str


class Preview(NamedTuple):
    """What approving a text would mean."""

    overrides: tuple[str, ...]  # the kinds of problem that it has, with its own values or with others
    others: list[Variant]  # what it would say of far-apart values, if it were extended
    needs_extension: bool  # it can't be kept to its own values, because some are sensitive


class Phrasebook:
    """Each write is on disk when it returns. One that raises has changed nothing.

    `by` names the reviewer. It defaults to the variable NLGC_REVIEWER, and then to the user's login name.
    """

    def __init__(self, file: PhrasebookFile, staleness: Staleness) -> None:
        self.path = file.path
        self._file, self._staleness, self._domain = file, staleness, staleness.domain

    def entries(self, mr: MRInput | None = None) -> list[Entry]:
        """Returns those of the MR's shape, or all. Stale ones are among them."""
        if mr is None:
            return [entry for _, entry in self._file.refresh().numbered()]
        shape = self._domain.shapes.of(self._domain.read(mr))
        return [entry for entry in self._file.refresh().of_shape(shape.key) if entry.has_outcomes(shape)]

    def preview(self, mr: MRInput, text: str) -> Preview:
        """Writes nothing. Raises `NlgcError` for a text that can't be approved."""
        sentence = self._sentence(self._domain.read(mr), text.strip(), self._file.refresh())
        sentence.approval(extend=True)
        others = [Variant(write_mr(shape.lexicalized), other) for shape, other in sentence.with_other_values]
        return Preview(sentence.overrides, others, bool(sentence.hidden and sentence.overrides))

    def approve(self, mr: MRInput, text: str, *, extend: bool = False, by: str = "", comment: str = "") -> Change:
        """Serves `text` for every MR of this shape; if it fails a check, for these values only, unless extended."""
        return self._decide(mr, None, text, extend, by, comment)

    def reject(
        self,
        mr: MRInput,
        text: str,
        replacement: str | None = None,
        *,
        extend: bool = False,
        by: str = "",
        comment: str = "",
    ) -> Change:
        """Bars `text` from every source. The template's answer can only be rejected for a replacement."""
        if replacement is not None and replacement.strip() == text.strip():
            raise fault("needs-replacement", "the replacement is the rejected text itself")
        return self._decide(mr, text, replacement, extend, by, comment)

    def withdraw(self, mr: MRInput, text: str, *, by: str = "") -> Change:
        """Takes back whatever is stored of `text`."""
        checked, text = self._domain.read(mr), text.strip()
        shape = self._domain.shapes.of(checked)
        general = self._domain.delexicalize(shape, text)

        def withdrawn(contents: Contents) -> Change:
            stored = [entry for entry in contents.of_shape(shape.key) if entry.fits(shape)]
            gone = [e for e in stored if self._text_of(shape, e) == text or (e.pattern, e.values) == (general, ())]
            self._demand_an_answer(checked, shape, [entry for entry in stored if entry not in gone])
            return _change([], gone, by)

        return self._file.rewrite(withdrawn)

    def comment(self, mr: MRInput, text: str, comment: str) -> Change:
        """Sets the comment of the decision on `text`."""
        checked, text = self._domain.read(mr), text.strip()

        def commented(contents: Contents) -> Change:
            sentence = self._sentence(checked, text, contents, comment)
            if not (
                old := [
                    entry for entry in self._reading_as(sentence.shape, text, contents) if entry.status != "checked"
                ]
            ):
                raise fault("no-decision", "this text is neither approved nor rejected")
            return Change(tuple(entry._replace(comment=comment) for entry in old), tuple(old))

        return self._file.rewrite(commented)

    def undo(self, change: Change) -> Change:
        return self._file.rewrite(lambda _: Change(change.removed, change.added))

    def export(self, path: str | Path) -> int:
        """Writes the approvals and rejections to a .csv or .jsonl file, and returns their number."""
        from .export import export_decisions

        return export_decisions(self.entries(), Path(path))

    def _decide(
        self, mr: MRInput, rejected: str | None, approved: str | None, extend: bool, by: str, comment: str
    ) -> Change:
        checked = self._domain.read(mr)
        shape, template = self._domain.shapes.of(checked), self._domain.template(checked)

        def decided(contents: Contents) -> Change:
            stored, new, texts = (
                contents.of_shape(shape.key),
                [],
                [t.strip() for t in (rejected, approved) if t is not None],
            )
            is_narrow = False
            if approved is not None:
                sentence = self._sentence(checked, texts[-1], contents, comment)
                extended = any(
                    e.at and e.overrides and not e.values for e in self._reading_as(shape, texts[-1], contents)
                )
                new = sentence.approval(extend or extended)
                is_narrow = sentence.holds and all(entry.values for entry in new)
            if rejected is not None:  # the template goes on answering the values that its replacement does not reach
                new[:0] = self._sentence(checked, texts[0], contents, comment).rejection(
                    is_narrow and texts[0] == template
                )
            elif extend and not new[0].values:  # and gives way for all values once that is extended
                barred = [e for e in self._reading_as(shape, template, contents) if e.status == "rejected" and e.values]
                if barred and template not in texts:
                    new, texts = new + self._sentence(checked, template, contents).rejection(), [*texts, template]
            same = {(entry.pattern, entry.values) for entry in new}
            old = [
                e
                for e in stored
                if e.fits(shape) and (self._text_of(shape, e) in texts or (e.pattern, e.values) in same)
            ]
            new = [self._signed(entry, old, by, comment) for entry in new]
            if rejected is not None:
                self._demand_an_answer(checked, shape, [e for e in stored if e.fits(shape) and e not in old] + new)
            return _change(new, old, by)

        return self._file.rewrite(decided)

    def _signed(self, entry: Entry, old: list[Entry], by: str, comment: str) -> Entry:
        """A decision that stands already keeps its reviewer and time."""
        signed = next((e for e in old if e.at and e[:6] == entry[:6]), entry._replace(by=_reviewer(by), at=_now()))
        return signed._replace(comment=comment or signed.comment, judged=entry.judged).sealed(
            self._staleness.fingerprints
        )

    def _sentence(self, mr: MR, text: str, contents: Contents, comment: str = "") -> "Sentence":
        from .decisions import Sentence, refuse_unfit

        same = self._reading_as(self._domain.shapes.of(mr), text, contents)
        known = next(
            (entry.pattern for entry in same if not entry.values and not self._staleness.why_stale(entry)), None
        )
        sentence = Sentence(self._staleness.judge, mr, text, known)
        if comment and (refuse_unfit(comment) or sentence.shows_a_secret(comment)):
            raise fault("sensitive-value", "this comment would give away a sensitive value")
        return sentence

    def _text_of(self, shape: Shape, entry: Entry) -> str:
        return self._domain.shapes.relexicalize(shape, entry.pattern)

    def _reading_as(self, shape: Shape, text: str, contents: Contents) -> list[Entry]:
        return [e for e in contents.of_shape(shape.key) if e.fits(shape) and self._text_of(shape, e) == text]

    def _demand_an_answer(self, mr: MR, shape: Shape, entries: list[Entry]) -> None:
        """The template is the last resort, so an approved text must stand in wherever it is rejected."""
        template = self._domain.template(mr)
        barring = [e for e in entries if e.status == "rejected" and self._text_of(shape, e) == template]
        approved = [entry for entry in entries if entry.status == "approved" and self._staleness.serves(entry, shape)]
        if barring and not approved:
            raise fault("needs-replacement", "a rejected template needs an approved text to replace it")
        if any(not entry.values for entry in barring) and all(entry.values for entry in approved):
            hint = "write each value just as the MR gives it"
            raise fault("needs-replacement", "the template's replacement would not hold for other values", hint=hint)


def _change(new: list[Entry], old: list[Entry], by: str) -> Change:
    """A decision that goes leaves a withdrawal, so that no merge can bring it back.

    A rejection that gives way to an approval leaves none: where a merge keeps both, the rejection outweighs.
    """
    gone = [entry for entry in old if entry.status != "checked" and entry.mark not in {kept.mark for kept in new}]
    approved = {(entry.pattern, entry.values) for entry in new if entry.status == "approved"}
    gone = [entry for entry in gone if entry.status != "rejected" or (entry.pattern, entry.values) not in approved]
    withdrawals = [Entry(entry.key, entry.mark, "withdrawn", by=_reviewer(by), at=_now()) for entry in gone]
    return Change((*new, *withdrawals), tuple(old))


def _reviewer(name: str) -> str:
    from getpass import getuser

    with suppress(KeyError, OSError):  # a container's user may have no name
        name = name or os.environ.get("NLGC_REVIEWER") or getuser()
    return name[:200].encode(errors="replace").decode()


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
