"""Answers many requests in their order, reading ahead so that the LLM works on full batches."""

from collections import deque
from collections.abc import Iterable, Iterator

from ..dsl.diagnostics import NlgcError
from .answers import Answer
from .pipeline import Pipeline
from .requests import Request

WINDOW = 256  # how far it reads ahead of the answer that it waits for


def in_order(
    pipeline: Pipeline, requests: Iterable[Request | NlgcError], window: int = WINDOW
) -> Iterator[Answer | NlgcError]:
    """An error among `requests` keeps its place among the results."""
    unread, is_over = iter(requests), False
    pending: deque[Request | NlgcError] = deque()
    results: dict[Request | NlgcError, Answer | NlgcError] = {}

    def pull() -> Request | None:
        nonlocal is_over
        if len(pending) >= window or (is_over := (request := next(unread, None)) is None) or not request:
            return None
        pending.append(request)
        if isinstance(request, Request):
            return request
        results[request] = request
        return None

    def ready() -> Iterator[Answer | NlgcError]:
        while pending and pending[0] in results:
            yield results.pop(pending.popleft())

    while not is_over:
        for request, result in pipeline.stream(pull):
            results[request] = result
            yield from ready()
        yield from ready()
