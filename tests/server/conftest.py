import json
import re
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

SPEC = """
domain sky
slot high: number { delex  sample 45  say "a high of {{ value }}" }
slot city: text { say "in {{ value }}" }
slot stops: list { delex  say "stops at {{ value }}" }
act inform { slots high?, city?, stops?  say "Expect {{ rest }}." }
act apologize { slots none  say "Sorry, I can't say." }
allow "expect", "really", "sorry", "say", "can't"
style echo { request "Plain: {{ template }}\\nBetter: " }
prompt { style echo }
generate { model "mock"  candidates 4 }
rank slots
response utter_forecast -> inform(high=$high, city=$city)
"""


class ModelServer:
    """An OpenAI-compatible server. `behave(path, body)` may return a status, a body and headers in its place."""

    def __init__(self):
        self.calls, self.headers, self.port = [], [], 0
        self.behave = lambda path, body: None
        self.running = threading.Event()  # cleared, it stalls
        self.running.set()
        self.start()
        self.url = f"http://127.0.0.1:{self.port}/v1"

    def start(self):
        mock = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                mock.calls.append(body)
                mock.headers.append(dict(self.headers))
                mock.running.wait(30)
                status, content, *headers = mock.behave(self.path, body) or (200, mock.reworded(body))
                with suppress(OSError):
                    self.send_response(status)
                    for header in headers:
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write(content if isinstance(content, bytes) else json.dumps(content).encode())

            def log_message(self, *_):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 256

        self._server = Server(("127.0.0.1", self.port), Handler)
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.running.set()
        self._server.shutdown()
        self._server.server_close()

    def reworded(self, body):
        """The prompt's last template, with one word more."""
        prompt = body.get("prompt") or body["messages"][-1]["content"]
        plain = (re.findall(r"Plain: (.*)", prompt) or ["Expect nothing."])[-1]
        return self.saying(body, *[plain.replace("Expect", "Really expect")] * body.get("n", 1))

    @staticmethod
    def saying(body, *texts, **fields):
        said = [{"message": {"content": text}} if "messages" in body else {"text": text} for text in texts]
        return {"choices": [{"finish_reason": "stop", **choice, **fields} for choice in said]}


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path):
    for name in ("BASE_URL", "API_KEY", "API", "TOKEN", "CACHE", "TIMEOUT", "RETRIES", "CONCURRENCY"):
        monkeypatch.delenv(f"NLGC_{name}", raising=False)
    monkeypatch.setenv("NLGC_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture
def model():
    server = ModelServer()
    yield server
    server.stop()


@pytest.fixture
def spec(tmp_path):
    (tmp_path / "sky.nlg").write_text(SPEC)
    return tmp_path / "sky.nlg"


def _until(condition, seconds=60):
    end = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < end, "the condition never came to hold"
        time.sleep(0.02)
    return result


@pytest.fixture
def until():
    return _until


@pytest.fixture
def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def serving(tmp_path):
    """Runs `nlgc serve` in a process that can't import torch, and gives a client with its `.log` and `.process`."""

    @contextmanager
    def run(*arguments):
        code = "import sys; sys.modules['torch'] = sys.modules['transformers'] = None; import nlgc.cli; nlgc.cli.main()"
        log = tmp_path / "serve.log"
        with log.open("w") as file:
            command = [sys.executable, "-c", code, "serve", "--port", "0", *map(str, arguments)]
            process = subprocess.Popen(command, stdout=file, stderr=file)
        try:
            _until(lambda: "serving sky" in log.read_text() or process.poll() is not None)
            url = re.search(r"serving sky.* on (\S+)", log.read_text())
            with httpx.Client(base_url=url[1] if url else "", trust_env=False, timeout=30) as client:
                client.log, client.process = log, process
                yield client
        finally:
            process.terminate()
            process.wait(40)

    return run
