"""Samples candidates in waves until enough pass, for many requests at once."""

import hashlib
import re
from collections import deque
from collections.abc import Callable, Iterator
from math import exp

from ..compiler.bundle import GenerateSettings
from ..compiler.prompts import Prompt, Prompter
from .answers import Job
from .backends.protocol import Backend, Completion, Request
from .candidates import Attempt, Pool
from .scorers.registry import Scorers

_REMINDERS = (4, 2, 1, 3)
_WARMING = 0.1
_SENTENCE_END = re.compile(r"[.!?](?= )")


class Search:
    """The sampling for one prompt. Requests of equal shape that arrive while it runs share it."""

    def __init__(self, job: Job, prompt: Prompt, pool: Pool, prompter: Prompter) -> None:
        self.jobs, self.prompt, self.pool, self.prompter = [job], prompt, pool, prompter
        self.expectation = prompter.domain.checker.expect(pool.mr)
        self.samples: list[Attempt] = []  # in the order of their ends, with repeats
        self.asked = self._waves = 0

    @property
    def identity(self) -> tuple[Prompt, str, int]:
        return self.prompt, self.jobs[0].shape.key, self.jobs[0].seed

    def next_wave(self, settings: GenerateSettings, gated: bool) -> Request:
        """Most MRs need one wave. Each later one is larger and warmer, and shows the nearest examples last."""
        job, retries = self.jobs[0], self._waves
        left = settings.candidates - self.asked if settings.temperature else 1
        count = min(left, settings.wave * (1 + retries)) if gated else left
        self._waves += 1
        digest = hashlib.sha256(f"{job.seed} {self.asked} {self.prompt.suffix}".encode()).digest()
        self.asked += count
        return Request(
            self.prompter.prompt(job.shape, job.query, _REMINDERS[retries % len(_REMINDERS)])
            if retries
            else self.prompt,
            count,
            seed=int.from_bytes(digest[:4]) >> 1,
            max_tokens=settings.max_tokens or 32 + len(self.expectation.template) // 2,
            temperature=settings.temperature + _WARMING * min(retries, 3),
            top_p=settings.top_p,
            doomed=self._doomed if gated else None,
        )

    def _doomed(self, partial: str) -> bool:
        return self.expectation.doomed(self.prompter.as_shown(self.jobs[0].shape, partial))

    def add(self, completion: Completion, gated: bool) -> None:
        text = self.prompter.as_shown(self.jobs[0].shape, completion.text)
        likelihood = None if completion.logprob is None else exp(completion.logprob)
        attempt = self.pool.add(text, completion.finish == "stop", likelihood)
        self.samples.append(attempt)
        if gated and not attempt.scored.verdict.ok:  # small models often say it all, and then go on
            shorter = [text[: end.end()] for end in _SENTENCE_END.finditer(text)]
            if whole := next((text for text in shorter if self.expectation.judge(text).ok), None):
                self.pool.add(whole, True, likelihood)

    def is_over(self, settings: GenerateSettings) -> bool:
        return self.pool.passed >= settings.enough or self.asked >= settings.candidates or not settings.temperature


def overgenerate(
    pull: Callable[[], Job | None],
    backend: Backend,
    prompter: Prompter,
    scorers: Scorers,
    settings: GenerateSettings,
    gated: bool = True,
    on_sample: Callable[[Search], None] | None = None,
) -> Iterator[Search]:
    """Yields each search as it ends. `pull` gives None for "nothing now", and is asked again after each sample.

    Without `gated`, every candidate is sampled to its end, as in the papers.
    """
    running: dict[tuple[Prompt, str, int], Search] = {}
    waves: dict[Request, Search] = {}
    unfinished: deque[Search] = deque()

    def next_request() -> Request | None:
        while not unfinished and (job := pull()):
            prompt = prompter.prompt(job.shape, job.query)
            if search := running.get((prompt, job.shape.key, job.seed)):
                search.jobs.append(job)
            else:
                search = Search(job, prompt, Pool(scorers, prompter.shown(job.shape)), prompter)
                unfinished.append(running.setdefault(search.identity, search))
        if not unfinished:
            return None
        search = unfinished.popleft()
        request = search.next_wave(settings, gated)
        waves[request] = search
        return request

    for request, completion in backend.sample(next_request):
        search = waves[request]
        search.add(completion, gated)
        if on_sample:
            on_sample(search)
        if len(search.samples) < search.asked:
            continue
        del waves[request]
        if search.is_over(settings):
            yield running.pop(search.identity)
        else:
            unfinished.append(search)
