"""Runs the app on a socket until the process is told to stop."""

import asyncio
import gc
import socket
import sys
from contextlib import suppress

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from ...dsl.diagnostics import NlgcError, fault
from ..service import Service
from ..service.events import log
from .guard import is_loopback
from .rasa import DEFAULT_RESPONSE

MAX_HEADER_BYTES = 65_536
SHORTEST_TOKEN = 16
_DRAINING_SECONDS = 30


class _BoundedHeaders(HttpToolsProtocol):
    """httptools would gather headers without end, before any token is asked for."""

    _header_bytes: int | None = 0  # None while a body is read

    def data_received(self, data: bytes | memoryview) -> None:
        if self._header_bytes is not None:
            self._header_bytes += len(data)
        super().data_received(data)
        if (self._header_bytes or 0) > MAX_HEADER_BYTES and not self.transport.is_closing():
            self.send_400_response(f"Headers can have at most {MAX_HEADER_BYTES:,} bytes.")

    def on_headers_complete(self) -> None:
        self._header_bytes = None
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._header_bytes = 0
        super().on_message_complete()


def bind(host: str, port: int, token: str) -> socket.socket:
    """Takes the port before any model is loaded. Connections are refused until the server listens."""
    if not is_loopback(host) and len(token) < SHORTEST_TOKEN:
        message = f"serving on `{host}` needs a token of at least {SHORTEST_TOKEN} characters in NLGC_TOKEN"
        raise fault("missing-token", message, hint="make one with `openssl rand -hex 32`")
    # Without the protocol, asyncio leaves Nagle's algorithm on, and every reply waits for an acknowledgement.
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise _cannot_listen(host, port, error) from None
    return listener


def _cannot_listen(host: str, port: int, error: OSError) -> NlgcError:
    return fault("cannot-listen", f"can't listen on {host}, port {port}: {error.strerror}")


def serve(app: FastAPI, service: Service, listener: socket.socket) -> None:
    config = uvicorn.Config(
        app,
        http=_BoundedHeaders,
        log_level="warning",
        access_log=False,  # Rasa's token is in the query
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,  # longer than load balancers keep an idle connection
        timeout_graceful_shutdown=_DRAINING_SECONDS,
    )

    async def run() -> None:
        async with service:
            _favour_the_loop()
            try:
                listener.listen(config.backlog)
            except OSError as error:  # two servers can bind one port while neither listens
                host, port = listener.getsockname()[:2]
                raise _cannot_listen(host, port, error) from None
            _announce(service, listener)
            await uvicorn.Server(config).serve([listener])

    # Not uvloop: it accepts one connection each turn, so under load a burst of new callers waits past its deadlines.
    with suppress(KeyboardInterrupt):
        asyncio.run(run())


def _favour_the_loop() -> None:
    """Shortens the switch interval, which the loop waits after each socket call while a thread checks candidates."""
    sys.setswitchinterval(0.0002)
    gc.collect()
    gc.freeze()  # a full collection would walk every loaded library, while deadlines pass


def _announce(service: Service, listener: socket.socket) -> None:
    responses = {name for served in service.roster.specs.values() for name in served.runtime.bundle.responses}
    if responses and DEFAULT_RESPONSE not in responses:
        log.warning("no spec maps %s, so Rasa's user hears nothing when a response can't be made", DEFAULT_RESPONSE)
    host, port = listener.getsockname()[:2]
    log.info("serving %s on http://%s:%d", ", ".join(service.roster.specs), f"[{host}]" if ":" in host else host, port)
