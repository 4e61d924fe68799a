"""TreeNLG's rows, whose references mark the span of each act and slot and hide some values."""

import re
from collections import Counter
from dataclasses import dataclass, field

from ...dsl.diagnostics import fault
from .rows import Row
from .tokenized import unspaced

MAX_TOKENS = 5000

_TREE = re.compile(r"\[__D[GS]_")
_NUMBER = "<number>"
_HIDDEN = re.compile(r"(?<!\[)__ARG_\w+__|<number>|(?<!\S)__[a-z]\w*__\d+_")
_NUMBERS = re.compile(r"-?\d+(?:\.\d+)?s?|teens")
_UNSUPPORTED_OPENING = re.compile(r"(?:yes|no) ?[,.!]? (?=\[__)", re.IGNORECASE)


@dataclass
class _Span:
    """The words directly inside one slot's brackets, as positions among the tokens."""

    label: str
    positions: list[int] = field(default_factory=list)
    value: str = ""


@dataclass
class _Act:
    label: str
    spans: list[_Span] = field(default_factory=list)

    def values(self, label: str) -> list[str]:
        return [span.value for span in self.spans if span.label == label and span.value]


def is_treenlg_row(line: str) -> bool:
    return bool(_TREE.search(line)) and ("\t" in line.strip() or "__sep__" in line)


def treenlg_row(number: int, line: str) -> Row:
    """Reads `id, query, MR, reference`, or `id, query __sep__ MR, reference[, MR with real values]`."""
    cells = [_unquoted(cell.strip()) for cell in line.split("\t")]
    cells = [part.strip() for cell in cells for part in cell.split("__sep__", 1)]
    at = next((index for index, cell in enumerate(cells) if _TREE.match(cell)), None)
    if at is None:
        raise fault("data-row", "no cell of this row is an MR", hint="the cells are id, query, MR and reference")
    mr, reference, real = [*cells[at:], "", ""][:3]
    if _TREE.match(real) and "__sep__" in line:
        mr = real
    query = cells[at - 1] if at else ""
    extra: dict[str, str | bool] = {"id": cells[0]} if at > 1 else {}
    text = None
    if reference and (structured := _restored(_without_opening(reference), mr)):
        extra["structured"] = structured
        text = unspaced(" ".join(token for token in structured.split() if token != "]" and token[:3] != "[__"))
    elif reference:
        extra["unrestored"] = True
    return Row(number, mr, query or None, text or None, None, extra)


def _unquoted(cell: str) -> str:
    """A spreadsheet quotes cells when it saves; the corpora themselves never do."""
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*+"', cell) else cell


def _without_opening(reference: str) -> str:
    """Drops a Yes or No that lies outside every act, and so says what the MR doesn't."""
    if not (opening := _UNSUPPORTED_OPENING.match(reference)):
        return reference
    return re.sub(r"^((?:\[__\w+ +)++)(\w)", lambda match: match[1] + match[2].upper(), reference[opening.end() :])


def _restored(reference: str, mr: str) -> str | None:
    tokens, mr_tokens = reference.split(), mr.split()
    if max(len(tokens), len(mr_tokens)) > MAX_TOKENS:
        raise fault("data-limit", f"this row's MR or reference has more than {MAX_TOKENS:,} tokens")
    if _HIDDEN.search(reference):
        meant = _acts(mr_tokens)
        for said, source in _paired(_acts(tokens), meant):
            seen: Counter[str] = Counter()
            for span in said.spans:
                if _HIDDEN.search(span.value) and (value := _value(span.label, seen[span.label], source, meant)):
                    _fill(tokens, span, value)
                seen[span.label] += 1
    restored = " ".join(filter(None, tokens))
    return None if _HIDDEN.search(restored) else restored


def _acts(tokens: list[str]) -> list[_Act]:
    """Each act with its slots. A slot is labelled with its parent, since a date and a place share slot names."""
    acts = [_Act("")]
    stack = [(acts[0], _Span(""))]
    for position, token in enumerate(tokens):
        act, span = stack[-1]
        if token.startswith("[__ARG_"):
            act.spans.append(_Span(f"{span.label.rpartition('/')[2]}/{token[1:]}"))
            stack.append((act, act.spans[-1]))
        elif token.startswith("[__DG_"):
            acts.append(_Act(token))
            stack.append((acts[-1], _Span("")))
        elif token.startswith("[__"):
            stack.append((act, _Span("")))
        elif token != "]":
            span.positions.append(position)
            span.value = f"{span.value} {token}".lstrip()
        elif len(stack) > 1:
            stack.pop()
    return [act for act in acts if act.spans]


def _paired(said: list[_Act], meant: list[_Act]) -> list[tuple[_Act, _Act | None]]:
    """Finds the MR's act for each of the reference's, which may come in another order."""
    options = sorted(
        (-_likeness(one, other), abs(here - there), here, there)
        for here, one in enumerate(said)
        for there, other in enumerate(meant)
        if one.label == other.label
    )
    chosen: dict[int, int] = {}
    taken: set[int] = set()
    for *_, here, there in options:
        if here not in chosen and there not in taken:
            chosen[here] = there
            taken.add(there)
    return [(act, meant[chosen[here]] if here in chosen else None) for here, act in enumerate(said)]


def _likeness(said: _Act, meant: _Act) -> int:
    score = 0
    for span in said.spans:
        if span.value and not (values := meant.values(span.label)):
            score -= 2 if _HIDDEN.search(span.value) else 0
        elif span.value:
            words = _words(_HIDDEN.sub("", span.value))
            score += 1 + 2 * any(words and (words <= _words(value) or _words(value) <= words) for value in values)
    return score


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def _value(label: str, occurrence: int, source: _Act | None, meant: list[_Act]) -> str | None:
    """The value in the paired act or, for a slot that it lacks, the one that the whole MR agrees on."""
    values = source.values(label) if source else []
    if len(set(values)) > 1:
        return values[occurrence] if occurrence < len(values) else None
    name = label.rpartition("/")[2]
    agreed = set(values) or {span.value for act in meant for span in act.spans if span.label.endswith(name)}
    return agreed.pop() if len(agreed) == 1 else None


def _fill(tokens: list[str], span: _Span, value: str) -> None:
    numbers = _NUMBERS.findall(value)
    fits = len(numbers) == span.value.count(_NUMBER)
    for position in span.positions:
        if tokens[position] == span.label.rpartition("/")[2]:
            tokens[position] = _after(tokens[max(0, span.positions[0] - 2)], value)
        elif tokens[position] == _NUMBER and fits:
            tokens[position] = numbers.pop(0)


def _after(previous: str, value: str) -> str:
    """The value, less a first word that the reference has just said, as in "between [between 3 and 8]"."""
    first, _, rest = value.partition(" ")
    return rest if rest and first.isalpha() and first == previous else value
