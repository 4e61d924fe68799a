import pytest
from nlgc.compiler.compile import parse_ranker
from nlgc.runtime.ranking import rank

SCORES = [
    {"act": 0.4, "act_class": 1.0, "slots": 1.0, "pbleu": 0.30, "fluency": 0.2},
    {"act": 0.9, "act_class": 1.0, "slots": 1.0, "pbleu": 0.28, "fluency": 0.5},
    {"act": 0.9, "act_class": 1.0, "slots": 0.8, "pbleu": 0.10, "fluency": 0.9},
    {"act": 0.1, "act_class": 0.5, "slots": 1.0, "pbleu": 0.50, "fluency": 0.9},
    {"act": 0.2, "act_class": 0.0, "slots": 1.0, "pbleu": 0.90, "fluency": 0.1},
]


@pytest.mark.parametrize(
    ("ranker", "order", "decided_by"),
    [
        ("rf2_da", [0, 1, 2, 3, 4], "pbleu"),
        ("act > slots > pbleu within 0.05 > fluency", [1, 0, 2, 3, 4], "fluency"),
        ("rf1", [2, 1, 3, 0, 4], "act * slots * fluency"),
        ("rf2", [1, 2, 3, 0, 4], "act * slots * pbleu * fluency"),
        ("RF5", [4, 3, 0, 1, 2], "pbleu"),
    ],
)
def test_rankers(ranker, order, decided_by):
    assert rank(SCORES, parse_ranker(ranker)) == (order, decided_by)
