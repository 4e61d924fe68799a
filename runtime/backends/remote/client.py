"""Calls to the server, with time-outs and bounded retries."""

import asyncio
from random import uniform
from typing import Any, NamedTuple
from urllib.request import getproxies, proxy_bypass

import aiohttp
from pydantic import ValidationError

from ....dsl.diagnostics import NlgcError, fault
from ..protocol import Completion, Wave
from .dialect import Dialect
from .endpoint import Endpoint
from .replies import Reply

MAX_REPLY_BYTES = 16_000_000
_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 20


class _Response(NamedTuple):
    status: int
    content: bytes
    retry_after: float


class _Transient(Exception):
    def __init__(self, what: str, complaint: str = "", retry_after: float = 0) -> None:
        self.what, self.complaint, self.retry_after = what, complaint, retry_after


class Client:
    """Lives on one event loop."""

    def __init__(self, model: str, endpoint: Endpoint) -> None:
        self.model, self.endpoint = model, endpoint
        self.dialect = Dialect(chat_only=endpoint.api == "chat")
        self._session: aiohttp.ClientSession | None = None
        self._slots = asyncio.Semaphore(endpoint.concurrency)
        # Over plain HTTP a proxy would read the key.
        is_proxied = endpoint.base_url.startswith("https") and not proxy_bypass(endpoint.host)
        self._proxy = getproxies().get("https") if is_proxied else None

    async def complete(self, wave: Wave, rows: range) -> list[Completion]:
        """Returns completions for the first of `rows`: at least one, and as many as the server gives."""
        retry = 0
        while True:
            try:
                async with self._slots:
                    return await self._negotiate(wave, rows)
            except _Transient as failure:
                if retry == self.endpoint.retries:
                    raise self._fault("backend-unavailable", failure.what, failure.complaint) from None
                pause = max(failure.retry_after, _FIRST_PAUSE_SECONDS * 2**retry * uniform(1, 1.5))
            await asyncio.sleep(min(pause, _LONGEST_PAUSE_SECONDS))
            retry += 1

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    async def _negotiate(self, wave: Wave, rows: range) -> list[Completion]:
        """Asks for less until the server accepts. Only a dialect that has worked is kept for later calls."""
        dialect = self.dialect
        while True:
            route, body = dialect.call(self.model, wave, rows)
            response = await self._post(route, body)
            if response.status != 200:
                complaint = self._complaint(response)
                if plainer := dialect.conceding(response.status, complaint, body, self.endpoint.api == "auto"):
                    dialect = plainer
                    continue
                raise self._refusal(response, complaint)
            try:
                reply = Reply.model_validate_json(response.content)
            except ValidationError:
                raise _Transient("sent a reply that holds no completion") from None
            if len(reply.choices) < body.get("n", 1):
                dialect = dialect._replace(most_choices=len(reply.choices))
            was_wrapped = dialect.is_wrapped(wave)
            if reply.system_fingerprint == "fp_ollama":
                dialect = dialect._replace(templates_completions=True)
            self.dialect = self.dialect.merged(dialect)
            if dialect.is_wrapped(wave) == was_wrapped:
                return [choice.completion(wave, was_wrapped) for choice in reply.choices[: body.get("n", 1)]]

    async def _post(self, route: str, body: dict[str, Any]) -> _Response:
        key, content = self.endpoint.api_key, bytearray()
        self._session = self._session or aiohttp.ClientSession(
            headers={"Authorization": f"Bearer {key}"} if key else {},
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(total=self.endpoint.timeout),
        )
        url = self.endpoint.url(route)
        try:
            async with self._session.post(url, json=body, allow_redirects=False, proxy=self._proxy) as response:
                async for chunk in response.content.iter_any():
                    content += chunk
                    if len(content) > MAX_REPLY_BYTES:
                        raise _Transient(f"sent a reply of more than {MAX_REPLY_BYTES:,} bytes")
                wait = response.headers.get("Retry-After", "")
                return _Response(response.status, bytes(content), float(wait) if wait.isdecimal() else 0)
        except TimeoutError:
            raise _Transient(f"gave no answer in {self.endpoint.timeout:g} s") from None
        except aiohttp.ClientError as error:  # its text and its fields hold the address and the headers
            raise _Transient(f"can't be reached ({type(error).__name__})") from None

    def _complaint(self, response: _Response) -> str:
        text, key = response.content.decode(errors="replace"), self.endpoint.api_key
        # A server may quote the key, whole, in part or escaped.
        if key and any(key[start : start + 6] in text for start in range(max(1, len(key) - 5))):
            return ""
        return " ".join(text[:300].split())

    def _refusal(self, response: _Response, complaint: str) -> Exception:
        status = response.status
        if status in (408, 409, 429) or status >= 500:
            return _Transient(f"answered with status {status}", complaint, response.retry_after)
        if status in (401, 403):
            return self._fault("backend-denied", f"refused the key (status {status})", "check NLGC_API_KEY")
        if status < 400:
            hint = "redirects are not followed: give the final address as the base URL"
            return self._fault("backend-denied", f"answered with status {status}", hint)
        return self._fault("backend-refused", f"refused a request for `{self.model}` (status {status})", complaint)

    def _fault(self, code: str, what: str, hint: str) -> NlgcError:
        """Returns an error with the server's words, which may quote the prompt, in the hint: that is not logged."""
        return fault(code, f"the model server at {self.endpoint.host} {what}", hint=hint)
