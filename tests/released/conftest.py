import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

FILES = Path(__file__).with_name("files")


class ModelServer(ThreadingHTTPServer):
    """An OpenAI-compatible server that answers with `texts` in turn, or fails with `status`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Completions)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.texts, self.status, self.calls = ["Nothing of use."], 200, []


class Completions(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.calls.append(body | {"authorization": self.headers["Authorization"]})
        texts = (self.server.texts * body.get("n", 1))[: body.get("n", 1)]
        choices = [{"index": index, "text": text, "finish_reason": "stop"} for index, text in enumerate(texts)]
        self.send_response(self.server.status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": choices}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def shared_cache_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def cache_folder(shared_cache_folder, monkeypatch):
    """The tests share compiled specs and fitted classifiers, which take seconds, but no answers."""
    for name in [name for name in os.environ if name.startswith("NLGC_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("NLGC_CACHE_DIR", str(shared_cache_folder))
    monkeypatch.setenv("NLGC_CACHE", "off")
    return shared_cache_folder


@pytest.fixture(autouse=True)
def llm(cache_folder, monkeypatch):
    """Stands in for every spec's model, so that no test downloads one by accident."""
    with ModelServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("NLGC_BASE_URL", server.url)
        monkeypatch.setenv("NLGC_RETRIES", "0")
        yield server
        server.shutdown()


@pytest.fixture
def files(tmp_path):
    """A copy of the release's files."""
    return Path(shutil.copytree(FILES, tmp_path / "files"))


@pytest.fixture
def store(files):
    return files / "store" / "store.nlg"


@pytest.fixture
def nlgc():
    """Runs the command, which must succeed, and returns its standard output."""

    def run(*arguments):
        command = [sys.executable, "-m", "nlgc.cli", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return run
