import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nlgc.dsl.diagnostics import NlgcError
from nlgc.dsl.mr import Node, Special, write_mr
from nlgc.dsl.notations import read_mr


@pytest.mark.parametrize(
    ("source", "written"),
    [
        ("inform(name[Moth: Part 2], genres[puzzle, arcade])", 'inform(name=Moth: Part 2, genres="puzzle, arcade")'),
        ("Taxi-Request(Leave[?]), general-bye()", 'taxi_request(leave="?") general_bye()'),
        ("name[Ola], customer rating[3 out of 5]", "name=Ola customer_rating=3 out of 5"),
        ("?compare(name=a;price=9;name=b;price=8)", "compare(name=a, price=9, name=b, price=8)"),
        ("inform ( id = tr1 ) @ request ( day = ? )", 'inform(id=tr1) request(day="?")'),
        ("goodbye (  = ? )", "goodbye()"),
        ("inform(color=black , grey stand;size=3)", 'inform(color="black , grey stand", size=3)'),
        ("inform(name='ola; cafe';esrb=T (for Teen))", 'inform(name="ola; cafe", esrb="T (for Teen)")'),
        ("ask(genres[])", "ask(genres=?)"),
        ("[__DS_JOIN__ [__DG_NO__ ] [__DG_INFORM__ [__ARG_A__ [__ARG_B__ 4 5 ] ] ] ]", "join(no(), inform(a(b=4 5)))"),
        (
            "CONTRAST_1 [ INFORM_2[sky[ sun ] day[name[Monday]]] YES_3[] ]",
            "contrast(inform(sky=sun, day(name=Monday)), yes())",
        ),
        ('{"act": "inform", "slots": {"price": 12.50, "tags": ["a", "b"]}}', "inform(price=12.50, tags=[a, b])"),
        (
            {"inform": {"day": {"name": "Monday"}, "open": False, "fee": None}},
            "inform(day(name=Monday), open=no, fee=none)",
        ),
        ({"relation": "join", "acts": [{"act": "no"}, {"act": "inform", "n": 0}]}, "join(no(), inform(n=0))"),
        (
            {"act": "compare", "slots": [{"name": "a", "n": 1}, {"name": "b", "n": 2}]},
            "compare(name=a, n=1, name=b, n=2)",
        ),
    ],
)
def test_each_notation_is_read_without_a_flag(source, written):
    assert write_mr(read_mr(source)) == written


@pytest.mark.parametrize(
    ("source", "message", "column"),
    [
        ("inform(a=1", "never closed", 7),
        ("inform(a[1)", "never closed", 9),
        ("inform(a=1))", "unexpected `)`", 12),
        ("[__DG_INFORM__ [__ARG_A__ 1 ]", "never closed", 1),
        ("[__DG_INFORM__ stray [__ARG_A__ 1 ] ]", "belongs to no slot", 16),
        ('{"act": inform}', "not valid JSON", 9),
        ("  ", "empty", 1),
    ],
)
def test_a_malformed_mr_is_an_error_at_its_place(source, message, column):
    with pytest.raises(NlgcError) as caught:
        read_mr(source)
    (diagnostic,) = caught.value.diagnostics
    assert message in diagnostic.message
    assert diagnostic.span.column == column


texts = st.text(min_size=1, max_size=12)
names = st.sampled_from(["a", "temp_high", "día"])
values = texts | st.lists(texts, max_size=3).map(tuple) | st.just(Special.DONTCARE)
slots = st.recursive(
    st.builds(Node, names, values, st.just(())),
    lambda inner: st.builds(Node, names, st.none(), st.lists(inner, min_size=1, max_size=3).map(tuple)),
    max_leaves=6,
)


def bare(nodes):
    return [(node.name, node.value, bare(node.children)) for node in nodes]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(slots, max_size=4))
def test_any_values_survive_writing_and_reading(children):
    mr = (Node("inform", None, tuple(children), "act"),)
    assert bare(read_mr(write_mr(mr))) == bare(mr)


@pytest.mark.parametrize("source", ["reqmore ( = ? )", "reqmore ( none = none )", "reqmore(none[none])"])
def test_an_act_without_slots_as_corpora_write_it(source):
    assert read_mr(source) == read_mr("reqmore()")
