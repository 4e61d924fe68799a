import json
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
from jsonschema import Draft202012Validator
from nlgc.authoring.schema import mr_schema
from nlgc.compiler.domain import Domain
from nlgc.dsl.diagnostics import NlgcError
from nlgc.dsl.mr import Special, map_values
from nlgc.runtime.specs import compile_file, load_bundle, shipped_domains

SHOP = """domain shop
slot price: number  slot item: text  slot sale: bool  slot colours: list of enum { red  green }
slot place { city, street? }
act inform { slots item, price?, sale?, colours?, place? }
act bye { slots none }
relation contrast
"""


def as_json(node):
    if node.kind == "relation":
        return {"relation": node.name, "acts": [as_json(child) for child in node.children]}
    if node.kind == "act":
        members = [{child.name: as_json(child)} for child in node.children]
        merged = {name: value for member in members for name, value in member.items()}
        return {"act": node.name, "slots": merged if len(merged) == len(members) else members}
    if node.children:
        return {child.name: as_json(child) for child in node.children}
    return None if node.value is Special.UNKNOWN else json.loads(json.dumps(node.value))


def takes(domain, mr):
    with suppress(NlgcError):
        return bool(domain.read(mr))
    return False


@pytest.mark.parametrize("name", shipped_domains())
def test_the_schema_admits_the_specs_mrs(name):
    domain = Domain(load_bundle(shipped_domains()[name]))
    sampler, validator = domain.sampler(), Draft202012Validator(mr_schema(domain.bundle))
    named = {text: name for slot in domain.bundle.slots.values() for name, text in slot.texts.items()}
    for mr in [*(sampler.plausible() for _ in range(15)), *(sampler.arbitrary() for _ in range(15))]:
        written = [as_json(node) for node in map_values(mr, lambda value: named.get(value, value))]
        validator.validate(written)
        assert domain.read(written) == domain.read(mr)


def test_the_spec_takes_what_the_schema_admits():
    domain = Domain(compile_file("shop.nlg", SHOP).checked_bundle())
    validator, random = Draft202012Validator(mr_schema(domain.bundle)), Random(0)
    values = [5, -0.5, "12.50", "x", "", " ", "?", None, True, [], ["red"], ["blue"], [None], {}, {"city": "x"}]
    values += [{"street": "x"}, "dontcare", "x" * 2001]
    names = ["item", "item", "item", "price", "sale", "colours", "place", "cost"]
    admitted = 0
    for _ in range(1500):
        slots = [{name: random.choice(values) for name in random.sample(names, random.randint(0, 2))} for _ in "ab"]
        act = {"act": random.choice(["inform", "inform", "bye", "greet"]), "slots": random.choice([slots[0], slots])}
        mr = random.choice([act, [act], {"relation": "contrast", "acts": random.choice([[act], []])}])
        if validator.is_valid(mr):
            admitted += 1
            assert takes(domain, mr), mr
    assert 50 < admitted < 750


@pytest.mark.parametrize("name", ["act", "slots", "relation"])
def test_a_slot_may_be_named_like_a_key(name):
    domain = Domain(compile_file("a.nlg", f"domain a\nslot {name}: text\nact inform").checked_bundle())
    mr = {"act": "inform", "slots": {name: "x"}}
    Draft202012Validator(mr_schema(domain.bundle)).validate(mr)
    assert domain.read(mr) == domain.read(f"inform({name}=x)")


def test_command(folder, run):
    Path("shop.nlg").write_text(SHOP)
    schema = json.loads(run("schema", "shop.nlg").stdout)
    Draft202012Validator.check_schema(schema)
    assert Draft202012Validator(schema).is_valid({"act": "bye"})
