"""How the acts of one MR bear on each other: entities, values that are said once, and acts that merge."""

from ...dsl.mr import MR, Node, acts_of
from ..spec.bundle import Bundle, Slot
from .values import comparable, special_of


def entities_of(bundle: Bundle, act: Node) -> list[MR]:
    """An act's slots, in one group for each thing spoken of: a frame slot that leads the act and repeats starts one."""
    slots = act.children
    if not slots or not bundle.slots[slots[0].name].frame:
        return [slots]
    starts = [index for index, node in enumerate(slots) if node.name == slots[0].name]
    if starts[-1] == len(starts) - 1:  # "a and b", both with the same slots
        return [slots]
    return [slots[start:end] for start, end in zip(starts, [*starts[1:], len(slots)], strict=True)]


def said_once(bundle: Bundle, mr: MR, last: dict[str, set[Node]] | None = None) -> MR:
    """The MR without the `shared` values that the act before it has just given."""
    last = {} if last is None else last
    nodes = []
    for node in mr:
        if node.kind == "relation":
            # Left unsaid, a setting would be taken from the clause after it: "rain, and snow on Monday".
            settings = [_shared(bundle, act) for act in acts_of((node,))]
            for group in [group for group in last if len({frozenset(s[group]) for s in settings if group in s}) > 1]:
                del last[group]
            nodes.append(node._replace(children=said_once(bundle, node.children, last)))
            continue
        current = _shared(bundle, node)
        repeated = {slot for group, slots in current.items() if last.get(group) == slots for slot in slots}
        last.update(current)
        nodes.append(node._replace(children=tuple(s for s in node.children if _sorted(s) not in repeated)))
    return tuple(nodes)


def merged(bundle: Bundle, mr: MR) -> MR:
    """The MR with neighbouring acts that `merges` made one, where they share a setting and repeat no slot."""
    nodes: list[Node] = []
    for node in mr:
        if node.kind == "relation":
            runs = [node.children] if _lists(bundle, node) else [(child,) for child in node.children]
            nodes.append(node._replace(children=tuple(child for run in runs for child in merged(bundle, run))))
        elif nodes and _can_merge(bundle, nodes[-1], node):
            added = tuple(slot for slot in node.children if _sorted(slot) not in map(_sorted, nodes[-1].children))
            nodes[-1] = node._replace(children=nodes[-1].children + added)
        else:
            nodes.append(node)
    return tuple(nodes)


def _lists(bundle: Bundle, relation: Node) -> bool:
    return bundle.relations[relation.name].join in ("", *bundle.words.additives)


def _can_merge(bundle: Bundle, first: Node, second: Node) -> bool:
    if first.kind != "act" or first.name != second.name or not bundle.acts[first.name].merges:
        return False
    frames = [{_sorted(node) for node in act.children if bundle.slots[node.name].frame} for act in (first, second)]
    slots = [bundle.slots[node.name] for node in {*map(_sorted, first.children + second.children)}]
    own = [slot.name for slot in slots if not slot.silent]
    return frames[0] == frames[1] and len(set(own)) == len(own) and not any(slot.negated for slot in slots)


def _shared(bundle: Bundle, act: Node) -> dict[str, set[Node]]:
    groups: dict[str, set[Node]] = {}
    for node in act.children:
        if (slot := bundle.slots[node.name]).shared:
            groups.setdefault(slot.frame or slot.name, set()).add(_sorted(node))
    return groups


def _sorted(node: Node) -> Node:
    return node._replace(children=tuple(sorted(node.children, key=lambda child: child.name)))


def split_verbatim(bundle: Bundle, mr: MR) -> list[tuple[MR, list[str]]]:
    """The MR without its verbatim texts, cut after each act that had some: each stretch, with its texts."""
    if all(slot.form != "verbatim" for slot in bundle.slots.values()):
        return [(mr, [])]
    stretches: list[tuple[MR, list[str]]] = []
    for node in mr:
        # A relation gives way if a text must stand inside it.
        inside = any(_without_verbatim(bundle, (act,), None)[1] for act in acts_of((node,))[:-1])
        for nodes, texts in (
            split_verbatim(bundle, node.children) if inside else [_without_verbatim(bundle, (node,), None)]
        ):
            joined = stretches.pop()[0] if stretches and not stretches[-1][1] else ()
            stretches.append((joined + nodes, list(dict.fromkeys(texts))))
    return stretches


def _without_verbatim(bundle: Bundle, nodes: MR, parent: Slot | None) -> tuple[MR, list[str]]:
    """An act that held nothing else, and has no template, goes too."""
    kept, texts = [], []
    for node in nodes:
        slot = bundle.child(parent, node.name) if node.kind == "slot" else None
        if slot and slot.form == "verbatim" and not slot.silent and not special_of(node):
            texts += comparable(node)
            continue
        children, inner = _without_verbatim(bundle, node.children, slot)
        texts += inner
        if children or not node.children or (node.kind == "act" and bundle.acts[node.name].says):
            kept.append(node._replace(children=children))
    return tuple(kept), texts
