"""All the checks that a text must pass: the compiled rules, then the learned ones."""

from functools import cached_property

from ..compiler.checks import Verdict
from ..compiler.domain import Domain
from ..dsl.mr import MR, acts_of
from .scorers.acts import ActClassifier, fit_act_classifier, masked


class Judge:
    def __init__(self, domain: Domain) -> None:
        self.domain = domain

    def verify(self, mr: MR, text: str) -> Verdict:
        return self.domain.checker.check(mr, text)

    @cached_property
    def act_classifier(self) -> ActClassifier | None:
        return fit_act_classifier(self.domain)

    @property
    def skipped(self) -> dict[str, str]:
        """The learned checks that have nothing to learn from, each with the reason."""
        return {} if self.act_classifier else {"act classifier": "the examples show fewer than two classes of act"}

    def act_scores(self, mr: MR, text: str, verdict: Verdict) -> tuple[float, float]:
        """The probability of the MR's act, and the text's class as `ranking.ACT_CLASS` counts it."""
        wanted = min(self.domain.checker.classes_of(mr))
        if len(acts_of(mr)) > 1 or not self.act_classifier or wanted not in self.act_classifier.classes:
            cued = float(all(problem.kind != "act" for problem in verdict.problems))
            return cued, cued
        probabilities = self.act_classifier.probabilities(masked(self.domain, mr, text))
        return probabilities[wanted], float(probabilities[wanted] == max(probabilities.values()))
