import csv
import json

import pytest
from nlgc.runtime import NlgcError
from nlgc.runtime.generator import runtime_of
from nlgc.runtime.phrasebook.entries import Entry

MR = "inform(count=3, city=Oslo)"


def code_of(call, *arguments):
    with pytest.raises(NlgcError) as raised:
        call(*arguments)
    return raised.value.diagnostics[0].code


def test_an_approval_answers_other_values_in_a_new_generator(opened):
    opened().phrasebook.approve(MR, "You have 3 boxes in Oslo.")
    answer = opened().generate("inform(city=北京, count=12)")
    assert answer[:3] == ("You have 12 boxes in 北京.", "phrasebook", "approved")
    assert answer.overrides == ()


def test_agreement_is_right_for_the_new_values(opened):
    generator = opened()
    generator.phrasebook.approve("inform(wait=5)", "There is a 5 minute wait.")
    generator.phrasebook.approve("inform(count=3)", "There are 3 boxes.")
    assert generator.generate("inform(wait=18)").text == "There is an 18 minute wait."
    assert generator.generate("inform(count=0)").text == "There are 0 boxes."
    assert generator.generate("inform(count=1)", via="phrasebook").text == "You have 1 box."


@pytest.mark.parametrize("value", ["{city_1}", "{{ 7*7 }}", "[b]x[/b]", 'a "quoted" word', "count_1", "São Paulo"])
def test_a_value_appears_as_typed(opened, value):
    generator = opened()
    generator.phrasebook.approve(MR, "You have 3 boxes in Oslo {sic}.", extend=True)
    for _ in range(2):
        assert generator.generate({"count": 7, "city": value}).text == f"You have 7 boxes in {value} {{sic}}."


def test_an_approval_overrides_the_checks_and_says_so(opened):
    generator = opened()
    generator.phrasebook.approve(MR, "You have 3 free boxes in Oslo!", extend=True)
    answer = generator.generate("inform(count=8, city=Rome)").as_dict()
    assert answer["text"] == "You have 8 free boxes in Rome!"
    assert (answer["basis"], answer["overrides"]) == ("approved", ["addition"])


@pytest.mark.parametrize("text", ["A few boxes are in Oslo.", "You have 3 boxes (36 bottles) in Oslo."])
def test_an_approval_that_cannot_hold_for_other_values_serves_only_its_own(opened, text):
    generator = opened()
    assert generator.phrasebook.approve(MR, text).added[0].values
    for _ in range(2):
        assert generator.generate({"count": 3, "city": "Oslo"}).text == text
        assert generator.generate({"count": 900, "city": "Oslo"}, via="phrasebook").source == "template"


def test_a_value_in_other_words_is_approved_and_rejected_as_written(opened):
    generator = opened()
    generator.phrasebook.approve("inform(count=3)", "There are three boxes.")
    assert [generator.generate({"count": n}).text for n in (3, 30)] == ["There are three boxes.", "There are 30 boxes."]
    generator.phrasebook.withdraw("inform(count=3)", "There are three boxes.")
    assert not generator.phrasebook.entries()
    generator.phrasebook.reject("inform(count=3)", "There are three boxes.", "There are 3 boxes.")
    assert not generator.verify("inform(count=3)", "There are three boxes.").ok
    assert generator.generate("inform(count=3)").text == "There are 3 boxes."


def test_a_seed_chooses_among_answers_and_approved_ones_come_first(opened, store):
    generator = opened()
    book = generator.phrasebook
    store(generator, [Entry("inform(count={count_1})", "There are {count_1} boxes.")])
    assert generator.generate("inform(count=5)")[:3] == ("There are 5 boxes.", "phrasebook", "checked")
    book.approve("inform(count=3)", "You got 3 boxes.")
    book.approve("inform(count=3)", "3 boxes are waiting.")
    texts = [generator.generate("inform(count=5)", seed=seed).text for seed in range(6)]
    assert set(texts) == {"You got 5 boxes.", "5 boxes are waiting."}
    assert texts == [opened().generate("inform(count=5)", seed=seed).text for seed in range(6)]


def test_a_rejected_text_returns_from_neither_cache_nor_model(opened):
    generator = opened(*["There are 4 boxes."] * 8, "You got 4 boxes.")
    assert generator.generate("inform(count=3)")[:2] == ("There are 3 boxes.", "llm")
    opened().phrasebook.reject("inform(count=7)", "There are 7 boxes.")
    answer = generator.generate("inform(count=3)")
    assert answer[:2] == ("You got 3 boxes.", "llm")
    assert "rejected" in answer.candidates[-1].verdict.problems[0].message


def test_rejecting_a_template_needs_a_replacement_that_holds_as_widely(opened):
    generator = opened()
    book, template = generator.phrasebook, "You have 3 boxes."
    assert code_of(book.reject, "inform(count=3)", template) == "needs-replacement"
    assert code_of(book.reject, "inform(count=3)", template, "You have a few.") == "needs-replacement"
    assert not book.path.exists()
    book.reject("inform(count=3)", template, "You got 3 boxes.")
    for via in (None, "template", "llm"):
        assert generator.generate("inform(count=9)", via=via)[:2] == ("You got 9 boxes.", "phrasebook")
    assert code_of(book.withdraw, "inform(count=3)", "You got 3 boxes.") == "needs-replacement"


def test_a_rejected_template_whose_replacement_is_gone_fails_only_its_own_row(opened, edit):
    opened().phrasebook.reject("inform(count=3)", "You have 3 boxes.", "You got 3 boxes.")
    edit("language en", 'language en\nban "got"')
    first, second = opened().generate_many(["inform(count=3)", "inform(wait=3)"], errors="return")
    assert (first.diagnostics[0].code, second.source) == ("rejected-template", "template")


def test_undo_restores_the_file(opened, store):
    book = (generator := opened()).phrasebook
    store(generator, [Entry("inform(count={count_1})", "There are {count_1} boxes.")])
    before = book.path.read_bytes()
    change = book.reject("inform(count=3)", "There are 3 boxes.")
    assert not generator.verify("inform(count=5)", "There are 5 boxes.").ok
    assert not store(generator, change.removed).added
    book.undo(change)
    assert book.path.read_bytes() == before


def test_policies(opened, store):
    generator = opened("Careful, there are 4 boxes.")
    book = generator.phrasebook
    store(generator, [Entry("warn(count={count_1})", "Careful, there are {count_1} boxes.")])
    book.approve("legal(count=3)", "Notice, you got 3 boxes.")
    book.approve("inform(wait=3) legal(count=3)", "Notice, a 3 minute wait and 3 boxes.")
    for mr in ("warn(count=3)", "legal(count=3)", "inform(wait=3) legal(count=3)"):
        assert generator.generate(mr).source == generator.generate(mr, via="llm").source == "template"
    book.approve("warn(count=3)", "Careful, you got 3 boxes.")
    assert generator.generate("warn(count=5)").text == "Careful, you got 5 boxes."
    assert not runtime_of(generator).backend.prompts


def test_a_stored_answer_that_its_values_make_too_long_is_passed_over(opened):
    generator = opened(max_words=5)
    generator.phrasebook.approve("inform(city=Oslo)", "It is in Oslo.")
    assert generator.generate({"city": "New York"}).source == "phrasebook"
    assert generator.generate({"city": "Rio de Janeiro"}).source == "template"


def test_a_sensitive_value_reaches_no_model_and_no_file(opened, cache_folder):
    generator = opened("Your code is 7391.", placeholders="none", query=True)
    assert generator.generate("inform(pin=8642)", "is it 8 6 4 2?")[:2] == ("Your code is 8642.", "llm")
    generator.generate("inform(count=2, account=8642)", "account no8642")
    assert generator.generate("inform(overdue=yes)").source == "template"
    book = generator.phrasebook
    book.approve("inform(pin=8642, count=3)", "The code 8642 is for a few boxes.", extend=True)
    assert generator.generate("inform(pin=1111, count=3)").text == "The code 1111 is for a few boxes."
    for mr, text in [
        ("inform(pin=8642)", "The code is 86-42."),
        ("inform(pin=8642)", "The code is eight six four two."),
        ("inform(count=2, account=8642)", "Account 8642 has 2 boxes."),
        ("inform(overdue=yes)", "It is overdue."),
    ]:
        assert code_of(book.approve, mr, text) == "sensitive-value"
    assert len(runtime_of(generator).backend.prompts) > 1
    assert not [prompt for prompt in runtime_of(generator).backend.prompts if "8642" in prompt or "8 6" in prompt]
    files = [file for file in [*cache_folder.rglob("*.sqlite*"), book.path] if file.is_file()]
    assert not [file for file in files if b"is 8642" in file.read_bytes() or b"code 8642" in file.read_bytes()]


def test_a_changed_spec_sets_entries_aside_and_keeps_the_file(opened, edit, spec, findings, renew):
    book = opened().phrasebook
    book.approve("inform(count=3)", "Hooray, you got 3 boxes.", extend=True)
    book.approve("inform(wait=3)", "Hooray, a 3 minute wait.", extend=True)
    before = book.path.read_bytes()
    edit("language en", 'language en\nban "got"')
    generator = opened()
    for _ in range(5):
        assert generator.generate("inform(count=3)").source == "template"
        assert generator.generate("inform(wait=7)").source == "phrasebook"
    assert runtime_of(generator).staleness.recheck.cache_info().misses == 2
    (stale,) = findings(generator)
    assert (stale.code, stale.span.line) == ("stale-entry", 2) and "bans `got`" in stale.message
    assert book.path.read_bytes() == before
    assert renew(generator) == 0 and len(book.entries()) == 2
    edit('ban "got"', "")
    assert opened().generate("inform(count=3)").source == "phrasebook"


@pytest.mark.parametrize("change", [('delex  unit "box"', 'unit "box"'), ("slot city:", "slot town: text\nslot city:")])
def test_a_rejection_outlives_a_change_of_keys(opened, edit, change):
    opened().phrasebook.reject("inform(count=7)", "There are 7 boxes.")
    edit(*change)
    assert opened("There are 4 boxes.").generate("inform(count=4)").source == "template"
    assert opened("You got 4 boxes.").generate("inform(count=4)").source == "llm"


def test_renewing_follows_slots_into_a_new_order(opened, edit, spec_text, renew):
    opened().phrasebook.approve(MR, "You have 3 boxes in Oslo.")
    city = next(line for line in spec_text.splitlines() if line.startswith("slot city"))
    edit(city, "")
    edit("act inform", city + "\nact inform")
    generator = opened()
    assert generator.generate(MR).source == "template"
    renew(generator)
    assert generator.generate(MR).source == "phrasebook"


@pytest.mark.parametrize("text", ["There are no boxes.", "There are {other_1} boxes.", "There are 4 boxes."])
def test_a_line_edited_by_hand_is_checked_before_it_is_served(opened, text, instant, store):
    book = (generator := opened()).phrasebook
    store(generator, [Entry("inform(count={count_1})", "There are {count_1} boxes.")])
    book.path.write_text(book.path.read_text().replace("There are {count_1} boxes.", text))
    generator = opened()
    assert instant(generator, "inform(count=3)") is None
    assert generator.generate("inform(count=3)").source == "template"


@pytest.mark.parametrize(("text", "code"), [(" ", "empty-text"), ("x" * 10_001, "too-large"), ("\ud800", "bad-value")])
def test_unfit_texts_are_refused(opened, text, code):
    assert code_of(opened().phrasebook.approve, MR, text) == code


def test_decisions_export(opened, tmp_path, store):
    book = (generator := opened()).phrasebook
    store(generator, [Entry("inform(wait={wait_1})", "There is a {wait_1} minute wait.")])
    book.approve("inform(count=3)", "=SUM(A1) 3 boxes")
    book.reject("inform(count=3)", "There are 3 boxes.")
    assert book.export(tmp_path / "out.csv") == book.export(tmp_path / "out.jsonl") == 2
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    records = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [row["status"] for row in rows] == [record["status"] for record in records] == ["approved", "rejected"]
    assert rows[0]["text"] == "'" + records[0]["text"]
    assert code_of(book.export, book.path) == "bad-export"
