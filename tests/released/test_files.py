"""The specs, bundles, phrasebooks, runs and student that the release wrote still open, and mean what they meant."""

import asyncio
import json
import os
import pty
import select
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import httpx
import pytest
from nlgc.runtime import load
from nlgc.runtime.server.app import create_app
from nlgc.runtime.server.metrics import Metrics
from nlgc.runtime.service import Service

HERE = Path(__file__).parent
OPENED = [
    "bikes/bikes.nlg",
    "cafe/cafe.nlg",
    "cafe/compiled/cafe.bundle",
    "store/store.nlg",
    "store/compiled/store.bundle",
    "weather/weather.nlg",
]
DECIDED = [name for name in OPENED if name.startswith(("cafe", "store"))]
ANSWER_KEYS = ("text", "source", "basis", "overrides", "composed")
# An MR of `store`, its rejected text, and that text as a model would write it, with the spec's stand-ins.
REJECTED = [
    ("offer(item=pen, colour=black)", "We can offer you the black pen.", "We can offer you the black kettle."),
    ("refund(amount=3)", "We have refunded $3.00.", "We have refunded $20.45."),
    ("availability(item=oven, stock=1)", "The oven is in stock, with 1 left.", "The kettle is in stock, with 1 left."),
    (
        "availability(item=oven, stock=31, branch=Ely)",
        "In Ely, the oven is in stock, with 31 left.",
        "In Leeds, the kettle is in stock, with 5 left.",
    ),
]
# An MR with no entry, a text to approve and a text to reject.
NEW_DECISIONS = {
    "cafe": ("order(cups=2, takeaway=yes)", "That makes 2 cups to go.", "2 cups to go."),
    "store": ("delivery(days=1, item=bed)", "Delivery of the bed will take 1 day.", "The bed will take 1 day."),
}


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def recorded(spec, via=None):
    rows = json_lines((HERE / "answers.jsonl").read_text(encoding="utf-8"))
    return [row for row in rows if row["domain"] == spec.stem and via in (None, row["via"])]


def expected(rows):
    return [(row["mr"], row["text"], row["source"], row["basis"]) for row in rows]


def observed(rows, answers):
    return [(row["mr"], answer.text, answer.source, answer.basis) for row, answer in zip(rows, answers, strict=True)]


def assert_recorded_answers(spec):
    generator, rows = load(spec), recorded(spec)
    assert rows
    assert observed(rows, [generator.generate(row["mr"], via=row["via"]) for row in rows]) == expected(rows)


def decisions(lines):
    """Counts the approvals and rejections. Their keys are left out, since a later version may spell those anew."""
    return Counter(
        (line["status"], line["text"], tuple(line.get("overrides", ())), tuple(sorted(line.get("values", {}).items())))
        for line in lines
        if line.get("status") in ("approved", "rejected")
    )


def released_decisions(spec):
    path = HERE / "files" / spec.stem / f"{spec.stem}.phrasebook.jsonl"
    return decisions(json_lines(path.read_text(encoding="utf-8")))


def exported_decisions(spec, path):
    load(spec).phrasebook.export(path)
    return decisions(json_lines(path.read_text(encoding="utf-8")))


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def files(files):
    """The copy, with the student beside the bundle too, as it is deployed."""
    shutil.copytree(files / "store" / "store.student", files / "store" / "compiled" / "store.student")
    return files


@pytest.fixture
def only_read(files):
    before = contents(files)
    yield
    after = contents(files)
    assert [path for path in before | after if before.get(path) != after.get(path)] == []


@pytest.mark.parametrize("name", OPENED)
def test_load_gives_the_recorded_answers(files, only_read, caplog, name):
    assert_recorded_answers(files / name)
    assert caplog.text == ""


@pytest.mark.parametrize("name", OPENED)
def test_a_stored_or_students_answer_needs_no_via_and_no_llm(files, only_read, llm, name):
    generator = load(files / name)
    rows = [row for row in recorded(files / name, "phrasebook") if row["source"] == "phrasebook"]
    assert observed(rows, [generator.generate(row["mr"]) for row in rows]) == expected(rows)
    if name.startswith("store"):
        answer = generator.generate("delivery(days=4, item=bed)")
        assert (answer.text, answer.source) == ("Delivery of the bed will take 4 days.", "student")
    assert llm.calls == []


@pytest.mark.parametrize("name", OPENED)
def test_a_service_gives_the_recorded_answers(files, only_read, name):
    rows = recorded(files / name)

    async def answers():
        async with Service(files / name, llm=False, deadline=120) as service:
            return [await service.generate(row["mr"], via=row["via"]) for row in rows]

    assert observed(rows, asyncio.run(answers())) == expected(rows)


@pytest.mark.parametrize("name", DECIDED)
def test_the_command_gives_the_recorded_answers(files, only_read, nlgc, tmp_path, name):
    rows, mrs = recorded(files / name, "phrasebook"), tmp_path / "mrs.txt"
    mrs.write_text("".join(row["mr"] + "\n" for row in rows), encoding="utf-8")
    answers = json_lines(nlgc("generate", files / name, "--input", mrs, "--via", "phrasebook", "--format", "jsonl"))
    assert [[answer.get(key) for key in ANSWER_KEYS] for answer in answers] == [
        [row.get(key) for key in ANSWER_KEYS] for row in rows
    ]


@pytest.mark.parametrize("name", ["bikes/bikes.nlg", *DECIDED])
def test_check_finds_no_entry_or_student_stale_or_damaged(files, only_read, nlgc, name):
    codes = {finding["code"] for finding in json_lines(nlgc("check", files / name, "--format", "jsonl"))}
    assert not codes & {"stale-entry", "bad-phrasebook", "stale-student", "damaged-student", "newer-student"}


@pytest.mark.parametrize("name", DECIDED)
def test_every_decision_is_read(files, only_read, tmp_path, name):
    assert exported_decisions(files / name, tmp_path / "decisions.jsonl") == released_decisions(files / name)


@pytest.mark.parametrize("name", ["store/store.nlg", "store/compiled/store.bundle"])
@pytest.mark.parametrize(("mr", "text", "written"), REJECTED)
def test_a_rejected_text_comes_from_no_source(files, llm, name, mr, text, written):
    llm.texts = [written]
    generator = load(files / name)
    assert text not in [generator.generate(mr, via=via).text for via in (None, "student", "llm", "template")]
    assert llm.calls


@pytest.mark.parametrize(("mr", "text", "written"), REJECTED)
def test_without_the_phrasebook_the_model_does_give_that_text(store, llm, mr, text, written):
    """Shows that the test above fails if a rejection is lost."""
    store.with_suffix(".phrasebook.jsonl").unlink()
    llm.texts = [written]
    answer = load(store).generate(mr, via="llm")
    assert (answer.text, answer.source) == (text, "llm")


@pytest.mark.parametrize("name", DECIDED)
def test_old_decisions_outlive_new_ones(files, llm, tmp_path, name):
    spec = files / name
    mr, approved, rejected = NEW_DECISIONS[spec.stem]
    book = load(spec).phrasebook
    book.approve(mr, approved)
    book.reject(mr, rejected)

    generator = load(spec)
    assert (generator.generate(mr).text, generator.generate(mr).basis) == (approved, "approved")
    assert_recorded_answers(spec)
    now, before = exported_decisions(spec, tmp_path / "decisions.jsonl"), released_decisions(spec)
    assert before <= now and (now - before).total() == 2
    for old_mr, text, written in REJECTED if spec.stem == "store" else ():
        llm.texts = [written]
        assert generator.generate(old_mr, via="llm").text != text


@pytest.mark.parametrize("name", ["cafe", "store"])
def test_old_decisions_outlive_resealing_and_compiling(files, nlgc, tmp_path, name):
    spec, bundle = files / name / f"{name}.nlg", files / name / "compiled" / f"{name}.bundle"
    nlgc("precompute", spec, "--limit", "0", "--sample", "0")
    assert_recorded_answers(spec)
    nlgc("compile", spec)
    shutil.rmtree(bundle)
    spec.with_suffix(".bundle").rename(bundle)
    assert_recorded_answers(bundle)
    assert exported_decisions(bundle, tmp_path / "decisions.jsonl") == released_decisions(spec)


def test_rasa_responses_survive_in_spec_and_bundle(files, only_read):
    async def ask(spec, response):
        async with Service(spec, llm=False, events=Metrics()) as service:
            transport = httpx.ASGITransport(create_app(service, ""))
            async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1") as client:
                request = {"response": response, "arguments": {}, "tracker": {"slots": {"item": "oven", "stock": 1}}}
                return (await client.post("/rasa", json=request)).json()["text"]

    for spec in (files / "store/store.nlg", files / "store/compiled/store.bundle"):
        assert asyncio.run(ask(spec, "utter_stock")) == "We have the oven in stock, with just 1 left."
        assert asyncio.run(ask(spec, "utter_unmapped")) == "Sorry, I can't help with that."


def test_a_saved_run_is_ranked_again_without_a_model(store, only_read, nlgc, llm):
    run = store.with_name("run.jsonl")
    rows = json_lines(nlgc("eval", store, "--input", run, "--rank", "fluency", "--format", "jsonl"))
    assert [row["mr"] for row in rows] == [row["mr"] for row in json_lines(run.read_text(encoding="utf-8"))[1:]]
    # Each of these was second when the run was saved, but for the third, which had no candidate that passed.
    assert [(rows[index]["text"], rows[index]["source"]) for index in (0, 1, 2, 5)] == [
        ("We have the stool in stock, with 9 left.", "llm"),
        ("Delivery of the bed will take 4 days.", "llm"),
        ("We have the white vase for $12.00.", "template"),
        ("Hello there, Dana Whitlock.", "llm"),
    ]
    assert llm.calls == []


def test_a_saved_run_is_a_baseline_for_todays_answers(files, only_read, nlgc, tmp_path):
    run, mrs = files / "cafe" / "run.jsonl", tmp_path / "mrs.txt"
    mrs.write_text("".join(row["mr"] + "\n" for row in json_lines(run.read_text(encoding="utf-8"))[1:]))
    nlgc("eval", files / "cafe/cafe.nlg", "--input", mrs, "--via", "phrasebook", "--against", run, "--max", "changed=0")


def test_a_candidate_of_a_saved_run_is_approved_in_a_review(store):
    header, *rows = store.with_name("run.jsonl").read_text(encoding="utf-8").splitlines(keepends=True)
    run = store.with_name("one.jsonl")
    run.write_text(header + rows[1], encoding="utf-8")
    book = store.with_suffix(".phrasebook.jsonl")
    before, screen = book.read_bytes(), bytearray()
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "nlgc.cli", "review", store, "--input", run, "--no-model"]
    environment = os.environ | {"COLUMNS": "160", "LINES": "40", "TERM": "xterm-256color"}
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment)

    def until(condition):
        end = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < end and process.poll() in (None, 0), screen.decode(errors="replace")
            if select.select([ours], [], [], 0.02)[0]:
                screen.extend(os.read(ours, 65536))

    try:
        until(lambda: b"will take" in screen)  # only the run's second candidate has these words
        os.write(ours, b"a")
        until(lambda: book.read_bytes() != before)
        os.write(ours, b"q")
        until(lambda: process.poll() == 0)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
    answer = load(store).generate("delivery(days=2, item=desk)")
    assert (answer.text, answer.basis) == ("Delivery of the desk takes 2 days.", "approved")
