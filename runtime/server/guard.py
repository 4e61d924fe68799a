"""What every request passes first: the token, and the limits on size, time and number."""

import asyncio
from functools import lru_cache
from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import parse_qs

from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .metrics import Metrics
from .replies import refusal

MAX_BODY_BYTES = 4_000_000  # Rasa sends the whole conversation each time
MAX_HELD_BYTES = 64_000_000
MAX_OPEN_REQUESTS = 2_048
BODY_SECONDS = 10

_PROBES = ("/health", "/ready")


@lru_cache(maxsize=16)
def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    def __init__(self, app: ASGIApp, token: str, metrics: Metrics) -> None:
        self._app, self._token, self._metrics = app, token.encode(), metrics
        self._open = self._held_bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def counted(message: Message) -> None:
            if message.get("status", 0) >= 400:
                self._metrics.errors.labels(message["status"]).inc()
            await send(message)

        body = bytearray()
        self._open += 1
        try:
            responder = self._refusal(scope) or await self._read(receive, body) or self._app
            await responder(scope, _replaying(body, receive), counted)
        except Exception as error:  # the ASGI server would log its text, which may hold a user's value
            self._metrics.failed("server", error)
            await refusal(500, "internal", "nlgc failed; its log says where")(scope, receive, counted)
        finally:
            self._open -= 1
            self._held_bytes -= len(body)
        return None

    def _refusal(self, scope: Scope) -> Response | None:
        if _route(scope) in _PROBES:
            return None
        headers = dict(scope["headers"])
        if self._token and not compare_digest(_given_token(scope, headers), self._token):
            message = "send the server's token as `Authorization: Bearer TOKEN`"
            return refusal(401, "unauthorized", message, {"WWW-Authenticate": "Bearer"})
        # A web page can reach a loopback port through a name of its own that resolves to it.
        if not self._token and not is_loopback(_host(headers.get(b"host", b"localhost").decode("latin-1"))):
            return refusal(403, "foreign-host", "without NLGC_TOKEN, the server answers only to loopback names")
        if self._open > MAX_OPEN_REQUESTS:
            return _busy()
        if int(headers.get(b"content-length", 0)) > MAX_BODY_BYTES:
            return _too_large()
        if scope["method"] == "POST" and not headers.get(b"content-type", b"").lower().startswith(b"application/json"):
            return refusal(415, "not-json", "send `Content-Type: application/json`")
        return None

    async def _read(self, receive: Receive, body: bytearray) -> Response | None:
        try:
            async with asyncio.timeout(BODY_SECONDS):
                while True:
                    message = await receive()
                    body += (chunk := message.get("body", b""))
                    self._held_bytes += len(chunk)
                    if len(body) > MAX_BODY_BYTES:
                        return _too_large()
                    if chunk and self._held_bytes > MAX_HELD_BYTES:
                        return _busy()
                    if not message.get("more_body"):
                        return None
        except TimeoutError:
            return refusal(408, "too-slow", f"the body must arrive within {BODY_SECONDS} s", {"Connection": "close"})


def _route(scope: Scope) -> str:
    return scope["path"].removeprefix(scope.get("root_path", ""))


def _given_token(scope: Scope, headers: dict[bytes, bytes]) -> bytes:
    scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
    if scheme.lower() == b"bearer":
        return token.strip()
    # Rasa sends the `token` of endpoints.yml in the query.
    query = scope["query_string"].decode("latin-1") if _route(scope) == "/rasa" else ""
    return parse_qs(query).get("token", [""])[0].encode()


def _host(header: str) -> str:
    return header[1:].partition("]")[0] if header.startswith("[") else header.partition(":")[0].lower()


def _replaying(body: bytearray, receive: Receive) -> Receive:
    unread = [body]

    async def replay() -> Message:
        return {"type": "http.request", "body": bytes(unread.pop())} if unread else await receive()

    return replay


def _too_large() -> Response:
    return refusal(413, "too-large", f"a request can have at most {MAX_BODY_BYTES:,} bytes")


def _busy() -> Response:
    return refusal(503, "busy", "the server holds too many requests", {"Retry-After": "1"})
