"""Over every shipped domain, with far-apart values: what is stored passes the gate afresh, and all routes agree."""

import asyncio
import json
import shutil
from collections import Counter
from itertools import chain
from random import Random

import pytest
from httpx import ASGITransport, AsyncClient
from nlgc import load
from nlgc.compiler.meaning.values import leaves_of
from nlgc.dsl.mr import Special, write_mr
from nlgc.evaluation.answering import answered
from nlgc.evaluation.cases import read_cases
from nlgc.runtime.backends.protocol import Completion
from nlgc.runtime.generator import runtime_of
from nlgc.runtime.server.app import create_app
from nlgc.runtime.server.metrics import Metrics
from nlgc.runtime.service import Service
from nlgc.runtime.specs import shipped_domains
from nlgc.training.demand import by_need, sampled_demand
from nlgc.training.precompute import Options, precompute

NUMBERS = ["0", "1", "-1", "2", "8", "11", "-40", "1000"]
NAMES = ["Acme Studios", "Nova Corp", "Athens", "Ulm", "O'Neill"]


class Parrot:
    """A backend that writes, for each MR, the spec's examples of its shape with the values that it is shown."""

    name = "parrot"

    def __init__(self, runtime):
        domain, self.texts = runtime.domain, {}
        for example in domain.examples:
            shape = domain.shapes.of(example.mr)
            text = domain.shapes.relexicalize(
                domain.stand_ins.of(shape), domain.delexicalize_partly(shape, example.text)[0]
            )
            self.texts[domain.prompter.prompt(shape).suffix] = text

    def sample(self, pull):
        while wave := pull():
            yield from [(wave, Completion(self.texts.get(wave.prompt.suffix, "Nonsense"), "stop", -1.0))] * wave.count


def far_apart(domain, mr, random):
    """The MR with other numbers and names. Now and then all are equal; else those that were equal stay so."""
    slots = {id(node): slot for node, slot, *_ in leaves_of(domain.bundle, mr)}
    drawn, all_equal = {}, random.random() < 0.3

    def value(slot, old):
        if isinstance(old, bool | Special) or slot.form not in ("", "money") or slot.type == "enum" or slot.classes:
            return old
        pool = NUMBERS if slot.type == "number" or slot.form else NAMES
        pool = NUMBERS[3:6] if slot.ordinal else pool
        return drawn.setdefault(id(pool[0]) if all_equal else (slot.name, old), random.choice(pool))

    def changed(node):
        if not (slot := slots.get(id(node))):
            return node._replace(children=tuple(map(changed, node.children)))
        is_list = isinstance(node.value, tuple)
        return node._replace(value=tuple(value(slot, v) for v in node.value) if is_list else value(slot, node.value))

    return tuple(map(changed, mr))


@pytest.fixture(scope="module", params=sorted(shipped_domains()))
def stocked(request, tmp_path_factory):
    """A spec whose phrasebook holds half of its examples, and MRs like all of them, alone and in pairs."""
    folder = tmp_path_factory.mktemp(request.param)
    for file in shipped_domains()[request.param].parent.glob(f"{request.param}.*"):
        if "phrasebook" not in file.name:
            shutil.copy(file, folder)
    runtime, random = runtime_of(load(spec := folder / f"{request.param}.nlg", cache=False)), Random(0)
    demand = sampled_demand(runtime, 1, 0)
    precompute(runtime, by_need(demand, demand)[::2], Options(limit=0))
    domain, relations = runtime.domain, ["", *runtime.bundle.relations]
    mrs = [write_mr(far_apart(domain, random.choice(domain.examples).mr, random)) for _ in range(150)]
    for _ in range(50):
        first, second = random.sample(mrs[:150], 2)
        mrs.append(f"{name}({first}, {second})" if (name := random.choice(relations)) else f"{first} {second}")
    return spec, Parrot(runtime), mrs


def test_each_stored_cached_or_composed_answer_passes_the_gate_afresh(stocked):
    spec, parrot, mrs = stocked
    generator, fresh, seen = load(spec, parrot, candidates=1), load(spec, cache=False), Counter()
    domain = runtime_of(fresh).domain
    for mr in chain(mrs, mrs):
        answer = generator.generate(mr)
        seen["composed" if answer.composed else answer.source] += 1
        if answer.source != "template":
            assert not fresh.verify(mr, answer.text).problems, (mr, answer)
            assert domain.checker.check(domain.read(mr), answer.text).without_doubts().ok, (mr, answer)
    assert seen["phrasebook"] and seen["cache"] and (seen["composed"] or spec.stem != "weather"), seen


def test_every_route_gives_the_same_answer(stocked, nlgc):
    spec, parrot, mrs = stocked
    mrs, settings = list(dict.fromkeys(mrs[130:170])), {"cache": False, "candidates": 1}
    (rows := spec.with_name("rows.jsonl")).write_text("".join(json.dumps({"mr": mr}) + "\n" for mr in mrs))
    generator = load(spec, parrot, **settings)
    expected = [generator.generate(mr)[:3] for mr in mrs]
    assert [answer[:3] for answer in load(spec, parrot, **settings).generate_many(mrs)] == expected

    async def served():
        async with Service(spec, backend=parrot, deadline=60, events=Metrics(), **settings) as service:
            transport = ASGITransport(create_app(service))
            async with AsyncClient(transport=transport, base_url="http://127.0.0.1") as client:
                replies = [(await client.post("/generate", json={"mr": mr})).json() for mr in mrs]
            return replies, await service.generate_many(mrs)

    replies, answers = asyncio.run(served())
    assert [answer[:3] for answer in answers] == [(r["text"], r["source"], r["basis"]) for r in replies] == expected
    runtime = runtime_of(load(spec, parrot, **settings))
    records = answered(runtime, list(read_cases(runtime.domain, rows, [])), 0, None, gated=True, batched=True)
    assert [(record.text, record.source, record.basis) for record in records] == expected
    printed = nlgc("generate", spec, "--input", rows, "--via", "phrasebook", "--format", "jsonl").stdout.splitlines()
    assert [json.loads(line) for line in printed] == [generator.generate(mr, via="phrasebook").as_dict() for mr in mrs]
