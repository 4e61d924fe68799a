"""The examples of docs/diagnostics.md are the snapshots. To rewrite their outputs, run this file with Python."""

import re
import shlex
import subprocess
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from click.testing import CliRunner
from nlgc.authoring.lint.codes import WARNINGS
from nlgc.cli.commands import nlgc

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs" / "diagnostics.md"
EXAMPLE = re.compile(r"^### `([\w-]+)`\n(?:(?!^###).)*?^```nlg\n(.*?)^```\n+```console\n(.*?)^```", re.M | re.S)
EXAMPLES = {code: (spec, console) for code, spec, console in EXAMPLE.findall(PAGE.read_text())}

SOURCES = ["dsl/*.py", "compiler/**/*.py", "authoring/lint/*.py", "runtime/specs.py", "runtime/files.py"]
SOURCES += [
    "runtime/bundles.py",
    "runtime/datafiles/*.py",
    "runtime/phrasebook/contents.py",
    "runtime/phrasebook/upkeep.py",
]
RAISED = re.compile(r'(?:fault|Diagnostic|error|warning|give_up|InvalidNode|bad_row)\(\s*(?:\w+,\s*)?"([a-z-]+)",')
OF_OTHER_COMMANDS = {"bad-ranker", "cannot-write", "data-unwritable"}


def transcript(spec, console):
    """What the console's commands print, in an empty folder with `spec` as shop.nlg."""
    lines = []
    with TemporaryDirectory() as folder, chdir(folder):
        Path("shop.nlg").write_text(spec)
        for command in re.findall(r"^\$ (.*)", console, re.M):
            lines += [f"$ {command}", *output_of(command).replace(f"{Path.cwd()}/", "").rstrip().splitlines()]
    return "".join(f"{line}\n" for line in lines)


def output_of(command, piped=""):
    if not command.startswith("nlgc "):
        return subprocess.check_output(command, shell=True, executable="bash", input=piped, text=True)
    ours, _, rest = command.partition(" | ")
    output = CliRunner().invoke(nlgc, shlex.split(ours)[1:], catch_exceptions=False).stdout
    return output_of(rest, output) if rest else output


@pytest.mark.parametrize("code", EXAMPLES)
def test_example(code):
    spec, console = EXAMPLES[code]
    assert transcript(spec, console) == console
    severity = "warning" if code in WARNINGS else "error"
    assert set(re.findall(r"^(?:error|warning)\[.*?\]", console, re.M)) == {f"{severity}[{code}]"}


def test_every_code_has_an_example():
    raised = {code for pattern in SOURCES for file in ROOT.glob(pattern) for code in RAISED.findall(file.read_text())}
    assert len(raised) > 40
    assert (raised | set(WARNINGS)) - OF_OTHER_COMMANDS - EXAMPLES.keys() == set()


if __name__ == "__main__":
    PAGE.write_text(
        EXAMPLE.sub(lambda m: m[0][: m.start(3) - m.start()] + transcript(m[2], m[3]) + "```", PAGE.read_text())
    )
