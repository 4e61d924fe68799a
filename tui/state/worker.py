"""A thread for slow work on rounds of candidates, which always turns to the one that is wanted most."""

from collections.abc import Callable
from threading import Event, Thread

from ...dsl.diagnostics import NlgcError
from .sources import Round

_CLOSING_SECONDS = 0.3


class Preempted(Exception):
    """Abandons the work on a round. It starts afresh when that round is next again."""


def describe(error: Exception) -> str:
    return error.summary() if isinstance(error, NlgcError) else f"{type(error).__name__}: {error}"


class Worker(Thread):
    def __init__(self, is_due: Callable[[Round], bool], work: Callable[[Round], None]) -> None:
        super().__init__(daemon=True)
        self._is_due, self._work = is_due, work
        self.progressed: Callable[[], object] = lambda: None  # called on this thread
        self._wanted: list[Round] = []
        self._changed, self._closed = Event(), False

    @property
    def next(self) -> Round | None:
        return None if self._closed else next(filter(self._is_due, self._wanted), None)

    def want(self, rounds: list[Round]) -> None:
        self._wanted = rounds
        self._changed.set()

    def close(self) -> None:
        """Loading a model can't be interrupted, so the thread may still be alive afterwards."""
        self._closed = True
        self._changed.set()
        if self.is_alive():
            self.join(_CLOSING_SECONDS)

    def run(self) -> None:
        while not self._closed:
            self._changed.wait()
            self._changed.clear()
            while round_ := self.next:
                try:
                    self._work(round_)
                except Preempted:
                    pass
                except Exception as error:  # whatever a model's library raises, the reviewer is told and can go on
                    round_.error, round_.done = describe(error), True
                self.progressed()
