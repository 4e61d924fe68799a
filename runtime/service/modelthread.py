"""The one thread that runs a model, for every spec that names it."""

from collections import deque
from dataclasses import replace
from threading import Condition, Thread
from time import monotonic

from ...dsl.diagnostics import NlgcError
from ..answers import Answer
from ..backends.protocol import Backend
from ..requests import Request
from .events import Events
from .tickets import Backlog, Ticket

_MEMORY_SECONDS = 60
# These can be the fault of one prompt, which must not cost the rest of its batch their answers.
_PROMPT_FAULTS = ("prompt-too-long", "backend-refused", "chat-template", "bad-template")


class ModelThread:
    """Holds at most `size` jobs, waiting and running together."""

    def __init__(self, backend: Backend, size: int, events: Events) -> None:
        self.backend, self.failing = backend, False
        self._size, self._events = size, events
        self._backlog = Backlog()
        self._running: dict[Request, Ticket] = {}
        self._latencies: deque[tuple[float, float]] = deque(maxlen=16)  # when each job ended, and how long it took
        self._lock = Condition()
        self._thread: Thread | None = None
        self._closed = False

    @property
    def jobs(self) -> int:
        with self._lock:
            return len(self._backlog) + len(self._running)

    def submit(self, ticket: Ticket) -> bool:
        with self._lock:
            if self._closed or (self.jobs >= self._size and not self._backlog.shed()):
                return False
            self._backlog.add(ticket)
            if self._thread is None:
                self._thread = Thread(target=self._work, name="nlgc-model", daemon=True)
                self._thread.start()
            self._lock.notify()
            return True

    def soonest(self) -> float:
        """Returns the fewest seconds that a job has lately taken, or 0 if there were too few to tell."""
        with self._lock:
            recent = [seconds for ended, seconds in self._latencies if monotonic() - ended < _MEMORY_SECONDS]
        return min(recent) if len(recent) >= 4 else 0

    def close(self, patience: float) -> None:
        with self._lock:
            self._closed, thread = True, self._thread
            while ticket := self._backlog.first():
                ticket.settle("failure")
            self._lock.notify()
        if thread:
            thread.join(patience)

    def _work(self) -> None:
        """Runs batches, and ends when idle, so that a model which no spec names any more is freed."""
        while True:
            with self._lock:
                self._lock.wait_for(lambda: len(self._backlog) or self._closed, timeout=5)
                if (ticket := self._backlog.first()) is None:
                    self._thread = None
                    return
                self._running[ticket.request] = ticket
            try:
                self._run_batch(ticket)
            except Exception as error:  # whatever went wrong, callers get their templates and the next batch runs
                self._fail(ticket, error)
            with self._lock:
                while self._running:
                    self._running.popitem()[1].settle("failure")

    def _run_batch(self, first: Ticket) -> None:
        runtime, opened, opening = first.runtime, monotonic(), [first]
        asked: dict[Request, Ticket] = {}

        def pull() -> Request | None:
            while ticket := opening.pop() if opening else self._joining(first, opened):
                # An equal shape may have been answered while this one waited.
                cached = runtime.cache.peek(ticket.request) if "cache" in ticket.request.sources else None
                if not isinstance(cached, Answer):
                    asked[request := replace(ticket.request, sources=("llm",))] = ticket
                    return request
                self._release(ticket).settle(cached)
            return None

        for request, result in runtime.pipeline.stream(pull):
            ticket, now = self._release(asked.pop(request)), monotonic()
            self.failing = False
            with self._lock:
                self._latencies.append((now, now - ticket.issued))
            ticket.settle(result)
            if isinstance(result, Answer):
                self._events.generated(runtime.bundle.domain, result)
            if self._closed:
                break

    def _joining(self, first: Ticket, opened: float) -> Ticket | None:
        with self._lock:
            if ticket := None if first.alone else self._backlog.joining(first.runtime, opened, len(self._running)):
                self._running[ticket.request] = ticket
            return ticket

    def _release(self, ticket: Ticket) -> Ticket:
        with self._lock:
            return self._running.pop(ticket.request)

    def _fail(self, first: Ticket, error: Exception) -> None:
        self._events.failed(first.runtime.bundle.domain, error)
        prompt_fault = isinstance(error, NlgcError) and error.diagnostics[0].code in _PROMPT_FAULTS
        with self._lock:
            self.failing = self.failing or not prompt_fault
            self._latencies.clear()
            if prompt_fault and len(self._running) > 1 and not self._closed:
                while self._running:
                    _, ticket = self._running.popitem()
                    ticket.alone = True
                    self._backlog.put_back(ticket)
