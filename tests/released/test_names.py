"""Every Python name, argument and attribute that the release's manual mentions outside its code blocks."""

import asyncio
import datetime
import json
import shutil
from contextlib import asynccontextmanager
from decimal import Decimal

import httpx
import pytest
from fastapi import FastAPI
from nlgc.evaluation import experiment, runs
from nlgc.evaluation.metrics import Metric
from nlgc.runtime import NlgcError, Turn, load
from nlgc.runtime.backends.remote import Endpoint, RemoteBackend
from nlgc.runtime.datafiles import Row, read_rows
from nlgc.runtime.scorers.registry import add_scorer
from nlgc.runtime.server.app import create_app
from nlgc.runtime.server.metrics import Metrics
from nlgc.runtime.service import Service
from nlgc.runtime.service.events import Events
from nlgc.runtime.workers import generate_spread

STORED, STORED_TEXT = "offer(item=mug)", "We can offer you the mug."
# No entry has this shape. A model is shown the stand-in "kettle".
NEW, NEW_TEMPLATE = "offer(item=vase, colour=white)", "We have the white vase."
WRITTEN, NEW_TEXT = "We can offer you the white kettle.", "We can offer you the white vase."
BAD = "offer(itme=mug)"


@pytest.fixture
def store(store):
    """Without its student, so that a new shape goes to the LLM."""
    shutil.rmtree(store.with_suffix(".student"))
    return store


def serve(scenario, *specs, **options):
    async def run():
        async with Service(*specs, **{"deadline": 120} | options) as service:
            return await scenario(service)

    return asyncio.run(run())


def test_an_mr_is_text_a_dict_or_a_list(store):
    generator = load(str(store))
    act, short = {"act": "offer", "slots": {"item": "mug"}}, {"delivery": {"days": 3}}
    assert generator.generate(act).text == generator.generate({"offer": {"item": "mug"}}).text == STORED_TEXT
    assert generator.generate([short, act]).text == f"Delivery will take 3 days. {STORED_TEXT}"
    contrast = generator.generate({"relation": "contrast", "acts": [short, act]})
    assert (contrast.text, contrast.composed) == ("Delivery will take 3 days, but we can offer you the mug.", True)
    with pytest.raises(NlgcError, match="itme"):
        generator.generate(BAD)


def test_a_value_is_a_string_decimal_date_or_time(tmp_path):
    spec = tmp_path / "parcel.nlg"
    spec.write_text(
        "domain parcel\nslot kilos: number\nslot day: date\nslot hour: time\n"
        'act due { slots kilos, day, hour  say "{{ kilos.value }} kilos come on {{ day.value }} at {{ hour.value }}." }'
    )
    for kilos in ("12.50", Decimal("12.50")):
        slots = {"kilos": kilos, "day": datetime.date(2027, 1, 5), "hour": datetime.time(14, 30)}
        text = load(spec).generate({"due": slots}, via="template").text
        assert text.split() == ["12.50", "kilos", "come", "on", "January", "5,", "2027", "at", "2:30", "PM."]


def test_an_answer_carries_its_overrides(store):
    answer = load(store).generate("offer(item=clock, amount=15)")
    assert (answer.basis, list(answer.overrides), answer.composed) == ("approved", ["addition"], False)


def test_verify_gives_problems_with_kind_message_slot_and_span(store):
    generator = load(store)
    assert generator.verify(STORED, STORED_TEXT).ok
    verdict = generator.verify(STORED, "We can offer you the stunning mug.")
    (problem,) = verdict.problems
    assert not verdict.ok and "stunning" in problem.message
    assert (problem.kind, problem.slot, tuple(problem.span)) == ("addition", None, (21, 29))
    (problem,) = generator.verify(NEW, "We can offer you the vase.").problems
    assert (problem.kind, problem.slot) == ("omission", "colour")


def test_the_judge_names_the_checks_that_it_skipped(store):
    assert any("acceptability" in name for name in load(store, acceptability="light").judge.skipped)
    assert not load(store, acceptability="none").judge.skipped


def test_load_takes_the_specs_settings(store, llm):
    llm.texts = [WRITTEN]
    generator = load(store, model="other", shots=1, temperature=0.2, max_words=6, rank="slots")
    answer = generator.generate(NEW)
    assert (answer.text, answer.source) == (NEW_TEMPLATE, "template")  # the model's text has seven words
    assert (llm.calls[0]["model"], llm.calls[0]["temperature"]) == ("other", 0.2)


@pytest.mark.parametrize(("cache", "source"), [("sqlite", "cache"), ("off", "llm"), (False, "llm")])
def test_load_takes_a_cache(store, llm, cache, source):
    llm.texts = [WRITTEN]
    answers = [load(store, cache=cache).generate(NEW) for _ in range(2)]
    assert [(answer.text, answer.source) for answer in answers] == [(NEW_TEXT, "llm"), (NEW_TEXT, source)]


def test_a_remote_backend(store, llm, monkeypatch):
    monkeypatch.delenv("NLGC_BASE_URL")
    llm.texts = [WRITTEN]
    answer = load(store, backend=RemoteBackend("large", Endpoint(llm.url, api_key="key"))).generate(NEW)
    assert (answer.text, answer.source, answer.basis) == (NEW_TEXT, "llm", "checked")
    assert (llm.calls[0]["model"], llm.calls[0]["authorization"]) == ("large", "Bearer key")


def test_generate_spread(store):
    turns = [Turn(STORED), Turn("delivery(days=2)", "How long will it take?")]
    answers = generate_spread(load(store), turns, 1)
    assert [answer.text for answer in answers] == [STORED_TEXT, "Delivery will take 2 days."]


def test_a_scorer_sees_text_verdict_and_likelihood_with_stand_ins(store, llm):
    seen = []

    def longest(mr, candidates):
        seen.extend((str(mr), each.text, each.verdict.ok, each.likelihood) for each in candidates)
        return [len(candidate.text) for candidate in candidates]

    add_scorer("longest", longest)
    llm.texts = ["Hello, Dana Whitlock.", "Hello there, Dana Whitlock."]
    assert load(store, rank="longest").generate("greet(customer=Ann Quux)", via="llm").text == "Hello there, Ann Quux."
    assert {row[1:] for row in seen} == {(text, True, None) for text in llm.texts}
    assert all("Dana Whitlock" in mr and "Quux" not in mr for mr, *_ in seen)


def test_a_scorer_comes_from_an_installed_package(store, llm, tmp_path, monkeypatch):
    (tmp_path / "my_package.py").write_text("def shortest(mr, candidates): return [-len(c.text) for c in candidates]")
    (metadata := tmp_path / "my_package-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: my_package\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[nlgc.scorers]\nshortest = my_package:shortest\n")
    monkeypatch.syspath_prepend(tmp_path)
    llm.texts = ["Hello there, Dana Whitlock.", "Hello, Dana Whitlock."]
    assert load(store, rank="shortest").generate("greet(customer=Ann Quux)", via="llm").text == "Hello, Ann Quux."


def test_each_method_of_the_phrasebook(store, tmp_path):
    generator = load(store)
    book = generator.phrasebook

    def state():
        return generator.generate(NEW, via="phrasebook").text, sorted(entry.status for entry in book.entries(NEW))

    change = book.approve(NEW, NEW_TEXT)
    assert state() == (NEW_TEXT, ["approved"])
    book.undo(change)
    assert state() == (NEW_TEMPLATE, [])
    with pytest.raises(NlgcError):
        book.reject(NEW, NEW_TEMPLATE)
    book.reject(NEW, NEW_TEMPLATE, replacement=NEW_TEXT)
    assert state() == (NEW_TEXT, ["approved", "rejected"])
    book.export(str(tmp_path / "decisions.jsonl"))
    assert "We can offer you the white {item_1}." in (tmp_path / "decisions.jsonl").read_text()
    book.withdraw(NEW, NEW_TEMPLATE)
    book.withdraw(NEW, NEW_TEXT)
    assert state() == (NEW_TEMPLATE, [])


def test_a_row_has_line_mr_query_text_error_and_extra(tmp_path):
    path = tmp_path / "rows.jsonl"
    path.write_text(json.dumps({"mr": STORED, "query": "Mugs?", "text": STORED_TEXT, "Note": "new"}) + "\n{\n")
    good, bad = read_rows(path)
    assert isinstance(good, Row)
    assert (good.line, good.mr, good.query, good.text, good.error) == (1, STORED, "Mugs?", STORED_TEXT, None)
    assert dict(good.extra) == {"note": "new"}
    assert bad.line == 2 and bad.error


def test_a_treenlg_row_has_structured_or_unrestored(tmp_path):
    mr = "[__DG_INFORM__ [__ARG_CITY__ Oslo ] ]"
    references = [f"[__DG_INFORM__ in [__ARG_{name}__ __ARG_{name}__ ] ]" for name in ("CITY", "REGION")]
    (tmp_path / "rows.tsv").write_text("".join(f"1\tWhere?\t{mr}\t{reference}\n" for reference in references))
    restored, unrestored = read_rows(tmp_path / "rows.tsv")
    assert restored.text == "In Oslo." and "Oslo" in restored.extra["structured"]
    assert unrestored.text is None and "unrestored" in unrestored.extra


def test_an_unreadable_file_raises_when_its_rows_are_iterated(tmp_path):
    rows = read_rows(tmp_path / "missing.csv")
    with pytest.raises(NlgcError):
        list(rows)


def test_evaluate_takes_the_fields_of_a_plan(store, tmp_path):
    defaults = {"seed": 0, "batched": True, "settings": {}, "examples_per_act": 10, "correlations": False}
    defaults |= dict.fromkeys(("texts", "limit", "per_act", "via", "gated", "examples", "save", "against"))
    defaults |= dict.fromkeys(("judge_from", "judge_model", "reconstructor"))
    defaults |= dict.fromkeys(("styles", "shots", "models", "rankers", "metrics"), ())
    plan = experiment.Plan(input=store.with_name("run.jsonl"), **defaults)
    assert {name: getattr(plan, name) for name in defaults} == defaults
    future = Metric("future", "a word", lambda records: ["will" in record.text for record in records])
    chosen = defaults | {"rankers": ["pbleu", "fluency"], "metrics": [future]}
    reports = experiment.evaluate(store, input=plan.input, **chosen)
    assert [round(report.figures["future"].value) for report in reports] == [0, 17]


def test_a_run_is_a_sequence_of_records(store):
    path = store.with_name("run.jsonl")
    saved, run = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()[1:]], runs.Run(path)
    assert len(run) == 6 and run[-1].text == saved[-1]["text"]
    keys = ("mr", "query", "references", "line", "text", "source", "basis", "decided_by", "seconds", "samples")
    for record, row in zip(run, saved, strict=True):
        assert {key: getattr(record, key) for key in keys} == {key: row[key] for key in keys}
        assert [(each.text, each.pattern, each.verdict.ok, each.scores) for each in record.candidates] == [
            (each["text"], each["pattern"], not each["verdict"]["problems"], each["scores"])
            for each in row["candidates"]
        ]


def test_a_service_takes_several_specs_and_each_option_of_a_request(files, store, llm):
    llm.texts = [WRITTEN]

    async def scenario(service):
        answer = await service.generate(NEW, query="Any vases?", spec="store", seed=3, via="llm", deadline=60)
        assert (answer.text, answer.source) == (NEW_TEXT, "llm")
        assert (await service.generate("order(cups=12)", spec="cafe")).text == "A dozen cups, then."
        for mr, spec in ((BAD, "store"), (STORED, "bakery")):
            with pytest.raises(NlgcError):
                await service.generate(mr, spec=spec)

    serve(scenario, store, files / "cafe" / "cafe.nlg", queue=8, reload=False, shots=2, cache=False)


def test_a_service_answers_many_and_verifies(store, llm):
    async def scenario(service):
        answers = await service.generate_many([STORED, BAD, NEW])
        assert isinstance(answers, list) and isinstance(answers[1], NlgcError)
        assert [answers[0].text, answers[2].text] == [STORED_TEXT, NEW_TEMPLATE]
        assert (await service.verify(STORED, STORED_TEXT)).ok
        assert not (await service.verify(NEW, STORED_TEXT)).ok

    serve(scenario, store, llm=False)
    assert llm.calls == []


@pytest.mark.parametrize("option", ["base_url", "backend"])
def test_a_service_takes_a_base_url_or_a_backend(store, llm, monkeypatch, option):
    monkeypatch.delenv("NLGC_BASE_URL")
    llm.texts = [WRITTEN]
    value = llm.url if option == "base_url" else RemoteBackend("large", Endpoint(llm.url))
    assert serve(lambda service: service.generate(NEW), store, **{option: value}).text == NEW_TEXT


@pytest.mark.parametrize(("status", "deadline", "fallback"), [(200, 0, "deadline"), (500, 60, "failure")])
def test_a_template_that_stood_in_has_its_fallback_in_decided_by(store, llm, status, deadline, fallback):
    async def scenario(service):
        llm.status = status
        return await service.generate(NEW, deadline=deadline)

    answer = serve(scenario, store)
    assert (answer.text, answer.source, answer.decided_by) == (NEW_TEMPLATE, "template", fallback)


def test_a_subclass_of_events_hears_of_each_answer_failure_and_reload(store, llm):
    heard = {}

    class Listener(Events):
        def answered(self, generator, turn, answer, seconds):
            super().answered(generator, turn, answer, seconds)
            heard.setdefault("answered", (generator, turn.mr, turn.query, answer.text, seconds))

        def generated(self, spec, answer):
            heard.setdefault("generated", (spec, answer.text))

        def verified(self, spec, verdict):
            heard["verified"] = (spec, verdict.ok)

        def failed(self, spec, error):
            heard["failed"] = (spec, isinstance(error, NlgcError))

        def reloaded(self, spec, error):
            heard["reloaded"] = (spec, error)

    async def scenario(service):
        llm.texts = [WRITTEN]
        await service.generate(NEW, query="Any vases?")
        await service.verify(STORED, STORED_TEXT)
        llm.status = 500
        await service.generate("delivery(days=4, item=bed)")
        llm.status = 200
        edited = store.with_name("edited")
        edited.write_text(store.read_text() + '\nallow "today"\n')
        edited.replace(store)
        async with asyncio.timeout(60):
            while "reloaded" not in heard:
                await asyncio.sleep(0.02)

    serve(scenario, store, events=Listener())
    generator, *answered, seconds = heard.pop("answered")
    assert generator.verify(STORED, STORED_TEXT).ok and answered == [NEW, "Any vases?", NEW_TEXT] and 0 < seconds < 120
    assert heard == {
        "generated": ("store", NEW_TEXT),
        "verified": ("store", True),
        "failed": ("store", True),
        "reloaded": ("store", None),
    }


def test_the_routes_are_mounted_in_another_app(store):
    token, service = "a-token-of-twenty-letters", Service(store, llm=False, events=Metrics())

    @asynccontextmanager
    async def lifespan(_):
        async with service:
            yield

    app = FastAPI(lifespan=lifespan)
    app.mount("/nlg", create_app(service, token))

    async def scenario():
        client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://127.0.0.1/nlg")
        async with lifespan(app), client:
            assert (await client.post("/generate", json={"mr": STORED})).status_code == 401
            client.headers["Authorization"] = f"Bearer {token}"
            answer = (await client.post("/generate", json={"mr": STORED})).json()
            assert (answer["text"], answer["source"], answer["basis"]) == (STORED_TEXT, "phrasebook", "checked")
            assert 'nlgc_answers_total{source="phrasebook",spec="store"} 1.0' in (await client.get("/metrics")).text

    asyncio.run(scenario())
