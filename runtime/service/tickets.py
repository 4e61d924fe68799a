"""The jobs that wait for a model, and the order in which it takes them."""

from collections import deque
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic
from typing import Literal

from ...dsl.diagnostics import NlgcError
from ..answers import Answer
from ..assembly import Runtime
from ..requests import Request

# Why the template answered in the model's place.
Fallback = Literal["deadline", "overload", "failure"]
Settlement = Answer | NlgcError | Fallback

_TURN_SECONDS = 0.25  # how long a spec's callers wait before another spec's batch stops growing
_MOST_BACKGROUND = 4  # a job that nobody waits for joins only a batch smaller than this


@dataclass(slots=True, eq=False)
class Ticket:
    runtime: Runtime
    request: Request
    outcome: Future[Settlement] = field(default_factory=Future)  # done once the caller no longer waits
    issued: float = field(default_factory=monotonic)
    alone: bool = False  # it was in a batch that failed, and may have been the cause

    def settle(self, outcome: Settlement) -> None:
        """Gives the caller its outcome, from any thread, unless it has one already or has gone."""
        with suppress(InvalidStateError):
            self.outcome.set_result(outcome)


class Backlog:
    """Callers who still wait go first. A job whose caller has gone only fills the cache, so it is shed first."""

    def __init__(self) -> None:
        self._awaited: dict[Runtime, deque[Ticket]] = {}
        self._background: dict[tuple[Runtime, str, str | None], Ticket] = {}

    def __len__(self) -> int:
        return sum(map(len, self._awaited.values())) + len(self._background)

    def add(self, ticket: Ticket) -> None:
        self._awaited.setdefault(ticket.runtime, deque()).append(ticket)

    def put_back(self, ticket: Ticket) -> None:
        self._awaited.setdefault(ticket.runtime, deque()).appendleft(ticket)

    def shed(self) -> bool:
        self._demote()
        return bool(self._background and self._background.pop(next(iter(self._background))))

    def first(self) -> Ticket | None:
        """Removes and returns the ticket that opens the next batch."""
        self._demote()
        if self._awaited:
            return self._pop(min(self._awaited, key=lambda runtime: self._awaited[runtime][0].issued))
        return self._background.popitem()[1] if self._background else None

    def joining(self, runtime: Runtime, opened: float, running: int) -> Ticket | None:
        """Removes and returns a ticket that may join the batch of `runtime` that began at `opened`, if any."""
        self._demote()
        others = [queue[0].issued for other, queue in self._awaited.items() if other is not runtime]
        if queue := self._awaited.get(runtime):
            turn_is_over = bool(others) and monotonic() - min(others) > _TURN_SECONDS and queue[0].issued > opened
            return None if turn_is_over or queue[0].alone else self._pop(runtime)
        key = next(reversed(self._background), None)
        if key and key[0] is runtime and not others and running < _MOST_BACKGROUND:
            return self._background.pop(key)
        return None

    def _pop(self, runtime: Runtime) -> Ticket:
        ticket = self._awaited[runtime].popleft()
        if not self._awaited[runtime]:
            del self._awaited[runtime]
        return ticket

    def _demote(self) -> None:
        for runtime, queue in list(self._awaited.items()):
            while queue and queue[0].outcome.done():
                ticket = self._pop(runtime)
                self._background[runtime, ticket.request.shape.identity, ticket.request.query] = ticket
