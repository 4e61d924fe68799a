"""Where cached answers are kept."""

from typing import Protocol

FORMAT = 1
MAX_PATTERN_CHARACTERS = 4_000


class Store(Protocol):
    """A store never raises: while it is out of order it is empty."""

    remote: bool  # reading it may take long, and others can write to it

    def get(self, key: str) -> str | None: ...

    def put(self, key: str, pattern: str) -> None: ...
