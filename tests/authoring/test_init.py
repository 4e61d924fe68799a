from pathlib import Path

import pytest
from click.testing import CliRunner
from nlgc.authoring import scaffold
from nlgc.authoring.lint import check_spec
from nlgc.cli.init import command
from nlgc.dsl.diagnostics import NlgcError
from nlgc.runtime import load
from nlgc.runtime.generator import runtime_of
from nlgc.runtime.specs import shipped_domains

CAMPSITES = Path(__file__).with_name("campsites.txt")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def init(*arguments):
    return CliRunner().invoke(command, arguments, catch_exceptions=False)


def test_a_shipped_name_writes_that_spec(folder):
    init("viggo")
    assert (folder / "viggo.nlg").read_bytes() == shipped_domains()["viggo"].read_bytes()


def test_a_shipped_spec_comes_with_its_phrasebook_and_examples(folder, monkeypatch):
    files = {"tea.nlg": 'examples from "brews.csv"\n', "brews.csv": "mr,text\n", "tea.phrasebook.jsonl": "{}\n"}
    for name, text in files.items():
        (folder / name).write_text(text)
    monkeypatch.setattr(scaffold, "shipped_domains", lambda: {"tea": folder / "tea.nlg"})
    init("copy/tea")
    assert {path.name: path.read_text() for path in (folder / "copy").iterdir()} == files

    (folder / "copy/tea.nlg").unlink()
    with pytest.raises(NlgcError, match="exists already"):
        init("copy/tea")
    assert not (folder / "copy/tea.nlg").exists()


@pytest.mark.parametrize(
    ("name", "file", "domain"),
    [
        ("orders", "orders.nlg", "orders"),
        ("bots/My Shop.nlg", "bots/My Shop.nlg", "my_shop"),
        ("2nd.try", "2nd.try.nlg", "domain_2nd_try"),
    ],
)
def test_another_name_writes_a_starter_that_works_at_once(name, file, domain):
    init(name)
    generator = load(file)
    assert runtime_of(generator).bundle.domain == domain
    assert generator.generate("inform(item=Fan, days=1)", via="template").text == "Your Fan will arrive in 1 day."
    assert check_spec(Path(file)).diagnostics == []


def test_from_infers_the_spec_and_reports_what_it_dropped():
    result = init("viggo", "--from", str(CAMPSITES))
    assert "dropped as examples: " in result.stderr
    assert "apologize" in runtime_of(load("viggo.nlg")).bundle.acts


@pytest.mark.parametrize("arguments", [["mine"], ["mine.nlg", "--from", str(CAMPSITES)]])
def test_nothing_is_overwritten(folder, arguments):
    (folder / "mine.nlg").write_text("my work")
    with pytest.raises(NlgcError, match="exists already"):
        init(*arguments)
    assert (folder / "mine.nlg").read_text() == "my work"


@pytest.mark.parametrize("arguments", [[""], ["."], ["bots/"], [".nlg"], ["x", "--from", "missing.csv"]])
def test_a_bad_name_or_file_writes_nothing(folder, arguments):
    with pytest.raises(NlgcError):
        init(*arguments)
    assert list(folder.iterdir()) == []
