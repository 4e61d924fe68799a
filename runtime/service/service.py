"""A request's path through a service: stored answers at once, the rest on threads, the template at the deadline."""

import asyncio
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from threading import Semaphore
from time import monotonic
from typing import Any, Self

from ...compiler.verdicts import Verdict
from ...dsl.diagnostics import NlgcError, fault
from ...dsl.notations import MRInput
from ..answers import Answer, SourceName, Turn
from ..backends.protocol import Backend
from ..requests import Request
from .events import Events
from .roster import Roster, Served
from .tickets import Settlement, Ticket

_WATCH_SECONDS = 0.25


class Service:
    """Use it as `async with Service("weather.nlg") as service`, on one event loop. Times are in seconds.

    Without `llm`, no prompted model is loaded or asked. `cache` and `settings` are those of `load`.
    """

    def __init__(
        self,
        *specs: str | Path,
        deadline: float = 5.0,
        queue: int = 1024,
        llm: bool = True,
        backend: Backend | None = None,
        base_url: str | None = None,
        cache: bool | str = True,
        reload: bool = True,
        events: Events | None = None,
        **settings: Any,
    ) -> None:
        self.deadline, self.events = deadline, events or Events()
        self.roster = Roster(list(map(Path, specs)), self.events, queue, llm, backend, base_url, cache, settings)
        self._reload = reload
        self._watching: asyncio.Task[None] | None = None
        self._attempting = ThreadPoolExecutor(1, "nlgc-attempt")
        self._verifying = ThreadPoolExecutor(1, "nlgc-verify")
        self._room = Semaphore(queue)

    async def __aenter__(self) -> Self:
        await asyncio.to_thread(self.roster.open)
        if self._reload:
            self._watching = asyncio.create_task(self._watch())
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._watching:
            self._watching.cancel()
        self._verifying.shutdown(wait=False)
        await asyncio.to_thread(self._attempting.shutdown, cancel_futures=True)
        await asyncio.to_thread(self.roster.close)

    async def generate(
        self,
        mr: MRInput,
        query: str | None = None,
        *,
        spec: str | None = None,
        seed: int = 0,
        via: SourceName | None = None,
        deadline: float | None = None,
    ) -> Answer:
        """Raises only for a fault in the request. If the template had to stand in, `decided_by` says why."""
        began, served = monotonic(), self.roster.find(spec)
        if not isinstance(deadline, int | float | None):
            raise fault("bad-request", "a deadline is a number of seconds")
        if via == "llm" and not self.roster.llm:
            raise fault("unknown-source", "this service was started without an LLM")
        request = served.runtime.request(mr, query, seed, via)
        end = began + (self.deadline if deadline is None else deadline)
        answer = served.runtime.pipeline.peek(request) or await self._slowly(served, request, end)
        self.events.answered(served.generator, Turn(mr, query), answer, monotonic() - began)
        return answer

    async def generate_many(
        self, mrs: Iterable[MRInput | Turn], *, deadline: float | None = None, **options: Any
    ) -> list[Answer | NlgcError]:
        """Answers in input order, under one deadline. A bad MR has its error in its place."""
        end = monotonic() + (self.deadline if deadline is None else deadline)

        async def one(turn: Turn) -> Answer | NlgcError:
            try:
                return await self.generate(*turn, deadline=end - monotonic(), **options)
            except NlgcError as error:
                return error

        tasks = []
        for mr in mrs:
            tasks.append(asyncio.create_task(one(mr if isinstance(mr, Turn) else Turn(mr))))
            await asyncio.sleep(0)  # other callers' deadlines run on
        return await asyncio.gather(*tasks)

    async def verify(self, mr: MRInput, text: str, *, spec: str | None = None) -> Verdict:
        served = self.roster.find(spec)
        verdict = await asyncio.wrap_future(self._verifying.submit(served.generator.verify, mr, text))
        self.events.verified(served.name, verdict)
        return verdict

    async def _slowly(self, served: Served, request: Request, end: float) -> Answer:
        try:  # now, because many deadlines can fall in one instant
            template = served.runtime.template.answer_one(request)
        except NlgcError as error:  # a rejected template matters only if it comes to be needed
            template = error
        outcome = await self._pursue(served, request, end) if self._room.acquire(blocking=False) else "overload"
        if isinstance(outcome, str):
            outcome = template._replace(decided_by=outcome) if isinstance(template, Answer) else template
        if isinstance(outcome, NlgcError):
            raise outcome
        return outcome

    async def _pursue(self, served: Served, request: Request, end: float) -> Settlement:
        """Waits for the slow sources until `end`. The work goes on after that, to fill the cache."""
        if served.model is None:
            request = replace(request, sources=tuple(source for source in request.sources if source != "llm"))
        ticket = Ticket(served.runtime, request)
        self._attempting.submit(self._attempt, served, ticket, end - monotonic())
        try:
            async with asyncio.timeout(end - monotonic()):
                return await asyncio.wrap_future(ticket.outcome)
        except TimeoutError:
            return "deadline"

    def _attempt(self, served: Served, ticket: Ticket, allowed: float) -> None:
        try:
            if answer := served.runtime.pipeline.attempt(ticket.request):
                ticket.settle(answer)
            elif not served.model or not served.model.submit(ticket):
                ticket.settle("overload")
            elif allowed < served.model.soonest():
                ticket.settle("deadline")
        except Exception as error:
            self.events.failed(served.name, error)
            ticket.settle("failure")
        finally:
            self._room.release()

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            await asyncio.to_thread(self.roster.refresh)
