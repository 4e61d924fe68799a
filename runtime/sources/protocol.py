"""What the pipeline asks of a source."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, Protocol

from ..answers import Answer, Candidate, SourceName
from ..requests import Request

# Gives the next request, or None for "nothing now": there may be more after the next answer.
Pull = Callable[[], Request | None]


class Miss(NamedTuple):
    """A source has no answer."""

    candidates: tuple[Candidate, ...] = ()  # those that it tried


class Source(Protocol):
    name: SourceName

    def peek(self, request: Request) -> Answer | Miss | None:
        """Returns None if the result would take a model, a check or the network."""
        return None

    def answer(self, pull: Pull) -> Iterator[tuple[Request, Answer | Miss]]:
        """Yields a result for each request that it pulls, in any order. Ends when it is idle and `pull` gives None."""
        ...


def result_of(source: Source, request: Request) -> Answer | Miss:
    if not (result := source.peek(request)):
        [(_, result)] = source.answer(partial(next, iter([request]), None))
    return result


class SerialSource(Source):
    """A source that gains nothing by taking several requests at once."""

    def answer(self, pull: Pull) -> Iterator[tuple[Request, Answer | Miss]]:
        while request := pull():
            yield request, self.answer_one(request)

    @abstractmethod
    def answer_one(self, request: Request) -> Answer | Miss: ...
