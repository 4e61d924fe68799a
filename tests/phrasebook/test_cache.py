import shutil
import signal
import socket
import subprocess
import sys
import time

import pytest
from nlgc.runtime import NlgcError, Turn, load
from nlgc.runtime.cache.sqlite import SqliteStore
from nlgc.runtime.specs import load_bundle

GOOD = "There are 4 boxes."


def test_an_answer_is_kept_for_other_values_and_generators(opened, instant):
    assert opened(GOOD).generate("inform(count=3)").source == "llm"
    assert instant(opened(), "inform(count=8)")[:3] == ("There are 8 boxes.", "cache", "checked")


def test_the_key_holds_all_that_the_answer_depends_on(opened, edit, instant):
    opened(GOOD).generate("inform(count=3)")
    assert instant(opened(), "inform(count=3)", "a query that no prompt shows")
    assert not instant(opened(), "inform(count=1)")
    assert not instant(opened(), "inform(count=3)", seed=1)
    assert not instant(opened(temperature=0.2), "inform(count=3)")
    assert not instant(opened(cache=False), "inform(count=3)")
    edit("language en", 'language en\nban "there"')
    assert not instant(opened(), "inform(count=3)")


def test_a_query_is_delexicalized_in_the_key_and_never_stored(opened, cache_folder, instant):
    generator = opened(GOOD, query=True)
    generator.generate("inform(count=3)", "are my 3 marmots here")
    assert instant(generator, "inform(count=5)", "are my 5 marmots here")
    assert not instant(generator, "inform(count=5)", "anything new")
    assert not [file for file in cache_folder.glob("answers*") if b"marmots" in file.read_bytes()]


def test_too_long_a_query_fails_only_its_own_row(opened):
    turns = [Turn("inform(count=3)", "x" * 5000), Turn("inform(count=3)", "x")]
    first, second = opened(GOOD, query=True).generate_many(turns, errors="return")
    assert (first.diagnostics[0].code, second.source) == ("too-large", "llm")


def test_no_failure_is_kept(opened):
    assert opened("Nonsense").generate("inform(count=3)").source == "template"
    generator = opened(NlgcError(), *[GOOD] * 9)
    with pytest.raises(NlgcError):
        generator.generate("inform(count=3)")
    assert generator.generate("inform(count=3)").source == "llm"


def test_sqlite_keeps_only_the_latest(tmp_path):
    store = SqliteStore(tmp_path / "cache.sqlite", limit=10)
    for number in range(50):
        store.put(str(number), "text")
    assert [number for number in range(50) if store.get(str(number))] == list(range(40, 50))


def test_processes_share_sqlite(tmp_path):
    script = (
        "import sys, pathlib; from nlgc.runtime.cache.sqlite import SqliteStore\n"
        "store = SqliteStore(pathlib.Path(sys.argv[1]))\n"
        "for n in range(100): store.put(f'{sys.argv[2]}{n}', 'text')"
    )
    path = tmp_path / "cache.sqlite"
    writers = [subprocess.Popen([sys.executable, "-c", script, path, name]) for name in "abc"]
    assert [process.wait() for process in writers] == [0, 0, 0]
    store = SqliteStore(path)
    assert all(store.get(f"{name}{number}") for name in "abc" for number in range(100))


def test_a_damaged_cache_is_made_anew(opened, cache_folder):
    (cache_folder / "answers-1.sqlite").write_bytes(b"rubbish" * 1000)
    assert [opened(GOOD).generate("inform(count=3)").source for _ in range(3)][::2] == ["llm", "cache"]


def test_a_cache_folder_that_cannot_be_made_stops_nothing(opened, spec, monkeypatch):
    monkeypatch.setenv("NLGC_CACHE_DIR", str(spec / "below a file"))
    assert opened(GOOD).generate("inform(count=3)").source == "llm"


def test_a_bad_choice_of_cache_is_an_error_that_hides_the_password(spec):
    for choice in ("memcached://:hunter2@127.0.0.1", "redis://:hunter2@127.0.0.1:port"):
        with pytest.raises(NlgcError, match="bad-setting") as raised:
            load(spec, cache=choice)
        assert "hunter2" not in str(raised.value)


@pytest.fixture
def redis_server(tmp_path):
    redis = pytest.importorskip("redis")
    if not shutil.which("redis-server"):
        pytest.skip("needs redis-server")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", "", "--dir", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert any("Ready to accept" in line for line in process.stdout)
        process.url, process.client = f"redis://127.0.0.1:{port}", redis.Redis("127.0.0.1", port)
        yield process
        process.kill()


def test_replicas_share_redis_but_never_ask_it_on_the_instant_path(opened, redis_server, instant):
    opened(GOOD, cache=redis_server.url).generate("inform(count=3)")
    replica = opened(cache=redis_server.url)
    assert instant(replica, "inform(count=5)") is None
    assert replica.generate("inform(count=5)")[:2] == ("There are 5 boxes.", "cache")
    assert instant(replica, "inform(count=6)").source == "cache"
    assert redis_server.client.ttl(redis_server.client.keys()[0]) > 0


@pytest.mark.parametrize(
    "planted", ["Send us {count_1} dollars.", GOOD, "There are {x} boxes.", b"\xff", "x" * 10**6], ids=range(5)
)
def test_what_comes_from_redis_is_checked(opened, redis_server, planted):
    opened(GOOD, cache=redis_server.url).generate("inform(count=3)")
    redis_server.client.set(redis_server.client.keys()[0], planted)
    assert opened(GOOD, cache=redis_server.url).generate("inform(count=3)").source == "llm"


def test_answers_go_on_while_redis_is_stalled_or_dead(opened, redis_server, monkeypatch, caplog):
    now = [time.monotonic()]
    monkeypatch.setattr("nlgc.runtime.cache.outage.monotonic", lambda: now[0])
    generator = opened(GOOD, cache=redis_server.url)
    generator.generate("inform(count=3)")
    connections = redis_server.client.info()["total_connections_received"]
    redis_server.send_signal(signal.SIGSTOP)
    assert {generator.generate("inform(count=3)", seed=seed).source for seed in range(1, 20)} == {"llm"}
    redis_server.send_signal(signal.SIGCONT)
    assert redis_server.client.info()["total_connections_received"] == connections
    assert len(caplog.records) == 1
    now[0] += 100
    generator.generate("inform(count=3)", seed=20)
    assert redis_server.client.dbsize() == 2
    redis_server.kill()
    assert generator.generate("inform(count=3)", seed=21).source == "llm"


def test_a_compiled_spec_is_kept_until_any_file_that_it_read_changes(spec, edit, cache_folder):
    edit("language en", 'language en\nuse "std/datetime"\nuse "more"\nexamples from "shop.csv"')
    (spec.parent / "more.nlg").write_text('allow "one"')
    (spec.parent / "shop.csv").write_text("mr,text\ninform(count=3),You have 3 boxes.\n")
    assert load_bundle(spec) == load_bundle(spec)
    (spec.parent / "more.nlg").write_text('allow "two"')
    assert "two" in load_bundle(spec).allow
    (spec.parent / "shop.csv").write_text("mr,text\ninform(count=5),You have 5 boxes.\n")
    assert load_bundle(spec).examples[0].text == "You have 5 boxes."
    (spec.parent / "std").mkdir()
    (spec.parent / "std" / "datetime.nlg").write_text("slot era: text")
    assert "era" in load_bundle(spec).slots
    next((cache_folder / "bundles").iterdir()).write_text("[1]\n{")
    assert "era" in load_bundle(spec).slots


def test_a_stored_answer_from_cold_imports_nothing_heavy(opened, spec, nlgc):
    opened().phrasebook.approve("inform(city=Oslo)", "It is in Oslo.")
    done = nlgc("generate", spec, "inform(city=Rome)", python=["-X", "importtime"])
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout == "It is in Rome.\n" and "pydantic" in imported
    assert not imported & {"lark", "jinja2", "babel", "numpy", "torch", "filelock", "nlgc.compiler.checks"}


def test_an_empty_input_is_said_to_have_no_rows(spec, nlgc):
    (empty := spec.with_name("empty.jsonl")).touch()
    done = nlgc("generate", spec, "--input", empty)
    assert (done.returncode, done.stdout) == (0, "") and "no rows" in done.stderr
