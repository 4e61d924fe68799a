"""The cache that replicas share, in Redis or Valkey."""

from typing import Any

from ...dsl.diagnostics import fault
from ..extras import require
from .outage import Outage
from .stores import FORMAT, MAX_PATTERN_CHARACTERS

_PREFIX = f"nlgc:{FORMAT}:"
_TIMEOUT_SECONDS = 0.25
_LIFE_SECONDS = 30 * 24 * 3600
_MOST_BYTES = 4 * MAX_PATTERN_CHARACTERS


class RedisStore:
    remote = True

    def __init__(self, url: str) -> None:
        require("redis", "a shared cache", "redis")
        from redis import Redis
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        waits: dict[str, Any] = {"socket_timeout": _TIMEOUT_SECONDS, "socket_connect_timeout": _TIMEOUT_SECONDS}
        try:
            self._client = Redis.from_url(url, retry=Retry(NoBackoff(), 0), **waits)
        except (ValueError, TypeError):  # its message could repeat the URL's password
            hint = "write redis://HOST:PORT/DATABASE"
            raise fault("bad-setting", "the cache's URL is not valid", hint=hint) from None
        self._outage = Outage("the shared cache")

    def get(self, key: str) -> str | None:
        found = self._outage.attempt(lambda: self._client.getrange(_PREFIX + key, 0, _MOST_BYTES))
        return found.decode(errors="replace") if found and isinstance(found, bytes) else None

    def put(self, key: str, pattern: str) -> None:
        self._outage.attempt(lambda: self._client.set(_PREFIX + key, pattern, ex=_LIFE_SECONDS))
