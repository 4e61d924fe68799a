import json
from pathlib import Path

import pytest
from nlgc.dsl.diagnostics import NlgcError
from nlgc.evaluation.cases import act_label, chosen, grouped, read_cases, with_examples
from nlgc.evaluation.experiment import evaluate
from nlgc.evaluation.metrics import Metric
from nlgc.evaluation.runs import Run
from nlgc.runtime import load

SOFA, DESK = "inform(item=sofa, price=300)", "inform(item=desk, price=90)"
TEMPLATES = ("--input", "data.csv", "--via", "template")
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def values(figures):
    return {name: figure["value"] for name, figure in figures.items()}


@pytest.fixture
def saved(record, save):
    """Of 8 samples 3 are perfect. No candidate for the desk passes the checks, though one has every slot."""
    right = "The price of the sofa is 300 euros."
    return save(
        record(SOFA, "The sofa.", right, right, "The sofa costs 3 euros.", line=2),
        record(DESK, "The desk.", "The desk.", "The desk.", "The lovely desk costs 90 euros.", line=3),
        gated=False,
    )


def test_references_are_grouped_and_a_template_answer_is_a_miss(runs):
    (run,) = runs(*TEMPLATES)
    figures = values(run["metrics"])
    assert (run["mrs"], run["by_act"]["inform"]["mrs"]) == (4, 3)
    assert [figures[name] for name in ("perf", "sacc", "dac", "template")] == [0, 100, 100, 100]
    assert 30 < figures["bleu"] < 100
    assert {"perf", "sacc, ser", "dac", "pass", "bleu"} <= set(run["judges"])
    assert "via:template" in run["signature"]


def test_another_systems_texts_are_scored(runs):
    rows = [(SOFA, "The sofa costs 300 euros."), (DESK, "The desk costs 9 euros."), ("confirm(item=desk)", "The desk.")]
    Path("theirs.jsonl").write_text("".join(json.dumps({"mr": mr, "text": text}) + "\n" for mr, text in rows))
    (run,) = runs("--texts", "theirs.jsonl", "--input", "data.csv")
    figures = values(run["metrics"])
    assert [round(figures[name]) for name in ("perf", "ser", "sacc", "dac", "as_template")] == [33, 20, 80, 67, 33]
    assert "bleu" in figures
    assert [row["line"] for row in run["worst"]] == [2, 3]


def test_rankers_are_tried_on_saved_candidates_with_no_model(runs, saved):
    by_slots, by_fluency = runs("--input", saved, "--rank", "slots,fluency", "--set", "model=./missing-model")
    assert values(by_slots["before_ranking"])["perf"] == 37.5
    assert [values(by_slots["metrics"])[name] for name in ("perf", "pass")] == [100, 50]
    assert values(by_fluency["metrics"])["perf"] == 0  # all tie, and the first sample wins


def test_the_gate_can_be_laid_over_an_ungated_run(runs, saved):
    (run,) = runs("--input", saved, "--gated", "--save", "gated.jsonl")
    assert [values(run["metrics"])[name] for name in ("perf", "template")] == [50, 50]
    assert [record.source for record in Run("gated.jsonl")] == ["llm", "template"]
    with pytest.raises(NlgcError, match="saved over"):
        runs("--input", saved, "--gated", "--save", saved)


def test_thresholds_fail_a_build(command):
    assert command(*TEMPLATES, "--min", "sacc=100", "--max", "ser=0").exit_code == 0
    missed = command(*TEMPLATES, "--min", "perf=90", "--max", "changed=0")
    assert missed.exit_code == 1
    assert "perf is 0, and must be at least 90" in missed.stderr
    assert "no way to measure" in missed.stderr
    assert "did you mean `perf`" in command(*TEMPLATES, "--min", "pref=90").stderr
    assert command(*TEMPLATES, "--min", "perf=nan").exit_code == 2


def test_a_comparison_shows_what_a_spec_change_altered(command, spec):
    command(*TEMPLATES, "--save", "before.jsonl")
    against = (*TEMPLATES, "--against", "before.jsonl", "--max", "changed=0")
    assert command(*against).exit_code == 0
    spec.write_text(spec.read_text().replace("Do you mean {{", "Did you want {{"))
    result = command(*against)
    assert result.exit_code == 1
    assert "1 of 4 answers changed" in result.stdout
    assert "- Do you mean the desk?  (template)\n  + Did you want the desk?" in result.stdout


def test_a_bad_row_keeps_its_place_and_the_others_are_measured(command):
    Path("mrs.txt").write_text(f"{SOFA}\ninform(itme=bed)\n{DESK}\n")
    result = command("--input", "mrs.txt", "--via", "template", "--format", "jsonl")
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert result.exit_code == 1
    assert [(row["line"], "error" in row) for row in rows] == [(1, False), (2, True), (3, False)]


def test_an_mr_that_the_generator_refuses_is_a_bad_row(command, spec):
    book = load(spec).phrasebook
    book.reject("confirm(item=desk)", "Do you mean the desk?", replacement="Do you want the desk?")
    lines = book.path.read_text().splitlines(keepends=True)
    book.path.write_text("".join(line for line in lines if "Do you want" not in line))
    result = command(*TEMPLATES)
    assert (result.exit_code, result.stdout[:5]) == (1, "3 MRs")
    assert "rejected-template" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["--rank", "slots > nonesuch"], "unknown-scorer"),
        (["--style", "nonesuch"], "unknown-style"),
        (["--set", "temprature=1"], "unknown-setting"),
        (["--plot", "chart.bmp"], "cannot-write"),
        (["--against", "data.csv"], "bad-run"),
        (["--judge-from", "missing.csv"], "data-unreadable"),
    ],
)
def test_a_bad_option_is_refused_before_any_model_runs(command, arguments, code):
    with pytest.raises(NlgcError, match=code):
        command("--input", "data.csv", "--model", "./missing-model", *arguments)


def test_draws_are_seeded_and_balanced(domain):
    cases = grouped(read_cases(domain, Path("data.csv"), []))
    assert sorted(act_label(case.mr) for case in chosen(cases, 2, 5)) == ["confirm", "inform"]
    assert chosen(cases, 2, None, seed=1) == chosen(cases, 2, None, seed=1)
    assert len(with_examples(domain.bundle, cases, 2).examples) == 3


def test_stored_answers_are_evaluated_and_a_metric_can_be_added(spec):
    load(spec).phrasebook.approve(SOFA, "The price of the sofa is 300 euros.")
    short = Metric("short", "a word count", lambda records: [len(record.text.split()) < 6 for record in records])
    (report,) = evaluate(spec, "data.csv", via="phrasebook", metrics=[short])
    assert [report.figures[name].value for name in ("phrasebook", "perf", "short")] == [75, 75, 25]
    assert report.judges["short"] == "a word count"


def test_a_report_shows_no_sensitive_value(command):
    Path("paid.txt").write_text('paid(payer="Ada Quill", card="4929")\n')
    shown = command("--input", "paid.txt", "--via", "template").stdout
    assert "Kim Doe" in shown
    assert "Quill" not in shown


def test_a_sweep_is_plotted(command, saved):
    assert "PERF before" in command("--input", saved, "--rank", "rf1,rf5", "--plot", "chart.svg").stdout
    assert "rf5" in Path("chart.svg").read_text()


@pytest.mark.model
def test_a_sweep_saves_each_setting_and_leaves_the_answer_cache_alone(runs, cache_folder):
    sweep = ("--input", "data.csv", "--per-act", 1, "--model", MODEL, "--shots", 3, "--set", "candidates=3")
    live = runs(*sweep, "--style", "textualized,s2s", "--ungated", "--save", "sweep")
    again = runs("--input", "sweep")
    assert [len(record.samples) for file in Path("sweep").iterdir() for record in Run(file)] == [3] * 4
    assert {run["settings"]["style"]: run["metrics"] for run in live} == {
        run["settings"]["style"]: run["metrics"] for run in again
    }
    (gated,) = runs(*sweep, "--correlations")
    assert values(gated["metrics"])["sacc"] == 100
    assert {path.name for path in cache_folder.rglob("*") if "sqlite" in path.name or "answers" in path.name} == set()
