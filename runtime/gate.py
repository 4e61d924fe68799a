"""Every reason to refuse a text: the rules, the learned checks, reviewers' rejections and the limits of length."""

from collections.abc import Hashable, Iterable

from ..compiler.spec.patterns import fill
from ..compiler.verdicts import DOUBTS, NEW_WORDING, Problem, Verdict
from .judge import Judge
from .phrasebook.file import PhrasebookFile
from .phrasebook.rejections import Rejections
from .requests import Request

REJECTED = "a reviewer rejected this text"

_MOST_COINCIDENCES = 20_000
_WORDING = NEW_WORDING | {"preposition"}  # the doubts that hold or fall with a sentence alone


class Gate:
    def __init__(self, judge: Judge, phrasebook: PhrasebookFile | None = None) -> None:
        self.judge, self.domain, self._phrasebook = judge, judge.domain, phrasebook or PhrasebookFile()
        self._rejections, self._limits = Rejections(judge.domain, self._phrasebook), judge.domain.bundle.check
        self._coincidences: dict[Hashable, set[str]] = {}

    def verdicts(self, request: Request, texts: Iterable[str]) -> list[Verdict]:
        self._phrasebook.refresh()  # a model may have worked on the request for long
        verdicts = []
        for text in texts:
            verdict = self.judge.verify(request.mr, text)
            if self.is_rejected(request, text):
                verdict = verdict.with_problem(Problem("banned", REJECTED, (0, len(text))))
            verdicts.append(verdict)
        return verdicts

    def filled(self, request: Request, pattern: str, overrides: tuple[str, ...] | None = None) -> str | None:
        """Returns the text of a stored pattern, which has passed for the request's shape, unless its values fail it.

        An approved pattern comes with the kinds of problem that its approval `overrides`.
        """
        shape, characters, words = request.shape, self._limits.max_characters, self._limits.max_words
        text = fill(pattern, shape.bindings, self.domain.language)
        is_long = (characters and len(text) > characters) or (words and len(text.split()) > words)
        if (is_long and "length" not in (overrides or ())) or self._rejections.bar(shape, text, overrides is not None):
            return None
        values = [binding.text for binding in shape.bindings.values()]
        if len(set(values)) == len(values):
            return text
        # Where two slots have the same value, a text that was clear with others may not show which one it means.
        if (kinds := self._coincidences.get(key := (shape.identity, pattern, *map(values.index, values)))) is None:
            if len(self._coincidences) >= _MOST_COINCIDENCES:
                self._coincidences.clear()
            kinds = self._coincidences[key] = {p.kind for p in self._faults(request, text, DOUBTS)}
        return text if kinds <= {"length", *(overrides or ())} else None

    def admits_joined(self, request: Request, text: str) -> bool:
        """Returns whether a text that is made of stored ones passes. The judge has read each, so it takes no model."""
        return not self._faults(request, text, _WORDING) and not self.is_rejected(request, text)

    def _faults(self, request: Request, text: str, settled: frozenset[str]) -> list[Problem]:
        problems = self.domain.checker.check(request.mr, text).problems
        return [problem for problem in problems if not (self.judge.is_open and problem.rule in settled)]

    def is_rejected(self, request: Request, text: str, approved: bool = False) -> bool:
        return self._rejections.bar(request.shape, text, approved)
