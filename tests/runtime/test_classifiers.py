import subprocess
import sys

import pytest
from nlgc.dsl.diagnostics import NlgcError
from nlgc.runtime import load
from nlgc.runtime.generator import runtime_of
from nlgc.runtime.judge import Judge
from nlgc.runtime.learned.acceptability import fit_acceptability, read_acceptability, seams_of, write_acceptability
from nlgc.runtime.learned.acts import OTHER
from nlgc.runtime.learned.faults import FaultMaker
from nlgc.runtime.learned.wording import forms_of, with_stand_ins
from nlgc.runtime.specs import shipped_domains

HEAD = """
domain shop
language en
allow "recommend", "stock", "really", "now", "today", "try"
slot item: text { delex  sample "kettle"  say "the {{ value }}" }
act inform { slots item  say "We have {{ item }} in stock." }
act restock { slots item  class inform  say "We have {{ item }} in stock now." }
act recommend { slots item  say "I recommend {{ item }}." }
"""
WORDINGS = {
    "inform": ["We have the mug in stock", "The mug is in stock", "There is a mug in stock", "Our mug is in stock"],
    "recommend": ["I recommend the mug", "I would recommend the mug", "You should try the mug", "Try our mug"],
}
EXAMPLES = "".join(
    f'example {act}(item=mug) -> "{start}{text[0].lower() + text[1:] if start and text[0] != "I" else text}{end}."\n'
    for act, texts in WORDINGS.items()
    for text in texts
    for start in ("", "Well, ", "So, ")
    for end in ("", " today", " now")
)
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture
def spec(tmp_path):
    (tmp_path / "shop.nlg").write_text(HEAD + EXAMPLES)
    return tmp_path / "shop.nlg"


def kinds(generator, mr, text):
    mr = runtime_of(generator).domain.read(mr)
    assert runtime_of(generator).domain.checker.check(mr, text).ok, (
        "the rules must pass it, for a learned check to see it"
    )
    return {problem.kind for problem in runtime_of(generator).judge.verify(mr, text).problems}


def test_another_act_in_allowed_words_is_refused(spec):
    assert kinds(load(spec), "inform(item=lamp)", "I would recommend the lamp.") == {"addition"}
    assert kinds(load(spec), "recommend(item=lamp)", "I would really recommend the lamp.") == set()


def test_the_light_act_classifier_refuses_only_in_a_language_that_the_judge_cannot_read(spec):
    for setting, expected in (("light", {"act"}), ("none", set())):
        generator = load(spec, act_classifier=setting)
        runtime_of(generator).domain.language.is_judged = False
        assert kinds(generator, "inform(item=lamp)", "I would recommend the lamp.") == expected


def test_acts_of_one_class_are_one_and_a_bare_value_is_other(spec):
    generator = load(spec)
    mr = runtime_of(generator).domain.read("restock(item=lamp)")
    texts = ["The lamp is in stock.", "lamp", "I recommend the lamp."]
    assert set(runtime_of(generator).judge.learned.act_classifier.probabilities([])) == {"inform", "recommend", OTHER}
    assert [
        runtime_of(generator).judge.learned.act_scores(mr, text, runtime_of(generator).judge.verify(mr, text))[1]
        for text in texts
    ] == [1, 0.5, 0]


def test_garbled_texts_score_lower_and_the_worst_are_refused_at_their_seam():
    judge = runtime_of(load(shipped_domains()["laptop"], acceptability="light")).judge
    examples = judge.domain.examples
    maker = FaultMaker([example.text.split() for example in examples])
    faulty = [(e.mr, e.text, " ".join(made.words)) for e in examples * 8 if (made := maker.faulty(e.text.split()))]
    missed = [(mr, right, wrong) for mr, right, wrong in faulty if judge.domain.checker.check(mr, wrong).ok]
    lower = [
        judge.learned.acceptability(mr, wrong) < judge.learned.acceptability(mr, right) for mr, right, wrong in missed
    ]
    assert sum(lower) > 0.7 * len(missed)
    refusals = [(wrong, problem) for mr, _, wrong in missed for problem in judge.learned.problems(mr, wrong)]
    assert refusals
    assert all(0 < len(text[slice(*problem.span)]) < len(text) for text, problem in refusals)


def test_examples_and_templates_are_never_refused(spec):
    spec.write_text(spec.read_text() + 'example inform(item=rug) -> "I recommend the rug today."\n')
    generator = load(spec)
    assert kinds(generator, "inform(item=lamp)", "I recommend the lamp today.") == set()
    sampler = runtime_of(generator).domain.sampler()
    for mr in [sampler.arbitrary() for _ in range(20)]:
        assert runtime_of(generator).judge.verify(mr, runtime_of(generator).domain.template(mr)).ok


def test_with_nothing_to_learn_from_the_checks_are_skipped_and_reported(spec):
    spec.write_text(HEAD + "check { acceptability light  reconstruction true }")
    generator = load(spec)
    assert set(generator.judge.skipped) == {"act classifier", "acceptability classifier", "reconstruction check"}
    assert generator.verify("inform(item=lamp)", "We have the lamp in stock now.").ok
    assert load(spec, act_classifier="none", acceptability="none", reconstruction=False).judge.skipped == {}


def test_a_second_process_needs_no_scikit_learn_and_a_damaged_cache_is_refitted(spec, cache_folder):
    def scores():
        return runtime_of(load(spec)).judge.learned.act_classifier.probabilities(["recommend"])

    first = scores()
    script = f"import sys, nlgc; print(nlgc.load({str(spec)!r})._runtime.judge.learned.act_classifier.probabilities(['recommend'])['recommend'], *sys.modules)"  # noqa: E501
    score, *modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split()
    assert float(score) == pytest.approx(first["recommend"])
    assert not {"sklearn", "numpy", "torch"} & set(modules)
    for file in (cache_folder / "classifiers").iterdir():
        file.write_text(file.read_text().replace('"bias":[', '"bias":[1,'))
    assert scores() == pytest.approx(first)


def test_no_classifier_sees_a_delexicalized_value(spec):
    domain = runtime_of(load(spec)).domain
    mr, text = domain.read("inform(item=Zorp 9)"), "We have the Zorp 9 in stock."
    assert forms_of(domain, mr, text) == ["we", "have", "the", "<item>", "in", "stock", "."]
    assert with_stand_ins(domain, mr, text)[1] == "We have the kettle in stock."


def test_acceptability_learns_from_further_texts(spec, tmp_path):
    domain = runtime_of(load(spec)).domain
    mr, text = domain.read("inform(item=lamp)"), "We do stock the lamp here."
    taught, warned = fit_acceptability(domain, right=[(mr, text)]), fit_acceptability(domain, wrong=[(mr, text)])
    write_acceptability(taught, tmp_path)
    seams = seams_of(forms_of(domain, mr, text))
    assert max(read_acceptability(tmp_path).risks(seams)) < max(warned.risks(seams))
    (tmp_path / "acceptability.json").write_text('{"format": 2}')
    with pytest.raises(NlgcError, match="bad-classifier"):
        read_acceptability(tmp_path)


@pytest.mark.model
def test_an_encoder_is_tuned_once_for_both_checks(spec, monkeypatch, caplog):
    monkeypatch.setattr("nlgc.runtime.learned.tuned._STEPS", (25, 25))
    domain = runtime_of(load(spec, act_classifier=ENCODER, acceptability=ENCODER)).domain
    mr, judge = domain.read("inform(item=lamp)"), Judge(domain)
    classes = [
        judge.learned.act_scores(mr, text, judge.verify(mr, text))[1]
        for text in ("The lamp is in stock.", "Try the lamp.")
    ]
    assert classes == [1, 0]
    assert judge.verify(mr, "The lamp is in stock now.").ok
    score = judge.learned.acceptability(mr, "Stock the in is lamp.")
    assert Judge(domain).learned.acceptability(mr, "Stock the in is lamp.") == score
    assert caplog.text.count("fine-tuning") == 2
