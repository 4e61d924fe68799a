"""The short cut gives exactly what the general path gives."""

from decimal import Decimal
from random import Random

import pytest
from nlgc.compiler.patterns import escape
from nlgc.runtime import NlgcError
from nlgc.runtime.phrasebook import Entry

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
def test_the_short_cut_agrees_with_the_general_path(opened, draw):
    generator, random = opened(), Random(0)
    mrs, entries = [draw(random) for _ in range(4000)], set()
    for mr in mrs:
        if not isinstance(job := outcome(lambda mr=mr: generator.job(mr)), tuple):
            gaps = "".join(f" a {{{name}}}." for name in job.shape.bindings)
            entries |= {Entry(job.shape.key, f"{variant} {escape(job.shape.key)}{gaps}") for variant in "AB"}
    generator.phrasebook.add_checked(entries)
    general, recalled = opened(), 0
    for mr in mrs:
        seed = random.randrange(3)
        recalled += generator.recall(mr, seed) is not None
        expected = outcome(lambda mr=mr, seed=seed: general.start(mr, None, seed, "phrasebook").answer)
        assert outcome(lambda mr=mr, seed=seed: generator.generate(mr, seed=seed, via="phrasebook")) == expected, mr
    assert recalled > 1000


def test_the_short_cut_follows_the_file_and_via(opened):
    generator, mr = opened(), {"count": 5}
    opened().phrasebook.approve(mr, "There are 5 boxes.")
    assert generator.generate(mr) == generator.recall(mr)
    assert generator.generate(mr, via="template").source == "template"
    opened().phrasebook.reject(mr, "There are 5 boxes.")
    assert generator.generate(mr).source == "template"
