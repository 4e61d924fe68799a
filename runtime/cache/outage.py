"""Leaves a failing store alone for a while, so that requests don't each wait for it."""

from time import monotonic

_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 1.0, 60.0


class Outage:
    def __init__(self, name: str) -> None:
        self.name, self.pause, self.until = name, 0.0, 0.0

    def may_try(self) -> bool:
        """After a pause one caller gets to try, and the others go on without the store meanwhile."""
        if not self.pause:
            return True
        if (now := monotonic()) < self.until:
            return False
        self.until = now + self.pause
        return True

    def failed(self, error: Exception) -> None:
        if not self.pause:
            from logging import getLogger

            getLogger("nlgc").warning("answering without %s for now: %s", self.name, error)
        self.pause = min(2 * self.pause or _FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS)
        self.until = monotonic() + self.pause

    def succeeded(self) -> None:
        self.pause = 0.0
