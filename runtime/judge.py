"""All that a text's words are checked for: the compiled rules, the judge's model, and the spec's own classifiers."""

from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ..compiler.domain import Domain
from ..compiler.verdicts import NEW_WORDING, SLOT_ERRORS, Problem, Verdict
from ..dsl.mr import MR
from .extras import require
from .fingerprints import digest

if TYPE_CHECKING:
    from ..compiler.meaning.standins import Shot
    from .judge_model.findings import Bars
    from .learned.checks import LearnedChecks

CAUTION = "caution"  # in place of a rule, for a misgiving

_MODULES = "onnxruntime", "tokenizers", "huggingface_hub"


class Judge:
    """With `spec`, the path of a spec or bundle, it uses what was trained beside the spec's student."""

    def __init__(self, domain: Domain, spec: Path | None = None) -> None:
        self.domain, self.spec = domain, spec

    def verify(self, mr: MR, text: str) -> Verdict:
        """The model reads a text in which the rules find nothing certain. Where it can't, every doubt stands."""
        verdict = self.domain.checker.check(mr, text)
        sure = verdict.without_doubts()
        if self.reads and (sure if self.is_open else verdict).ok:
            verdict = sure._replace(problems=self._findings(mr, text, verdict.problems))
            errors = {problem.slot for problem in verdict.problems if problem.kind in SLOT_ERRORS}
            verdict = verdict._replace(slot_errors=min(len(errors), verdict.slots))
        elif self.reads and self.is_open and not sure.ok:  # a doubt that nobody has settled is no fault to report
            problems = [problem for problem in verdict.problems if not problem.is_doubt or problem.kind in SLOT_ERRORS]
            verdict = verdict._replace(problems=problems)
        return self._with_classifiers(mr, text, verdict)

    def misgiving(self, mr: MR, text: str) -> Problem | None:
        """Returns what is too uncertain in a text that passes, where its writer is known to go wrong often."""
        from .judge_model.findings import CAUTIOUS, FAMILIAR

        doubts, expectation = self.domain.checker.check(mr, text).problems, self.domain.checker.expect(mr)
        bars = FAMILIAR if not doubts and expectation.familiarity(text) == 1 else CAUTIOUS
        found = [one for one in doubts if one.rule not in NEW_WORDING] or self._findings(mr, text, doubts, bars)
        return found[0]._replace(message=f"too uncertain: {found[0].message}", rule=CAUTION) if found else None

    def recall(self, mr: MR, text: str, mark: str) -> Verdict:
        """Returns the verdict on a stored text, without the model. The doubts are settled while `mark` holds."""
        verdict = self.domain.checker.check(mr, text)
        if mark and self.is_open and mark == self.mark(mr, text):
            verdict = verdict.without_doubts()
        return self._with_classifiers(mr, text, verdict)

    def mark(self, mr: MR, text: str) -> str:
        """Returns a digest of what the model is asked: the template's answer, the text, and the values in doubt."""
        if not self.domain.language.is_judged or not (premise := self.domain.premise(mr, text)):
            return ""
        doubts = self.domain.checker.check(premise.mr, premise.text).problems
        slots = sorted({p.slot or "" for p in doubts if p.is_doubt and p.kind in SLOT_ERRORS})
        return digest(premise.template, premise.text, slots, size=5)

    @cached_property
    def reads(self) -> bool:
        """Whether the model is installed, and knows the spec's language."""
        return self.domain.language.is_judged and all(map(find_spec, _MODULES))

    @cached_property
    def is_open(self) -> bool:
        """Whether the model may let new wordings through."""
        return self.domain.language.is_judged and self.domain.bundle.check.vocabulary == "open"

    def demand(self) -> None:
        """Raises `NlgcError` unless it is fit to judge what a model writes."""
        if self.domain.language.is_judged and not self.reads:
            require("judge", "serving a model's text", *_MODULES)

    def load(self) -> None:
        """Builds now what would else be built for the first text."""
        _ = self.learned.act_classifier, self.learned.acceptability_classifier
        if self.reads:
            from .judge_model.findings import shared_model

            shared_model()

    @property
    def skipped(self) -> dict[str, str]:
        """The checks that can't run, each with the reason."""
        is_missing = self.domain.language.is_judged and not self.reads
        reason = "the `judge` extra is not installed, so every new word fails and grammar goes unchecked"
        return ({"judge": reason} if is_missing else {}) | self.learned.skipped

    @cached_property
    def learned(self) -> "LearnedChecks":
        from .learned.checks import LearnedChecks

        return LearnedChecks(self.domain, self.spec)

    def _findings(self, mr: MR, text: str, doubts: list[Problem], bars: "Bars | None" = None) -> list[Problem]:
        if text == self.domain.checker.expect(mr).template:
            return []
        from .judge_model.findings import USUAL, findings

        if not (premise := self.domain.premise(mr, text)):
            return doubts or [Problem("addition", "this gives away part of a sensitive value", (0, len(text)))]
        found = findings(self.domain.checker, premise, mr, text, doubts, bars or USUAL)
        examples = self._examples.get(self.domain.shapes.of(mr).key, ()) if found and not doubts else ()
        return [] if any(self.domain.premise(one.mr, one.text) == premise for one in examples) else found

    def _with_classifiers(self, mr: MR, text: str, verdict: Verdict) -> Verdict:
        return verdict._replace(problems=self.learned.problems(mr, text)) if verdict.ok else verdict

    @cached_property
    def _examples(self) -> "dict[str, list[Shot]]":
        """By shape. The model never refuses the author's own wording."""
        found: dict[str, list[Shot]] = {}
        for example in self.domain.examples:
            found.setdefault(self.domain.shapes.of(example.mr).key, []).append(example)
        return found
