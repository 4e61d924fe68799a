"""A request's path through a service: stored answers at once, the rest on threads, the template at the deadline."""

import asyncio
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Semaphore
from time import monotonic
from typing import TYPE_CHECKING, Any, Self

from ...compiler.prompts import MAX_QUERY_CHARACTERS
from ...dsl.diagnostics import NlgcError, fault
from ...dsl.notations import MRInput
from ..answers import Answer, Job, Source, Turn
from ..backends.protocol import Backend
from .events import Events
from .roster import Roster, Served
from .tickets import Fallback, Ticket

if TYPE_CHECKING:
    from ...compiler.checks import Verdict

_WATCH_SECONDS = 0.25


class Service:
    """Use it as `async with Service("weather.nlg") as service`, on one event loop. Times are in seconds.

    Without `llm`, no prompted model is loaded or asked. `settings` are those of `load`.
    """

    def __init__(
        self,
        *specs: str | Path,
        deadline: float = 5.0,
        queue: int = 1024,
        llm: bool = True,
        backend: Backend | None = None,
        base_url: str | None = None,
        reload: bool = True,
        events: Events | None = None,
        **settings: Any,
    ) -> None:
        self.deadline, self.events = deadline, events or Events()
        self.roster = Roster([Path(spec) for spec in specs], self.events, queue, llm, backend, base_url, settings)
        self._reload = reload
        self._watching: asyncio.Task[None] | None = None
        self._resuming = ThreadPoolExecutor(1, "nlgc-resume")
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
        await asyncio.to_thread(self._resuming.shutdown, cancel_futures=True)
        await asyncio.to_thread(self.roster.close)

    async def generate(
        self,
        mr: MRInput,
        query: str | None = None,
        *,
        spec: str | None = None,
        seed: int = 0,
        via: Source | None = None,
        deadline: float | None = None,
    ) -> Answer:
        """Raises only for a fault in the request. If the template had to stand in, `decided_by` says why."""
        began, served = monotonic(), self.roster.find(spec)
        if not isinstance(query, str | None) or not isinstance(deadline, int | float | None):
            raise fault("bad-request", "a query is text, and a deadline is a number of seconds")
        if query and len(query) > MAX_QUERY_CHARACTERS:
            raise fault("too-large", f"a query can have at most {MAX_QUERY_CHARACTERS:,} characters")
        if via == "llm" and not self.roster.llm:
            raise fault("unknown-source", "this service was started without an LLM")
        if (answer := served.generator.recall(mr, seed, via)) is None:
            job = served.generator.instant(mr, query, seed, via)
            end = began + (self.deadline if deadline is None else deadline)
            answer = job.answer or await self._slowly(served, job, end)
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

    async def verify(self, mr: MRInput, text: str, *, spec: str | None = None) -> "Verdict":
        served = self.roster.find(spec)
        verdict = await asyncio.wrap_future(self._verifying.submit(served.generator.verify, mr, text))
        self.events.verified(served.name, verdict)
        return verdict

    async def _slowly(self, served: Served, job: Job, end: float) -> Answer:
        template = None
        with suppress(NlgcError):  # a rejected template matters only if it comes to be needed
            template = served.generator.template_answer(job)  # now, because many deadlines can fall in one instant
        fallback = await self._pursue(served, job, end) if self._room.acquire(blocking=False) else "overload"
        return job.answer or (template or served.generator.template_answer(job))._replace(decided_by=fallback or "")

    async def _pursue(self, served: Served, job: Job, end: float) -> Fallback | None:
        """Waits for the slow sources until `end`. The job goes on after that, to fill the cache."""
        loop = asyncio.get_running_loop()
        outcome: asyncio.Future[Fallback | None] = loop.create_future()

        def resolve(fallback: Fallback | None) -> None:
            if not outcome.done():
                outcome.set_result(fallback)

        def settle(fallback: Fallback | None) -> None:
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(resolve, fallback)

        ticket = Ticket(served.generator, job, settle)
        self._resuming.submit(self._resume, served, ticket, end - monotonic())
        timer = loop.call_later(end - monotonic(), resolve, "deadline")
        try:
            return await outcome
        finally:
            timer.cancel()
            ticket.awaited = False

    def _resume(self, served: Served, ticket: Ticket, allowed: float) -> None:
        job, model = ticket.job, served.model
        try:
            served.generator.resume(job)
            if job.answer or model is None:
                ticket.settle(None)
            elif not model.submit(ticket):
                ticket.settle("overload")
            elif allowed < model.soonest():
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
