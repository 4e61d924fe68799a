"""A thread for slow work, which always turns to what is wanted most."""

from collections.abc import Callable
from threading import Condition, Thread
from typing import Protocol

from ...dsl.diagnostics import NlgcError


class Job(Protocol):
    """Equal tasks are the same work."""

    @property
    def done(self) -> bool: ...

    def run(self, checkpoint: Callable[[], None], progressed: Callable[[], object]) -> None:
        """`checkpoint` raises if the task is no longer the one most wanted. It may be run again later."""
        ...

    def fail(self, reason: str) -> None: ...


class _Overtaken(Exception):
    pass


class Background:
    def __init__(self, name: str) -> None:
        self.progressed: Callable[[], object] = lambda: None  # called on the worker's thread
        self._wanted: list[Job] = []
        self._closed = False
        self._change = Condition()
        self._thread = Thread(target=self._work, name=name, daemon=True)

    def start(self, progressed: Callable[[], object]) -> None:
        self.progressed = progressed
        self._thread.start()

    @property
    def next(self) -> Job | None:
        return next((task for task in self._wanted if not task.done), None)

    def want(self, tasks: list[Job]) -> None:
        with self._change:
            self._wanted = [] if self._closed else tasks
            self._change.notify()

    def close(self, wait_seconds: float) -> None:
        """Loading a model can't be interrupted, so the thread may still be running afterwards."""
        self._closed = True
        self.want([])
        if self.running:
            self._thread.join(wait_seconds)

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def _work(self) -> None:
        while not self._closed:
            with self._change:
                self._change.wait_for(lambda: self._closed or self.next)
            if task := self.next:
                self._run(task)
                self.progressed()

    def _run(self, task: Job) -> None:
        def checkpoint() -> None:
            if self.next != task:
                raise _Overtaken

        try:
            task.run(checkpoint, self.progressed)
        except _Overtaken:
            pass
        except NlgcError as error:
            task.fail(error.summary())
        except Exception as error:  # whatever a model's library raises, the reviewer is told and can go on
            task.fail(f"{type(error).__name__}: {error}")
