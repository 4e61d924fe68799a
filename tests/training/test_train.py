"""One tiny real run of t5-small, which is killed half way and goes on, and what is then done with its student."""

import json
import shutil
import signal
import subprocess
import sys
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import pytest
from click.testing import CliRunner
from nlgc.cli.train import command
from nlgc.runtime import load
from nlgc.runtime.generator import runtime_of

pytestmark = pytest.mark.model

TINY = ["--cycles=1", "--pool=12", "--effort=0.2", "--seeds=0", "--student=2+2", "--format=jsonl"]
MR = "quote(item=北京 kite, price=12.50, colour=red)"


class Trained(NamedTuple):
    spec: Path
    left_by_kill: set[str]
    log: str
    report: dict


def train(spec, *options):
    return CliRunner().invoke(command, [str(spec), *TINY, *options], catch_exceptions=False)


@pytest.fixture(scope="module")
def trained(tmp_path_factory, shop_file):
    spec = Path(shutil.copy(shop_file, tmp_path_factory.mktemp("trained")))
    arguments = [sys.executable, "-m", "nlgc.cli", "train", spec, *TINY]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        log = "".join(takewhile(lambda line: "reconstructor 0" not in line, process.stderr))
        process.kill()
    assert process.returncode == -signal.SIGKILL, log
    left = {path.name for path in spec.with_suffix(".student").iterdir()}
    result = train(spec, "--keep-checkpoints")
    return Trained(spec, left, result.stderr, json.loads(result.stdout))


@pytest.fixture
def copy(trained, tmp_path):
    """The spec and its student in another place, with the large files linked."""
    shutil.copytree(trained.spec.parent, tmp_path / "copy", copy_function=_link_or_copy)
    return tmp_path / "copy" / trained.spec.name


def _link_or_copy(source, target):
    return (
        Path(target).hardlink_to(source) if source.endswith((".safetensors", ".bin")) else shutil.copy(source, target)
    )


def source_of(spec, **settings):
    return load(spec, cache=False, **settings).generate(MR, via="student").source


def test_a_killed_run_leaves_no_student_and_goes_on(trained):
    assert "student.json" not in trained.left_by_kill
    assert "teacher 0: done in an earlier run" in trained.log
    assert "teacher 0" not in trained.report["spent"] and "reconstructor 0" in trained.report["spent"]


def test_the_run_self_trains_and_reports(trained):
    folder = trained.spec.with_suffix(".student")
    assert trained.report["installed"] and sum(each["kept"] for each in trained.report["rounds"]) > 0
    assert "google-t5/t5-small" in (folder / "README.md").read_text()
    assert (folder / "training.png").read_bytes().startswith(b"\x89PNG")


def test_generate_uses_the_student_by_itself_and_without_torch(trained):
    script = (
        "import sys, nlgc.runtime as n; print(*n.load(sys.argv[1]).generate(sys.argv[2])[:2], 'torch' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, trained.spec, MR], encoding="utf-8")
    # Both pass the checks, and which one so small a student writes depends on its run.
    assert printed in [f"{start} red 北京 kite costs 12.50 euros. student False\n" for start in ("The", "Sorry, the")]


def test_a_student_is_held_to_the_checks(copy):
    copy.write_text(copy.read_text() + '\nban "costs"\n')
    generator = load(copy, cache=False)
    assert runtime_of(generator).student.student and "costs" not in generator.generate(MR, via="student").text


def test_a_student_outlives_edits_that_it_cannot_see(copy):
    added = '\nallow "please"\ntest "more" { given greet(customer=A)  accept "Hello, A." }\nact bye { say "Bye." }\n'
    copy.write_text(copy.read_text() + added)
    assert source_of(copy) == "student"


@pytest.mark.parametrize(
    ("old", "new"), [('name "price"', 'name "cost"'), ("text value  delex  sample", "text value  sample")]
)
def test_a_student_that_no_longer_matches_is_reported_and_not_used(copy, caplog, old, new):
    copy.write_text(copy.read_text().replace(old, new))
    assert source_of(copy) == "template"
    assert "stale-student" in caplog.text


@pytest.mark.parametrize(
    ("file", "content", "code"),
    [
        ("student.json", "{", "damaged-student"),
        ("student.json", '{"format": 99}', "newer-student"),
        ("models-*/student/words.json", "", "damaged-student"),
        ("models-*/student/words.json", '["a"]', "damaged-student"),
    ],
)
def test_an_unreadable_student_is_reported_and_not_used(copy, caplog, file, content, code):
    next(copy.with_suffix(".student").glob(file)).write_text(content)
    assert source_of(copy) == "template"
    assert code in caplog.text


def test_the_safetensors_serve_when_the_converted_copy_cannot(copy):
    converted = next(copy.with_suffix(".student").glob("models-*/student/int8/model.bin"))
    converted.unlink()
    converted.write_bytes(b"\xff\x00\x00\x00")
    assert source_of(copy) == "student"


def test_reconstruction_can_be_a_check(copy):
    reconstructor = runtime_of(load(copy, cache=False, reconstruction=True)).judge.learned._reconstructor
    examples = [example[:2] for example in reconstructor.domain.examples]
    mismatched = [(mr, text) for mr, _ in examples for other, text in examples if other[0].name != mr[0].name]
    assert sum(reconstructor.reconstructs(examples)) > len(examples) / 2
    assert not any(reconstructor.reconstructs(mismatched))


def test_a_worse_student_does_not_replace_a_good_one(copy):
    manifest = copy.with_suffix(".student") / "student.json"
    before = manifest.read_bytes()
    result = train(copy, "--effort=0.001", "--cycles=0", "--student=1+1")
    assert result.exit_code == 1 and "not stored" in result.stderr
    assert manifest.read_bytes() == before and source_of(copy) == "student"
