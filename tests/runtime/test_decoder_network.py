import numpy as np
import pytest
import torch
import transformers
from nlgc.runtime.backends.decoder.contexts import Context, Path
from nlgc.runtime.backends.decoder.network import Network, serves
from nlgc.runtime.backends.decoder.products import has_int8
from nlgc.runtime.backends.protocol import Wave
from nlgc.runtime.backends.sampling import draw
from nlgc.runtime.pretrained import load_model, load_tokenizer

CPU = torch.device("cpu")
CUDA = pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))
YARN = {"rope_type": "yarn", "rope_theta": 1e4, "factor": 4.0, "original_max_position_embeddings": 256}


def tiny(family, **options):
    torch.manual_seed(0)
    shape = {"hidden_size": 64, "intermediate_size": 96, "num_attention_heads": 4, "num_key_value_heads": 2}
    config = transformers.AutoConfig.for_model(family, num_hidden_layers=2, vocab_size=300, **shape, **options)
    model = transformers.AutoModelForCausalLM.from_config(config).eval().requires_grad_(False)
    for weight in model.parameters():
        weight.add_(torch.randn_like(weight) * 0.1)
    return model


@pytest.mark.parametrize("device", ["cpu", CUDA])
@pytest.mark.parametrize(
    ("family", "options"),
    [
        ("llama", {"attention_bias": True, "mlp_bias": True}),
        ("llama", {"rope_parameters": YARN, "max_position_embeddings": 1024}),
        ("mistral", {"sliding_window": None}),
        ("qwen2", {}),
        ("qwen3", {"head_dim": 32}),
    ],
)
def test_logits_are_the_plain_models_as_paths_fork_and_end(family, options, device):
    model, rng = tiny(family, **options), np.random.default_rng(0)
    assert serves(model)
    network = Network(model, torch.device(device), torch.float32)
    contexts = [Context(network, tuple(rng.integers(300, size=size).tolist())) for size in (300, 0)]
    # The last two tokens of a prefix are left out, as when they merge with the suffix.
    trees = [[(list(c.prefix[:-2]), np.arange(len(c.prefix[:-2])))] for c in contexts]
    capacities = []
    for forks, length in [(1, 30), (8, 40), (3, 1), (1, 1), (2, 1)]:
        parents = [[tree[-1 - n % len(tree)] for n in range(forks)] for tree in trees]
        paths = [[Path(slots, rng.integers(300, size=length).tolist()) for _, slots in tree] for tree in parents]
        texts = [
            [[*ids, *p.pending] for (ids, _), p in zip(*pair, strict=True)] for pair in zip(parents, paths, strict=True)
        ]
        logits = network.logits(network.forward([c.place(group) for c, group in zip(contexts, paths, strict=True)]))
        expected = torch.cat([model(torch.tensor(rows)).logits[:, -1] for rows in texts])
        torch.testing.assert_close(logits.cpu(), expected, atol=2e-4, rtol=0)
        trees = [[(ids, p.slots) for ids, p in zip(*pair, strict=True)] for pair in zip(texts, paths, strict=True)]
        capacities.append(contexts[1].capacity)
    assert capacities[-1] < max(capacities)


@pytest.mark.parametrize(
    ("family", "options"),
    [
        ("mistral", {"sliding_window": 16}),
        ("llama", {"hidden_act": "gelu"}),
        ("llama", {"rope_parameters": {"rope_type": "dynamic", "rope_theta": 1e4, "factor": 2.0}}),
        ("gemma", {}),
    ],
)
def test_other_architectures_are_not_served(family, options):
    assert not serves(tiny(family, **options))


@pytest.fixture(scope="module")
def reference():
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    model = load_model(name, "AutoModelForCausalLM").requires_grad_(False)
    lines = [f"city = {city} | high = {n}\nThe high in {city} will be {n}.\n\n" for n, city in enumerate(CITIES, 17)]
    ids = load_tokenizer(name).encode("".join(lines))
    return model, ids, model(torch.tensor([ids])).logits[0].log_softmax(-1)


CITIES = ["Oslo", "Lima", "São Paulo", "Snow Hill", "Accra", "Hanoi"]


@pytest.mark.model
@pytest.mark.parametrize(
    ("device", "dtype", "int8", "divergence"),
    [
        ("cpu", torch.float32, False, 1e-6),
        ("cpu", torch.bfloat16, False, 0.002),
        pytest.param("cpu", torch.bfloat16, True, 0.015, marks=pytest.mark.skipif(not has_int8(CPU), reason="no VNNI")),
        pytest.param("cuda", torch.bfloat16, False, 0.002, marks=CUDA.marks),
    ],
)
def test_a_real_model_keeps_its_distribution(reference, device, dtype, int8, divergence):
    model, ids, expected = reference
    network = Network(model, torch.device(device), dtype, int8)
    segment = Context(network, ()).place([Path(np.arange(0), ids)])._replace(outputs=list(range(len(ids))))
    found = network.logits(network.forward([segment])).float().cpu().log_softmax(-1)
    assert (expected.exp() * (expected - found)).sum(-1).mean() < divergence


@pytest.mark.parametrize("device", ["cpu", CUDA])
@pytest.mark.parametrize(
    ("temperature", "top_p", "shares"),
    [(1, 1, [0.1, 0.5, 0.4]), (0.5, 1, [1 / 42, 25 / 42, 16 / 42]), (1, 0.8, [0, 5 / 9, 4 / 9]), (0, 1, [0, 1, 0])],
)
def test_draws_follow_the_distribution(temperature, top_p, shares, device):
    probabilities = {3: 0.1, 4: 0.5, 699: 0.4}
    logits = torch.full((1, 700), -torch.inf)
    logits[0, list(probabilities)] = torch.tensor(list(probabilities.values())).log() + 7
    points = [1e-7, *np.linspace(0.001, 1, 999).tolist()]
    drawn = draw(logits.to(device), [Wave(None, 1, 0, 1, temperature, top_p)], [points])
    tokens = [token for token, _ in drawn]
    assert [tokens.count(token) / 1000 for token in probabilities] == pytest.approx(shares, abs=0.003)
    assert [np.exp(logprob) for _, logprob in drawn] == pytest.approx([probabilities[t] for t in tokens], abs=1e-5)
