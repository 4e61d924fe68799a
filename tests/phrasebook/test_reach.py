"""A stored text is served for other values only where it is true and grammatical for them."""

import json
import shutil
import subprocess

import pytest
from nlgc import NlgcError, load
from nlgc.runtime.generator import runtime_of
from nlgc.runtime.specs import shipped_domains

STOCK = """
domain stock
slot stock: number { delex  sample 5, 8 }
slot usual: number { delex  sample 30 }
slot name: text { text value  delex  sample "Acme Studios", "Nova Corp" }
slot state: text { silent }
slot pin: text { sensitive  text value  sample "7391" }
act tell { slots stock, usual?, state?  %s  say "It is in stock, with {{ stock.value }} left." }
act ask { slots name  mood question  say "Do you like {{ name }}'s games?" }
act code { slots pin  say "Your code is the default, {{ pin }}." when pin = "0000"  say "Your code is {{ pin }}." }
example tell(stock=7) -> "We have it in stock, with 7 left."
"""
SOLD_OUT = 'say "Sorry, it is sold out, with {{ stock.value }} left." when %s'
JINJA = "say \"It is {{ 'sold out' if %s else 'in stock' }}, with {{ stock.value }} left"
JINJA += "{{ ' of ' ~ usual.value if usual }}.\""


@pytest.fixture
def stock(tmp_path, scripted):
    def opened(say=SOLD_OUT % "stock = 0", *texts):
        (tmp_path / "stock.nlg").write_text(STOCK % say)
        return load(tmp_path / "stock.nlg", scripted(*texts or ["Nonsense"]), rank="slots")

    return opened


@pytest.fixture
def shipped(tmp_path):
    def copied(name):
        for file in shipped_domains()[name].parent.glob(f"{name}.*"):
            shutil.copy(file, tmp_path)
        return load(tmp_path / f"{name}.nlg", cache=False)

    return copied


def code_of(call, *arguments, **options):
    with pytest.raises(NlgcError) as raised:
        call(*arguments, **options)
    return raised.value.diagnostics[0].code


@pytest.mark.parametrize(
    ("say", "usual", "odd"),
    [
        (SOLD_OUT % "stock = 0", "stock=6", "stock=0"),
        (SOLD_OUT % 'stock like "-*"', "stock=6", "stock=-3"),
        (SOLD_OUT % "state = gone", "stock=6, state=here", "stock=6, state=gone"),
        (SOLD_OUT % "state", "stock=6", "stock=6, state=gone"),
        (JINJA % "stock <= 0", "stock=6", "stock=0"),
        (JINJA % "-1 >= stock", "stock=6", "stock=-4"),
        (JINJA % "stock in [0, 13]", "stock=6", "stock=13"),
    ],
)
def test_a_shape_keeps_the_outcome_of_each_condition(stock, say, usual, odd):
    generator = stock(say, "We have it in stock, with 5 left.")
    assert [generator.generate(f"tell({usual})").source for _ in range(2)] == ["llm", "cache"]
    assert "sold out" in generator.generate(f"tell({odd})").text
    generator.phrasebook.approve(f"tell({usual})", "We have it in stock, with 6 left.")
    assert generator.generate(f"tell({usual.replace('6', '40')})").text == "We have it in stock, with 40 left."
    assert "sold out" in generator.generate(f"tell({odd})").text


def test_a_shape_keeps_how_two_values_compare(stock):
    generator = stock(JINJA % "stock >= usual", "It is sold out, with 5 left of 2.")
    generator.phrasebook.approve("tell(stock=6, usual=9)", "We have it in stock, with 6 left of 9.")
    assert generator.generate("tell(stock=2, usual=80)").source == "phrasebook"
    assert generator.generate("tell(stock=9, usual=9)")[:2] == ("It is sold out, with 9 left of 9.", "llm")


def test_a_model_is_shown_values_with_the_same_outcome_and_held_to_their_wording(stock):
    generator = stock(SOLD_OUT % "stock = 0", "It is in stock, with 0 left.", "Sorry, it is sold out, with 0 left.")
    answer = generator.generate("tell(stock=0)")
    assert answer[:2] == ("Sorry, it is sold out, with 0 left.", "llm")
    assert "only of other values" in answer.candidates[-1].verdict.problems[0].message


@pytest.mark.parametrize(
    ("text", "status", "at_zero"),
    [
        ("We have it in stock, with {stock_1} left.", "checked", "template"),
        ("We have it in stock, with {stock_1} left.", "approved", "template"),
        ("Hooray, it is in stock, with {stock_1} left.", "approved", "template"),
        ("Hooray, the stock is {stock_1}.", "approved", "phrasebook"),
    ],
)
def test_an_entry_with_no_outcomes_reaches_others_only_where_it_holds(stock, findings, text, status, at_zero):
    generator = stock()
    entry = {"mr": "tell(stock={stock_1})", "status": status, "text": text, "overrides": ["addition"] * ("Hoo" in text)}
    generator.phrasebook.path.write_text(f'{{"format": 1, "nlgc": "phrasebook"}}\n{json.dumps(entry)}\n')
    assert [generator.generate(f"tell(stock={n})", via="phrasebook").source for n in (9, 0)] == ["phrasebook", at_zero]
    assert [found.code for found in findings(generator)] == ["review-again"] * (status == "approved")


def test_a_sensitive_value_that_a_condition_names_is_left_to_the_template(stock):
    generator = stock("", "Your code is 7391.")
    assert [generator.generate(f"code(pin={pin})").source for pin in (1234, "0000")] == ["llm", "template"]
    assert code_of(generator.phrasebook.approve, "code(pin=0000)", "Your code is 0000.") == "sensitive-value"


@pytest.mark.parametrize("stored", ["Acme Studios'", "Nova Corp's"])
def test_a_possessive_follows_the_value(stock, stored):
    generator = stock()
    generator.phrasebook.approve({"ask": {"name": stored.rpartition("'")[0]}}, f"Do you like {stored} games?")
    for name, owner in [("Nova Corp", "Nova Corp's"), ("Big Games", "Big Games'"), ("Bo's", "Bo's"), ("3M", "3M's")]:
        assert generator.generate({"ask": {"name": name}})[:2] == (f"Do you like {owner} games?", "phrasebook")
    assert not generator.verify("ask(name=Nova Corp)", "Do you like Nova Corp' games?").ok


@pytest.mark.parametrize(
    ("text", "filled"),
    [
        ("Do you like 'Ubi' or not?", "Do you like 'Aces' or not?"),
        ("Ubi's a studio, right?", "Aces's a studio, right?"),
        ('Is it a "Ubi" game?', 'Is it an "Aces" game?'),
    ],
)
def test_a_quotation_or_a_contraction_is_no_possessive(stock, text, filled):
    (generator := stock()).phrasebook.approve("ask(name=Ubi)", text, extend=True)
    assert generator.generate("ask(name=Aces)").text == filled


@pytest.mark.parametrize(
    ("mr", "words", "without"),
    [
        (
            "inform(location(region=Texas), temp_high=90) inform(location(region=Alaska), temp_high=10)",
            ["Texas", "Alaska"],
            "The high temperature is 90 degrees. The high temperature is 10 degrees.",
        ),
        (
            "inform(temp_high=7, temp_unit=celsius) inform(temp_high=45, temp_unit=fahrenheit)",
            ["Celsius", "Fahrenheit"],
            "The high will be 7. The high will be 45.",
        ),
        ("inform(location(country=Peru), temp_high=9)", ["Peru"], "Expect a high of 9."),
        (
            "inform(location(city=Paris, region=Texas), temp_high=9) inform(location(city=Paris), temp_high=2)",
            ["Texas"],
            "In Paris, expect a high of 9. In Paris, expect a high of 2.",
        ),
        (
            "justify(recommend(attire=sunglasses), inform(cloud_coverage=sunny))",
            ["because"],
            "You'll need sunglasses. Expect sunny skies.",
        ),
        ("contrast(yes(), inform(cloud_coverage=overcast))", ["but"], "Yes. Expect overcast skies."),
    ],
)
def test_what_places_separates_or_relates_acts_is_said(shipped, mr, words, without):
    weather = shipped("weather")
    assert all(word in weather.generate(mr, via="phrasebook").text for word in words)
    assert {problem.kind for problem in weather.verify(mr, without).problems} & {"omission", "relation"}


def test_an_optional_value_beside_a_required_one_may_go_unsaid(shipped):
    mr = (
        "inform(location(city=Waco, region=Texas), temp_high=9) inform(location(city=Nome, region=Alaska), temp_high=2)"
    )
    assert shipped("weather").verify(mr, "In Waco, expect a high of 9. In Nome, expect a high of 2.").ok


@pytest.mark.parametrize(
    ("mr", "text", "other"),
    [
        (
            "inform(condition=rain, location(city=Austin, region=Texas))",
            "Expect rain in Austin, TX.",
            {"Austin": "Ely"},
        ),
        ("inform(condition=rain, precip_chance=90)", "Rain is likely, with a 90 percent chance.", {"90": "0"}),
    ],
)
def test_an_override_keeps_to_its_values_until_it_is_extended(shipped, findings, mr, text, other):
    weather, [(old, new)] = shipped("weather"), other.items()
    weather.phrasebook.approve(mr, text)
    assert weather.generate(mr, via="phrasebook").text == text
    assert weather.generate(mr.replace(old, new), via="phrasebook").basis != "approved"
    preview = weather.phrasebook.preview(mr, text)
    assert preview.overrides and len(preview.others) == 3 and not any(f" {old}" in one.text for one in preview.others)
    weather.phrasebook.approve(mr, text, extend=True)
    assert weather.generate(mr.replace(old, new)).text == text.replace(old, new) and not findings(weather)


def test_a_narrow_replacement_leaves_other_values_to_the_template_until_it_is_extended(opened):
    generator = opened()
    generator.phrasebook.reject("inform(count=3)", "You have 3 boxes.", "You have 3 free boxes.")
    texts = lambda: [generator.generate({"count": n}, via="template").text for n in (3, 8)]  # noqa: E731
    assert texts() == ["You have 3 free boxes.", "You have 8 boxes."]
    generator.phrasebook.approve("inform(count=3)", "You have 3 free boxes.", extend=True)
    assert texts() == ["You have 3 free boxes.", "You have 8 free boxes."]


def test_an_override_with_a_sensitive_value_must_be_extended(opened):
    assert (
        code_of(opened().phrasebook.approve, "inform(pin=8642)", "You have the expired code 8642.") == "needs-extension"
    )


def test_nothing_overrides_verbatim(tmp_path, nlgc):
    (spec := tmp_path / "law.nlg").write_text(
        'domain law\nslot notice: verbatim { rights = "You may be entitled to a refund." }\n'
        'act late { slots notice  policy template  say "It is late." }\nact sorry { slots notice  say "Sorry." }'
    )
    law, mr, edited = load(spec), "sorry(notice=rights)", "Sorry. You are entitled to a refund."
    for text in (edited, "Sorry.", "Sorry. It is false that You may be entitled to a refund."):
        assert code_of(law.phrasebook.approve, mr, text, extend=True) == "changed-verbatim"
    law.phrasebook.approve(mr, "Oh dear. You may be entitled to a refund.")
    (entry,) = law.phrasebook.entries(mr)
    entry = entry._replace(pattern=edited, overrides=("addition", "omission", "garbled", "act", "value"))
    sealed = entry.sealed(runtime_of(law).staleness.fingerprints)
    law.phrasebook.path.write_bytes(b'{"format": 1, "nlgc": "phrasebook"}\n' + sealed.line + b"\n")
    assert law.generate(mr, via="phrasebook").text == "Sorry. You may be entitled to a refund."
    checked = nlgc("check", spec)
    assert checked.returncode == 1 and "error[changed-verbatim]" in checked.stdout + checked.stderr


def test_a_rejected_text_is_refused_by_verify_and_in_a_saved_run(opened, spec, nlgc, tmp_path):
    from nlgc.evaluation.experiment import Experiment, Plan, evaluate

    (rows := tmp_path / "rows.txt").write_text("inform(count=3)\n")
    backend, run = runtime_of(opened("There are 4 boxes.")).backend, tmp_path / "run.jsonl"
    list(Experiment(spec, Plan(rows, via="llm", save=run), backend).reports())
    opened().phrasebook.reject("inform(count=9)", "There are 9 boxes.")
    assert [problem.kind for problem in opened().verify("inform(count=3)", "There are 3 boxes. ").problems] == [
        "banned"
    ]
    assert nlgc("verify", spec, "inform(count=3)", "There are 3 boxes.").returncode == 1
    for gated in (True, False):
        (report,) = evaluate(spec, run, rankers=["slots"], gated=gated)
        assert report.rows[0].record.text == "You have 3 boxes."


def test_a_query_has_one_limit(opened):
    assert opened().generate("inform(count=3)", "x" * 2_000).text
    assert code_of(opened().generate, "inform(count=3)", "x" * 2_001) == "too-large"


def test_the_cache_tells_endpoints_apart(spec, scripted, monkeypatch):
    for address in ("http://127.0.0.1:1/v1", "http://127.0.0.1:2/v1"):
        backend = scripted("There are 4 boxes.")
        backend.address = address
        assert [load(spec, backend, rank="slots").generate({"count": 3}).source for _ in range(2)] == ["llm", "cache"]
    for address, source in (("http://127.0.0.1:2/v1", "cache"), ("http://127.0.0.1:3/v1", "template")):
        monkeypatch.setenv("NLGC_BASE_URL", address)
        backend.name = "HuggingFaceTB/SmolLM2-360M-Instruct"
        load(spec, backend, rank="slots").generate({"count": 3})
        assert load(spec, rank="slots").generate({"count": 3}, via="cache").source == source


@pytest.mark.parametrize("slots", ["illness: enum { sensitive  asthma  gout }", "about { illness  sensitive }"])
def test_an_error_says_nothing_of_a_sensitive_value(tmp_path, slots):
    more = "" if "enum" in slots else "slot about.illness: enum { asthma  gout }"
    (spec := tmp_path / "clinic.nlg").write_text(f"domain clinic\nslot {slots}\n{more}\nact note")
    with pytest.raises(NlgcError) as raised:
        load(spec).generate({"note": {"about": {"illness": "astma"}} if more else {"illness": "astma"}})
    assert "ast" not in str(raised.value)


def test_a_decision_records_who_when_and_why(opened, monkeypatch):
    book, mr, text = opened().phrasebook, "inform(count=3)", "There are 3 boxes."
    monkeypatch.setenv("NLGC_REVIEWER", "desk 4")
    book.approve(mr, text)
    book.comment(mr, text, "house style")
    book.reject(mr, "You got 3 boxes.", by="desk 9", comment="too casual")
    assert [(entry.by, entry.comment) for entry in book.entries(mr)] == [
        ("desk 4", "house style"),
        ("desk 9", "too casual"),
    ]
    assert all(entry.at.endswith("Z") for entry in book.entries(mr))
    before = book.path.read_bytes()
    book.approve(mr, text, by="desk 5")
    assert book.path.read_bytes() == before
    assert code_of(book.approve, "inform(pin=8642)", "The code is 8642.", comment="not 8642") == "sensitive-value"


@pytest.mark.parametrize("is_new", [True, False])
def test_branches_that_decide_different_shapes_merge(opened, spec, is_new):
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *identity, *arguments], cwd=spec.parent, check=True, capture_output=True)

    def commit():
        git("add", "--all")
        git("commit", "--message", "Decide")

    git("init", "--initial-branch", "ours")
    if not is_new:
        opened().phrasebook.approve("inform(item=egg)", "There is egg.")
    commit()
    git("branch", "theirs")
    opened().phrasebook.withdraw("inform(item=egg)", "There is egg.")
    opened().phrasebook.approve("inform(item=fig)", "There is fig.")
    commit()
    git("switch", "theirs")
    opened().phrasebook.approve("inform(item=elk)", "There is elk.")
    commit()
    git("merge", "ours")
    sources = [opened().generate(f"inform(item={item})", via="phrasebook").source for item in ("egg", "elk", "fig")]
    assert sources == ["template", "phrasebook", "phrasebook"]


def test_a_damaged_line_anywhere_is_found(opened, store):
    from nlgc.runtime.phrasebook.entries import Entry

    running = opened()
    store(running, (Entry(f"inform(item=thing{n})", f"There is thing{n}.") for n in range(400)))
    running.phrasebook.reject("inform(count=3)", "There are 3 boxes.")
    assert running.generate("inform(item=thing3)").source == "phrasebook"
    (path := running.phrasebook.path).write_text(damaged := path.read_text().replace("There are", 'There "are'))
    assert running.generate("inform(item=thing4)").source == "phrasebook"
    assert not running.verify("inform(count=3)", "There are 3 boxes.").ok and runtime_of(running).file.is_broken
    assert code_of(running.phrasebook.approve, "inform(wait=3)", "There is a 3 minute wait.") == "bad-phrasebook"
    assert path.read_text() == damaged
