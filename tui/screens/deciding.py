"""The keys that change the phrasebook or the spec."""

import os
from functools import partial
from pathlib import Path

from textual.content import Content

from ...dsl.diagnostics import NlgcError, fault
from ...dsl.mr import MR
from ..marking import BAD, GOOD, WARN, counted, line, marked, plain, problem_notes
from ..state.additions import case_statement, example_statement
from ..state.responses import Response
from ..state.review import Details
from .dialogs import Ask, Picker
from .layout import LayoutScreen

_EDITING = "Edit", "Keep the values as written, and it will serve other values too."
_REPLACING = "Replace", "The template is the last resort. Write what should be said instead."


class Deciding(LayoutScreen):
    def _chosen(self) -> tuple[Details, Response]:
        review = self.review
        if not review.details or not review.response:
            raise fault("no-text", "this MR is invalid" if review.details else "no MR is chosen")
        review.point_at(review.cursor)
        return review.details, review.response

    def action_approve(self) -> None:
        details, response = self._chosen()
        if response.status == "approved" and response.entry and not response.entry.values and not response.doubt:
            self.tell("This text is approved already.", WARN)
        else:
            self._consider(details, None, response.text)

    def _consider(self, details: Details, rejected: str | None, text: str) -> None:
        """Approves a text that passes the checks, and asks about any other. `rejected` is the text that it replaces."""
        preview = self.review.runtime.phrasebook.preview(details.mr, text)
        if not preview.overrides:
            return self._approve(details, rejected, text, extend=False)

        def approve(extend: bool) -> None:
            with self.attempt("Not approved"):
                self._approve(details, rejected, text, extend)

        edit = plain("Edit it first"), partial(self._edit, details, rejected, text)
        own = [] if preview.needs_extension else [(plain("Approve it for these values only"), partial(approve, False))]
        sentences = Content("\n").join(line(f"• {other.text}") for other in preview.others)
        extend = plain("They are all true: approve it for every MR of this shape"), partial(approve, True)
        second = partial(Picker, "With other values, it would say", [edit, *own, extend], text=sentences)
        see = [(plain("See it with other values, to approve it for all"), lambda: self.app.push_screen(second()))]
        title = f"This text fails a check: {', '.join(preview.overrides)}"
        self.app.call_later(self.app.push_screen, Picker(title, [edit, *own, *(see if preview.others else [])]))
        return None

    def _approve(self, details: Details, rejected: str | None, text: str, extend: bool) -> None:
        book = self.review.runtime.phrasebook
        if rejected is None:
            change = book.approve(details.item.mr, text, extend=extend)
        else:
            change = book.reject(details.item.mr, rejected, text, extend=extend)
        self.review.decisions.record("rejection" if rejected else "approval", details.item, rejected or text, change)
        entry, verb = next(e for e in change.added if e.status == "approved"), "Replaced" if rejected else "Approved"
        group = self.review.worklist.groups.get(details.item.key)
        against = " against the checks" * bool(entry.overrides)
        if set(change.added) == set(change.removed):
            self.tell("This text is approved already.", WARN)
        elif entry.values:
            self.tell(f"{verb}{against} for these values only. u undoes.", WARN)
        else:
            reach = f"for this shape ({counted(len(group.items) if group else 1, 'MR')} here)"
            self.tell(f"{verb}{against} {reach}. n goes on, u undoes.", WARN if against else GOOD)
        self.review.point_at_text(text)
        self.update()

    def action_reject(self) -> None:
        details, response = self._chosen()
        try:
            change = self.review.runtime.phrasebook.reject(details.item.mr, response.text)
        except NlgcError as error:
            if error.diagnostics[0].code != "needs-replacement":
                raise
            self._edit(details, response.text, response.text)
        else:
            self.review.decisions.record("rejection", details.item, response.text, change)
            self.tell("Rejected: this wording will not be used again. u undoes.")

    def action_edit(self) -> None:
        details, response = self._chosen()
        self._edit(details, None, response.text)

    def _edit(self, details: Details, rejected: str | None, text: str) -> None:
        title, advice = _REPLACING if rejected else _EDITING
        accept, check = partial(self._consider, details, rejected), partial(self._checked, details.mr)
        self.app.push_screen(Ask(title, advice, accept, check, text, "approves"))

    def action_comment(self) -> None:
        details, response = self._chosen()
        if not response.entry or response.entry.status == "checked":
            raise fault("no-decision", "this text is neither approved nor rejected")

        def comment(text: str) -> None:
            change = self.review.runtime.phrasebook.comment(details.item.mr, response.text, text)
            self.review.decisions.record("comment", details.item, response.text, change)
            self.update()

        start = response.entry.comment
        self.app.push_screen(Ask("Comment", "Why was this decided?", comment, start=start, verb="saves"))

    def _checked(self, mr: MR, text: str) -> Content:
        verdict = self.review.runtime.judge.verify(mr, text)
        if verdict.ok:
            outcome = plain("✓ Passes every check.", f"bold {GOOD}")
        else:
            outcome = plain("✗ Fails the checks. You will be asked before they are overridden.", f"bold {BAD}")
        return Content("\n").join([marked(text, verdict), outcome, *problem_notes(verdict, 6)])

    def action_withdraw(self) -> None:
        details, response = self._chosen()
        if response.status not in ("approved", "rejected") and not response.stale:
            raise fault("no-decision", "this text is neither approved nor rejected")
        change = self.review.runtime.phrasebook.withdraw(details.item.mr, response.text)
        self.review.decisions.record("withdrawal", details.item, response.text, change)
        self.tell("The decision on this text is withdrawn. u undoes.")

    def action_undo(self) -> None:
        step = self.review.decisions.undo()
        self.review.worklist.reveal(step.item)
        self.review.point_at_text(step.text)
        self.tell(f"Undid the {step.name}.")

    def action_save_example(self) -> None:
        details, response = self._chosen()
        if response.status == "rejected" or not (response.verdict.ok or response.status == "approved"):
            raise fault("bad-example", "the model would learn from a text that is rejected or fails the checks")
        statement = example_statement(self.review.runtime.domain, details.mr, response.text)
        self.review.decisions.add_to_spec("example", details.item, response.text, statement)
        self.tell(f"Saved as an example at the end of {self.review.options.spec.name}. u undoes.")

    def action_save_test(self) -> None:
        details, response = self._chosen()
        accepts = response.status == "approved" or (response.verdict.ok and response.status != "rejected")
        verdict = "accept" if accepts else "reject"
        statement = case_statement(self.review.runtime.domain, details.mr, response.text, verdict)
        self.review.decisions.add_to_spec("test", details.item, response.text, statement)
        saved = f"Saved as a test: the checks must {verdict} this text."
        if accepts == response.verdict.ok:
            self.tell(f"{saved} u undoes.")
        else:
            self.tell(f"{saved} It fails until the spec is mended.", WARN)

    def action_export(self) -> None:
        def export(name: str) -> None:
            if os.path.exists(path := Path(name).expanduser()):
                raise fault("cannot-write", f"`{path}` exists already", hint="choose another name")
            count = self.review.runtime.phrasebook.export(path)
            self.tell(f"Exported {counted(count, 'decision')} to {name}.")

        advice = "The name of a new file, ending in .csv or .jsonl."
        start = f"{self.review.runtime.bundle.domain}.decisions.csv"
        self.app.push_screen(Ask("Export decisions", advice, export, start=start, verb="writes"))
