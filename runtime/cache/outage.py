"""Leaves a failing store alone for a while, so that requests don't each wait for it."""

from collections.abc import Callable
from time import monotonic
from typing import TypeVar

Result = TypeVar("Result")

_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 1.0, 60.0


class Outage:
    def __init__(self, name: str, on_failure: Callable[[Exception], None] = lambda _: None) -> None:
        self.name, self.on_failure, self.pause, self.until = name, on_failure, 0.0, 0.0

    def attempt(self, command: Callable[[], Result]) -> Result | None:
        """Returns what `command` does, or None if it fails or the store is being left alone."""
        if self.pause:
            if (now := monotonic()) < self.until:
                return None
            self.until = now + self.pause  # one caller gets to try, and the others go on without the store meanwhile
        try:
            result = command()
        except Exception as error:  # a Redis peer that talks rubbish makes the client raise all kinds of error
            self.on_failure(error)
            if not self.pause:
                from logging import getLogger

                getLogger("nlgc").warning("answering without %s for now: %s", self.name, error)
            self.pause = min(2 * self.pause or _FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS)
            self.until = monotonic() + self.pause
            return None
        self.pause = 0.0
        return result
