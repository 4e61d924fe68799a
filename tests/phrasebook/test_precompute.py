import json
import shutil

import pytest
from nlgc.runtime import NlgcError, load
from nlgc.runtime.generator import runtime_of
from nlgc.runtime.phrasebook.entries import Entry
from nlgc.runtime.specs import shipped_domains
from nlgc.training.demand import Demand, by_need, coverage_of, sampled_demand
from nlgc.training.precompute import Options, precompute

TEXTS = ("There are 4 boxes.", "There is a 25 minute wait.", "You got 4 boxes.")
TRAFFIC = ["inform(paid=no)", *(f"inform(wait={n})" for n in range(2, 7)), "inform(count=3)", "inform(count=8)"]
PARTS = {
    "inform(count=3, city=Oslo)": "In {city_1} you have {count_1} boxes.",
    "inform(count=3)": "You got {count_1} boxes.",
    "inform(wait=3)": "There is a {wait_1} minute wait.",
    "inform(city=Oslo, wait=3)": "In {city_1} there is a {wait_1} minute wait.",
}


def demand_of(generator, mrs):
    demand = Demand(runtime_of(generator))
    for mr in mrs:
        demand.add(runtime_of(generator).domain.read(mr))
    return demand


def run(generator, mrs=TRAFFIC, **options):
    return precompute(
        runtime_of(generator), by_need(demand_of(generator, mrs), Demand(runtime_of(generator))), Options(**options)
    )


@pytest.fixture
def stocked(opened, store):
    request = runtime_of(generator := opened()).request
    store(generator, (Entry(request(mr).shape.key, pattern) for mr, pattern in PARTS.items()))
    return generator


@pytest.mark.parametrize(
    ("mr", "text"),
    [
        (
            "inform(count=5, city=Rome) inform(wait=8, city=Rome)",
            "In Rome you have 5 boxes. There is an 8 minute wait.",
        ),
        ("contrast(inform(count=5), inform(wait=9))", "You got 5 boxes, but there is a 9 minute wait."),
        (
            "contrast(inform(count=5), inform(wait=9, city=Rome))",
            "You got 5 boxes, but in Rome there is a 9 minute wait.",
        ),
        ("contrast(inform(wait=9), inform(count=5))", "There is a 9 minute wait, but you got 5 boxes."),
        ("join(inform(wait=9), inform(count=9))", "There is a 9 minute wait. You got 9 boxes."),
        ("inform(count=5, city=Rome, region=Lazio)", "In Rome you have 5 boxes."),
    ],
)
def test_an_answer_is_composed_of_stored_parts(stocked, mr, text, instant):
    assert instant(stocked, mr) is None
    answer = stocked.generate(mr)
    assert (answer.text, answer.source, answer.composed) == (text, "phrasebook", True)
    assert instant(stocked, mr) == answer


def test_a_composed_answer_is_checked_as_a_whole_and_can_be_rejected(stocked, opened, edit):
    mr = "contrast(inform(count=5), inform(wait=9))"
    assert not stocked.generate("inform(count=5)").composed
    change = stocked.phrasebook.reject(mr, stocked.generate(mr).text)
    assert stocked.generate(mr).source == "template"
    stocked.phrasebook.undo(change)
    edit("language en", 'language en\nban "but there"')
    assert [opened().generate(one).source for one in (mr, "inform(wait=9)")] == ["template", "phrasebook"]


def test_the_most_frequent_come_first_and_a_run_goes_on_from_the_last(opened):
    assert run(opened(*TEXTS), limit=1).left == 2
    assert [entry.key for entry in opened().phrasebook.entries()] == ["inform(wait={wait_1})"]
    second = run(opened(*TEXTS))
    assert (second.stored_before, second.written, second.failed) == (1, 1, 1)
    assert run(generator := opened(*TEXTS)).failed_before == 1 and not runtime_of(generator).backend.prompts
    assert run(opened("It is unpaid."), retry=True).written == 1


def test_what_was_written_before_the_model_failed_is_kept(opened):
    with pytest.raises(NlgcError):
        run(opened(*[TEXTS[1]] * 4, NlgcError()))
    assert opened().generate("inform(wait=50)").source == "phrasebook"


def test_a_frequent_shape_that_fails_is_tried_again(opened):
    assert run(opened(*["Nonsense"] * 70, TEXTS[0]), ["inform(count=3)"]).written == 1


def test_variants_leave_out_rejected_texts(opened):
    opened().phrasebook.reject("inform(count=4)", TEXTS[0])
    generator = opened(*TEXTS, "4 boxes are waiting.", enough=2)
    run(generator, ["inform(count=3)"], variants=5)
    texts = {generator.generate("inform(count=7)", seed=seed).text for seed in range(4)}
    assert texts == {"You got 7 boxes.", "7 boxes are waiting."}


def test_coverage_tells_whole_from_composed_and_discounts_what_was_seen_once(stocked):
    mrs = [*TRAFFIC, "inform(count=2) inform(wait=2)", "inform(count=3, city=Oslo)", "legal(count=2)"]
    assert coverage_of(demand_of(stocked, mrs)) == (11, 8, 1, 8)


def test_the_sampler_adds_shapes_that_traffic_lacks(opened):
    generator = opened()
    shapes = by_need(demand_of(generator, TRAFFIC), sampled_demand(runtime_of(generator), 30, 0))
    assert shapes[0].key == "inform(wait={wait_1})" and len(shapes) > 5
    assert not [shape for shape in shapes if "legal" in shape.key or "overdue" in shape.key]


def test_the_command_reports_bad_rows_drops_stale_entries_and_uses_examples(stocked, spec, edit, nlgc):
    edit("language en", 'language en\nban "got"\nexample inform(paid=no) -> "It is still unpaid."')
    rows = spec.with_name("traffic.jsonl")
    rows.write_text("".join(json.dumps({"mr": mr}) + "\n" for mr in [*TRAFFIC, "inform(cuont=1)"]))
    done = nlgc("precompute", spec, "--input", rows, "--limit", 0, "--sample", 0, "--format", "jsonl")
    bad, report = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, bad["line"]) == (1, 9)
    assert (report["dropped"], report["from_examples"], report["left"], report["coverage"]["whole"]) == (1, 1, 1, 6)


@pytest.mark.model
def test_a_real_model_fills_the_phrasebook(tmp_path):
    spec = shutil.copy(shipped_domains()["weather"], tmp_path)
    generator = load(spec, model="HuggingFaceTB/SmolLM2-135M-Instruct", shots=3)
    assert run(generator, ["inform(temp_high=50, location(city=Oslo))"]).written == 1
    answer = load(spec).generate("inform(temp_high=-3, location(city=Nuuk))")
    assert answer.source == "phrasebook" and "-3" in answer.text and "Nuuk" in answer.text


def test_the_shipped_phrasebook_holds_and_leaves_the_first_example_to_the_llm():
    generator = load(shipped_domains()["weather"])
    book, staleness = generator.phrasebook, runtime_of(generator).staleness
    assert all(map(staleness.is_sealed, book.entries()))
    assert len(book.entries()) > 100
    assert {entry: reason for entry in book.entries() if (reason := staleness.recheck(entry, entry.when))} == {}
    assert generator.generate("inform(temp_high=51, date_time(colloquial=today))").source == "phrasebook"
    setting = "date_time(colloquial=tomorrow), location(city=Oslo)"
    request = runtime_of(generator).request(f"inform(condition=light rain, precip_chance=70, temp_high=45, {setting})")
    assert runtime_of(generator).pipeline.attempt(request) is None
