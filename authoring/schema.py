"""A JSON Schema for a spec's MRs, so that the service or LLM that writes them can be held to the spec."""

from typing import Any

from ..compiler.spec.bundle import Act, Bundle, Slot
from ..dsl.mr import MAX_MR_NODES, MAX_VALUE_CHARACTERS

Schema = dict[str, Any]

_NO_VALUE = {
    "description": "In place of a value: `?` asks for it, `dontcare` means any will do, and null that it is unknown.",
    "enum": ["?", "dontcare", None],
}


def mr_schema(bundle: Bundle) -> Schema:
    """Returns the schema. It admits one spelling of each name and value, where nlgc reads several."""
    definitions = {f"act.{name}": _act(bundle, act) for name, act in bundle.acts.items()}
    clauses = [_reference(name) for name in definitions]
    if bundle.relations:
        members = {"relation": {"enum": list(bundle.relations)}, "acts": _list(_reference("clause"), fewest=1)}
        definitions["relation"] = _object(members, list(members))
        clauses.append(_reference("relation"))
    definitions |= {"clause": {"anyOf": clauses}, "no_value": _NO_VALUE}
    if any(act.slots is None for act in bundle.acts.values()):
        definitions["any_slots"] = _slots(bundle, {name: False for name in bundle.slots if "." not in name}, None)
    definitions |= {f"slot.{name}": _slot(bundle, slot) for name, slot in bundle.slots.items()}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"An MR of the domain {bundle.domain}",
        "anyOf": [_reference("clause"), _list(_reference("clause"), fewest=1)],
        "$defs": definitions,
    }


def _act(bundle: Bundle, act: Act) -> Schema:
    slots = _reference("any_slots") if act.slots is None else _slots(bundle, act.slots, None)
    required = ["act", "slots"] if any((act.slots or {}).values()) else ["act"]
    described = {"description": act.define} if act.define else {}
    return described | _object({"act": {"const": act.name}, "slots": slots}, required)


def _slots(bundle: Bundle, takes: dict[str, bool], parent: Slot | None) -> Schema:
    """Returns the schema of an object of slots. An act also takes a list of them, one for each thing compared."""
    members = {name: _reference(f"slot.{bundle.child(parent, name).name}") for name in takes}
    required = [name for name in takes if takes[name]]
    if parent:
        return _object(members, required) | {"minProperties": 1}
    if not takes:
        return _object({}, [])
    groups = _list(_object(members, []), fewest=1)
    if required:
        groups["allOf"] = [{"contains": {"required": [name]}} for name in required]
    return {"anyOf": [_object(members, required), groups]}


def _slot(bundle: Bundle, slot: Slot) -> Schema:
    if slot.type == "nested":
        forms = [_slots(bundle, slot.children, slot)]
    elif slot.type == "bool":
        forms = [{"type": "boolean"}]
    else:
        forms = [_list(_item(slot), fewest=0) if slot.is_list else _item(slot)]
    return {
        "description": f"not {slot.label}" if slot.negated else slot.label,
        "anyOf": [*forms, _reference("no_value")],
    }


def _item(slot: Slot) -> Schema:
    if slot.type == "enum" and not slot.open:
        return {"enum": list(slot.values)}
    text: Schema = {"type": "string", "pattern": r"\S", "maxLength": MAX_VALUE_CHARACTERS}
    if slot.type == "number":  # as text, a number keeps its zeros: "12.50"
        return {"anyOf": [{"type": "number"}, text | {"pattern": r"^-?[0-9]+(\.[0-9]+)?$"}]}
    if slot.texts and not slot.open:
        return {"enum": list(slot.texts)}
    if slot.form == "money":
        amount = text | {"pattern": r"^-?[0-9]{1,18}(\.[0-9]{1,10})?( [A-Z]{3})" + ("?$" if slot.currency else "$")}
        return {"anyOf": [{"type": "number"}, amount]} if slot.currency else amount
    if slot.form == "date":
        return text | {"format": "date", "pattern": r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$"}
    if slot.form == "time":
        return text | {"pattern": r"^([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9])?$"}
    examples = list(dict.fromkeys([*slot.values, *slot.samples]))
    return text | ({"examples": examples} if examples else {})


def _object(members: dict[str, Schema], required: list[str]) -> Schema:
    schema = {"type": "object", "properties": members, "additionalProperties": False}
    return schema | ({"required": required} if required else {})


def _list(item: Schema, fewest: int) -> Schema:
    return {"type": "array", "items": item, "minItems": fewest, "maxItems": MAX_MR_NODES}


def _reference(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}
