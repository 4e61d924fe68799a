"""Keeps many calls in flight on a thread of its own, and hands their completions back as they arrive."""

import asyncio
import weakref
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from math import ceil
from threading import Thread, current_thread
from typing import TYPE_CHECKING

from ...extras import require
from ..protocol import Completion, Wave
from .endpoint import Endpoint

if TYPE_CHECKING:
    from .client import Client

_POLL_SECONDS = 0.005  # how soon new work is seen while calls are in flight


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
        running: dict[Future[list[Completion]], Wave] = {}
        try:
            while True:
                while self._has_room(running.values()) and (wave := pull()):
                    running[asyncio.run_coroutine_threadsafe(_answer(self._client, wave), self._loop)] = wave
                if not running:
                    return
                for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                    wave = running.pop(future)
                    yield from ((wave, completion) for completion in future.result())
        finally:
            for future in running:
                future.cancel()

    def _has_room(self, waves: Iterable[Wave]) -> bool:
        most = self._client.dialect.most_choices
        return sum(ceil(wave.count / most) for wave in waves) < self.endpoint.concurrency


async def _answer(client: "Client", wave: Wave) -> list[Completion]:
    """Returns the completions in the order of their rows, so that it doesn't matter which call ends first."""
    # Greedy rows are all alike, and vLLM refuses to be asked for several.
    rows, copies = (wave.count, 1) if wave.temperature else (1, wave.count)
    try:
        return await _complete(client, wave, range(rows)) * copies
    except Exception as error:
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        raise error from None


async def _complete(client: "Client", wave: Wave, rows: range) -> list[Completion]:
    most = client.dialect.most_choices
    if len(rows) > most:
        async with asyncio.TaskGroup() as group:
            parts = [
                group.create_task(_complete(client, wave, rows[at : at + most])) for at in range(0, len(rows), most)
            ]
        return [completion for part in parts for completion in part.result()]
    first = await client.complete(wave, rows) if rows else []
    rest = rows[len(first) :]
    return first + await _complete(client, wave, rest) if rest else first


def _run(loop: asyncio.AbstractEventLoop, client: "Client") -> None:
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.get_loop().run_forever()
        runner.run(client.close())


def _stop(loop: asyncio.AbstractEventLoop, thread: Thread) -> None:
    loop.call_soon_threadsafe(loop.stop)
    if thread is not current_thread():
        thread.join(1)
