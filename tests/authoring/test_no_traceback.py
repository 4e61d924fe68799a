"""Whatever the text, the outcome is a result or an `NlgcError`."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nlgc.authoring.lint import check_spec
from nlgc.authoring.lsp.symbols import symbols_of
from nlgc.authoring.schema import mr_schema
from nlgc.compiler.domain import Domain
from nlgc.compiler.explanation import explain
from nlgc.dsl.diagnostics import NlgcError
from nlgc.dsl.mr import write_mr
from nlgc.runtime.specs import compile_file, load_bundle, shipped_domains

SEEDED = settings(derandomize=True, deadline=None, database=None)
WEATHER = Domain(load_bundle(shipped_domains()["weather"]))


def use(domain, source):
    """Whether the spec takes the MR."""
    try:
        mr = domain.read(source)
    except NlgcError as error:
        assert str(error)
        return False
    assert domain.read(write_mr(mr)) == mr
    with suppress(NlgcError):
        domain.checker.check(mr, explain(domain, mr, "a query")["template"])
    return True


def exercise(source, mrs=()):
    """Whether the spec compiles."""
    diagnostics, compilation = check_spec("odd.nlg", source, trials=6, quick=True)
    for diagnostic in diagnostics:
        assert diagnostic.span.file and diagnostic.render()
    symbols_of(compilation, "odd.nlg")
    if compilation.diagnostics:
        return False
    domain = Domain(compilation.bundle)
    mr_schema(compilation.bundle)
    assert use(domain, write_mr(domain.sampler().arbitrary()))
    for mr in mrs:
        use(domain, mr)
    return True


def test_odd_specs(spec_writer):
    writers = map(spec_writer, range(100))
    assert sum(exercise(writer.spec(), [writer.mr() for _ in range(10)]) for writer in writers) > 20


def test_damaged_specs(spec_writer):
    writers = map(spec_writer, range(60))
    assert 0 < sum(exercise(writer.damaged(writer.spec())) for writer in writers) < 60


@settings(SEEDED, max_examples=50)
@given(st.text())
def test_any_text_as_a_spec(source):
    assert not exercise(source)


MR_PIECES = st.sampled_from(
    [
        *"()[]{}=,;@?\"'\\: \n",
        *("inform", "contrast", "temp", "location", "city", "condition", "rain", "-3", "1e999", "null", "\ud800"),
        *("[__DG_INFORM__ ", "[__ARG_CITY__ ", "[__DS_JOIN__ ", " ] ", "INFORM_1[", '{"act":"inform",', '"slots":'),
    ]
)


@settings(SEEDED, max_examples=300)
@given(st.lists(MR_PIECES | st.text(max_size=3), max_size=14).map("".join))
def test_any_text_as_an_mr(source):
    use(WEATHER, source)


def test_damaged_mrs(spec_writer):
    writer = spec_writer(0)
    taken = [use(WEATHER, writer.damaged(example.mr)) for example in WEATHER.bundle.examples for _ in range(3)]
    assert any(taken) and not all(taken)


KEYS = st.sampled_from(["act", "acts", "slots", "relation", "temp", "city", "location", "condition", "", 1, None])
LEAVES = (
    st.sampled_from(["inform", "join", "rain", "?", "", b"x"]) | st.none() | st.booleans() | st.floats() | st.integers()
)


@settings(SEEDED, max_examples=200)
@given(st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3)))
def test_any_object_as_an_mr(source):
    use(WEATHER, source)


@settings(SEEDED, max_examples=100)
@given(st.sampled_from(["city", "condition", "temp", "temp_summary"]), st.text())
def test_any_text_as_a_value(slot, value):
    use(WEATHER, {"act": "inform", "slots": {slot: value}})


@pytest.mark.parametrize("name", ["", ".", "..", "a\0b", "x" * 5000, "/", "\ud800"], ids=lambda name: ascii(name[:8]))
def test_any_file_name_in_a_spec(folder, name):
    for statement in ("use", "examples from"):
        found = compile_file("odd.nlg", f'domain odd\nact inform\n{statement} "{name}"').diagnostics
        assert [diagnostic.code for diagnostic in found] in (["missing-file"], ["bad-encoding"])
