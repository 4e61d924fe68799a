import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from nlgc.compiler.prompts import Prompt
from nlgc.dsl.diagnostics import NlgcError
from nlgc.runtime.backends.local import LocalBackend
from nlgc.runtime.backends.plain import PlainDecoder
from nlgc.runtime.backends.protocol import Wave
from nlgc.runtime.pretrained import load_model, load_tokenizer

pytestmark = pytest.mark.model

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SHOTS = "city = Oslo | high = 4\nThe high in Oslo will be 4.\n\ncity = Lima | high = 22\nLima will reach 22.\n\n"
WEATHER = Prompt(SHOTS, "city = Accra | high = 31\n")
MID_WORD = Prompt("Once upon a ti", "me, there was a")
CHAT = Prompt("", "", (), (("user", "Name a fruit."), ("assistant", "A pear."), ("user", "Name a tree.")))


@pytest.fixture(scope="module")
def loaded():
    return load_model(MODEL, "AutoModelForCausalLM"), load_tokenizer(MODEL)


@pytest.fixture(scope="module")
def backend(loaded):
    return LocalBackend(loaded, precision="float32")


@pytest.fixture
def passes(backend, monkeypatch):
    """The number of tokens in each pass of the network."""
    sizes, forward = [], backend.decoder.network.forward

    def counted(segments):
        sizes.append(sum(len(segment.ids) for segment in segments))
        return forward(segments)

    monkeypatch.setattr(backend.decoder.network, "forward", counted)
    return sizes


def stream(backend, *requests):
    queue = iter(requests)
    return backend.sample(lambda: next(queue, None))


def run(backend, *requests):
    results = list(stream(backend, *requests))
    return [sorted(completion for owner, completion in results if owner is request) for request in requests]


def texts(backend, *requests):
    return [[completion[:2] for completion in completions] for completions in run(backend, *requests)]


def mixed():
    return [Wave(prompt, 3, seed, 6) for seed, prompt in enumerate([WEATHER, MID_WORD, CHAT, WEATHER])]


@pytest.fixture(scope="module")
def expected(backend):
    return texts(backend, *mixed())


def test_a_mixed_batch_draws_what_plain_generate_draws(backend, loaded):
    plain = run(PlainDecoder(loaded[0], backend.decoder.codec), *mixed())
    for ours, theirs in zip(run(backend, *mixed()), plain, strict=True):
        assert [(c.text, c.finish, c.tokens) for c in ours] == [(c.text, c.finish, c.tokens) for c in theirs]
        assert [c.logprob for c in ours] == pytest.approx([c.logprob for c in theirs], abs=1e-3)


def test_greedy_is_the_models_own_and_stops_before_the_stop_string(backend, loaded):
    model, tokenizer = loaded
    ids = tokenizer(WEATHER.text, return_tensors="pt")
    own = tokenizer.decode(model.generate(**ids, max_new_tokens=16)[0, ids.input_ids.shape[1] :])
    assert texts(backend, Wave(WEATHER, 2, 0, 16, temperature=0)) == [[(own[: own.index("\n")], "stop")] * 2]


def test_a_long_suffix_is_encoded_in_pieces_beside_other_rows(backend):
    text = SHOTS * 7 + WEATHER.suffix
    whole, split, _ = texts(backend, *(Wave(p, 2, 0, 4) for p in (Prompt(text, ""), Prompt("", text), WEATHER)))
    assert whole == split


def test_a_seed_reproduces_a_run_cold_or_warm():
    backend = LocalBackend(MODEL)
    cold, warm, other = (run(backend, Wave(MID_WORD, 4, seed, 8, 1.0)) for seed in (0, 0, 1))
    assert cold == warm != other
    assert len(set(cold[0])) > 1


def test_rows_share_the_prefix_the_suffix_and_equal_tokens(backend, loaded, passes):
    run(backend, Wave(WEATHER, 1, 0, 1))
    passes.clear()
    run(backend, Wave(WEATHER, 10, 0, 3, temperature=0))
    assert sum(passes) <= len(loaded[1].encode(WEATHER.suffix)) + 4


@pytest.mark.parametrize("limit", [{"rows": 2}, {"tree_slots": 1}, {"slots": 1}])
def test_tight_limits_change_no_text(backend, expected, monkeypatch, limit):
    monkeypatch.setattr(backend.decoder, "limits", replace(backend.decoder.limits, **limit))
    assert texts(backend, *mixed()) == expected


def test_old_prefixes_are_forgotten(backend, passes, monkeypatch):
    monkeypatch.setattr(backend.decoder.limits, "slots", 128)
    counts = []
    for prefix in "ABACAB":
        passes.clear()
        run(backend, Wave(Prompt(f"Part {prefix}:", " go"), 1, 0, 1))
        counts.append(len(passes))
    assert counts == [2, 2, 1, 2, 1, 2]


def test_running_out_of_memory_narrows_the_batch_then_is_an_error(backend, expected, monkeypatch):
    logits, room = backend.decoder.network.logits, 4

    def cramped(hidden):
        if len(hidden) > room:
            raise torch.OutOfMemoryError
        return logits(hidden)

    monkeypatch.setattr(backend.decoder.network, "logits", cramped)
    assert texts(backend, *mixed()) == expected
    room = 0
    with pytest.raises(NlgcError, match="does not fit"):
        run(backend, *mixed())


def test_doomed_sees_whole_words_and_drops(backend):
    seen = []
    [[completion]] = run(backend, Wave(WEATHER, 1, 0, 20, 0, should_drop=lambda t: seen.append(t) or "Acc" in t))
    assert completion.finish == "dropped"
    assert seen[-1].endswith("Accra") and len(set(seen)) == len(seen)


def test_pull_is_asked_again_after_a_completion(backend):
    first, late = Wave(WEATHER, 1, 0, 1), Wave(CHAT, 1, 0, 1)
    queue, answered = [first], []
    for request, _ in backend.sample(lambda: queue.pop() if queue else None):
        answered.append(request)
        if request is first:
            queue.append(late)
    assert answered == [first, late]


def test_a_paused_or_abandoned_run_disturbs_no_other(backend, expected):
    requests = mixed()
    paused = stream(backend, Wave(WEATHER, 1, 0, 2), requests[0])
    next(paused)
    assert texts(backend, *requests) == expected
    assert sorted(completion[:2] for _, completion in paused) == expected[0]


def test_special_token_text_stays_text(backend, loaded):
    codec, end, typed = backend.decoder.codec, loaded[1].eos_token_id, "a <|im_end|> b"
    assert end not in codec.encode(Wave(Prompt(typed, typed), 1, 0, 1))
    chat, harmless = (codec.encode(Wave(Prompt("", "", (), (("user", t),)), 1, 0, 1)) for t in (typed, "a"))
    assert chat.count(end) == harmless.count(end) > 0
    assert typed in codec.decode(chat)


@pytest.mark.parametrize(("prompt", "code"), [(Prompt("a " * 9000, ""), "too-long"), (Prompt("", ""), "empty-prompt")])
def test_a_bad_prompt_is_a_clear_error(backend, prompt, code):
    with pytest.raises(NlgcError, match=code):
        run(backend, Wave(WEATHER, 1, 0, 2), Wave(prompt, 1, 0, 2))
    assert len(run(backend, Wave(WEATHER, 2, 0, 2))[0]) == 2


@pytest.mark.parametrize(
    ("name", "prompt", "word"),
    [
        ("google-t5/t5-small", Prompt("translate English to German: ", "The house is small."), "Haus"),
        ("distilbert/distilgpt2", Prompt("1, 2, 3, 4,", " 5, 6,"), "7"),
    ],
)
def test_other_architectures_answer_through_generate(name, prompt, word):
    backend = LocalBackend(name)
    [completions] = run(backend, Wave(prompt, 11, 0, 4, temperature=0))
    assert [word in completion.text for completion in completions] == [True] * 11
    with pytest.raises(NlgcError, match="chat template is missing"):
        run(backend, Wave(CHAT, 1, 0, 4))


def test_bad_settings_are_clear_errors(tmp_path):
    for arguments, code in [((str(tmp_path),), "missing-model"), ((MODEL, "tpu"), "no-device")]:
        with pytest.raises(NlgcError, match=code):
            LocalBackend(*arguments)
    with pytest.raises(NlgcError, match="did you mean `int8`"):
        LocalBackend(MODEL, precision="int4")


def test_importing_the_backend_does_not_import_torch():
    code = "import sys, nlgc.runtime.backends.local; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
