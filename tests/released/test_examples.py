"""Runs the Python blocks of the release's manual and of today's, each page in a folder with the files that it names."""

import csv
import re
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import openpyxl
import pytest
from nlgc.runtime import load
from nlgc.runtime.generator import runtime_of

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
BLOCK = re.compile(r"^ *```(?:python|py)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
DEFAULT_MODEL, SMALL_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct", "HuggingFaceTB/SmolLM2-135M-Instruct"
MR, STORED = "inform(temp_high=45)", "The high temperature is 45 degrees."


def code_of(page):
    return "\n".join(map(dedent, BLOCK.findall(page.read_text(encoding="utf-8"))))


def run_page(page):
    """Runs a page's blocks in order, and returns their variables. It supplies those that the pages take as given."""
    code = code_of(page).replace(DEFAULT_MODEL, SMALL_MODEL)
    variables = {"__name__": "example", "load": load, "mr": MR, "text": STORED}
    if "LocalBackend(" in code:
        from transformers import AutoModelForCausalLM, AutoTokenizer

        variables["model"] = AutoModelForCausalLM.from_pretrained(SMALL_MODEL)
        variables["tokenizer"] = AutoTokenizer.from_pretrained(SMALL_MODEL)
    exec(compile(code, page.name, "exec"), variables)
    return variables


def released(name):
    return run_page(HERE / "pages" / name)


def csv_rows(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("weather", "bikes"):
        shutil.copytree(HERE / "files" / name, tmp_path, dirs_exist_ok=True)
    Path("valid.csv").write_text(f"mr,text\n{MR},The high is 45.\ninform(condition_not=rain),It won't rain.\n")
    workbook = openpyxl.Workbook()
    for row in (["Act", "City", "Temp High", "Text"], ["inform", "Oslo", 4, "Oslo will reach 4."], [None, "Riga", 7]):
        workbook.active.append(row)
    workbook.save("examples.xlsx")


def test_readme(capsys):
    released("README.md")
    assert capsys.readouterr().out == f"{STORED} phrasebook\n"


def test_tutorial():
    answer = released("tutorial.md")["answer"]
    assert (answer.text, answer.source, answer.basis) == ("North Pier has 7 bikes.", "phrasebook", "approved")


def test_data_files():
    (row,) = released("data-files.md")["rows"]
    assert row.mr == {"act": "inform", "slots": {"city": "Oslo", "temp_high": "4"}}
    assert csv_rows("texts.csv") == [{"line": "2", "text": "Oslo will reach 4."}]


def test_phrasebook():
    """The block rejects the template for a replacement, and the `text` that it then withdraws is the stored one."""
    released("phrasebook.md")
    assert {(row["status"], row["text"]) for row in csv_rows("decisions.csv")} == {
        ("rejected", "Expect a high of {temp_high_1}."),
        ("approved", "The high will be {temp_high_1}."),
    }
    answer = load("weather.nlg").generate("inform(temp_high=-3)")
    assert (answer.text, answer.basis) == ("The high will be -3.", "approved")


def test_ranking(llm):
    generator = released("ranking.md")["generator"]
    llm.texts = ["Expect a high of 71.", "The high is 71.", "The high will be 71."]
    runtime_of(generator).llm.is_cautious = False  # as with `caution off`: the order is the ranker's alone
    answer = generator.generate(MR, via="llm")
    assert (answer.text, answer.source, answer.decided_by) == ("The high is 45.", "llm", "brevity")


def test_evaluation(capsys):
    report = released("evaluation.md")["report"]
    assert (report.figures["perf"].value, report.figures["short"].value) == (100, 100)
    assert capsys.readouterr().out == f"{report.figures['perf']} {report.figures['short']}\n"


def test_http(capsys):
    released("http.md")
    answer, verdict = capsys.readouterr().out.splitlines()
    assert answer == f"{STORED} phrasebook"
    assert "temp_high" in verdict and "value" in verdict


@pytest.mark.model
def test_decoder(store, llm):
    variables = released("decoder.md")
    backend = variables["LocalBackend"]((variables["model"], variables["tokenizer"]), device="cpu", precision="float32")
    answer = load(store, backend=backend, temperature=0, candidates=1).generate("refund(amount=7.25)", via="llm")
    assert answer.source == "llm" and "refunded $7.25" in answer.text
    assert llm.calls == []


def test_each_page_of_the_release_has_a_test():
    tests = {f"test_{page.stem.lower().replace('-', '_')}" for page in (HERE / "pages").iterdir()}
    assert len(tests) == 8 and tests <= globals().keys()


def todays_pages():
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
        if code := code_of(page):
            yield pytest.param(page, id=page.name, marks=[pytest.mark.model] if "LocalBackend(" in code else [])


@pytest.fixture(scope="module")
def todays_weather(tmp_path_factory):
    folder = tmp_path_factory.mktemp("weather")
    subprocess.run([sys.executable, "-m", "nlgc.cli", "init", "weather"], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("page", list(todays_pages()))
def test_todays_examples_run(todays_weather, tmp_path, page):
    shutil.copytree(todays_weather, tmp_path, dirs_exist_ok=True)
    run_page(page)
