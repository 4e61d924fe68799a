"""Every reason to refuse a text: the rules, the learned checks, reviewers' rejections and the limits of length."""

from collections.abc import Collection, Iterable

from ..compiler.verdicts import Problem, Verdict
from .judge import Judge
from .phrasebook.file import PhrasebookFile
from .phrasebook.rejections import Rejections
from .requests import Request

REJECTED = "a reviewer rejected this text"


class Gate:
    def __init__(self, judge: Judge, phrasebook: PhrasebookFile | None = None) -> None:
        self.judge, self.domain, self._phrasebook = judge, judge.domain, phrasebook or PhrasebookFile()
        self._rejections, self._limits = Rejections(judge.domain, self._phrasebook), judge.domain.bundle.check

    def verdicts(self, request: Request, texts: Iterable[str]) -> list[Verdict]:
        self._phrasebook.refresh()  # a model may have worked on the request for long
        verdicts = []
        for text in texts:
            verdict = self.judge.verify(request.mr, text)
            if self.is_rejected(request, text):
                verdict = verdict.with_problem(Problem("banned", REJECTED, (0, len(text))))
            verdicts.append(verdict)
        return verdicts

    def admits(self, request: Request, text: str, overrides: Collection[str] | None = None) -> bool:
        """Returns whether a stored text, which has passed for the request's shape, also passes with its values.

        An approved text comes with the kinds of problem that its approval `overrides`.
        """
        characters, words = self._limits.max_characters, self._limits.max_words
        is_long = (characters and len(text) > characters) or (words and len(text.split()) > words)
        if is_long and "length" not in (overrides or ()):
            return False
        # Where two slots have the same value, a text that was clear with others may not show which one it means.
        bindings = request.shape.bindings
        if len({binding.text for binding in bindings.values()}) < len(bindings):
            problems = self.domain.checker.check(request.mr, text).problems
            if any(problem.kind not in (overrides or ()) for problem in problems):
                return False
        return not self._rejections.bar(request.shape, text, approved=overrides is not None)

    def is_rejected(self, request: Request, text: str, approved: bool = False) -> bool:
        return self._rejections.bar(request.shape, text, approved)
