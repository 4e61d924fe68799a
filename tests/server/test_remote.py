import os
import subprocess
import sys
import threading
import traceback
from contextlib import suppress

import httpx
import pytest
from nlgc.compiler.prompts import Prompt
from nlgc.runtime import NlgcError, load
from nlgc.runtime.backends.choice import open_backend
from nlgc.runtime.backends.protocol import Wave
from nlgc.runtime.backends.remote import Endpoint, RemoteBackend

KEY = "sk-0123456789abcdef"
PROMPT = Prompt("Shots\n", "Response:")
CHAT = Prompt("", "", messages=(("system", "Be brief."), ("user", "Say hello.")))


def sample(backend, *requests):
    waiting = list(requests)
    return [completion for _, completion in backend.sample(lambda: waiting.pop(0) if waiting else None)]


def ask(model, count=1, prompt=PROMPT, temperature=0.7, **endpoint):
    backend = RemoteBackend("m", Endpoint(model.url, **endpoint))
    return sample(backend, Wave(prompt, count, 0, 20, temperature))


def seeded(model, body, most=99):
    return 200, model.saying(body, *[str(body["seed"] + row) for row in range(min(most, body.get("n", 1)))])


def test_the_environment_picks_the_backend_for_a_whole_answer(model, spec, monkeypatch):
    monkeypatch.setenv("NLGC_BASE_URL", model.url)
    monkeypatch.setenv("NLGC_API_KEY", KEY)
    answer = load(spec).generate("inform(high=71)")
    assert (answer.text, answer.source) == ("Really expect a high of 71.", "llm")
    assert (model.calls[0]["model"], model.headers[0]["Authorization"]) == ("mock", f"Bearer {KEY}")


def test_a_spec_cannot_name_an_address(model, spec, monkeypatch):
    monkeypatch.setenv("NLGC_API_KEY", KEY)
    spec.write_text(spec.read_text().replace("candidates 4", f'base_url "{model.url}"'))
    with pytest.raises(NlgcError, match="base_url"):
        load(spec)


@pytest.mark.parametrize("most", [1, 4])
def test_a_server_that_ignores_or_caps_n_gives_the_same_samples(model, most):
    model.behave = lambda _, body: seeded(model, body)
    whole = ask(model, 10)
    model.behave = lambda _, body: seeded(model, body, most)
    assert ask(model, 10) == whole
    assert len(set(whole)) == 10


@pytest.mark.parametrize(("status", "most"), [(400, 4), (400, 1), (500, 1)])
def test_a_refused_n_is_lowered_and_remembered(model, status, most):
    refusal = status, {"error": "Only one completion choice is allowed"}
    model.behave = lambda _, body: refusal if body.get("n", 1) > most else None
    backend = RemoteBackend("m", model.url)
    assert len(sample(backend, Wave(PROMPT, 8, 0, 20))) == 8
    model.calls.clear()
    sample(backend, Wave(PROMPT, 8, 1, 20))
    assert [call.get("n", 1) for call in model.calls] == [most] * (8 // most)


def test_a_passing_refusal_teaches_nothing(model):
    backend = RemoteBackend("m", model.url)
    model.behave = lambda *_: (400, {"error": "the prompt is too long"})
    with pytest.raises(NlgcError, match="too long"):
        sample(backend, Wave(PROMPT, 4, 0, 20))
    model.behave = lambda *_: None
    sample(backend, Wave(PROMPT, 4, 0, 20))
    assert model.calls[-1]["n"] == 4


def test_greedy_rows_are_asked_for_once(model):
    assert len(ask(model, 3, temperature=0)) == 3
    assert [call.get("n") for call in model.calls] == [None]


def test_adjacent_seeds_share_no_sample(model):
    model.behave = lambda _, body: seeded(model, body)
    assert len(set(sample(RemoteBackend("m", model.url), *[Wave(PROMPT, 5, seed, 20) for seed in range(4)]))) == 20


def test_four_stops_are_sent_and_all_are_applied(model):
    model.behave = lambda _, body: (200, model.saying(body, "one E two A", finish_reason="length"))
    assert ask(model, prompt=PROMPT._replace(stop=tuple("ABCDE")))[0][:2] == ("one ", "stop")
    assert model.calls[0]["stop"] == list("ABCD")


@pytest.mark.parametrize(
    ("text", "reason", "finish"),
    [("It is", "length", "length"), ("x" * 9999, "stop", "length"), (None, "content_filter", "dropped")],
    ids=["cut", "endless", "filtered"],
)
def test_an_unfinished_reply_is_marked(model, text, reason, finish):
    model.behave = lambda _, body: (200, model.saying(body, text, finish_reason=reason))
    assert ask(model, prompt=CHAT)[0].finish == finish


@pytest.mark.parametrize(
    ("logprobs", "mean"),
    [({"token_logprobs": [None, -1, -3]}, -2), ({"content": [{"logprob": -0.5}]}, -0.5), (None, None), ([7], None)],
)
def test_log_probabilities_are_optional(model, logprobs, mean):
    model.behave = lambda _, body: (200, model.saying(body, "Hi", logprobs=logprobs))
    assert ask(model)[0].logprob == mean


def test_refused_fields_are_left_out(model):
    def behave(_, body):
        unsupported = [name for name in ("logprobs", "max_tokens") if name in body]
        return unsupported and (400, {"error": f"Unsupported parameter: '{unsupported[0]}'"})

    model.behave = behave
    assert ask(model, prompt=CHAT)[0].finish == "stop"
    assert model.calls[-1]["max_completion_tokens"] == 20


def test_a_server_without_completions_is_asked_by_chat(model):
    model.behave = lambda path, body: (
        (200, model.saying(body, "\nResponse: Hi.\nMore")) if "chat" in path else (404, b"")
    )
    assert ask(model)[0].text == "Hi."
    with pytest.raises(NlgcError, match="404"):
        ask(model, api="completion")


def test_a_chat_template_around_a_completion_does_not_end_it_at_its_opening_quote(model):
    def ollama(_, body):
        return 200, model.saying(body, "" if "stop" in body else '"Hi." Anything else?') | {
            "system_fingerprint": "fp_ollama"
        }

    model.behave = ollama
    assert [done.text for done in ask(model, 2, Prompt("", 'Rewrite: "', ('"', "\n")))] == ["Hi.", "Hi."]


@pytest.mark.parametrize(
    "failure",
    [(200, {"choices": []}), (200, b"\xff<html>"), (200, b"[" * 99999), (503, b""), (429, b"", ("Retry-After", "0"))],
    ids=["no choices", "not JSON", "deep", "unavailable", "rate limit"],
)
def test_retries_are_bounded_and_the_backend_recovers(model, failure):
    backend = RemoteBackend("m", Endpoint(model.url, retries=1))
    model.behave = lambda *_: failure
    with pytest.raises(NlgcError, match="backend-unavailable"):
        sample(backend, Wave(PROMPT, 1, 0, 20))
    assert len(model.calls) == 2
    model.behave = lambda *_: failure if len(model.calls) == 3 else None
    assert sample(backend, Wave(PROMPT, 1, 0, 20))[0].finish == "stop"


def test_a_stalled_call_times_out(model):
    model.running.clear()
    with pytest.raises(NlgcError, match="no answer in"):
        ask(model, timeout=0.05, retries=0)


def test_calls_run_side_by_side_up_to_the_limit(model):
    together, active, peaks = threading.Barrier(3), [], []

    def behave(*_):
        active.append(1)
        together.wait(10)
        peaks.append(len(active))
        together.wait(10)
        active.pop()

    model.behave = behave
    backend = RemoteBackend("m", Endpoint(model.url, concurrency=3))
    assert len(sample(backend, *[Wave(PROMPT, 1, seed, 20) for seed in range(9)])) == 9
    assert set(peaks) == {3}


@pytest.mark.parametrize("status", [307, 400, 401, 500])
def test_the_key_reaches_no_error_and_no_redirect_target(model, status):
    model.behave = lambda *_: (status, {"error": f"bad key {KEY[:10]}..."}, ("Location", f"{model.url}/elsewhere"))
    with pytest.raises(NlgcError) as raised:
        ask(model, api_key=KEY, retries=0)
    assert KEY[:8] not in "".join(traceback.format_exception(raised.value)) + repr(Endpoint(model.url, KEY))
    assert len(model.calls) == 1


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("BASE_URL", "http://me:secret@127.0.0.1"),
        ("BASE_URL", "secret"),
        ("API_KEY", "secret\nx"),
        ("TIMEOUT", "nan"),
        ("RETRIES", "x"),
    ],
)
def test_bad_settings_are_refused_without_being_repeated(model, monkeypatch, name, value):
    monkeypatch.setenv("NLGC_BASE_URL", model.url)
    monkeypatch.setenv(f"NLGC_{name}", value)
    with pytest.raises(NlgcError, match="bad-setting") as raised:
        open_backend("m")
    assert "secret" not in str(raised.value)


@pytest.mark.model
def test_a_real_server_completes_and_chats(free_port, until):
    pytest.importorskip("openai", reason="`transformers serve` needs it")
    from nlgc.runtime.pretrained import model_folder

    name, url = str(model_folder("HuggingFaceTB/SmolLM2-135M-Instruct")), f"http://127.0.0.1:{free_port}"
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", name, "--host", "127.0.0.1"]
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}
    server = subprocess.Popen([*command, "--port", str(free_port), "--device", "cpu"], env=offline)

    def is_up():
        assert server.poll() is None
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/health", trust_env=False).is_success

    try:
        until(is_up, 240)
        backend = RemoteBackend(name, Endpoint(url, timeout=120))
        capitals = Prompt("Italy: Rome\nSpain: Madrid\nJapan: Tokyo\n", "France:")
        assert sample(backend, Wave(capitals, 1, 0, 8, 0))[0][:2] == (" Paris", "stop")
        assert len(sample(backend, Wave(capitals, 3, 0, 4))) == 3
        question = Prompt("", "", messages=(("user", "What is the capital of France?"),))
        assert "Paris" in sample(backend, Wave(question, 1, 0, 12, 0))[0].text
        assert sample(backend, Wave(question, 1, 0, 2, 0))[0].finish == "length"
    finally:
        server.kill()
        server.wait()
