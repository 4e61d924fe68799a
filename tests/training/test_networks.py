import shutil

import pytest
import torch
from nlgc.dsl.diagnostics import NlgcError
from nlgc.runtime.pretrained import load_tokenizer
from nlgc.runtime.student.engines import CONVERTED, Int8Engine, Model, TorchEngine
from nlgc.runtime.student.lstm import Lstm
from nlgc.training.fitting import Schedule, fit
from nlgc.training.networks import from_pretrained, layer_dropped, save_network
from nlgc.training.stages import vocabulary_of
from transformers import AutoConfig, AutoModelForSeq2SeqLM

pytestmark = pytest.mark.model

PAIRS = [((colour, "hat"), ("the", "hat", "is", colour)) for colour in ("red", "green", "blue")]
VOCABULARY = vocabulary_of(PAIRS)
BART = {
    "encoder_layers": 3,
    "decoder_layers": 3,
    "encoder_attention_heads": 2,
    "decoder_attention_heads": 2,
    "d_model": 32,
}
BART |= {
    "encoder_ffn_dim": 64,
    "decoder_ffn_dim": 64,
    "pad_token_id": 0,
    "eos_token_id": 1,
    "decoder_start_token_id": 0,
}
SIZES = {"t5": {"num_layers": 3, "num_heads": 2, "d_model": 32, "d_kv": 16, "d_ff": 64, "decoder_start_token_id": 0}}
SIZES |= {"bart": BART | {"init_std": 0.2}, "pegasus": BART | {"init_std": 0.2}}


@pytest.fixture(scope="module")
def tokenizer():
    return load_tokenizer("google-t5/t5-small")


def small(kind, tokenizer, folder):
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, vocab_size=len(tokenizer), **SIZES[kind])
    AutoModelForSeq2SeqLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return from_pretrained(str(folder), VOCABULARY, {}, 0)


@pytest.mark.parametrize("kind", [*SIZES, "lstm"])
def test_each_architecture_learns_and_both_engines_agree(kind, tokenizer, tmp_path):
    torch.manual_seed(0)
    network = Lstm(len(VOCABULARY), 32) if kind == "lstm" else layer_dropped(small(kind, tokenizer, tmp_path), (2, 1))
    fit(network, VOCABULARY, PAIRS, Schedule(60, 0.08), torch.device("cpu"), 0, lambda _: None)
    save_network(network, VOCABULARY, folder := tmp_path / "trained")
    models = [Model(folder)]
    shutil.rmtree(folder / CONVERTED, ignore_errors=True)
    models.append(Model(folder))
    assert [type(model.engine) for model in models] == [
        Int8Engine if kind in ("t5", "bart") else TorchEngine,
        TorchEngine,
    ]
    for model in models:
        for beams in (1, 3):
            best = [found[0] for found in model.write([source for source, _ in PAIRS], beams)]
            assert [hypothesis.words for hypothesis in best] == [target for _, target in PAIRS]
            assert all(hypothesis.finished and 0.4 < hypothesis.likelihood <= 1 for hypothesis in best)


def test_a_student_keeps_the_teachers_outer_layers(tokenizer, tmp_path):
    teacher = small("t5", tokenizer, tmp_path)
    student = layer_dropped(teacher, (2, 1))
    assert (len(student.encoder.block), len(student.decoder.block)) == (2, 1)
    assert all(map(torch.equal, student.encoder.block[1].parameters(), teacher.encoder.block[2].parameters()))
    with pytest.raises(NlgcError, match=r"has 3\+3 layers"):
        layer_dropped(teacher, (5, 1))
