from math import exp

import pytest
from nlgc.dsl.diagnostics import NlgcError
from nlgc.runtime import Candidate, load
from nlgc.runtime.generator import runtime_of
from nlgc.runtime.scorers.registry import add_scorer, scorer_names
from nlgc.runtime.scorers.similarity import length_penalty

SPEC = """
domain shop
language en
slot item: text { text value }
slot colour: text { text value }
act inform { slots item, colour }
"""


@pytest.fixture
def score(tmp_path, monkeypatch):
    monkeypatch.setattr("nlgc.runtime.scorers.registry._added", {})
    (tmp_path / "shop.nlg").write_text(SPEC)

    def scores(name, texts, likelihoods=None, **settings):
        generator = load(tmp_path / "shop.nlg", **settings)
        mr = runtime_of(generator).domain.read("inform(item=bicycle, colour=red)")
        pairs = zip(texts, likelihoods or [None] * len(texts), strict=True)
        scored = [
            Candidate(text, "", runtime_of(generator).judge.verify(mr, text), likelihood=likelihood)
            for text, likelihood in pairs
        ]
        return [row[name] for row in runtime_of(generator).scorers.score(mr, scored, [name])]

    return scores


def test_a_scorer_is_added_from_python(score):
    add_scorer("brevity", lambda mr, texts: [1 / len(scored.text) for scored in texts])
    assert score("brevity", ["ab", "abcd"]) == [0.5, 0.25]
    assert "brevity" in scorer_names()
    with pytest.raises(NlgcError, match="did you mean `brevity`"):
        score("brevety", ["ab"])


def test_a_scorer_is_found_in_an_installed_package(score, tmp_path, monkeypatch):
    (tmp_path / "house_style.py").write_text("def calm(mr, texts): return ['!' not in scored.text for scored in texts]")
    (info := tmp_path / "house_style-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: house-style\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[nlgc.scorers]\ncalm = house_style:calm\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert score("calm", ["Red!", "Red."]) == [0, 1]


def test_a_faulty_scorer_is_named(score):
    add_scorer("broken", lambda mr, texts: [float("nan")])
    with pytest.raises(NlgcError, match="`broken` must give one finite number"):
        score("broken", ["ab"])
    with pytest.raises(NlgcError, match="built-in"):
        add_scorer("slots", lambda mr, texts: [])


def test_a_text_that_was_cut_off_is_not_the_most_fluent(score):
    assert score("fluency", ["A red bicycle.", "A red"], [0.4, None]) == [0.4, 0]
    assert score("fluency", ["A red bicycle.", "A red"]) == [1, 1]


def test_the_length_penalty_is_that_of_wieting_et_al():
    assert length_penalty("a b", "c d") == 1
    assert length_penalty("a b", "a b c d") == length_penalty("a b c d", "a b") == exp(-0.25)


@pytest.mark.model
@pytest.mark.parametrize("name", ["pbbleu", "pbertscore"])
def test_pseudo_metrics_follow_meaning(score, name):
    same, near, far, empty = score(name, ["bicycle red", "A red bike.", "Rain is due.", ""])
    assert same == pytest.approx(1, abs=1e-4)
    assert same > near > far >= empty == 0


@pytest.mark.model
def test_a_language_model_scores_fluency_whatever_else_is_in_the_batch(score):
    texts, model = ["The bicycle is red.", "Red is bicycle the the of a.", ""], "HuggingFaceTB/SmolLM2-135M-Instruct"
    fluent, garbled, empty = score("fluency", texts, fluency_model=model)
    assert fluent > garbled > empty == 0
    assert score("fluency", texts[:1], fluency_model=model) == [pytest.approx(fluent, rel=1e-3)]
