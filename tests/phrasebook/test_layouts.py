"""An MR whose layout is remembered is read exactly as one that is new."""

from decimal import Decimal
from functools import partial
from random import Random

import pytest
from nlgc.runtime import NlgcError
from nlgc.runtime.generator import runtime_of

ODD = [None, True, False, "", "?", "none", "dontcare", 1, 1.0, -0.0, 0.0, [], {}, ["x", "x"], ("x",), [None], object()]
ODD += [float("nan"), Decimal("12.50"), Decimal("12.5"), "\ud800", "x" * 3000, [{"city": "Oslo"}], {"city": "Oslo"}]
USUAL = {
    "city": ["Oslo", " Oslo ", "Rome", "{city_1}", 7],
    "count": [0, 1, 2, "2", "2 boxes", 1.5, "1", "many"],
    "item": ["tea", "Coffee", "rice", "an egg"],
    "tags": [["red"], ["red", "blue"], ["red", "red"], "red, blue", "red"],
    "paid": [True, "no", "Yes", 0],
    "pin": ["0042", 42],
    "source": ["web", "app"],
    "Count": [2, 3],
    "cuont": [2],
}


def slots(random):
    names = random.choice([["city", "count"], ["count", "city"], ["tags"], ["item", "paid"], ["pin", "source"]])
    names = random.sample(list(USUAL), 2) if random.random() < 0.1 else names
    chosen = {name: random.choice(ODD if random.random() < 0.1 else USUAL[name]) for name in names}
    return chosen | ({"origin": {"city": random.choice(USUAL["city"])}} if random.random() < 0.2 else {})


def drawn(random):
    act = random.choice(["inform"] * 8 + ["warn", "legal", "unknown", 1])
    return random.choice(
        [
            lambda: slots(random),
            lambda: {"act": act, "slots": slots(random)},
            lambda: {"act": act, **slots(random)},
            lambda: {act: slots(random)},
            lambda: [{"act": act, "slots": {"city": random.choice(USUAL["city"][:3])}} for _ in range(2)],
            lambda: {"relation": "contrast", "acts": [{act: {"count": random.choice([1, 2, 3])}} for _ in range(2)]},
        ]
    )()


def written(random):
    """Values go in unescaped, so that some of them change the MR's structure."""
    awkward = ["a, b", "a, count=2", "a; b", "a (b)", "a)", "a]", "[a]", "'a'", "a'", "a=b", "a ", "a\nb", "-", "a__ b"]
    pairs = [
        (name, random.choice(awkward) if random.random() < 0.1 else f"{value}"[:3000])
        for name, value in slots(random).items()
    ]
    return random.choice(
        [
            "inform(" + ", ".join(f"{name}={value}" for name, value in pairs) + ")",
            "inform("
            + ";".join(f"{name}='{value}'" if name == "pin" else f"{name}={value}" for name, value in pairs)
            + ")",
            "inform(" + ", ".join(f"{name}[{value}]" for name, value in pairs) + ")",
            ", ".join(f"{name}[{value}]" for name, value in pairs),
            "INFORM_1[" + " ".join(f"{name}[{value}]" for name, value in pairs) + "]",
            "[__DG_INFORM__ " + "".join(f"[__ARG_{name.upper()}__ {value} ] " for name, value in pairs) + "]",
        ]
    )


def outcome(call):
    try:
        return call()
    except NlgcError as error:
        return error.diagnostics


@pytest.mark.parametrize("draw", [drawn, written])
def test_a_remembered_layout_reads_as_the_full_reading_does(opened, edit, draw):
    edit(
        "act inform {",
        'act inform { say "None {{ count }}." when count = 0 or source = web  say "Two." when count = 2 ',
    )
    runtime, random, remembered = runtime_of(opened()), Random(0), 0
    for mr in [draw(random) for _ in range(5000)]:
        request, checked = outcome(partial(runtime.request, mr)), outcome(partial(runtime.domain.read, mr))
        if isinstance(request, tuple):
            assert request == checked, mr
        else:
            assert (request.mr, request.shape) == (checked, runtime.domain.shapes.of(checked)), mr
            remembered += isinstance(request.read_mr, partial)
    assert remembered > 1000


def test_a_remembered_layout_follows_the_file_and_via(opened):
    generator, mr = opened(), {"count": 5}
    opened().phrasebook.approve(mr, "There are 5 boxes.")
    assert [generator.generate(mr).source for _ in range(2)] == ["phrasebook"] * 2
    assert generator.generate(mr, via="template").source == "template"
    opened().phrasebook.reject(mr, "There are 5 boxes.")
    assert generator.generate(mr).source == "template"
