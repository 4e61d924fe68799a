"""Turns a reviewer's verdict on one sentence into entries that are safe for every MR they will serve."""

import re
from functools import cached_property

from ...compiler.checks.checker import MAX_TEXT_CHARACTERS
from ...compiler.meaning.secrets import find_leaks
from ...compiler.meaning.shapes import Shape
from ...compiler.meaning.values import secrets_of
from ...compiler.spec.patterns import Filler, escape, fill, placeholders_of
from ...dsl.diagnostics import NlgcError, fault
from ...dsl.mr import MR
from ..judge import Judge
from .entries import Entry, Status
from .staleness import changes_verbatim


class Sentence:
    """`known` is the pattern of an entry that reads as `text`, which is surer than one found in the text."""

    def __init__(self, judge: Judge, mr: MR, text: str, known: str | None = None) -> None:
        refuse_unfit(text)
        self.judge, self.domain, self.mr, self.text = judge, judge.domain, mr, text
        self.shape, self.verdict = self.domain.shapes.of(mr), judge.verify(mr, text)
        self.pattern, self.holds = (known, True) if known else self.domain.delexicalize_partly(self.shape, text)
        self.holds = bool(known) or (self.holds and not self._adds_a_derived_word())
        self.hidden = {name for name, binding in self.shape.bindings.items() if binding.hidden}
        self.values = tuple(sorted((n, str(value)) for n, value in self.shape.values.items() if n not in self.hidden))
        # False where the text words a value in its own way, as "three" for 3.
        self.reads_back = self.domain.shapes.relexicalize(self.shape, self.pattern) == text
        literal = fill(self.pattern, dict.fromkeys(self.shape.bindings, Filler(" ")), self.domain.language)
        if self.shape.revealing or self.shows_a_secret(literal) or (self.hidden and self._adds_a_derived_word()):
            raise _sensitive()

    def _adds_a_derived_word(self) -> bool:
        """A number or day that the MR lacks, as in "45 °F (7 °C)", was most likely worked out from a value."""
        key, derived = self.domain.checker.tokenizer.key, self.domain.checker.lexicon.derived
        problems = self.domain.checker.check(self.mr, self.text).problems
        added = [self.text[slice(*problem.span)] for problem in problems if problem.kind in ("addition", "value")]
        return any(word in derived or any(map(str.isdigit, word)) for word in key(" ".join(added)).split())

    def shows_a_secret(self, text: str) -> bool:
        if not (secrets := secrets_of(self.domain.bundle, self.mr) if self.shape.sensitive else []):
            return False
        names = {slot.name.rpartition(".")[2] for slot, _ in secrets}
        wordings = [value for _, value in secrets] + [self.shape.bindings[name].text for name in self.hidden]
        wordings += [self.text[slice(*mention.span)] for mention in self.verdict.mentions if mention.slot in names]
        common = self.domain.template(self.domain.stand_ins.of(self.shape).lexicalized)
        whole = [wording for wording in wordings if re.search(rf"(?i)(?<!\w){re.escape(wording)}(?!\w)", text)]
        return bool(whole or find_leaks(text, wordings, [common, *self.domain.checker.tokenizer.function]))

    @cached_property
    def with_other_values(self) -> list[tuple[Shape, str]]:
        """The sentence as it would be served for far-apart values. Empty if it could serve no others."""
        if not self.holds and not self.hidden:
            return []
        pattern, kept = self.pattern, {name: self.shape.bindings[name] for name, _ in self.values if not self.holds}
        others = [
            other._replace(bindings=other.bindings | kept) for other in self.domain.stand_ins.far_apart(self.shape)
        ]
        return [(other, self.domain.shapes.relexicalize(other, pattern)) for other in others]

    @cached_property
    def overrides(self) -> tuple[str, ...]:
        """The kinds of problem that the checks find, with these values or with others that it could serve."""
        verdicts, usual = [self.verdict], self.domain.stand_ins.of(self.shape)
        verdicts += [self.judge.verify(other.lexicalized, text) for other, text in self.with_other_values]
        if self.holds:
            verdicts.append(self.judge.verify(usual.lexicalized, self.domain.shapes.relexicalize(usual, self.pattern)))
        return tuple(sorted({problem.kind for verdict in verdicts for problem in verdict.problems}))

    def rejection(self, these_values_only: bool = False) -> list[Entry]:
        if not self.reads_back and not self.shape.sensitive:
            return [self._entry(escape(self.text), "rejected", True)]
        return [self._entry(self.pattern, "rejected", these_values_only or not self.holds)]

    def approval(self, extend: bool) -> list[Entry]:
        """One that overrides a check holds for its own values only, unless it is extended."""
        if changes_verbatim(self.shape, self.text, self.verdict):
            hint = "keep it word for word, after what it is about; to reword it, edit the spec"
            raise fault("changed-verbatim", "no approval can change or leave out a verbatim text", hint=hint)
        if not self.holds and self.hidden - {*placeholders_of(self.pattern)}:
            raise _sensitive()
        if self.hidden and self.overrides and not extend:
            hint = "see it with other values and extend it to them, or reword it so that it passes"
            message = "this text fails a check, and can't be kept to a sensitive value, which is never stored"
            raise fault("needs-extension", message, hint=hint)
        own = self.pattern if self.reads_back or self.shape.sensitive else escape(self.text)
        kinds = self.overrides if self.hidden else tuple(sorted({problem.kind for problem in self.verdict.problems}))
        exact = self._entry(own, "approved", True, kinds)
        if not self.holds or not self.shape.bindings or (self.overrides and not extend):
            return [exact]
        general = self._entry(self.pattern, "approved", False, self.overrides)
        return [general] if own == self.pattern else [general, exact]

    def _entry(self, pattern: str, status: Status, pinned: bool, overrides: tuple[str, ...] = ()) -> Entry:
        entry = Entry(self.shape.key, pattern, status, self.values if pinned else (), overrides, self.shape.outcomes)
        return entry._replace(judged=self.judge.mark(self.mr, self.text)) if status == "approved" else entry


def refuse_unfit(text: str) -> None:
    if not text:
        raise fault("empty-text", "the text is empty")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise fault("too-large", f"a stored text can have at most {MAX_TEXT_CHARACTERS:,} characters")
    if re.search("[\ud800-\udfff]", text):
        raise fault("bad-value", "the text is not valid Unicode")


def _sensitive() -> NlgcError:
    hint = (
        "say each sensitive value once, as the template does, and add no number or day of your own; "
        "use an MR whose values differ; a sensitive yes or no is always left to the template"
    )
    return fault("sensitive-value", "this text can't be stored without giving away a sensitive value", hint=hint)
