import json
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nlgc.authoring.inference import infer_spec
from nlgc.authoring.lint import check_spec
from nlgc.compiler.domain import Domain
from nlgc.dsl.diagnostics import NlgcError
from nlgc.runtime import load
from nlgc.runtime.specs import compile_file

CAMPSITES = Path(__file__).with_name("campsites.txt")


def compiled(source):
    return Domain(compile_file("inferred.nlg", source).checked_bundle())


def inferred_from(folder, rows):
    path = folder / "rows.jsonl"
    path.write_text("".join(json.dumps({"mr": mr, "text": text}) + "\n" for mr, text in rows))
    return infer_spec(path, "inferred")


def answer(domain, mr):
    """The template's answer, which must pass the spec's own checks."""
    read = domain.read(mr)
    text = domain.template(read)
    assert domain.checker.check(read, text).problems == []
    return text


@pytest.fixture(scope="module")
def inferred():
    return infer_spec(CAMPSITES, "campsites")


@pytest.fixture(scope="module")
def camp(inferred):
    return compiled(inferred.source)


def test_types_labels_and_flags(camp):
    slots, acts = camp.bundle.slots, camp.bundle.acts
    assert {name: slot.type for name, slot in slots.items()} == {
        **dict.fromkeys(["name", "near", "phone"], "text"),
        **dict.fromkeys(["count", "pitches"], "number"),
        **dict.fromkeys(["dogsallowed", "hasshowers"], "bool"),
        **dict.fromkeys(["region", "pricerange"], "enum"),
    }
    assert {name for name, slot in slots.items() if slot.delex} == {"name", "near", "phone", "count", "pitches"}
    assert [name for name, slot in slots.items() if slot.frame] == ["name"]
    assert [name for name, act in acts.items() if act.denies] == ["apologize"]
    assert (slots["pricerange"].label, slots["phone"].label) == ("price range", "phone number")
    assert slots["pricerange"].values["moderate"].phrases == ["moderate", "moderately"]


@pytest.mark.parametrize(
    ("mr", "text"),
    [
        (
            "inform(name=Owl Moor, region=east, dogsallowed=none)",
            "Owl Moor is in the east region and does not allow dogs.",
        ),
        ("inform(name=Owl Moor, pitches=several)", "Owl Moor has several pitches."),
        ("inform(name=Owl Moor, phone=none)", "Owl Moor is a campsite. I have no information about the phone number."),
        ("inform_count(count=1, near=Bell Tarn)", "There is 1 campsite that is near Bell Tarn."),
        (
            "inform_count(count=9, dogsallowed=dont_care)",
            "There are 9 campsites that may or may not allow dogs.",
        ),
        ("inform_only_match(name=Owl Moor, pitches=8)", "Owl Moor is the only campsite that has 8 pitches."),
        ("apologize(hasshowers=no)", "Sorry, there is no campsite that does not have showers."),
        ("confirm(pricerange=dontcare)", "Do you want a campsite that is in any price range?"),
        ("select(near=A1, near=B2)", "Would you like a campsite that is near A1 or is near B2?"),
        ("compare(name=X1, pitches=5, name=Y2, pitches=6)", "X1 has 5 pitches. Y2 has 6 pitches. Which do you prefer?"),
        ("request(region=?) reqmore()", "Which region are you heading for? Is there anything else?"),
        ("request(dogsallowed=?)", "Would you like a campsite that allows dogs?"),
    ],
)
def test_templates_take_new_values_and_new_pairs_of_act_and_slot(camp, mr, text):
    assert answer(camp, mr) == text


def test_templates_pass_the_checks_for_mrs_like_the_examples(camp):
    sampler = camp.sampler(1)
    for mr in [sampler.plausible() for _ in range(60)]:
        assert camp.checker.check(mr, camp.template(mr)).problems == []


def test_faulty_texts_are_dropped_counted_and_teach_nothing(inferred, camp):
    for name in ("Rook Lane", "Hare Down", "Reed Flat", "Yew Fold"):
        assert not any(name in example.text for example in camp.bundle.examples)
    assert "- 2 dropped, as they say something that the MR does not" in inferred.summary
    mr = camp.read("inform(name=Owl Moor, dogsallowed=no)")
    assert camp.checker.check(mr, "Owl Moor is a campsite that does not allow dogs.").ok
    for lie in ("allows dogs", "is wonderful and does not allow dogs", "has a heated pool and does not allow dogs"):
        assert not camp.checker.check(mr, f"Owl Moor {lie}.").ok


def test_examples_cover_every_act_and_slot_and_hold_no_stand_in(camp):
    shown = " ".join(f"{example.mr} {example.text}" for example in camp.bundle.examples)
    assert all(f"{name}(" in shown for name in camp.bundle.acts)
    assert all(f"{name}=" in shown for name in camp.bundle.slots)
    samples = [sample for name in ("name", "phone") for sample in camp.bundle.slots[name].samples]
    assert len(samples) == 6
    assert not any(sample in shown for sample in samples)


def test_check_finds_no_error(inferred, tmp_path):
    (spec := tmp_path / "campsites.nlg").write_text(inferred.source)
    assert [d for d in check_spec(spec).diagnostics if d.severity == "error"] == []


@pytest.mark.model
def test_a_model_answers_from_the_unedited_spec(inferred, tmp_path):
    (spec := tmp_path / "campsites.nlg").write_text(inferred.source)
    generator = load(spec, model="HuggingFaceTB/SmolLM2-135M-Instruct", cache=False, shots=5)
    result = generator.generate("inform(name=Owl Moor, region=south)")
    assert result.source == "llm"
    assert "Owl Moor" in result.text


def test_mrs_without_acts_and_names_in_camel_case(tmp_path):
    rows = [
        (
            f"name[{name}], shopType[{sort}], wheelchairFriendly[{friendly}]",
            f"{name} is a {sort}. It is {no}wheelchair-friendly.",
        )
        for name, sort, friendly, no in [
            ("Inkwell", "bookshop", "yes", ""),
            ("Crumb", "bakery", "no", "not "),
            ("Folio", "bookshop", "no", "not "),
            ("Rye Street", "bakery", "yes", ""),
        ]
    ]
    domain = compiled(inferred_from(tmp_path, rows).source)
    text = answer(domain, "name[Thimble], shopType[outfitter], wheelchairFriendly[no]")
    assert text == "Thimble is an outfitter and is not wheelchair friendly."


def test_slots_with_like_values_are_told_apart_by_their_words(tmp_path):
    ports = ["Oban", "Mull", "Iona", "Tiree", "Coll", "Barra", "Jura", "Skye"]
    rows = [
        (f"inform(origin={a}, dest={b}) request(day=?)", f"The ferry goes from {a} to {b}. What day will you sail?")
        for a, b in pairwise(ports)
    ]
    domain = compiled(inferred_from(tmp_path, rows).source)
    mr = "inform(origin=Islay, dest=Arran)"
    assert answer(domain, mr) == "The ferry goes from Islay and goes to Arran."
    assert not domain.checker.check(domain.read(mr), "The ferry goes from Arran to Islay.").ok


def test_the_noun_is_spelled_as_the_texts_spell_it(tmp_path):
    rows = [(f"inform(count={n})", f"There are {n} minibuses.") for n in (2, 3, 4, 5)]
    rows += [(f"inform(fare=${n})", f"There is a minibus that costs ${n}.") for n in (6, 7)]
    domain = compiled(inferred_from(tmp_path, rows).source)
    assert answer(domain, "inform(count=1, fare=$9)") == "There is 1 minibus that costs $9."


def test_relations_nested_slots_and_lists(tmp_path):
    rows = [
        (
            f"contrast(open(stock=[{goods}], when(day={a}, hour=9:00)), open(stock=[tea], when(day={b}, hour=10:30)))",
            f"It sells {goods} on {a} at 9:00, but it sells tea on {b} at 10:30.",
        )
        for goods, a, b in [
            ("jam, figs", "Monday", "Friday"),
            ("figs", "Sunday", "Tuesday"),
            ("jam", "Friday", "Sunday"),
        ]
    ]
    bundle = compiled(inferred_from(tmp_path, rows).source).bundle
    assert (list(bundle.acts), bundle.relations["contrast"].join) == (["open"], "but")
    assert list(bundle.slots["when"].children) == ["day", "hour"]
    assert bundle.slots["stock"].is_list


def test_a_slot_that_is_never_said_may_still_choose_the_words(tmp_path):
    rows = [
        (f"inform(task={task}, length={minutes} minutes)", f"Timer {done} for {minutes} minutes.")
        for task, done in [("start_timer", "started"), ("cancel_timer", "cancelled")]
        for minutes in (5, 12, 30)
    ]
    domain = compiled(inferred_from(tmp_path, rows).source)
    mr = "inform(task=cancel_timer, length=7 minutes)"
    assert answer(domain, mr) == "Timer cancelled for 7 minutes."
    assert not domain.checker.check(domain.read(mr), "Timer started for 7 minutes.").ok


def test_mrs_without_texts_give_a_spec_whose_guesses_are_marked(tmp_path):
    result = inferred_from(tmp_path, [("inform(shelf_mark=Q7, on_loan=yes)", None), ("inform(shelf_mark=", None)])
    assert "# TODO: no text gives a wording" in result.source
    assert [diagnostic.span.line for diagnostic in result.unreadable] == [2]
    assert "the shelf mark B2" in answer(compiled(result.source), "inform(shelf_mark=B2)")


def test_text_in_the_data_is_never_run_as_a_template(tmp_path):
    domain = compiled(inferred_from(tmp_path, [("greet()", 'Hello {{ rest }} {% if "x" %} \\ there.')]).source)
    assert domain.template(domain.read("greet()")) == 'Hello {{ rest }} {% if "x" %} \\ there.'


def test_a_file_without_mrs_is_refused(tmp_path):
    with pytest.raises(NlgcError, match="holds no MR"):
        inferred_from(tmp_path, [("(((", "Hello.")])


NAMES = st.sampled_from(
    ["name", "type", "value", "text", "not", "when", "act", "a_not", "a", "thing", "_", "été", "no", "slot"]
)
WORDS = st.sampled_from(
    ["a", "is", "no", "1", "12.5", "yes", "none", "?", "Ada", "x y", '"', "{{", "it", "the", ",", ".", "_", "there"]
)
PHRASES = st.lists(WORDS, min_size=1, max_size=7).map(" ".join)
VALUES = st.one_of(
    WORDS,
    PHRASES,
    st.booleans(),
    st.none(),
    st.lists(WORDS, max_size=2),
    st.dictionaries(NAMES, WORDS, min_size=1, max_size=2),
)
ACTS = st.fixed_dictionaries(
    {"act": NAMES, "slots": st.dictionaries(NAMES.filter(lambda n: n != "act"), VALUES, max_size=3)}
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.lists(ACTS, min_size=1, max_size=2), PHRASES), min_size=1, max_size=6))
def test_whatever_the_rows_the_spec_compiles_and_answers(tmp_path_factory, rows):
    domain = compiled(inferred_from(tmp_path_factory.mktemp("rows"), rows).source)
    sampler = domain.sampler()
    assert all(domain.template(sampler.arbitrary()) for _ in range(3))
