"""The jobs that wait for a model, and the order in which it takes them."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic
from typing import Literal

from ..answers import Job
from ..generator import Generator

# Why the template answered in the model's place.
Fallback = Literal["deadline", "overload", "failure"]

_TURN_SECONDS = 0.25  # how long a spec's callers wait before another spec's batch stops growing
_MOST_BACKGROUND = 4  # a job that nobody waits for joins only a batch smaller than this


@dataclass(slots=True, eq=False)
class Ticket:
    generator: Generator
    job: Job
    settle: Callable[[Fallback | None], None]  # from any thread; with None, the job holds its answer
    issued: float = field(default_factory=monotonic)
    awaited: bool = True
    alone: bool = False  # it was in a batch that failed, and may have been the cause


class Backlog:
    """Callers who still wait go first. A job whose caller has gone only fills the cache, so it is shed first."""

    def __init__(self) -> None:
        self._awaited: dict[Generator, deque[Ticket]] = {}
        self._background: dict[tuple[Generator, str, str | None], Ticket] = {}

    def __len__(self) -> int:
        return sum(map(len, self._awaited.values())) + len(self._background)

    def add(self, ticket: Ticket) -> None:
        self._awaited.setdefault(ticket.generator, deque()).append(ticket)

    def put_back(self, ticket: Ticket) -> None:
        self._awaited.setdefault(ticket.generator, deque()).appendleft(ticket)

    def shed(self) -> bool:
        self._demote()
        return bool(self._background and self._background.pop(next(iter(self._background))))

    def first(self) -> Ticket | None:
        """The ticket that opens the next batch."""
        self._demote()
        if self._awaited:
            return self._pop(min(self._awaited, key=lambda generator: self._awaited[generator][0].issued))
        return self._background.popitem()[1] if self._background else None

    def joining(self, generator: Generator, opened: float, running: int) -> Ticket | None:
        """A ticket for the batch of `generator` that began at `opened`."""
        self._demote()
        others = [queue[0].issued for other, queue in self._awaited.items() if other is not generator]
        if queue := self._awaited.get(generator):
            turn_is_over = bool(others) and monotonic() - min(others) > _TURN_SECONDS and queue[0].issued > opened
            return None if turn_is_over or queue[0].alone else self._pop(generator)
        key = next(reversed(self._background), None)
        if key and key[0] is generator and not others and running < _MOST_BACKGROUND:
            return self._background.pop(key)
        return None

    def _pop(self, generator: Generator) -> Ticket:
        ticket = self._awaited[generator].popleft()
        if not self._awaited[generator]:
            del self._awaited[generator]
        return ticket

    def _demote(self) -> None:
        for generator, queue in list(self._awaited.items()):
            while queue and not queue[0].awaited:
                ticket = self._pop(generator)
                self._background[generator, ticket.job.shape.key, ticket.job.query] = ticket
