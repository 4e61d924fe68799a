import asyncio
import gc
import logging

import pytest
from nlgc.dsl.diagnostics import fault
from nlgc.runtime import NlgcError, Turn, load
from nlgc.runtime.backends.protocol import Completion
from nlgc.runtime.backends.remote import Endpoint, RemoteBackend
from nlgc.runtime.service import Service


def run(scenario, *specs, **options):
    async def main():
        async with Service(*specs, **{"deadline": 30, **options}) as service:
            return await scenario(service)

    return asyncio.run(main())


def city(number):
    return f"inform(high=70, city=Town{number})"


def test_equal_shapes_share_one_generation_and_keep_their_values(model, spec):
    async def scenario(service):
        model.calls.clear()
        return await asyncio.gather(*[service.generate(f"inform(high={high})") for high in range(50, 90)])

    answers = run(scenario, spec, base_url=model.url)
    assert [answer.text for answer in answers] == [f"Really expect a high of {high}." for high in range(50, 90)]
    assert len(model.calls) == 1


def test_a_request_joins_the_running_batch(model, spec, until):
    async def scenario(service):
        model.calls.clear()
        model.running.clear()
        tasks = []
        for number in range(3):
            tasks.append(asyncio.create_task(service.generate(city(number))))
            await asyncio.to_thread(until, lambda: len(model.calls) == len(tasks))
        model.running.set()
        return await asyncio.gather(*tasks)

    assert [answer.source for answer in run(scenario, spec, base_url=model.url)] == ["llm"] * 3


def test_a_missed_deadline_gives_the_template_and_fills_the_cache(model, spec, until):
    async def scenario(service):
        model.running.clear()
        late = await service.generate("inform(high=71)", deadline=0.02)
        model.running.set()
        await asyncio.to_thread(
            until,
            lambda: (runtime := service.roster.find(None).runtime).pipeline.peek(runtime.request("inform(high=5)")),
        )
        return late, await service.generate("inform(high=72)", deadline=0)

    late, later = run(scenario, spec, base_url=model.url)
    assert (late.text, late.source, late.decided_by) == ("Expect a high of 71.", "template", "deadline")
    assert (later.text, later.source) == ("Really expect a high of 72.", "cache")


def test_a_deadline_that_the_model_cannot_meet_is_not_waited_for(model, spec, monkeypatch):
    async def scenario(service):
        thread = service.roster.find(None).model
        assert thread.soonest() == 0
        await service.generate_many(map(city, range(4)))
        assert thread.soonest() > 0
        monkeypatch.setattr(thread, "soonest", lambda: 1000)
        model.running.clear()
        answer = await service.generate(city(5), deadline=999)
        model.running.set()
        return answer

    assert run(scenario, spec, base_url=model.url).decided_by == "deadline"


def test_a_full_queue_answers_by_template_and_sheds_jobs_that_nobody_awaits(model, spec, until):
    async def scenario(service):
        thread = service.roster.find(None).model
        model.running.clear()
        held = [asyncio.create_task(service.generate(city(number))) for number in range(3)]
        await asyncio.to_thread(until, lambda: thread.jobs == 3)
        refused = await service.generate(city(3))
        for task in held[1:]:
            task.cancel()
        wanted = asyncio.create_task(service.generate(city(4)))
        await asyncio.sleep(0.1)
        model.running.set()
        return refused, await wanted

    refused, wanted = run(scenario, spec, queue=3, backend=RemoteBackend("m", Endpoint(model.url, concurrency=1)))
    assert (refused.decided_by, wanted.source) == ("overload", "llm")


FAULTS = {
    "killed": lambda model: model.stop(),
    "stalled": lambda model: model.running.clear(),
    "not JSON": lambda model: setattr(model, "behave", lambda *_: (200, b"\x00\xfe")),
    "lying": lambda model: setattr(model, "behave", lambda _, body: (200, model.saying(body, "A high of 3 {x}."))),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_faulty_backend_costs_no_answer_and_no_memory_and_recovers(model, spec, name, until, caplog):
    caplog.set_level(logging.CRITICAL, "nlgc")

    async def held_after_round(service, start):
        answers = await service.generate_many(map(city, range(start, start + 60)), deadline=0.1)
        assert [answer.text for answer in answers] == [
            f"Expect a high of 70 and in Town{n}." for n in range(start, start + 60)
        ]
        assert service.roster.find(None).model.jobs <= 8
        del answers
        await asyncio.sleep(0)
        gc.collect()
        return sum(type(held).__name__ in ("Request", "Ticket", "Overgeneration") for held in gc.get_objects())

    async def scenario(service):
        FAULTS[name](model)
        for start in range(0, 240, 60):
            assert await held_after_round(service, start) <= 8 * 6
        model.behave = lambda *_: None
        model.running.set()
        if name == "killed":
            model.start()
        await asyncio.to_thread(until, lambda: not service.roster.find(None).model.jobs)
        return await service.generate(city(999))

    assert run(scenario, spec, queue=8, base_url=model.url).source == "llm"


class Picky:
    """Takes every waiting request into one batch, which fails if one of them names Town1."""

    name = "picky"

    def __init__(self, model):
        self.model = model

    def sample(self, pull):
        self.model.running.wait()
        while requests := list(iter(pull, None)):
            if any("Town1" in request.prompt.suffix for request in requests):
                raise fault("prompt-too-long", "Town1 is too long")
            for request in requests:
                text = self.model.reworded({"prompt": request.prompt.text})["choices"][0]["text"]
                yield from [(request, Completion(text, "stop"))] * request.count


def test_one_bad_prompt_does_not_fail_its_batch(model, spec, until, caplog):
    async def scenario(service):
        model.running.clear()
        answers = asyncio.create_task(service.generate_many(map(city, range(3))))
        await asyncio.to_thread(until, lambda: service.roster.find(None).model.jobs == 3)
        model.running.set()
        return await answers

    assert [answer.source for answer in run(scenario, spec, backend=Picky(model))] == ["llm", "template", "llm"]
    assert "prompt-too-long" in caplog.text
    assert "Town1" not in caplog.text


def test_specs_that_name_one_model_share_it_and_take_turns(model, spec):
    other = spec.with_name("sea.nlg")
    other.write_text(spec.read_text().replace("domain sky", "domain sea"))

    async def scenario(service):
        with pytest.raises(NlgcError, match="which spec"):
            await service.generate(city(2))
        assert service.roster.find("sky").model.backend is service.roster.find("sea").model.backend
        return await asyncio.gather(*[service.generate(city(n), spec=("sky", "sea")[n % 2]) for n in range(2, 10)])

    for options in ({"backend": Picky(model)}, {"base_url": model.url}):
        assert {answer.source for answer in run(scenario, spec, other, cache=False, **options)} == {"llm"}


def test_a_bad_mr_keeps_its_place_in_a_batch(spec):
    turns = ["inform(high=1)", "inform(hihg=2)", Turn("inform(high=3)", "x" * 2001), {"high": 0}]
    first, misspelt, long, last = run(lambda service: service.generate_many(turns), spec, llm=False)
    assert (first.text, last.text) == ("Expect a high of 1.", "Expect a high of 0.")
    assert [error.diagnostics[0].code for error in (misspelt, long)] == ["unknown-slot", "too-large"]


def test_changes_are_reloaded_under_load_and_broken_ones_are_not(spec):
    rules = spec.with_name("rules.nlg")
    rules.write_text('act greet { slots none  say "Hello." }')
    spec.write_text(spec.read_text() + 'use "rules"\n')

    async def scenario(service):
        async def texts_until(condition):
            texts = set()
            async with asyncio.timeout(60):
                while not condition(texts):
                    texts.add((await service.generate("greet()")).text)
                    await asyncio.sleep(0.005)
            return texts

        rules.write_text("act greet {")
        assert await texts_until(lambda _: service.roster.find(None).stale) == {"Hello."}
        rules.write_text('act greet { slots none  say "Good day." }')
        assert await texts_until(lambda texts: "Good day." in texts) == {"Hello.", "Good day."}
        assert not service.roster.find(None).stale
        book = load(spec).phrasebook
        book.approve("greet()", "Welcome.")
        await texts_until(lambda texts: "Welcome." in texts)
        book.path.write_text("{ not a phrasebook")
        await asyncio.sleep(1.2)
        return await service.generate("greet()")

    assert run(scenario, spec, llm=False)[:3] == ("Welcome.", "phrasebook", "approved")


def test_a_load_that_failed_on_the_phrasebook_is_tried_again(spec):
    book = load(spec).phrasebook.path

    async def scenario(service):
        async def until_stale(stale):
            async with asyncio.timeout(60):
                while service.roster.find(None).stale != stale:
                    await asyncio.sleep(0.02)

        book.write_text("junk")
        spec.write_text(spec.read_text() + 'act greet { slots none  say "Hello." }\n')
        await until_stale(True)
        await asyncio.sleep(0.1)
        book.unlink()
        await until_stale(False)
        return await service.generate("greet()")

    assert run(scenario, spec, llm=False).text == "Hello."


def test_a_model_that_does_not_answer_at_the_start_is_an_error(model, spec):
    model.behave = lambda *_: (404, {"error": "no such model"})
    with pytest.raises(NlgcError, match="no such model"):
        run(lambda service: service.generate(city(0)), spec, base_url=model.url)


@pytest.mark.model
def test_a_local_model_answers_concurrent_requests(spec):
    mrs = [f"inform(high=7{number}, city={name})" for number, name in enumerate(["Oslo", "Lima", "Perth"])]
    answers = run(
        lambda service: service.generate_many(mrs), spec, model="HuggingFaceTB/SmolLM2-135M-Instruct", deadline=240
    )
    generator = load(spec)
    assert all(generator.verify(mr, answer.text).ok for mr, answer in zip(mrs, answers, strict=True))
    assert "llm" in {answer.source for answer in answers}
