"""Whole sentences as templates, for a slot whose value chooses the words: "Alarm set for ...", "I deleted ..."."""

from collections import defaultdict

from ...compiler.spec.bundle import Act, Condition, Say
from .alignment import Piece, Sentence, lowered
from .roles import is_printable
from .sentences import as_template, stands_alone, strays, typical
from .slots import parts_of
from .study import Study, say, value_is


def decided_templates(study: Study, act: Act, pieces: list[Piece]) -> list[Say]:
    """One for each deciding value and set of slots that a text shows, those with the most slots first."""
    groups: dict[tuple[str, str, tuple[str, ...]], list[tuple[Piece, Sentence]]] = defaultdict(list)
    for piece in pieces:
        deciders = [leaf for leaf in piece.leaves if leaf.slot in study.deciding]
        spoken = [leaf for leaf in piece.leaves if leaf not in deciders and not study.slots[leaf.slot].silent]
        tops = tuple(sorted({leaf.top for leaf in spoken}))
        usable = all(leaf.mentions for leaf in spoken) and all(is_printable(leaf.top) for leaf in piece.leaves)
        if len(deciders) == 1 and len(piece.sentences) == 1 and usable and _is_reusable(study, piece, tops):
            groups[deciders[0].slot, str(deciders[0].value), tops].append((piece, piece.sentences[0]))
    says = []
    for (slot, value, tops), found in sorted(groups.items(), key=lambda group: -len(group[0][2])):
        listed, best = study.slots[slot].values.get(value), typical(study, found)
        cue = best and next((unit for unit in best[1] if unit.slot == slot), None)
        if best and listed and not cue and not listed.silent and study.slots[slot].shared:
            # The act before it has said the value, so this one never sees it.
            says.append(say(_delexicalized(study, *best), Condition(name=slot, negated=True), *tops))
        elif best and listed and (cue or listed.silent):
            says.append(say(_delexicalized(study, *best), value_is(value, slot), *tops))
            # Within this sentence, the slots give their bare words in place of their predicates.
            here = value_is(act.name, "act")
            listed.says += [say(as_template(lowered([cue])), here, *tops)] if cue else []
            for nested in [study.slots[top] for top in tops if study.slots[top].children]:
                nested.says.insert(0, say(parts_of(nested), here, value_is(value, slot), *tops))
    return list({repr(say.when): say for say in says}.values())


def _is_reusable(study: Study, piece: Piece, slots: tuple[str, ...]) -> bool:
    sentence = piece.sentences[0]
    has_verb = any(unit.slot in study.deciding or unit.key in study.wording.auxiliaries for unit in sentence)
    sound = stands_alone(study, sentence) and not strays(study, piece, sentence, slots)
    return sound and (has_verb or sentence[-1].key == "?") and bool(_delexicalized(study, piece, sentence))


def _delexicalized(study: Study, piece: Piece, sentence: Sentence) -> str:
    """The sentence with a variable for each slot; nothing if a slot's mentions lie apart, or one is a yes or no."""
    parts, position, done = [], sentence[0].start, set()
    for at, unit in enumerate(sentence):
        if unit.leaves and unit.slot not in done:
            last = max(index for index, other in enumerate(sentence) if other.slot == unit.slot)
            between = [other for other in sentence[at:last] if other.slot != unit.slot]
            if (
                any(o.leaves or study.wording.is_content(o.key) for o in between)
                or study.slots[unit.slot].type == "bool"
            ):
                return ""
            if last + 1 < len(sentence) and sentence[last + 1].key == "'s":
                return ""
            variable = unit.slot if unit.slot in study.deciding else f"{unit.slot}.value"
            parts += [as_template(piece.text[position : unit.start]), f"{{{{ {variable} }}}}"]
            position = sentence[last].end
            done.add(unit.slot)
    missing = {leaf.top for leaf in piece.leaves if leaf.mentions} - done - study.deciding
    return "" if missing else "".join(parts) + as_template(piece.text[position : sentence[-1].end])
