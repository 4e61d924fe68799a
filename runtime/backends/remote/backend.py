"""Keeps many calls in flight on a thread of its own, and hands their completions back as they arrive."""

import asyncio
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Thread, current_thread
from typing import TYPE_CHECKING

from ...extras import require
from ..protocol import Completion, Wave
from .endpoint import Endpoint

if TYPE_CHECKING:
    from .client import Client

_POLL_SECONDS = 0.005  # how soon new work and cancellations are seen while calls are in flight

_Arrivals = SimpleQueue[tuple[Wave, Completion | Exception]]


@dataclass
class _Call:
    task: Future[None]
    missing: int


class RemoteBackend:
    """`endpoint` is an `Endpoint` or just a base URL. Several threads may call `sample` at once."""

    def __init__(self, model: str, endpoint: Endpoint | str) -> None:
        require("remote", "a remote model", "aiohttp")
        from .client import Client

        self.name = model
        self.endpoint = Endpoint(endpoint) if isinstance(endpoint, str) else endpoint
        self.address = self.endpoint.base_url
        self._client = Client(model, self.endpoint)
        self._loop = asyncio.new_event_loop()
        thread = Thread(target=_run, args=(self._loop, self._client), name="nlgc-remote", daemon=True)
        thread.start()
        weakref.finalize(self, _stop, self._loop, thread)

    def sample(self, pull: Callable[[], Wave | None]) -> Iterator[tuple[Wave, Completion]]:
        arrivals: _Arrivals = SimpleQueue()
        waves: dict[Wave, _Call] = {}
        try:
            while True:
                while self._has_room(waves) and (request := pull()):
                    task = asyncio.run_coroutine_threadsafe(_answer(self._client, request, arrivals), self._loop)
                    waves[request] = _Call(task, request.count)
                if not waves:
                    return
                yield from _dropped(waves)
                yield from _arrived(waves, arrivals)
        finally:
            for wave in waves.values():
                wave.task.cancel()

    def _has_room(self, waves: dict[Wave, _Call]) -> bool:
        most = self._client.dialect.most_choices
        return sum(-(-wave.missing // most) for wave in waves.values()) < self.endpoint.concurrency


def _dropped(waves: dict[Wave, _Call]) -> Iterator[tuple[Wave, Completion]]:
    for request in [request for request in waves if request.cancelled]:
        wave = waves.pop(request)
        wave.task.cancel()
        yield from [(request, Completion("", "dropped"))] * wave.missing


def _arrived(waves: dict[Wave, _Call], arrivals: _Arrivals) -> Iterator[tuple[Wave, Completion]]:
    try:
        request, outcome = arrivals.get(timeout=_POLL_SECONDS)
    except Empty:
        return
    if request not in waves:
        return
    if isinstance(outcome, Exception):
        raise outcome
    waves[request].missing -= 1
    if not waves[request].missing:
        del waves[request]
    yield request, outcome


async def _answer(client: "Client", request: Wave, arrivals: _Arrivals) -> None:
    # Greedy rows are all alike, and vLLM refuses to be asked for several.
    rows, copies = (request.count, 1) if request.temperature else (1, request.count)
    try:
        # In the order of their rows, so that a seed gives the same run whichever call ends first.
        for completion in (await _complete(client, request, range(rows))) * copies:
            arrivals.put((request, completion))
    except Exception as error:
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        arrivals.put((request, error))


async def _complete(client: "Client", request: Wave, rows: range) -> list[Completion]:
    most = client.dialect.most_choices
    if len(rows) > most:
        async with asyncio.TaskGroup() as group:
            parts = [
                group.create_task(_complete(client, request, rows[at : at + most])) for at in range(0, len(rows), most)
            ]
        return [completion for part in parts for completion in part.result()]
    first = await client.complete(request, rows) if rows else []
    rest = rows[len(first) :]
    return first + await _complete(client, request, rest) if rest else first


def _run(loop: asyncio.AbstractEventLoop, client: "Client") -> None:
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.get_loop().run_forever()
        runner.run(client.close())


def _stop(loop: asyncio.AbstractEventLoop, thread: Thread) -> None:
    loop.call_soon_threadsafe(loop.stop)
    if thread is not current_thread():
        thread.join(1)
