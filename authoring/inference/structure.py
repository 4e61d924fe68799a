"""What the MRs alone show: acts, relations, slots, their parts and their types."""

import re
from collections import Counter, defaultdict

from ...compiler.spec.bundle import Act, Relation, Slot
from ...dsl.diagnostics import fault
from ...dsl.mr import MR, SPECIAL_SPELLINGS, Node, Quoted, Special, Value, acts_of, walk
from .pairs import IMPLIED_ACT, Corpus, Pair
from .study import Study

MAX_NAMES = 500
# Longer runs of digits, and those that start with 0, are identifiers.
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,3})(?:\.\d+)?")


def infer_structure(study: Study, corpus: Corpus) -> list[Pair]:
    """Returns the pairs, with each value in the form of its slot's type."""
    nodes: dict[str, list[Node]] = defaultdict(list)
    names = [IMPLIED_ACT] * corpus.implies_act  # an MR without an act is read as the first one
    for pair in corpus.pairs:
        for node in walk(pair.mr):
            if node.kind == "relation":
                study.relations.setdefault(node.name, Relation(name=node.name))
            elif node.kind == "slot":
                nodes[node.name].append(node)
        names += [act.name for act in acts_of(pair.mr)]
        study.top_level.update(node.name for act in acts_of(pair.mr) for node in act.children)
    order = dict.fromkeys([*names[: corpus.implies_act], *(name for name, _ in Counter(names).most_common())])
    if len(order) + len(nodes) + len(study.relations) > MAX_NAMES:
        hint = "check that the file's MRs are in a column named `mr`"
        raise fault("too-large", f"an inferred spec has at most {MAX_NAMES} acts, slots and relations", hint=hint)
    study.acts = {name: Act(name=name) for name in order}
    study.slots = {name: _slot(study, name, found) for name, found in nodes.items()}
    pairs = [pair._replace(mr=_typed(study, pair.mr)) for pair in corpus.pairs]
    for node in (node for pair in pairs for node in walk(pair.mr) if node.kind == "slot"):
        items = node.value if isinstance(node.value, tuple) else [node.value]
        study.values[node.name].update(i for i in items if isinstance(i, str) and not isinstance(i, Special))
    _pair_negations(study)
    return pairs


def _slot(study: Study, name: str, nodes: list[Node]) -> Slot:
    slot = Slot(name=name)
    given = [node.value for node in nodes if not node.children and not isinstance(_special(node.value), Special)]
    if nested := [node for node in nodes if node.children]:
        if given:
            study.todo("slot", name, "some rows give it parts and some a value; a slot takes one form only")
        if len(nested) >= len(given):
            slot.type, slot.children = "nested", {part.name: False for node in nested for part in node.children}
            return slot
    texts = [value for value in given if isinstance(value, str)]
    if not given:
        study.todo("slot", name, "no row gives it a value, so its type is a guess")
    elif _are_truths(study, given):
        slot.type = "bool"
    elif any(isinstance(value, tuple) for value in given) or _are_lists(texts):
        slot.is_list = True
    elif sum(bool(_NUMBER.fullmatch(text)) for text in texts) >= len(given) / 2:
        slot.type, slot.open = "number", True
    return slot


def _special(value: Value) -> Value:
    if value is None:
        return Special.ASKED
    return SPECIAL_SPELLINGS.get(value, value) if type(value) is str else value


def _are_truths(study: Study, values: list[Value]) -> bool:
    words = {str(value).casefold() for value in values}
    return words <= study.wording.truths.keys() and any(len(word) > 1 for word in words)


def _are_lists(texts: list[str]) -> bool:
    """Items of a list turn up alone, or in other company; the halves of "Portland, Oregon" do not."""
    wholes = {text for text in texts if not isinstance(text, Quoted)}
    company = Counter(item.strip() for whole in wholes for item in whole.split(","))
    lists = [[item.strip() for item in whole.split(",")] for whole in wholes if re.search(r"\S, ", whole)]
    mixed = sum(any(item in wholes for item in items) or all(company[item] > 1 for item in items) for items in lists)
    return mixed > len(lists) / 3 and not any(item[:1].isdigit() for items in lists for item in items)


def _typed(study: Study, nodes: MR) -> MR:
    def typed(node: Node) -> Node:
        if node.kind != "slot" or node.children:
            return node._replace(children=_typed(study, node.children))
        slot, value = study.slots[node.name], _special(node.value)
        if slot.type == "bool" and node.value == Special.UNKNOWN and not isinstance(node.value, Special):
            value = False
        elif isinstance(value, Special | tuple):
            pass
        elif slot.type == "bool":
            value = study.wording.truths[str(value).casefold()]
        elif isinstance(value, bool):
            value = (study.wording.words.true if value else study.wording.words.false)[0]
        elif slot.is_list and not isinstance(value, Quoted):
            value = tuple(item.strip() for item in str(value).split(","))
        return node._replace(value=value)

    return tuple(map(typed, nodes))


def _pair_negations(study: Study) -> None:
    """`condition_not` holds what `condition` is not."""
    for name, slot in list(study.slots.items()):
        base, _, suffix = name.rpartition("_")
        negates = base and suffix in study.wording.negators and base not in study.negations and slot.type == "text"
        if negates and study.slots.setdefault(base, Slot(name=base)).type == "text":
            study.negations[name], slot.negated = base, True
            study.values[base].update(study.values[name])
            study.top_level.add(base)
