from collections import Counter
from itertools import islice

import pytest
from click.testing import CliRunner
from nlgc.cli.train import command
from nlgc.compiler.meaning.standins import Shot
from nlgc.dsl.diagnostics import NlgcError
from nlgc.dsl.mr import write_mr
from nlgc.runtime import load
from nlgc.runtime.generator import runtime_of
from nlgc.runtime.specs import shipped_domains
from nlgc.runtime.student.representations import Representation
from nlgc.training.checkpoints import claimed
from nlgc.training.invention import invented_mrs
from nlgc.training.material import approved_examples, lessons_of, read_examples, split_unlabelled
from nlgc.training.plan import Budget
from nlgc.training.recipe import recipe_of


def test_examples_are_sorted_into_clean_loose_and_left_out(spec):
    runtime, left_out = runtime_of(load(spec)), Counter()
    mr = runtime.domain.read("quote(item=hat, price=9)")
    texts = [
        "The hat costs 9 euros.",
        "The splendid hat costs 9 euros.",
        "The hat costs 8 euros.",
        "The hat is 9 euros!",
    ]
    runtime.phrasebook.reject(write_mr(mr), texts[3])
    lessons = lessons_of(runtime, Representation(runtime.domain), [Shot(mr, text) for text in texts], left_out)
    assert [lesson.is_loose for lesson in lessons] == [False, True]
    assert left_out == {"misses or changes a value": 1, "rejected in the phrasebook": 1}


def test_approved_entries_are_examples(spec):
    runtime = runtime_of(load(spec))
    runtime.phrasebook.approve("sold_out(item=kite)", "The kite is sold out today.")
    assert [example.text for example in approved_examples(runtime)] == ["The bread is sold out today."]


@pytest.mark.parametrize("name", sorted(shipped_domains()))
def test_invented_mrs_are_valid_and_new(name):
    domain = runtime_of(load(shipped_domains()[name], cache=False)).domain
    known = {domain.shapes.of(example.mr).key for example in domain.examples}
    mrs = [mr for mr, _ in islice(invented_mrs(domain, [(e.mr, None) for e in domain.examples], 0), 100)]
    assert len({domain.shapes.of(domain.read(write_mr(mr))).key for mr in mrs} - known) > 20


def test_held_out_shapes_are_never_in_the_pool_whatever_the_seed():
    runtime = runtime_of(load(shipped_domains()["viggo"], cache=False))
    domain = runtime.domain
    (pool, _), (_, held) = (
        split_unlabelled(runtime, Representation(domain), domain.examples, [], [], 200, seed) for seed in (0, 1)
    )
    assert len(pool) == 200
    assert held and not {domain.shapes.of(r.mr).key for r in pool} & {domain.shapes.of(r.mr).key for r in held}


def test_the_llm_is_asked_only_when_examples_are_few():
    assert [Budget(recipe_of(), examples, 0, 3000).seeds for examples in (0, 10, 50)] == [100, 90, 0]


def test_a_bad_row_is_reported_with_its_line(spec):
    rows = spec.with_name("rows.jsonl")
    rows.write_text('{"mr": "sold_out(item=a)", "text": "A is sold out."}\n{"mr": "sold_out(itme=a)", "text": "No."}\n')
    with pytest.raises(NlgcError, match=r"rows.jsonl:2"):
        read_examples(runtime_of(load(spec)), rows)


@pytest.mark.parametrize("option", ["--student=big", "--representation=text", "--cycles=-1", "--effort=nan"])
def test_a_bad_setting_is_refused_before_anything_is_written(spec, option):
    assert CliRunner().invoke(command, [str(spec), option]).exception.diagnostics[0].code == "bad-setting"
    assert not spec.with_suffix(".student").exists()


def test_two_runs_cannot_share_a_folder(tmp_path):
    with claimed(tmp_path / "a.student"), pytest.raises(NlgcError, match="busy"), claimed(tmp_path / "a.student"):
        pass
