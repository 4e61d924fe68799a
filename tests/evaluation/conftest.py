import json

import pytest
from click.testing import CliRunner
from nlgc.cli.commands import nlgc
from nlgc.dsl.mr import write_mr
from nlgc.evaluation.records import Record
from nlgc.evaluation.runs import write_run
from nlgc.runtime import load
from nlgc.runtime.answers import Candidate
from nlgc.runtime.generator import runtime_of

SPEC = """
domain shop
language en
check { acceptability none }

slot item: text { delex  frame thing  sample "kettle", "lamp"  say "the {{ value }}" }
slot price: number { delex  sample 12, 30  cue "costs", "price"  unit "euro" }
slot payer: text { sensitive  sample "Kim Doe"  cue "by" }
slot card: text { sensitive  sample "1111"  cue "card" }
slot memo: text { cue "for" }
slot ref: identifier { sample "R1" }
slot day: date

slot adult: bool { sensitive }

act age { slots adult }
act inform { slots item, price  say "{{ item }} costs {{ price.value }} euros." }
act confirm { slots item  mood question  cue "mean", "want"  say "Do you mean {{ item }}?" }
act paid { slots payer, card, memo?, ref?, day?  say "Paid by {{ payer.value }} with card {{ card.value }}." }

example inform(item=mug, price=4) -> "The mug costs 4 euros."
example inform(item=rug, price=80) -> "The price of the rug is 80 euros."
example inform(item=vase, price=15) -> "That vase costs 15 euros."
example confirm(item=mug) -> "Do you want the mug?"
example confirm(item=rug) -> "You mean the rug?"
example confirm(item=vase) -> "Is it the vase that you want?"
"""

DATA = """mr,text
"inform(item=sofa, price=300)",The sofa costs 300 euros.
"inform(item=sofa, price=300)",The price of the sofa is 300 euros.
"inform(item=desk, price=90)",That desk costs 90 euros.
"inform(item=bed, price=250)",The price of the bed is 250 euros.
confirm(item=desk),Do you want the desk?
"""


@pytest.fixture
def spec(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop.nlg").write_text(SPEC)
    (tmp_path / "data.csv").write_text(DATA)
    return tmp_path / "shop.nlg"


@pytest.fixture
def domain(spec):
    return runtime_of(load(spec)).domain


@pytest.fixture
def record(domain):
    """A record whose samples are these texts, and whose answer is the first."""

    def make(mr, *texts, **fields):
        mr, distinct = domain.read(mr), list(dict.fromkeys(texts))
        shape = domain.shapes.of(mr)
        candidates = [
            Candidate(text, domain.delexicalize_partly(shape, text)[0], domain.checker.check(mr, text))
            for text in distinct
        ]
        samples = [distinct.index(text) for text in texts]
        return Record(write_mr(mr), texts[0], "llm", candidates=candidates, samples=samples, **fields)

    return make


@pytest.fixture
def save(domain, tmp_path):
    def write(*records, name="run.jsonl", **settings):
        write_run(tmp_path / name, domain, records, settings)
        return tmp_path / name

    return write


@pytest.fixture
def command(spec):
    def run(*arguments):
        return CliRunner().invoke(nlgc, ["eval", str(spec), *map(str, arguments)], catch_exceptions=False)

    return run


@pytest.fixture
def runs(command):
    return lambda *arguments: json.loads(command(*arguments, "--format", "json").stdout)["runs"]
