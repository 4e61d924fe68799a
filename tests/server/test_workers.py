import json
import os
import signal
import subprocess
import sys

import pytest
from nlgc.runtime import NlgcError
from nlgc.runtime.workers import spread

psutil = pytest.importorskip("psutil")
pytest.importorskip("ray")


def test_one_worker_is_this_process_and_reads_lazily():
    results = spread(lambda: lambda items: ((item, os.getpid()) for item in items), iter(int, 1), 1)
    assert next(results) == (0, os.getpid())
    with pytest.raises(NlgcError, match="from 1 to"):
        next(spread(list, [], 0))


def test_generate_keeps_order_when_one_of_two_workers_is_killed(model, spec, until):
    mrs = [f"inform(city=Town{number})" for number in range(24)]
    mrs[5] = "inform(twon=1)"
    rows = spec.with_name("rows.jsonl")
    rows.write_text("".join(json.dumps({"mr": mr}) + "\n" for mr in mrs))
    command = [
        sys.executable,
        "-m",
        "nlgc.cli",
        "generate",
        spec,
        "--input",
        rows,
        "--workers",
        "2",
        "--format",
        "jsonl",
    ]
    model.running.clear()
    with subprocess.Popen(command, env=os.environ | {"NLGC_BASE_URL": model.url}, stdout=subprocess.PIPE) as run:

        def asking():
            assert run.poll() is None
            ours = {child.pid for child in psutil.Process(run.pid).children(recursive=True)}
            pids = {
                link.pid for link in psutil.net_connections() if link.raddr and link.raddr.port == model.port
            } & ours
            return len(pids) == 2 and pids

        try:
            victim = min(until(asking, 180))
            family = psutil.Process(run.pid).children(recursive=True)
            pids = {run.pid, *(child.pid for child in family)}
            links = [link for link in psutil.net_connections() if link.pid in pids]
            os.kill(victim, signal.SIGKILL)
            model.running.set()
            answers = [json.loads(line) for line in run.communicate(timeout=180)[0].splitlines()]
        finally:
            run.kill()
    assert (run.returncode, answers.pop(5)["code"]) == (1, "unknown-slot")
    assert [answer["text"] for answer in answers] == [f"Really expect in Town{n}." for n in range(24) if n != 5]
    addresses = {address.ip for link in links for address in (link.laddr, link.raddr) if address}
    assert addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    until(lambda: not any(child.is_running() and child.status() != "zombie" for child in family))
