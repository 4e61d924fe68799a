"""Turns a reviewer's verdict on one sentence into entries that are safe for every MR they will serve."""

import re
from typing import TYPE_CHECKING

from ...compiler.checks.checker import MAX_TEXT_CHARACTERS
from ...compiler.patterns import Filler, escape, fill, placeholders_of
from ...dsl.diagnostics import fault
from ...dsl.mr import MR
from ..policies import Policies
from .entries import Entry

if TYPE_CHECKING:
    from ..judge import Judge

_WORD = re.compile(r"[^\W_]{2,}")
_SHORTEST_HIDDEN = 4  # a shorter value turns up inside other words by chance


class Sentence:
    """`known` is the pattern of an entry that reads as `text`, which is surer than one found in the text."""

    def __init__(self, judge: "Judge", mr: MR, text: str, known: str | None = None) -> None:
        _refuse_unfit(text)
        self.judge, self.shapes, self.text = judge, judge.domain.shapes, text
        self.shape, self.verdict = self.shapes.of(mr), judge.verify(mr, text)
        self.pattern, self.holds = (known, True) if known else self._delexicalized()
        policies = Policies(judge.domain.bundle)
        self.secrets = policies.secrets(mr)
        self.hidden = {name for name, b in self.shape.bindings.items() if any(b.slot is s for s, _ in self.secrets)}
        self.values = tuple(sorted((n, str(b.value)) for n, b in self.shape.bindings.items() if n not in self.hidden))
        # False where the text words a value in its own way, as "three" for 3.
        self.reads_back = self.shapes.relexicalize(self.shape, self.pattern) == text
        if policies.has_secret_in_key(mr) or self._shows_a_secret() or (self.hidden and self._adds_a_derived_word()):
            raise _sensitive()

    def _delexicalized(self) -> tuple[str, bool]:
        pattern, holds = self.shapes.delexicalize_partly(self.shape, self.text)
        return pattern, holds and not self._adds_a_derived_word()

    def _adds_a_derived_word(self) -> bool:
        """A number or day that the MR lacks, as in "45 °F (7 °C)", was most likely worked out from a value."""
        key, derived = self.judge.domain.checker.tokenizer.key, self.judge.domain.checker.lexicon.derived
        added = [
            self.text[slice(*found.span)] for found in self.verdict.problems if found.kind in ("addition", "value")
        ]
        return any(word in derived or any(map(str.isdigit, word)) for word in key(" ".join(added)).split())

    def _shows_a_secret(self) -> bool:
        names = {slot.name.rpartition(".")[2] for slot, _ in self.secrets}
        wordings = [value for _, value in self.secrets if isinstance(value, str)]
        filler = self.judge.domain.values.filler
        wordings += [filler(slot, value).text for slot, value in self.secrets if slot.form and isinstance(value, str)]
        wordings += [self.text[slice(*mention.span)] for mention in self.verdict.mentions if mention.slot in names]
        blanks = dict.fromkeys(placeholders_of(self.pattern), Filler(" "))
        literal = fill(self.pattern, blanks, self.judge.domain.language).casefold()
        # So does a part of one, such as a first name, unless every answer of this shape could have that word.
        common = self.judge.domain.template(self.shapes.with_stand_ins(self.shape).lexicalized).casefold()
        function = self.judge.domain.checker.tokenizer.function
        parts = set(_WORD.findall(" ".join(wordings).casefold())) - set(_WORD.findall(common)) - function
        return any(_contains(literal, text.casefold()) for text in wordings) or not parts.isdisjoint(
            _WORD.findall(literal)
        )

    def rejection(self) -> list[Entry]:
        if not self.reads_back and not self.secrets:
            return [Entry(self.shape.key, escape(self.text), "rejected", self.values)]
        return [Entry(self.shape.key, self.pattern, "rejected", () if self.holds else self.values)]

    def approval(self) -> list[Entry]:
        if not self.holds and self.hidden - {*placeholders_of(self.pattern)}:
            raise _sensitive()
        kinds = {problem.kind for problem in self.verdict.problems}
        own = self.pattern if self.reads_back or self.secrets else escape(self.text)
        exact = Entry(self.shape.key, own, "approved", self.values, tuple(sorted(kinds)))
        if not self.holds or not self.shape.bindings:
            return [exact]
        shown = self.shapes.with_stand_ins(self.shape)
        verdict = self.judge.verify(shown.lexicalized, self.shapes.relexicalize(shown, self.pattern))
        kinds |= {problem.kind for problem in verdict.problems}
        general = Entry(self.shape.key, self.pattern, "approved", (), tuple(sorted(kinds)))
        return [general] if own == self.pattern else [general, exact]


def _refuse_unfit(text: str) -> None:
    if not text:
        raise fault("empty-text", "the text is empty")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise fault("too-large", f"a stored text can have at most {MAX_TEXT_CHARACTERS:,} characters")
    if re.search("[\ud800-\udfff]", text):
        raise fault("bad-value", "the text is not valid Unicode")


def _sensitive() -> Exception:
    hint = (
        "say each sensitive value once, as the template does, and add no number or day of your own; "
        "use an MR whose values differ; a sensitive yes or no is always left to the template"
    )
    return fault("sensitive-value", "this text can't be stored without giving away a sensitive value", hint=hint)


def _contains(text: str, wording: str) -> bool:
    if re.search(rf"(?<!\w){re.escape(wording)}(?!\w)", text):
        return True
    return len(bare := re.sub(r"\W", "", wording)) >= _SHORTEST_HIDDEN and bare in re.sub(r"\W", "", text)
