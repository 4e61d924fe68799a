"""All that a text's words are checked for: the compiled rules, then the learned checks."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..compiler.domain import Domain
from ..compiler.verdicts import Verdict
from ..dsl.mr import MR

if TYPE_CHECKING:
    from .learned.checks import LearnedChecks


class Judge:
    """With `spec`, the path of a spec or bundle, it uses what was trained beside the spec's student."""

    def __init__(self, domain: Domain, spec: Path | None = None) -> None:
        self.domain, self.spec = domain, spec

    def verify(self, mr: MR, text: str) -> Verdict:
        verdict = self.domain.checker.check(mr, text)
        return verdict._replace(problems=self.learned.problems(mr, text)) if verdict.ok else verdict

    def load(self) -> None:
        """Builds now what would else be built for the first text."""
        _ = self.learned.act_classifier, self.learned.acceptability_classifier

    @property
    def skipped(self) -> dict[str, str]:
        """The learned checks that have nothing to learn from, each with the reason."""
        return self.learned.skipped

    @cached_property
    def learned(self) -> "LearnedChecks":
        from .learned.checks import LearnedChecks

        return LearnedChecks(self.domain, self.spec)
