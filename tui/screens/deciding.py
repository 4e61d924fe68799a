"""The keys that change the phrasebook or the spec."""

from functools import partial
from pathlib import Path

from textual.content import Content

from ...dsl.diagnostics import NlgcError, fault
from ...dsl.mr import MR
from ...runtime.phrasebook import Change
from ..marking import BAD, GOOD, WARN, counted, marked, plain, problem_notes, telling_problems
from ..state.offers import Offer
from ..state.review import Sheet
from .desk import Desk
from .dialogs import Ask, Picker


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
            if offer.verdict.ok or offer.origin == "template" or offer.status == "approved":
                self._approve(sheet, offer.text)
                return
            choices = [
                (plain("Edit it first"), self.action_edit),
                (plain("Approve it as it is, against the checks"), partial(self._override, sheet, offer.text)),
            ]
            self.app.push_screen(Picker(f"This text fails a check: {telling_problems(offer.verdict)[0].kind}", choices))

    def _override(self, sheet: Sheet, text: str) -> None:
        with self.attempt("Not approved"):
            self._approve(sheet, text)

    def _approve(self, sheet: Sheet, text: str) -> None:
        self._approved(sheet, text, self.review.decisions.approve(sheet.sighting, text), "Approved")

    def _approved(self, sheet: Sheet, text: str, change: Change, verb: str) -> None:
        entry = next((entry for entry in change.added if entry.status == "approved"), None)
        item = self.review.worklist.items.get(sheet.sighting.key)
        if entry is None or change.added == change.removed:
            self.tell("This text is approved already.", WARN)
        elif entry.values:
            self.tell(f"{verb} for these values only: the text does not spell them all out. u undoes.", WARN)
        else:
            reach = f"for this shape ({counted(len(item.sightings) if item else 1, 'MR')} here)"
            against = " against the checks" * bool(entry.overrides)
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
                self._ask_replacement(sheet, offer.text)
            else:
                self.tell("Rejected: this wording will not be used again. u undoes.")

    def _ask_replacement(self, sheet: Sheet, rejected: str) -> None:
        def replace(text: str) -> None:
            self._approved(sheet, text, self.review.decisions.reject(sheet.sighting, rejected, text), "Replaced")

        advice = "The template is the last resort. Write what should be said instead."
        self.app.push_screen(Ask("Replace", advice, replace, partial(self._checked, sheet.mr), rejected, "approves"))

    def action_edit(self) -> None:
        with self.attempt("Nothing to edit"):
            sheet, offer = self._chosen()
            advice = "Keep the values as written, and it will serve other values too."
            approve, check = partial(self._approve, sheet), partial(self._checked, sheet.mr)
            self.app.push_screen(Ask("Edit", advice, approve, check, offer.text, "approves"))

    def _checked(self, mr: MR, text: str) -> Content:
        verdict = self.review.generator.judge.verify(mr, text)
        if verdict.ok:
            outcome = plain("✓ Passes every check.", f"bold {GOOD}")
        else:
            outcome = plain("✗ Fails the checks. Approving it overrides them, and is recorded so.", f"bold {BAD}")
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
            deed = self.review.decisions.undo()
            self.review.worklist.reveal(deed.sighting)
            self.review.point_at_text(deed.text)
            self.tell(f"Undid the {deed.name}.")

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
        start = f"{self.review.generator.bundle.domain}.decisions.csv"
        self.app.push_screen(Ask("Export decisions", advice, export, start=start, verb="writes"))
