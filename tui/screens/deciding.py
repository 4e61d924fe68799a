"""The keys that change the phrasebook or the spec."""

from functools import partial
from pathlib import Path

from textual.content import Content

from ...dsl.diagnostics import NlgcError, fault
from ...dsl.mr import MR
from ..marking import BAD, GOOD, WARN, counted, line, marked, plain, problem_notes
from ..state.offers import Offer
from ..state.review import Sheet
from .desk import Desk
from .dialogs import Ask, Picker

_EDITING = "Edit", "Keep the values as written, and it will serve other values too."
_REPLACING = "Replace", "The template is the last resort. Write what should be said instead."


class Deciding(Desk):
    def _chosen(self) -> tuple[Sheet, Offer]:
        review = self.review
        if not review.sheet or not review.offer:
            raise fault("no-text", "this MR is invalid" if review.sheet else "no MR is chosen")
        review.point_at(review.cursor)
        return review.sheet, review.offer

    def action_approve(self) -> None:
        with self.attempt("Not approved"):
            sheet, offer = self._chosen()
            if offer.status == "approved" and offer.entry and not offer.entry.values and not offer.doubt:
                self.tell("This text is approved already.", WARN)
            else:
                self._consider(sheet, None, offer.text)

    def _consider(self, sheet: Sheet, rejected: str | None, text: str) -> None:
        """Approves a text that passes the checks, and asks about any other. `rejected` is the text that it replaces."""
        preview = self.review.runtime.phrasebook.preview(sheet.mr, text)
        if not preview.overrides:
            return self._approve(sheet, rejected, text, extend=False)

        def approve(extend: bool) -> None:
            with self.attempt("Not approved"):
                self._approve(sheet, rejected, text, extend)

        edit = plain("Edit it first"), partial(self._edit, sheet, rejected, text)
        own = [] if preview.needs_extension else [(plain("Approve it for these values only"), partial(approve, False))]
        sentences = Content("\n").join(line(f"• {other.text}") for other in preview.others)
        extend = plain("They are all true: approve it for every MR of this shape"), partial(approve, True)
        second = partial(Picker, "With other values, it would say", [edit, *own, extend], text=sentences)
        see = [(plain("See it with other values, to approve it for all"), lambda: self.app.push_screen(second()))]
        title = f"This text fails a check: {', '.join(preview.overrides)}"
        self.app.call_later(self.app.push_screen, Picker(title, [edit, *own, *(see if preview.others else [])]))
        return None

    def _approve(self, sheet: Sheet, rejected: str | None, text: str, extend: bool) -> None:
        change = self.review.decisions.approve(sheet.sighting, text, extend, rejected)
        entry, verb = next(e for e in change.added if e.status == "approved"), "Replaced" if rejected else "Approved"
        item, against = (
            self.review.worklist.items.get(sheet.sighting.key),
            " against the checks" * bool(entry.overrides),
        )
        if set(change.added) == set(change.removed):
            self.tell("This text is approved already.", WARN)
        elif entry.values:
            self.tell(f"{verb}{against} for these values only. u undoes.", WARN)
        else:
            reach = f"for this shape ({counted(len(item.sightings) if item else 1, 'MR')} here)"
            self.tell(f"{verb}{against} {reach}. n goes on, u undoes.", WARN if against else GOOD)
        self.review.point_at_text(text)
        self.update()

    def action_reject(self) -> None:
        with self.attempt("Not rejected"):
            sheet, offer = self._chosen()
            try:
                self.review.decisions.reject(sheet.sighting, offer.text)
            except NlgcError as error:
                if error.diagnostics[0].code != "needs-replacement":
                    raise
                self._edit(sheet, offer.text, offer.text)
            else:
                self.tell("Rejected: this wording will not be used again. u undoes.")

    def action_edit(self) -> None:
        with self.attempt("Nothing to edit"):
            sheet, offer = self._chosen()
            self._edit(sheet, None, offer.text)

    def _edit(self, sheet: Sheet, rejected: str | None, text: str) -> None:
        title, advice = _REPLACING if rejected else _EDITING
        accept, check = partial(self._consider, sheet, rejected), partial(self._checked, sheet.mr)
        self.app.push_screen(Ask(title, advice, accept, check, text, "approves"))

    def action_comment(self) -> None:
        with self.attempt("No comment"):
            sheet, offer = self._chosen()
            if not offer.entry or offer.entry.status == "checked":
                raise fault("no-decision", "this text is neither approved nor rejected")

            def comment(text: str) -> None:
                self.review.decisions.comment(sheet.sighting, offer.text, text)
                self.update()

            self.app.push_screen(
                Ask("Comment", "Why was this decided?", comment, start=offer.entry.comment, verb="saves")
            )

    def _checked(self, mr: MR, text: str) -> Content:
        verdict = self.review.runtime.judge.verify(mr, text)
        if verdict.ok:
            outcome = plain("✓ Passes every check.", f"bold {GOOD}")
        else:
            outcome = plain("✗ Fails the checks. You will be asked before they are overridden.", f"bold {BAD}")
        return Content("\n").join([marked(text, verdict), outcome, *problem_notes(verdict, 6)])

    def action_withdraw(self) -> None:
        with self.attempt("Nothing withdrawn"):
            sheet, offer = self._chosen()
            if offer.status not in ("approved", "rejected") and not offer.stale:
                raise fault("no-decision", "this text is neither approved nor rejected")
            self.review.decisions.withdraw(sheet.sighting, offer.text)
            self.tell("The decision on this text is withdrawn. u undoes.")

    def action_undo(self) -> None:
        with self.attempt("Not undone"):
            step = self.review.decisions.undo()
            self.review.worklist.reveal(step.sighting)
            self.review.point_at_text(step.text)
            self.tell(f"Undid the {step.name}.")

    def action_save_example(self) -> None:
        with self.attempt("No example saved"):
            sheet, offer = self._chosen()
            if offer.status == "rejected" or not (offer.verdict.ok or offer.status == "approved"):
                raise fault("bad-example", "the model would learn from a text that is rejected or fails the checks")
            self.review.decisions.save_example(sheet.sighting, offer.text)
            self.tell(f"Saved as an example at the end of {self.review.options.spec.name}. u undoes.")

    def action_save_test(self) -> None:
        with self.attempt("No test saved"):
            sheet, offer = self._chosen()
            accepts = offer.status == "approved" or (offer.verdict.ok and offer.status != "rejected")
            self.review.decisions.save_test(sheet.sighting, offer.text, "accept" if accepts else "reject")
            saved = f"Saved as a test: the checks must {'accept' if accepts else 'reject'} this text."
            if accepts == offer.verdict.ok:
                self.tell(f"{saved} u undoes.")
            else:
                self.tell(f"{saved} It fails until the spec is mended.", WARN)

    def action_export(self) -> None:
        def export(name: str) -> None:
            count = self.review.decisions.export(Path(name).expanduser())
            self.tell(f"Exported {counted(count, 'decision')} to {name}.")

        advice = "The name of a new file, ending in .csv or .jsonl."
        start = f"{self.review.runtime.bundle.domain}.decisions.csv"
        self.app.push_screen(Ask("Export decisions", advice, export, start=start, verb="writes"))
