import re
import threading

import pytest
from nlgc.runtime.backends.protocol import Completion

pytestmark = pytest.mark.asyncio

WORDINGS = ["Sorry, the {} is sold out.", "The {} is sold out today.", "Sorry, the {} is sold out today."]


class Scripted:
    """Finishes one sample for each permit, and pulls in between as a decoder does."""

    name = "scripted"

    def __init__(self, permits=1000):
        self.permits, self.requests = threading.Semaphore(permits), []

    def sample(self, pull):
        waiting = []
        while waiting or (request := pull()):
            if not waiting:
                self.requests.append(request)
                waiting = [(request, index) for index in range(request.count)]
            while not self.permits.acquire(timeout=0.01):
                pull()
            request, index = waiting.pop(0)
            drink = re.findall("mocha|latte", request.prompt.suffix)
            yield request, Completion(WORDINGS[index % 3].format(*drink or ["tea"]), "stop", -1 + index / 10)


@pytest.fixture
def rows(tmp_path):
    (path := tmp_path / "rows.txt").write_text("sold_out(drink=cider)\n" * 3 + "confirm(drink=tea, cups=2)\n")
    return path


async def test_candidates_appear_one_by_one_and_keys_work_meanwhile(reviewing, rows):
    backend = Scripted(permits=1)
    async with reviewing(rows, backend=backend) as reviewer:
        await reviewer.sees("1. Sorry, the cider is sold out.")
        await reviewer.sees("Writing with scripted")
        await reviewer.press("right", "up")
        backend.permits.release()
        await reviewer.sees("1. The cider is sold out today.")
        await reviewer.press("a")
        assert [step.text for step in reviewer.review.decisions.steps] == ["Sorry, the cider is sold out."]
    assert not any("cider" in request.prompt.text for request in backend.requests)
    assert not reviewer.review.scheduler.running


async def test_the_model_turns_to_the_mr_in_view(reviewing, rows):
    backend = Scripted(permits=0)
    async with reviewing(rows, backend=backend) as reviewer:
        await reviewer.until(lambda: backend.requests)
        await reviewer.press("down")
        await reviewer.until(lambda: len(backend.requests) > 1)
        assert "confirm" in backend.requests[1].prompt.suffix


async def test_regenerating_draws_anew_and_two_styles_stand_side_by_side(reviewing, rows):
    backend = Scripted()
    async with reviewing(rows, (140, 40), backend) as reviewer:
        await reviewer.until(lambda: not reviewer.review.columns[0].pending)
        await reviewer.settled()
        first, before = backend.requests[0], len(backend.requests)
        await reviewer.press("g")
        await reviewer.settled()
        assert backend.requests[before].prompt == first.prompt and backend.requests[before].seed != first.seed
        await reviewer.choose("c", "tst_vanilla")
        await reviewer.settled()
        assert "Here is a text" in backend.requests[-1].prompt.text
        assert reviewer.screen.count("The cider is sold out today.") == 2
        await reviewer.press("right", "right", "c")
        await reviewer.sees("Candidates · rank fluency > pbleu · style tst_vanilla")


async def test_a_backend_that_fails_is_reported_and_can_be_asked_again(reviewing, rows):
    class Flaky(Scripted):
        broken = True

        def sample(self, pull):
            if self.broken:
                raise RuntimeError("the device is busy")
            return super().sample(pull)

    async with reviewing(rows, backend=(backend := Flaky())) as reviewer:
        await reviewer.sees("the device is busy")
        backend.broken = False
        await reviewer.press("g")
        await reviewer.sees("3 of 3 pass")


async def test_without_the_extra_it_says_so_and_templates_can_be_approved(reviewing, rows, monkeypatch):
    monkeypatch.setattr("nlgc.runtime.extras.find_spec", lambda module: None)
    async with reviewing(rows, eager=True) as reviewer:
        await reviewer.sees('pip install ".[llm]"')
        await reviewer.press("a")
        await reviewer.sees("✓ tmpl The cider is sold out.")


@pytest.mark.model
async def test_a_real_model_writes_candidates(reviewing, spec, tmp_path):
    spec.write_text(spec.read_text() + "generate { candidates 4 }\n")
    (rows := tmp_path / "rows.txt").write_text("sold_out(drink=cider)\n")
    async with reviewing(rows, eager=True, model="HuggingFaceTB/SmolLM2-135M-Instruct") as reviewer:
        await reviewer.until(lambda: not reviewer.review.columns[0].pending or reviewer.review.scheduler.model.error)
        assert any(
            response.origin == "model" and "cider" in response.text for response in reviewer.review.columns[0].responses
        )
