import csv
import errno
import json
import os
import subprocess
import sys

import pytest
from nlgc.runtime import load
from nlgc.runtime.generator import runtime_of

pytestmark = pytest.mark.asyncio

OTHER = "confirm(drink=tea, cups=9)"


def answer(spec, mr=OTHER):
    found = load(spec).generate(mr, via="phrasebook")
    return found.text, found.source


def decisions(spec):
    return sorted((entry.status, entry.pattern) for entry in load(spec).phrasebook.entries())


async def test_an_approval_answers_other_values_while_the_review_is_still_open(reviewing, run, spec):
    async with reviewing(run) as reviewer:
        await reviewer.press("right", "down", "a")
        command = [sys.executable, "-m", "nlgc.cli", "generate", spec, OTHER, "--format", "jsonl"]
        printed = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        assert (printed["text"], printed["source"]) == ("Your order is 9 cups of tea.", "phrasebook")
        await reviewer.press("v")
        await reviewer.sees("✓ book Your order is 6 cups of espresso.")


async def test_undo_goes_back_through_every_decision_and_to_its_mr(reviewing, run, spec):
    async with reviewing(run) as reviewer:
        await reviewer.press("a", "r", "end", "a", "u")
        assert [status for status, _ in decisions(spec)] == ["rejected"]
        await reviewer.press("u")
        assert answer(spec) == ("9 cups of tea, coming right up.", "phrasebook")
        assert reviewer.review.worklist.index == 0
        await reviewer.press("u", "u")
        assert decisions(spec) == []
        await reviewer.sees("nothing to undo")


async def test_a_decision_of_an_earlier_review_can_be_withdrawn(reviewing, run, spec):
    load(spec).phrasebook.approve(OTHER, "Your order is 9 cups of tea.")
    async with reviewing(run) as reviewer:
        await reviewer.press("end", "w")
        assert decisions(spec) == []


async def test_approving_a_failed_text_asks_first_and_records_the_override(reviewing, run, spec):
    async with reviewing(run) as reviewer:
        await reviewer.press("right", "end", "a")
        assert decisions(spec) == []
        await reviewer.press("down", "enter")
        await reviewer.sees("Approved against the checks")
    assert [entry.overrides for entry in load(spec).phrasebook.entries()] == [("addition",)]


async def test_an_edit_that_fails_is_asked_about_and_extended_only_after_its_other_values_are_seen(
    reviewing, run, spec
):
    async with reviewing(run) as reviewer:
        await reviewer.press("e")
        await reviewer.retype("A mere 4 cups of chai, coming up.")
        await reviewer.press("enter")
        await reviewer.sees("This text fails a check: addition")
        assert decisions(spec) == []
        await reviewer.press("down", "enter")
        await reviewer.sees("for these values only")
        assert answer(spec)[1] == "template"
        await reviewer.press("a")
        await reviewer.sees("See it with other values")
        await reviewer.press("end", "enter")
        await reviewer.sees("• A mere 1000 cups of")
        await reviewer.press("end", "enter")
        await reviewer.sees("Approved against the checks for this shape")
        await reviewer.press("C", *"ours", "enter")
        await reviewer.sees(": ours")
    assert answer(spec) == ("A mere 9 cups of tea, coming up.", "phrasebook")


async def test_an_edit_is_checked_as_it_is_typed(reviewing, run, spec):
    async with reviewing(run) as reviewer:
        await reviewer.press("e", "left", *" qz")
        await reviewer.sees("qz.»")
        await reviewer.retype("4 cups of chai, coming up.")
        await reviewer.sees("Passes every check")
        await reviewer.press("enter")
    assert answer(spec) == ("9 cups of tea, coming up.", "phrasebook")


async def test_rejecting_the_template_asks_for_a_replacement(reviewing, run, spec):
    async with reviewing(run) as reviewer:
        await reviewer.press("right", "down", "down", "r", "enter")
        await reviewer.sees("the rejected text itself")
        await reviewer.press("escape")
        assert decisions(spec) == []
        await reviewer.press("r")
        await reviewer.retype("Your order is 4 cups of chai.")
        await reviewer.press("enter")
        assert load(spec).generate(OTHER, via="template").text == "Your order is 9 cups of tea."
        await reviewer.press("u")
        assert decisions(spec) == []


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
async def test_examples_and_tests_are_added_to_the_spec_and_taken_out_again(reviewing, run, spec, line_end):
    spec.write_bytes(before := spec.read_bytes().replace(b"\n", line_end))
    async with reviewing(run) as reviewer:
        await reviewer.press("x", "t", "right", "end", "t", "x")
        await reviewer.sees("No example saved")
        bundle = runtime_of(load(spec)).bundle
        assert spec.read_bytes().startswith(before)
        assert [example.text for example in bundle.examples[2:]] == ["4 cups of chai, coming right up."]
        assert [(case.verdict, "muffin" in case.text) for case in bundle.tests] == [("accept", False), ("reject", True)]
        await reviewer.press("u", "u", "u")
        assert spec.read_bytes() == before


async def test_no_sensitive_value_or_query_reaches_a_file(reviewing, spec, tmp_path_factory):
    rows = tmp_path_factory.mktemp("input") / "rows.jsonl"
    rows.write_text(json.dumps({"mr": "greet(customer=Zanzibar)", "query": "it is me again"}) + "\n")
    async with reviewing(rows) as reviewer:
        await reviewer.sees("Hello, Zanzibar.")
        await reviewer.press("a", "x", "t")
    written = "".join(path.read_text() for path in spec.parent.iterdir())
    assert "Zanzibar" not in written and "again" not in written
    assert (
        runtime_of(load(spec)).bundle.examples[-1].text
        == runtime_of(load(spec)).bundle.tests[0].text
        == "Hello, Guest."
    )


async def test_a_full_disk_is_reported_and_loses_nothing(reviewing, run, spec, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    async with reviewing(run) as reviewer:
        await reviewer.press("a")
        before = decisions(spec), spec.read_text()
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full)
            for key, complaint in [("r", "Not rejected"), ("x", "No example saved"), ("u", "Not undone")]:
                await reviewer.press(key)
                await reviewer.sees(complaint)
        assert (decisions(spec), spec.read_text()) == before
        await reviewer.press("u")
        assert decisions(spec) == []


async def test_a_second_reviewers_decisions_appear_and_survive_an_undo(reviewing, run, spec):
    async with reviewing(run) as reviewer:
        await reviewer.press("a")
        load(spec).phrasebook.approve("sold_out(drink=tea)", "Sorry, the tea is sold out.")
        await reviewer.sees("2/3 approved")
        await reviewer.press("u")
    assert decisions(spec) == [("approved", "Sorry, the {drink_1} is sold out.")]


async def test_export_writes_both_formats_and_overwrites_nothing(reviewing, run, spec, monkeypatch):
    monkeypatch.chdir(spec.parent)
    saved = run.read_bytes()
    async with reviewing(run) as reviewer:
        await reviewer.press("a", "E", "enter", "E")
        await reviewer.retype(run.name)
        await reviewer.press("enter")
        await reviewer.sees("exists already")
        await reviewer.retype("out.jsonl")
        await reviewer.press("enter")
    table = spec.with_name("cafe.decisions.csv").read_text("utf-8-sig").splitlines()
    assert [row["status"] for row in csv.DictReader(table)] == ["approved"]
    assert json.loads(spec.with_name("out.jsonl").read_text())["status"] == "approved"
    assert run.read_bytes() == saved
