import json
import os
import subprocess
import sys

import pytest

MR = "inform(temp_high=45, location(city=Bern))"


@pytest.fixture
def nlgc(tmp_path):
    def run(*arguments, flags=(), **options):
        command = [sys.executable, *flags, "-m", "nlgc.cli", *arguments]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False, **options)
        assert "Traceback" not in result.stderr
        return result

    assert run("init", "weather").returncode == 0
    return run


def rows(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_bundle_is_deterministic_and_runs_without_its_source(nlgc, tmp_path):
    nlgc("compile", "weather.nlg")
    nlgc("compile", "weather.nlg", "-o", "again", env={"PYTHONHASHSEED": "7", "NLGC_CACHE_DIR": str(tmp_path / "c")})
    first, second = (
        {path.relative_to(tmp_path / name): path.read_bytes() for path in (tmp_path / name).rglob("*.*")}
        for name in ("weather.bundle", "again")
    )
    assert first == second
    assert {"bundle.json", "ranker.json", "prompts/inform.txt", "pseudo-references.txt"} <= set(map(str, first))
    (tmp_path / "weather.nlg").unlink()
    assert nlgc("generate", "weather.bundle", MR, "--via", "template").stdout == "In Bern, expect a high of 45.\n"


def test_a_bundle_of_a_later_format_is_refused(nlgc, tmp_path):
    nlgc("compile", "weather.nlg")
    (tmp_path / "weather.bundle/bundle.json").write_text('{"format": 99}')
    assert "newer-format" in nlgc("explain", "weather.bundle", MR).stderr


@pytest.mark.parametrize("arguments", [["--help"], ["compile", "weather.nlg"], ["explain", "weather.nlg", MR]])
def test_light_commands_import_neither_torch_nor_textual(nlgc, arguments):
    result = nlgc(*arguments, flags=["-X", "importtime"])
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.returncode == 0
    assert "click" in imported
    assert not imported & {"torch", "transformers", "textual"}


def test_explain_gives_every_representation(nlgc):
    (forms,) = rows(nlgc("explain", "weather.nlg", MR, "--format", "jsonl"))
    assert forms["delexicalized"] == "inform high temperature temp_high_1, in city_1."
    assert forms["pseudo_reference"] == "45 Bern"
    assert forms["prompt"].endswith("Response:")


def test_a_bad_row_keeps_its_place_and_the_others_are_answered(nlgc):
    lines = [
        json.dumps({"mr": MR}),
        json.dumps({"mr": "inform(temp_hgih=1)"}),
        "{broken",
        json.dumps({"mr": {"temp": 3}}),
    ]
    result = nlgc(
        "generate", "weather.nlg", "--input", "-", "--via", "template", "--format", "jsonl", input="\n".join(lines)
    )
    assert [row.get("source") or row["line"] for row in rows(result)] == ["template", 2, 3, "template"]
    assert "temp_high" in rows(result)[1]["error"]
    assert result.returncode == 1


def test_verify_fails_if_any_text_does(nlgc, tmp_path):
    (tmp_path / "texts.csv").write_text(
        f'mr,text\n"{MR}",The high in Bern will be 45.\n"{MR}",The high in Bern will be 54.\n'
    )
    result = nlgc("verify", "weather.nlg", "--input", "texts.csv", "--format", "jsonl")
    assert [(row["ok"], [problem["kind"] for problem in row["problems"]]) for row in rows(result)] == [
        (True, []),
        (False, ["value"]),
    ]
    assert result.returncode == 1


def test_an_escape_code_in_a_value_does_not_reach_the_terminal(nlgc):
    assert (
        "\x1b"
        not in nlgc("generate", "weather.nlg", "inform(temp=3, location(city=\x1b[2J))", "--via", "template").stdout
    )


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["generate", "weather.nlg"], 2, "either an MR or --input"),
        (["generate", "viggo.nlg", MR], 1, "`nlgc init viggo` writes it"),
        (["generate", "weather.nlg", "--input", "absent.csv"], 1, "absent.csv"),
        (["generate", "weather.nlg", MR, "--via", "llm", "--model", "./absent"], 1, "absent"),
    ],
)
def test_faults_have_a_message_and_a_status(nlgc, arguments, status, message):
    result = nlgc(*arguments)
    assert (result.returncode, result.stdout) == (status, "")
    assert message in result.stderr


def test_output_is_utf8_in_any_locale(nlgc):
    locale = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    row = json.dumps({"mr": "inform(temp_high=45, location(city=北京))"})
    assert "北京" in nlgc("generate", "weather.nlg", "--input", "-", "--via", "template", input=row, env=locale).stdout
