import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nlgc.runtime import NlgcError, load
from nlgc.runtime.generator import runtime_of
from nlgc.runtime.phrasebook.entries import STATUSES, Entry, line_start, read_entry
from nlgc.runtime.phrasebook.upkeep import add_checked

WRITER = """
import sys
from nlgc.runtime.generator import runtime_of
from nlgc.runtime.phrasebook.upkeep import add_checked
from nlgc.runtime import load
book = load(sys.argv[1]).phrasebook
for number in range(int(sys.argv[3])):
    book.approve(f"inform(item={sys.argv[2]}{number})", f"There is {sys.argv[2]}{number}.")
    print(number, flush=True)
"""


def writer(spec, name, count, prelude=""):
    command = [sys.executable, "-c", prelude + WRITER, str(spec), name, str(count)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def fill(generator, count):
    runtime = runtime_of(generator)
    add_checked(
        runtime.file,
        runtime.staleness,
        (Entry(f"inform(item=thing{number})", f"There is thing{number}.") for number in range(count)),
    )


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text(), st.text(), st.sampled_from(STATUSES), st.dictionaries(st.text(), st.text(), max_size=2))
def test_an_entry_is_one_line_that_reads_back(key, pattern, status, values):
    entry = Entry(
        key, pattern, status, tuple(sorted(values.items())), ("addition",), (key,), "A", "now", pattern, "0123456789"
    )
    assert read_entry(entry.line) == entry
    assert entry.line.startswith(line_start(key)) and b"\n" not in entry.line and b"\r" not in entry.line


def test_a_decision_changes_one_line_of_a_sorted_file(opened):
    book = (generator := opened()).phrasebook
    fill(generator, 400)
    before = book.path.read_text().splitlines()
    book.approve("inform(item=thing20x)", "There is thing20x.")
    after = book.path.read_text().splitlines()
    assert after[1:] == sorted(after[1:]) and [line for line in after if "20x" not in line] == before
    assert [opened().generate(f"inform(item=thing{n})").text for n in (2, 20)] == [
        "There is thing2.",
        "There is thing20.",
    ]


def test_writers_at_the_same_time_lose_nothing(opened, spec):
    writers = [writer(spec, name, 25) for name in "abc"]
    assert [(process.communicate()[1], process.returncode) for process in writers] == [("", 0)] * 3
    assert len(opened().phrasebook.entries()) == 75


def test_a_killed_writer_loses_nothing_that_it_confirmed(opened, spec):
    book = (generator := opened()).phrasebook
    fill(generator, 5000)
    for name, count in zip("abc", (1, 3, 6), strict=True):
        process = writer(spec, name, 10_000)
        confirmed = [process.stdout.readline() for _ in range(count)]
        process.kill()
        confirmed += process.communicate()[0].split()
        patterns = {entry.pattern for entry in opened().phrasebook.entries()}
        assert {f"There is {name}{int(number)}." for number in confirmed} <= patterns and len(patterns) > 5000
    book.approve("inform(count=3)", "There are 3 boxes.")
    assert not list(spec.parent.glob(".*.tmp"))


def test_a_write_with_no_room_changes_nothing(opened, spec):
    book = (generator := opened()).phrasebook
    fill(generator, 100)
    before = book.path.read_bytes()
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({len(before)}, {len(before)}))\n"
    confirmed, errors = writer(spec, "a", 1, limit).communicate()
    assert not confirmed and "error[cannot-write]" in errors
    assert book.path.read_bytes() == before and not list(spec.parent.glob(".*.tmp"))


@pytest.mark.parametrize("size", [5, 400])
@pytest.mark.parametrize(
    ("line", "code"),
    [
        (b"<<<<<<< HEAD", "merge-conflict"),
        (b'{"mr": "inform(item=thing1)", "status": "rejec', "bad-phrasebook"),
        (b'{"mr": "inform()", "status": "fine", "text": "x"}', "bad-phrasebook"),
        (b'{"mr": "inform()", "status": "checked", "text": "\\ud800"}', "bad-phrasebook"),
        (b"\xff\x00", "bad-phrasebook"),
    ],
)
def test_damage_is_an_error_at_its_line_and_loses_nothing(opened, spec, size, line, code, findings):
    running = opened()
    fill(running, size)
    assert running.generate("inform(item=thing3)").source == "phrasebook"
    lines = (path := running.phrasebook.path).read_bytes().split(b"\n")
    path.write_bytes(damaged := b"\n".join([*lines[:3], line, *lines[3:]]))
    for attempt in (lambda: opened().generate("inform(count=3)"), lambda: fill(running, 1)):
        with pytest.raises(NlgcError) as raised:
            attempt()
        assert (raised.value.diagnostics[0].code, raised.value.diagnostics[0].span.line) == (code, 4)
    assert [diagnostic.code for diagnostic in findings(running)] == [code]
    assert path.read_bytes() == damaged
    assert running.generate("inform(item=thing4)").source == "phrasebook"


def test_both_sides_of_a_merge_may_be_kept_in_any_order(opened):
    book = (generator := opened()).phrasebook
    book.reject("inform(count=3)", "There are 3 boxes.")
    theirs = book.path.read_text()
    book.approve("inform(count=3)", "There are 3 boxes.")
    fill(generator, 400)
    book.path.write_text("\ufeff" + book.path.read_text() + "\n" + theirs, newline="\r\n")
    assert opened().generate("inform(count=3)").source == "template"
    assert opened().generate("inform(item=thing7)").source == "phrasebook"


def test_a_newer_format_is_refused(opened, spec):
    spec.with_suffix(".phrasebook.jsonl").write_text('{"format": 3, "nlgc": "phrasebook"}\n')
    with pytest.raises(NlgcError, match="newer-format"):
        opened().generate("inform(count=3)")


def test_the_phrasebook_travels_with_a_bundle(opened, spec, nlgc, tmp_path, instant):
    book, far = opened().phrasebook, tmp_path / "far" / "live"
    book.approve("inform(count=3)", "There are 3 boxes.")
    assert nlgc("compile", spec, "-o", far).returncode == 0
    assert instant(load(far), "inform(count=5)").text == "There are 5 boxes."
    load(far / "bundle.json").phrasebook.approve("inform(wait=3)", "There is a 3 minute wait.")
    book.withdraw("inform(count=3)", "There are 3 boxes.")
    nlgc("compile", spec, "-o", far)
    assert [entry.key for entry in load(far).phrasebook.entries()] == ["inform(wait={wait_1})"]
    assert load(shutil.copytree(far, spec.with_suffix(".bundle"))).phrasebook.path == book.path
