"""Where the server is and how to call it. This comes from the caller or the environment, never from a spec."""

import os
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from ....dsl.diagnostics import fault, suggest

_APIS = ("auto", "completion", "chat")
_NUMBERS = {"concurrency": (int, 1, 1024), "timeout": (float, 0.01, 3600), "retries": (int, 0, 10)}


@dataclass(frozen=True)
class Endpoint:
    base_url: str = field(repr=False)
    api_key: str = field(default="", repr=False)
    api: str = "auto"
    concurrency: int = 32  # calls in flight
    timeout: float = 30.0  # seconds, for the whole of one call
    retries: int = 2

    def __post_init__(self) -> None:
        # No message repeats the address or the key: either may hold a secret.
        if not _is_address(self.base_url):
            hint = "write it as http://127.0.0.1:8000/v1, and give any key in NLGC_API_KEY"
            raise fault("bad-setting", "the base URL must be an http or https address without a password", hint=hint)
        if not (self.api_key.isascii() and self.api_key.isprintable()):
            raise fault("bad-setting", "the API key holds a character that can't be sent in a header")
        if self.api not in _APIS:
            raise fault("bad-setting", f"there is no API `{self.api}`", hint=suggest(self.api, _APIS))
        for name, (_, least, most) in _NUMBERS.items():
            if not least <= getattr(self, name) <= most:
                raise fault("bad-setting", f"a remote model's {name} must be from {least} to {most}")

    @classmethod
    def from_environment(cls, base_url: str | None = None) -> "Endpoint | None":
        """Each field is read from the variable of its name, such as NLGC_API_KEY. None without an address."""
        if not (base_url := base_url or os.environ.get("NLGC_BASE_URL")):
            return None
        fields: dict[str, Any] = {}
        for name in ("api_key", "api", *_NUMBERS):
            if text := os.environ.get(f"NLGC_{name.upper()}", "").strip():
                try:
                    fields[name] = _NUMBERS[name][0](text) if name in _NUMBERS else text
                except ValueError:
                    raise fault("bad-setting", f"NLGC_{name.upper()} must be a number") from None
        return cls(base_url, **fields)

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).netloc

    def url(self, route: str) -> str:
        parts = urlsplit(self.base_url)
        return parts._replace(path=f"{parts.path.rstrip('/') or '/v1'}/{route}").geturl()


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and "@" not in url
    except ValueError:
        return False
