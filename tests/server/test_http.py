import asyncio
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from nlgc.runtime import NlgcError, load
from nlgc.runtime.server import guard
from nlgc.runtime.server.app import create_app
from nlgc.runtime.server.listening import MAX_HEADER_BYTES, bind
from nlgc.runtime.server.metrics import Metrics
from nlgc.runtime.service import Service

JSON = {"Content-Type": "application/json"}
TOKEN = "0123456789abcdef"


@pytest.fixture
def send(spec):
    """Sends one request to the app, in this process."""

    def send(path, token="", method="POST", **request):
        async def main():
            async with Service(spec, llm=False, events=Metrics()) as service:
                transport = httpx.ASGITransport(create_app(service, token))
                async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1") as client:
                    return await client.request(method, path, **request)

        return asyncio.run(main())

    return send


def test_without_torch_every_other_source_is_served_and_no_value_is_logged(serving, spec, model):
    load(spec).phrasebook.approve("inform(stops=[Ely])", "Expect stops at Ely!")
    with serving(spec, "--base-url", model.url) as client:

        def generate(mr, **options):
            return client.post("/generate", json={"mr": mr, "query": "Secretville?", **options}).json()

        assert generate({"stops": ["Secretville"]})["source"] == "phrasebook"
        assert generate("inform(high=71)") == {
            "text": "Really expect a high of 71.",
            "source": "llm",
            "basis": "checked",
        }
        assert generate("inform(high=72)")["source"] == "cache"
        model.behave = lambda _, body: (200, model.saying(body, "Expect 19 in Secretville."))
        assert not generate("inform(high=9, city=Secretville)", candidates=True)["candidates"][0]["ok"]
        model.behave = lambda _, body: (503, body)
        assert generate("inform(city=Secretville)")["fallback"] == "failure"
        assert generate("inform(Secretville=1)")["code"] == "unknown-slot"
        assert client.post("/rasa", json={"response": "Secretville"}).status_code == 404
        assert client.get("/ready").json() == {"status": "degraded"}
        verdict = client.post("/verify", json={"mr": "inform(high=7, city=Secretville)", "text": "Expect a high of 7."})
        assert [problem["kind"] for problem in verdict.json()["problems"]] == ["omission"]
        metrics = client.get("/metrics").text
    for line in (
        'nlgc_answers_total{source="cache",spec="sky"} 1',
        'nlgc_answer_seconds_count{source="template",spec="sky"} 2',
        'nlgc_failed_checks_total{kind="omission",origin="verify",spec="sky"} 1',
        'nlgc_fallbacks_total{reason="checks",spec="sky"} 1',
        'origin="candidate"',
    ):
        assert line in metrics
    assert "backend-unavailable" in client.log.read_text()
    assert "secretville" not in (metrics + client.log.read_text()).lower()


def test_a_stop_signal_lets_open_requests_finish(serving, spec, model, until):
    with serving(spec, "--base-url", model.url, "--log-values") as client, ThreadPoolExecutor() as pool:
        model.running.clear()
        response = pool.submit(client.post, "/generate", json={"mr": "inform(city=Oslo)", "deadline_ms": 1000})
        until(lambda: len(model.calls) == 2)
        client.process.terminate()
        assert response.result().json()["fallback"] == "deadline"
        model.running.set()
    assert "Oslo" in client.log.read_text()
    assert "Traceback" not in client.log.read_text()


def test_endless_headers_are_cut_off_and_a_large_body_is_not(serving, spec):
    with serving(spec, "--no-llm") as client:
        with socket.create_connection((client.base_url.host, client.base_url.port), 30) as link:
            link.sendall(b"GET /health HTTP/1.1\r\nX: " + b"x" * MAX_HEADER_BYTES)
            assert link.recv(99).startswith(b"HTTP/1.1 400")
        padded = b'{"mr": "inform(high=1)"}' + b" " * 1_000_000
        assert [client.post("/generate", content=padded, headers=JSON).status_code for _ in range(2)] == [200, 200]


def test_a_port_that_is_taken_while_the_model_loads_is_an_error(serving, spec, model, free_port):
    with socket.socket() as rival:
        rival.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        rival.bind(("127.0.0.1", free_port))
        model.behave = lambda *_: rival.listen()
        with serving(spec, "--base-url", model.url, "--port", free_port) as client:
            assert client.process.wait() == 1
    assert "cannot-listen" in client.log.read_text()
    assert "Traceback" not in client.log.read_text()


def test_a_missing_extra_stops_the_start(serving, spec):
    with serving(spec) as client:
        assert client.process.wait() == 1
    assert "missing-extra" in client.log.read_text()


def test_a_batch_keeps_order_digits_and_errors(send):
    body = '{"items": [{"mr": {"high": 12.50}}, {"mr": {"hihg": 1}}, {"mr": {"city": "北京 {{ 7*7 }}"}}]}'
    first, second, third = send("/generate/batch", content=body, headers=JSON).json()["answers"]
    assert (first["text"], second["code"]) == ("Expect a high of 12.50.", "unknown-slot")
    assert "北京 {{ 7*7 }}" in third["text"]


BAD_BODIES = {
    "cut off": (b'{"mr": ', 400),
    "not UTF-8": (b'{"mr": "\xff"}', 400),
    "deep": (b"[" * 100_000, 400),
    "long number": (b'{"mr": {"high": ' + b"9" * 9999 + b"}}", 400),
    "empty": (b"", 400),
    "a list": (b"[]", 422),
    "a key twice": (b'{"mr": {"high": 1, "high": 900}}', 422),
    "null MR": (b'{"mr": null}', 422),
    "NaN": (b'{"mr": {"high": NaN}}', 422),
    "huge exponent": (b'{"mr": {"high": 1e999999999}}', 422),
    "surrogate": (b'{"mr": "\\ud800(", "\\ud800": 1}', 422),
    "surrogate in MR": (b'{"mr": "\\ud800("}', 422),
    "misspelt option": (b'{"mr": "inform()", "deadline": 1}', 422),
    "NaN deadline": (b'{"mr": "inform()", "deadline_ms": NaN}', 422),
    "no LLM": (b'{"mr": "inform()", "via": "llm"}', 422),
    "unknown spec": (b'{"mr": "inform()", "spec": "sea"}', 404),
    "long MR": (json.dumps({"mr": "x" * 60_000}).encode(), 413),
    "long body": (b" " * (guard.MAX_BODY_BYTES + 1), 413),
}


@pytest.mark.parametrize("name", BAD_BODIES)
def test_a_bad_body_gets_a_clear_refusal(send, name):
    body, status = BAD_BODIES[name]
    response = send("/generate", content=body, headers=JSON)
    assert (response.status_code, set(response.json())) == (status, {"error", "code"})


def test_other_limits(send, monkeypatch):
    async def endless():
        while True:
            yield b" " * 100_000

    async def stalled():
        yield b"{"
        await asyncio.Event().wait()

    assert send("/generate", content=endless(), headers=JSON).status_code == 413
    assert send("/generate/batch", json={"items": [{"mr": "inform()"}] * 1001}).status_code == 413
    assert send("/verify", json={"mr": "inform()", "text": "x" * 20_001}).status_code == 413
    assert send("/generate", content="mr=inform()").status_code == 415
    assert send("/generate", method="GET").status_code == 405
    monkeypatch.setattr(guard, "BODY_SECONDS", 0.01)
    assert send("/generate", content=stalled(), headers=JSON).status_code == 408
    monkeypatch.setattr(guard, "MAX_OPEN_REQUESTS", 0)
    assert send("/generate", json={"mr": "inform()"}).status_code == 503


def test_a_token_guards_all_but_the_probes(send):
    body = {"mr": "inform(high=2)"}
    assert send("/generate", TOKEN, json=body, headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert send("/generate", TOKEN, json=body, headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
    assert send("/metrics", TOKEN, "GET").status_code == 401
    assert send("/health", TOKEN, "GET").status_code == 200
    rasa = {"response": "utter_forecast", "arguments": {"high": 2}}
    assert send(f"/rasa?token={TOKEN}", TOKEN, json=rasa).status_code == 200


def test_without_a_token_only_loopback_is_served(send):
    assert send("/specs", method="GET", headers={"Host": "elsewhere.invalid"}).status_code == 403
    assert send("/specs", method="GET", headers={"Host": "[::1]:8000"}).json()["sky"]["acts"] == ["inform", "apologize"]
    with pytest.raises(NlgcError, match="missing-token"):
        bind("0.0.0.0", 0, "short")
    with bind("127.0.0.1", 0, "") as taken:
        taken.listen()
        with pytest.raises(NlgcError, match="cannot-listen"):
            bind(*taken.getsockname(), "")


def test_openapi_describes_the_routes(send):
    document = send("/openapi.json", method="GET").json()
    assert {"/generate", "/generate/batch", "/verify", "/rasa"} <= set(document["paths"])
    assert "deadline_ms" in document["components"]["schemas"]["GenerateRequest"]["properties"]


def rasa(send, slots, name="utter_forecast", key="response", **arguments):
    tracker = {"slots": slots, "latest_message": {"text": "Weather?", "intent": {}}, "events": []}
    return send("/rasa", json={key: name, "id": None, "arguments": arguments, "tracker": tracker, "channel": {}})


@pytest.mark.parametrize("city", ["Oslo), apologize(", "$high", "none", "?", 'a "b"'])
def test_a_tracker_slot_stays_text(send, city):
    assert f"in {city}" in rasa(send, {"city": city, "high": 4}).json()["text"]


def test_arguments_win_zero_is_spoken_and_unset_slots_are_left_out(send):
    assert rasa(send, {"high": 9, "city": None}, key="template", high=0).json()["text"] == "Expect a high of 0."


def test_variables_fill_lists_and_parts_of_values(send, spec):
    spec.write_text(spec.read_text() + "response utter_trip -> inform(stops=[$first, $rest], city=$side Ely)\n")
    text = rasa(send, {"first": "A, B", "rest": ["C", 4], "side": "North"}, "utter_trip").json()["text"]
    assert text == load(spec).generate({"stops": ["A, B", "C", 4], "city": "North Ely"}, via="template").text


def test_the_default_response_answers_what_cannot_be_mapped(send, spec):
    cases = [
        ({}, "utter_other"),
        ({}, "utter_forecast"),
        ({"high": "warm"}, "utter_forecast"),
        ({"city": {}}, "utter_forecast"),
    ]
    assert [rasa(send, *case).status_code for case in cases] == [404, 422, 422, 422]
    spec.write_text(spec.read_text() + "response utter_default -> apologize()\n")
    assert {rasa(send, *case).json()["text"] for case in cases} == {"Sorry, I can't say."}


def test_the_default_response_is_not_given_the_query_of_the_turn_that_failed(send, spec, monkeypatch):
    spec.write_text(spec.read_text() + "response utter_default -> apologize()\n")
    answered = []
    monkeypatch.setattr(Metrics, "answered", lambda self, generator, turn, *_: answered.append(turn.query))
    rasa(send, {"high": "warm"})
    assert answered == [None]
