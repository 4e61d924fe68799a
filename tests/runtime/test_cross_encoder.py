import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from nlgc.runtime.judge_model.cross_encoder import WEIGHTS, CrossEncoder, load_base_tokenizer

pytestmark = pytest.mark.model

TEMPLATE = "Your kayak is reserved for Friday. The paddle is included."
NATURAL = "Good news: your kayak is reserved for Friday, and it comes with the paddle."
ADDED = "Your inflatable kayak is reserved for Friday, and it comes with the paddle."
BROKEN = "Your kayak are reserved for Friday, and it comes with the paddle."
SHORT = "Your kayak is reserved for Friday."
TEXTS = [NATURAL, ADDED, BROKEN, SHORT]


@pytest.fixture(scope="module")
def judge():
    return CrossEncoder()


@pytest.mark.parametrize("text", [TEMPLATE, NATURAL])
def test_a_faithful_text_has_no_fault(judge, text):
    [found] = judge.read(TEMPLATE, [text])
    assert max(found.unsupported.logit, found.garbled.logit, found.omitted.logit) < 0


@pytest.mark.parametrize(
    ("text", "head", "word"),
    [(ADDED, "unsupported", "inflatable"), (BROKEN, "garbled", "are"), (SHORT, "omitted", "paddle")],
)
def test_a_fault_is_found_with_its_span(judge, text, head, word):
    logit, start, end = getattr(judge.read(TEMPLATE, [text])[0], head)
    assert logit > 0
    assert word in (TEMPLATE if head == "omitted" else text)[start:end]


def test_the_omitted_tokens_cover_the_template(judge):
    tokens = judge.read(TEMPLATE, [SHORT])[0].omitted_tokens
    assert "".join(TEMPLATE[token.start : token.end] for token in tokens) == TEMPLATE.replace(" ", "")


def test_scores_depend_on_neither_the_batch_nor_the_thread(judge):
    with ThreadPoolExecutor(4) as threads:
        alone = list(threads.map(lambda text: judge.read(TEMPLATE, [text])[0], TEXTS * 3))
    assert alone == judge.read(TEMPLATE, TEXTS) * 3


def test_special_tokens_in_a_text_stay_text():
    pair = load_base_tokenizer().encode("a [SEP] b", "[CLS][PAD] c [UNK] [MASK] [SEP]")
    assert [token for token in pair.tokens if token[0] == "[" and token[-1] == "]"] == ["[CLS]", "[SEP]", "[SEP]"]


def test_a_pair_that_is_too_long_is_reported_and_cannot_pass(judge):
    long, usual = judge.read(TEMPLATE, [NATURAL * 40, NATURAL])
    assert long.too_long and long.unsupported.logit == math.inf
    assert not usual.too_long


@pytest.mark.parametrize("text", ["", " ", "\ud800"])
def test_a_text_without_words_omits_the_template(judge, text):
    assert judge.read(TEMPLATE, [text])[0].omitted.logit > 0


def test_it_is_light():
    code = "import sys, nlgc.runtime.judge_model.cross_encoder; assert not {'torch', 'transformers'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert WEIGHTS.stat().st_size <= 25_000_000
