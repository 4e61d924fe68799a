"""TreeNLG's rows, whose references mark the span of each act and slot and hide some values."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ...dsl.diagnostics import fault
from .rows import Row
from .tokenized import detokenized
from .words import WORDS, rewritten

MAX_TOKENS = 2000

TREE = re.compile(r"\[__D[GS]_")
_NUMBER = "<number>"
_HIDDEN = re.compile(r"(?<!\[)__ARG_\w+__|<number>|(?<!\S)__[a-z]\w*__\d+_")
_NUMBERS, _CUT_WORD, _SPLIT_ORDINAL, _OPENING = (
    re.compile(WORDS["treenlg"][name]) for name in ("number", "cut_word", "split_ordinal", "opening")
)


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


def treenlg_row(number: int, cells: list[str]) -> Row:
    """Reads `id, query, MR, reference`, or `id, query __sep__ MR, reference[, MR with real values]`."""
    parts = [part.strip() for cell in cells for part in cell.split("__sep__", 1)]
    at = next((index for index, part in enumerate(parts) if TREE.match(part)), None)
    if at is None:
        raise fault("data-row", "no cell of this row is an MR", hint="the cells are id, query, MR and reference")
    mr, reference, real = [*parts[at:], "", ""][:3]
    if TREE.match(real) and len(parts) > len(cells):
        mr = real
    row = Row(number, mr, parts[at - 1] or None if at else None, extra={"id": parts[0]} if at > 1 else {})
    return with_reference(row, mr, reference) if reference else row


def with_reference(row: Row, mr: str, reference: str) -> Row:
    """Gives the row the plain text of a structured reference, or marks it `unrestored`."""
    if max(len(reference.split()), len(mr.split())) > MAX_TOKENS:
        raise fault("data-limit", f"this row's MR or reference has more than {MAX_TOKENS:,} tokens")
    if opening := _OPENING.match(reference):
        reference = re.sub(r"^((?:\[__\w+ +)++)(\w)", lambda m: m[1] + m[2].upper(), reference[opening.end() :])
    if (structured := _restored(reference, mr)) is None:
        return row._replace(text=None, extra={**row.extra, "unrestored": True})
    text = detokenized(" ".join(_unbracketed(structured.split())))
    return row._replace(text=text or None, extra={**row.extra, "structured": structured})


def _unbracketed(tokens: Iterable[str]) -> Iterator[str]:
    return (token for token in tokens if token != "]" and not token.startswith("[__"))


def _restored(reference: str, mr: str) -> str | None:
    tokens = reference.split()
    if _HIDDEN.search(reference):
        if _CUT_WORD.search(reference):
            return None
        meant = _acts(mr.split())
        for said, source in _paired(_acts(tokens), meant):
            seen: Counter[str] = Counter()
            for span in said.spans:
                if _HIDDEN.search(span.value) and (value := _value(span.label, seen[span.label], source, meant)):
                    _fill(tokens, span, value)
                seen[span.label] += 1
    restored = _SPLIT_ORDINAL.sub(r"\1\3\2", " ".join(tokens))
    return None if _HIDDEN.search(restored) else restored


def _acts(tokens: list[str]) -> list[_Act]:
    """Returns each act with its slots, labelled with their parents, since a date and a place share slot names."""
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
    for *_, here, there in options:
        if here not in chosen and there not in chosen.values():
            chosen[here] = there
    return [(act, meant[chosen[here]] if here in chosen else None) for here, act in enumerate(said)]


def _likeness(said: _Act, meant: _Act) -> int:
    score = 0
    for span in said.spans:
        values = meant.values(span.label)
        if span.value and not values:
            score -= 2 if _HIDDEN.search(span.value) else 0
        elif span.value:
            words = _words(_HIDDEN.sub("", span.value))
            score += 1 + 2 * any(words and (words <= _words(value) or _words(value) <= words) for value in values)
    return score


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def _value(label: str, occurrence: int, source: _Act | None, meant: list[_Act]) -> str | None:
    """Returns the value in the paired act or, for a slot that it lacks, the one that the whole MR agrees on."""
    values = source.values(label) if source else []
    if len(set(values)) > 1:
        return values[occurrence] if occurrence < len(values) else None
    name = label.rpartition("/")[2]
    agreed = set(values) or {span.value for act in meant for span in act.spans if span.label.endswith(name)}
    return agreed.pop() if len(agreed) == 1 else None


def _fill(tokens: list[str], span: _Span, value: str) -> None:
    """Leaves hidden what the MR doesn't settle: a wrong count of numbers, or the words for a value like `a_b`."""
    numbers = _NUMBERS.findall(value)
    fits = len(numbers) == span.value.count(_NUMBER)
    name = span.label.rpartition("/")[2]
    for position in span.positions:
        if tokens[position] == name and "_" not in value:
            before = next(_unbracketed(reversed(tokens[:position])), "")
            after = next(_unbracketed(tokens[position + 1 :]), "")
            # The reference may say a word of the value outside its span, too.
            inside = value.removeprefix(f"{before} ").removesuffix(f" {after.rstrip('.,')}")
            tokens[position] = rewritten(WORDS["treenlg"]["spans"], f"{name}|{value}|{after}") or inside
        elif tokens[position] == _NUMBER and fits:
            tokens[position] = numbers.pop(0)
