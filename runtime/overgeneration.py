"""Samples candidates in waves until enough pass, for many requests at once."""

import hashlib
from collections import deque
from collections.abc import Callable, Iterator
from math import exp

from ..compiler.bundle import GenerateSettings
from ..compiler.prompts import Prompt, Prompter
from .answers import Job
from .backends.protocol import Backend, Completion, Request
from .candidates import Attempt, Pool
from .scorers.registry import Scorers


class Search:
    """The sampling for one prompt. Requests of equal shape that arrive while it runs share it."""

    def __init__(self, job: Job, prompt: Prompt, pool: Pool, prompter: Prompter) -> None:
        self.jobs, self.prompt, self.pool, self.prompter = [job], prompt, pool, prompter
        self.expectation = prompter.domain.checker.expect(pool.mr)
        self.samples: list[Attempt] = []  # in the order of their ends, with repeats
        self.asked = 0

    @property
    def identity(self) -> tuple[Prompt, str, int]:
        return self.prompt, self.jobs[0].shape.key, self.jobs[0].seed

    def next_wave(self, settings: GenerateSettings, gated: bool) -> Request:
        """Each wave is twice the size of all before it: most MRs need one, and a hard one soon gets the rest."""
        left = settings.candidates - self.asked if settings.temperature else 1
        count = min(left, max(settings.wave, 2 * self.asked)) if gated else left
        digest = hashlib.sha256(f"{self.jobs[0].seed} {self.asked} {self.prompt.suffix}".encode()).digest()
        self.asked += count
        return Request(
            self.prompt,
            count,
            seed=int.from_bytes(digest[:4]) >> 1,
            max_tokens=settings.max_tokens or 32 + len(self.expectation.template) // 2,
            temperature=settings.temperature,
            top_p=settings.top_p,
            doomed=self._doomed if gated else None,
        )

    def _doomed(self, partial: str) -> bool:
        return self.expectation.doomed(self.prompter.as_shown(self.jobs[0].shape, partial))

    def add(self, completion: Completion) -> None:
        text = self.prompter.as_shown(self.jobs[0].shape, completion.text)
        likelihood = None if completion.logprob is None else exp(completion.logprob)
        self.samples.append(self.pool.add(text, completion.finish == "stop", likelihood))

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
        search.add(completion)
        if on_sample:
            on_sample(search)
        if len(search.samples) < search.asked:
            continue
        del waves[request]
        if search.is_over(settings):
            yield running.pop(search.identity)
        else:
            unfinished.append(search)
