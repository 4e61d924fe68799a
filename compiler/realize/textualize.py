"""An MR as text for a model: Heidari et al.'s textualization, and Ramirez et al.'s pseudo-reference and data line."""

import re
from collections.abc import Iterator

from ...dsl.mr import MR, Node, Placeholder
from ..meaning.discourse import entities_of, merged, said_once, split_verbatim
from ..meaning.values import ValueWriter, comparable, special_of
from ..spec.patterns import Filler, fill
from .draft import Draft
from .scope import Scope
from .templates import tidy

_SCHEMES = {"value": "{{ value }}", "name": "{{ label }} {{ value }}", "default": "{{ label }} {{ value }}"}


def textualize(values: ValueWriter, mr: MR) -> str:
    """`inform low temperature 20, next weekend. inform sun, on Saturday but inform rain, on Sunday.`"""
    parts = []
    for stretch, verbatim in split_verbatim(values.bundle, mr):
        parts += [_textualized(values, stretch), *(t.name if type(t) is Placeholder else t for t in verbatim)]
    return " ".join(filter(None, parts))


def _textualized(values: ValueWriter, mr: MR) -> str:
    draft = Draft(values)
    text = " ".join([f"{_clause(draft, node)}." for node in said_once(values.bundle, merged(values.bundle, mr))])
    fillers = {name: Filler(filler.text) for name, filler in draft.fillers.items()}
    return fill(draft.pattern(tidy(text)), fillers, values.language)


def _clause(draft: Draft, node: Node) -> str:
    bundle = draft.bundle
    if node.kind == "relation":
        connective = bundle.relations[node.name].join or node.name
        return f" {connective} ".join([_clause(draft, child) for child in node.children])
    entities = [_slots(Scope(draft, slots, {"act": [node.name]}), slots) for slots in entities_of(bundle, node)]
    return f"{bundle.acts[node.name].text} {'; '.join(map(', '.join, entities))}".strip()


def _slots(scope: Scope, nodes: MR) -> list[str]:
    """Each slot's text, less those that another's template takes in."""
    texts, taken = [], set(scope.spoken)
    for node in nodes:
        if node.name not in taken:
            scope.spoken = set()
            texts.append((node.name, _slot(scope, node)))
            taken |= scope.spoken - {node.name}
    return [text for name, text in texts if text and name not in taken]


def _slot(scope: Scope, node: Node) -> str:
    slot = scope.slot(node.name)
    if special_of(node) == "dontcare":
        return scope.say(node)
    if special_of(node) or (slot.type == "bool" and slot.scheme != "template"):
        return scope.bare(node)
    if slot.scheme == "template":
        return scope.render_slot(slot.text_template, node)
    if node.children:
        parts = " ".join(_slots(Scope(scope.draft, node.children, scope.context, slot), node.children))
        return parts if slot.scheme == "value" else f"{slot.label} {parts}"
    text = scope.render_slot(_SCHEMES[slot.scheme], node)
    return scope.render(scope.bundle.phrases["negated_slot"], value=text) if slot.negated else text


def pseudo_reference(values: ValueWriter, mr: MR) -> str:
    """The values alone: `Call of Duty excellent M for Mature no multiplayer`."""
    scope = Scope(Draft(values), (), {})
    return " ".join(_values(scope, said_once(values.bundle, mr)))


def _values(scope: Scope, nodes: MR) -> Iterator[str]:
    for node in nodes:
        slot = scope.slot(node.name) if node.kind == "slot" else None
        if slot and slot.silent:
            continue
        if slot is None or node.children:
            yield from _values(Scope(scope.draft, (), {}, slot), node.children)
        elif special_of(node) or isinstance(node.value, bool):
            yield scope.render_slot("{{ label }}", node) if special_of(node) == "asked" else scope.bare(node)
        else:
            for item in _items(node):
                listed = slot.values.get(item)
                if slot.form and Placeholder not in map(type, comparable(node)):
                    item = scope.draft.values.filler(slot, item).text
                if listed:
                    item = re.sub(r"[()]", "", item).replace("_", " ") if listed.phrases else listed.cues[0]
                if not (listed and listed.silent):
                    yield scope.render(scope.bundle.phrases["negated_slot"], value=item) if slot.negated else item


def _items(node: Node) -> list[str]:
    if isinstance(node.value, bool):
        return ["yes" if node.value else "no"]
    items = node.value if isinstance(node.value, tuple) else (node.value or "",)
    return [item.name if type(item) is Placeholder else str(item) for item in items]


def data_line(values: ValueWriter, mr: MR) -> str:
    """The usual input of a sequence-to-sequence model: `suggest = yes | name = Worms | available_on_steam = yes`."""

    def pairs(nodes: MR, path: str) -> Iterator[str]:
        for node in nodes:
            if node.kind != "slot":
                yield f"{node.name} = yes"
            elif not path and values.bundle.slots[node.name].silent:
                continue
            elif not node.children:
                yield f"{path}{node.name} = {', '.join(_items(node))}"
            yield from pairs(node.children, f"{path}{node.name}." if node.kind == "slot" else "")

    return " | ".join(pairs(mr, ""))
