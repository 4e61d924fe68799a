"""The path of a request: the first source that may answer it, and has a text that the gate lets through, does."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from ..dsl.diagnostics import NlgcError
from .answers import Answer
from .requests import Request
from .sources.protocol import Miss, Pull, Source, result_of
from .sources.template import TemplateSource

T = TypeVar("T")


class Pipeline:
    """Asks the `quick` sources in turn, then the `slow` one, which takes requests in batches, then the template."""

    def __init__(
        self,
        quick: Sequence[Source],
        slow: Source,
        template: TemplateSource,
        on_answer: Callable[[Request, Answer], None],
    ) -> None:
        self.quick, self.slow, self.template, self.on_answer = quick, slow, template, on_answer

    def answer(self, request: Request) -> Answer:
        return self.attempt(request) or self._finish(request, result_of(self.slow, request))

    def attempt(self, request: Request) -> Answer | None:
        """Returns the answer, or None if the slow source must be asked."""
        for source in self.quick:
            if source.name in request.sources and isinstance(result := result_of(source, request), Answer):
                return self._finish(request, result)
        return None if self.slow.name in request.sources else self._finish(request, Miss())

    def peek(self, request: Request) -> Answer | None:
        """Returns the answer, or None if it would take a model, a check or the network."""
        for source in (*self.quick, self.slow, self.template):
            if source.name in request.sources and not isinstance(result := source.peek(request), Miss):
                return result
        return None

    def stream(self, pull: Pull) -> Iterator[tuple[Request, Answer | NlgcError]]:
        """Yields a result for each request that it pulls, in any order. One request's fault does not end the batch."""
        ready: deque[tuple[Request, Answer | NlgcError]] = deque()
        waiting: list[Request] = []

        def take() -> bool:
            if request := pull():
                result = _caught(partial(self.attempt, request))
                ready.append((request, result)) if result else waiting.append(request)
            return bool(request)

        def unanswered() -> Request | None:
            while not waiting and take():
                pass
            return waiting.pop() if waiting else None

        while take():
            for request, result in self.slow.answer(unanswered) if waiting else ():
                ready.append((request, _caught(partial(self._finish, request, result))))
                yield from (ready.popleft() for _ in range(len(ready)))
            yield from (ready.popleft() for _ in range(len(ready)))

    def _finish(self, request: Request, result: Answer | Miss) -> Answer:
        if isinstance(result, Miss):
            result = self.template.answer_one(request)._replace(candidates=result.candidates)
        self.on_answer(request, result)
        return result


def _caught(step: Callable[[], T]) -> T | NlgcError:
    try:
        return step()
    except NlgcError as error:
        return error
