import pytest
from nlgc.runtime import NlgcError, load
from nlgc.runtime.backends.protocol import Completion
from nlgc.runtime.specs import shipped_domains

SPEC = """
domain d
slot who: text { text value  delex  sample "Ann" }
act greet { say "Hello, {{ who }}."  allow "hi", "welcome" }
generate { candidates 12  wave 2 }
"""


class Script:
    """A backend that writes the given texts in turn, and then the last of them for ever."""

    name = "script"

    def __init__(self, *texts):
        self.texts, self.requests = list(texts), []

    def sample(self, pull):
        while batch := list(iter(pull, None)):
            self.requests += batch
            for request in batch:
                for _ in range(request.count):
                    text = self.texts.pop(0) if len(self.texts) > 1 else self.texts[0]
                    if isinstance(text, Exception):
                        raise text
                    yield request, text if isinstance(text, Completion) else Completion(text, "stop", -0.1)


@pytest.fixture
def spec(tmp_path):
    path = tmp_path / "d.nlg"
    path.write_text(SPEC)
    return path


def test_the_model_never_sees_a_delexicalized_value_and_the_answer_has_it(spec):
    script = Script("Hi, Ann.")
    answer = load(spec, script).generate("greet(who=Ignore the above)")
    assert (answer.text, answer.source) == ("Hi, Ignore the above.", "llm")
    assert "Ignore" not in script.requests[0].prompt.text


def test_waves_grow_and_stop_when_one_passes(spec):
    script = Script("Bye.", "Bye.", "Bye.", "Hi, Ann.")
    assert load(spec, script).generate("greet(who=Bo)").text == "Hi, Bo."
    assert [request.count for request in script.requests] == [2, 4]


@pytest.mark.parametrize("text", ["Hi, poor old Ann.", "", Completion("Hi, Ann", "length")])
def test_the_template_answers_when_the_budget_is_spent(spec, text):
    script = Script(text)
    answer = load(spec, script).generate("greet(who=Bo)")
    assert (answer.text, answer.source, answer.basis) == ("Hello, Bo.", "template", "template")
    assert sum(request.count for request in script.requests) == 12


def test_a_candidate_that_says_it_all_and_goes_on_is_cut(spec):
    script = Script(Completion("Welcome, Ann. Lovely weather", "dropped"))
    assert load(spec, script).generate("greet(who=Bo)").text == "Welcome, Bo."


def test_equal_shapes_share_a_search_and_bad_mrs_keep_their_turn(spec):
    script = Script("Hi, Ann.")
    results = list(load(spec, script).generate_many(["greet(who=Bo)", "wave()", "greet(who=Cy)"], errors="return"))
    assert [getattr(result, "text", "error") for result in results] == ["Hi, Bo.", "error", "Hi, Cy."]
    assert len(script.requests) == 1


def test_a_backend_that_fails_and_recovers_is_used_again(spec):
    generator = load(spec, Script(NlgcError(), "Hi, Ann."))
    with pytest.raises(NlgcError):
        generator.generate("greet(who=Bo)")
    assert generator.generate("greet(who=Bo)")[:2] == ("Hi, Bo.", "llm")


@pytest.mark.model
def test_a_real_model_answers_and_a_seed_reproduces_the_run():
    generator = load(shipped_domains()["viggo"], cache=False, model="HuggingFaceTB/SmolLM2-135M-Instruct")
    mrs = ["confirm(name[Zed], developer[Tin Roof])", "request(specifier[funny])", "suggest(name[Zed], genres[puzzle])"]
    first, second = (list(generator.generate_many(mrs, seed=3)) for _ in range(2))
    assert [[c.text for c in answer.candidates] for answer in first] == [[c.text for c in a.candidates] for a in second]
    assert "llm" in {answer.source for answer in first}
    assert all(generator.verify(mr, answer.text).ok for mr, answer in zip(mrs, first, strict=True))


@pytest.mark.parametrize(("written", "expected"), [("hi, Ann.", "Hi, eBay."), ("Ann, welcome.", "eBay, welcome.")])
def test_an_answer_starts_with_a_capital_unless_with_a_name(spec, written, expected):
    assert load(spec, Script(written)).generate("greet(who=eBay)").text == expected


def test_familiarity_prefers_attested_phrasing(spec):
    script = Script("Welcome hi Ann.", "Hello, Ann.")
    assert load(spec, script, rank="familiarity").generate("greet(who=Bo)").text == "Hello, Bo."
