"""Answers a stream of MRs in their order, reading ahead so that the LLM works on full batches."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ..dsl.diagnostics import NlgcError
from ..dsl.notations import MRInput
from .answers import Answer, Job, Turn, Via

if TYPE_CHECKING:
    from .generator import Generator

_WIDTH = 256  # how far it reads ahead of the answer that it waits for


class Window:
    def __init__(
        self, generator: "Generator", mrs: Iterable[MRInput | Turn | Job], seed: int = 0, via: Via = None
    ) -> None:
        self.generator, self.seed = generator, seed
        self.via: Via = via
        self.turns = (mr if isinstance(mr, Turn | Job) else Turn(mr) for mr in mrs)
        self.results: deque[Answer | Job | NlgcError] = deque()
        self.unasked: deque[Job] = deque()
        self.waiting: set[Job] = set()

    def answers(self, raising: bool) -> Iterator[Answer | NlgcError]:
        while self._read_one():
            for job in self.generator.ask_llm(self._pull) if self.unasked else ():
                self.waiting.remove(job)
                yield from self._ready(raising)
            yield from self._ready(raising)

    def _read_one(self) -> bool:
        if (turn := next(self.turns, None)) is None:
            return False
        try:
            result = self._start(turn)
        except NlgcError as error:
            result = error
        self.results.append(result)
        if isinstance(result, Job) and result.answer is None:
            self.unasked.append(result)
            self.waiting.add(result)
        return True

    def _start(self, turn: Turn | Job) -> Answer | Job:
        if isinstance(turn, Job):
            return self.generator.resume(turn)
        recalled = self.generator.recall(turn.mr, self.seed, self.via)
        return recalled or self.generator.start(turn.mr, turn.query, self.seed, self.via)

    def _pull(self) -> Job | None:
        while not self.unasked and len(self.results) < _WIDTH and self._read_one():
            pass
        return self.unasked.popleft() if self.unasked else None

    def _ready(self, raising: bool) -> Iterator[Answer | NlgcError]:
        while self.results and not (isinstance(self.results[0], Job) and self.results[0] in self.waiting):
            result = self.results.popleft()
            try:
                result = result.answer or self.generator.template_answer(result) if isinstance(result, Job) else result
            except NlgcError as error:
                result = error
            if raising and isinstance(result, NlgcError):
                raise result
            yield result
