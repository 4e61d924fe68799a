"""Samples candidates for one prompt in waves, until enough of them pass."""

import hashlib
import re
from math import exp

from ...compiler.meaning.shapes import Shape
from ...compiler.prompts import Prompt, Prompter
from ...compiler.spec.bundle import GenerateSettings
from ..backends.protocol import Completion, Wave
from ..candidates import Pool
from ..requests import Request

_REMINDERS = (4, 2, 1, 3)
_WARMING = 0.1
_PATIENCE = 24  # samples, after which a cautious pool makes do with unfamiliar phrasing
_SENTENCE_END = re.compile(r"[.!?](?= )")


class Overgeneration:
    """Requests of equal shape that arrive while it runs share it. Without `gated`, every sample runs to its end."""

    def __init__(
        self,
        request: Request,
        shape: Shape,
        prompt: Prompt,
        pool: Pool,
        prompter: Prompter,
        settings: GenerateSettings,
        gated: bool,
    ) -> None:
        self.requests = [(request, shape)]
        self.prompt, self.pool, self.prompter, self.settings, self.gated = prompt, pool, prompter, settings, gated
        self.expectation = prompter.checker.expect(pool.mr)
        self.asked = self.drawn = self._waves = 0

    def next_wave(self) -> Wave:
        """Most MRs need one wave. Each later one is larger and warmer, and shows the nearest examples last."""
        (request, shape), retries, settings = self.requests[0], self._waves, self.settings
        left = settings.candidates - self.asked if settings.temperature else 1
        count = min(left, settings.wave * (1 + retries)) if self.gated else left
        digest = hashlib.sha256(f"{request.seed} {self.asked} {self.prompt.suffix}".encode()).digest()
        self._waves, self.asked = retries + 1, self.asked + count
        return Wave(
            self.prompter.prompt(shape, request.query, _REMINDERS[retries % len(_REMINDERS)])
            if retries
            else self.prompt,
            count,
            seed=int.from_bytes(digest[:4]) >> 1,
            max_tokens=settings.max_tokens or 32 + len(self.expectation.template) // 2,
            temperature=settings.temperature + _WARMING * min(retries, 3),
            top_p=settings.top_p,
            should_drop=self._cannot_pass if self.gated else None,
        )

    def add(self, completion: Completion) -> None:
        text, likelihood = (
            self._as_shown(completion.text),
            None if completion.logprob is None else exp(completion.logprob),
        )
        candidate = self.pool.add(text, completion.finish == "stop", likelihood)
        candidate.draws, self.drawn = (*candidate.draws, self.drawn), self.drawn + 1
        if self.gated and not candidate.verdict.ok:  # small models often say it all, and then go on
            shorter = [text[: end.end()] for end in _SENTENCE_END.finditer(text)]
            if whole := next((text for text in shorter if self._passes(text)), None):
                self.pool.add(whole, True, likelihood)

    @property
    def is_over(self) -> bool:
        settings = self.settings
        has_enough = self.pool.passed >= settings.enough and (self.asked >= _PATIENCE or self.pool.is_settled)
        return has_enough or self.asked >= settings.candidates or not settings.temperature

    def _passes(self, text: str) -> bool:
        return self.pool.gate.judge.verify(self.pool.mr, text).ok

    def _cannot_pass(self, partial: str) -> bool:
        return self.expectation.cannot_pass(self._as_shown(partial), self.pool.gate.judge.is_open)

    def _as_shown(self, text: str) -> str:
        return self.prompter.as_shown(self.pool.shown, text)
