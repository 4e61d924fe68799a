"""Whole sentences as templates, for a slot whose value chooses the words: "Alarm set for ...", "I deleted ..."."""

from collections import defaultdict
from typing import NamedTuple

from .alignment import Piece, Sentence, is_question, lowered
from .cues import SlotWords
from .sentences import is_reusable, typical
from .statements import escaped, literal, printed, say
from .structure import Slots
from .wording import Wording


class Decided(NamedTuple):
    act: str
    line: str  # the act's `say`
    slot_lines: dict[str, str]  # by which slots give their bare words in this sentence, and not their predicates


def decided_templates(
    pieces: list[Piece], slots: Slots, words: dict[str, SlotWords], wording: Wording
) -> list[Decided]:
    """Returns one for each act, deciding value and set of slots that a text shows, those with the most slots first."""
    groups: dict[tuple[str, str, str, tuple[str, ...]], list[Sentence]] = defaultdict(list)
    for piece in pieces:
        deciders = [node for node in piece.act.children if slots[node.name].mode == "deciding"]
        tops = tuple(sorted({leaf.top for leaf in piece.leaves if slots[leaf.top].mode != "deciding"}))
        is_complete = all(leaf.top not in tops for leaf in piece.unsaid)
        if len(deciders) == len(piece.sentences) == 1 and is_complete and isinstance(deciders[0].value, str):
            sentence, own = piece.sentences[0], wording.keys(cue for top in tops for cue in words[top].cues)
            has_verb = is_question(sentence) or any(u.slot == deciders[0].name or u.has("auxiliary") for u in sentence)
            is_whole = {unit.slot for unit in sentence} >= set(tops) and _delexicalized(sentence, slots)
            if has_verb and is_whole and slots[deciders[0].name].is_printable and is_reusable(sentence, own, "opinion"):
                groups[piece.act.name, deciders[0].name, deciders[0].value, tops].append(sentence)
    templates: dict[tuple[str, ...], Decided] = {}
    for (act, name, value, tops), found in sorted(groups.items(), key=lambda group: -len(group[0][3])):
        sentence, is_cued = (
            typical(found),
            any(p.slot == name and p.value == value for piece in pieces for p in piece.leaves),
        )
        cue = [unit for unit in sentence if unit.slot == name][:1]
        when = [f"{name} = {literal(value)}", *tops]
        if is_cued and not cue:
            when[0] = f"not {name}"  # the act before it has said the value, so this one never sees it
        here = [f"act = {literal(act)}", *when]
        lines = {top: say(slots[top].template, *here) for top in tops if slots[top].parts}
        lines |= {name: say(escaped(lowered(cue)), *here)} if cue else {}
        if sentence:
            templates.setdefault((act, *when), Decided(act, say(_delexicalized(sentence, slots), *when), lines))
    return list(templates.values())


def _delexicalized(sentence: Sentence, slots: Slots) -> str:
    """Returns the sentence with a variable for each slot, or "" if a slot's mentions lie apart or can't be replaced."""
    template, at = "", 0
    while at < len(sentence):
        unit, last = sentence[at], at
        if unit.leaves:
            slot, last = slots[unit.slot], max(index for index, other in enumerate(sentence) if other.slot == unit.slot)
            is_split = any(other.has("value", "content") and other.slot != unit.slot for other in sentence[at:last])
            is_owner = any(other.has("possessive") for other in sentence[last + 1 : last + 2])
            if is_split or is_owner or slot.type == "bool" or not slot.is_printable:
                return ""
            template += unit.gap + printed(slot.name if slot.mode == "deciding" else f"{slot.name}.value")
        else:
            template += unit.gap + escaped(unit.text)
        at = last + 1
    return template.strip()
