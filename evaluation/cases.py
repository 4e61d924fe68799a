"""The MRs of a data file, each with all its references; and examples drawn from a corpus."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest
from pathlib import Path
from random import Random

from ..compiler.domain import Domain
from ..compiler.spec.bundle import Bundle, Example
from ..dsl.diagnostics import Diagnostic, NlgcError, Span, fault
from ..dsl.mr import MR, acts_of, write_mr
from ..runtime.datafiles import read_rows

MAX_ROWS = 1_000_000


@dataclass(slots=True)
class Case:
    mr: MR
    query: str | None = None
    references: list[str] = field(default_factory=list)
    line: int = 0


def read_cases(domain: Domain, path: Path, faults: list[Diagnostic]) -> Iterator[Case]:
    """Yields a case for each row. A bad row is added to `faults`."""
    for count, row in enumerate(read_rows(path, domain.bundle)):
        if count == MAX_ROWS:
            raise fault(
                "too-large", f"a file to evaluate or train on can have at most {MAX_ROWS:,} rows", Span(str(path))
            )
        try:
            yield Case(domain.read(row.given_mr()), row.query, [row.text] if row.text is not None else [], row.line)
        except NlgcError as error:
            faults.append(error.at(str(path), row.line))


def grouped(cases: Iterable[Case]) -> list[Case]:
    """Returns one case for each MR and query, with the references of all its rows."""
    groups: dict[tuple[str, str | None], Case] = {}
    for case in cases:
        group = groups.setdefault((write_mr(case.mr), case.query), replace(case, references=[]))
        group.references += filter(None, case.references)
    return list(groups.values())


def read_corpus(domain: Domain, path: Path, faults: list[Diagnostic]) -> list[Case]:
    """Returns the cases that have a reference to learn from."""
    if corpus := [case for case in grouped(read_cases(domain, path, faults)) if case.references]:
        return corpus
    raise fault("no-examples", "no row has both a valid MR and a text", Span(str(path)))


def act_label(mr: MR) -> str:
    return " + ".join(sorted({act.name for act in acts_of(mr)}))


def _shuffled_by_act(cases: Sequence[Case], seed: int) -> list[list[Case]]:
    acts: dict[str, list[Case]] = {}
    for case in Random(seed).sample(cases, len(cases)):
        acts.setdefault(act_label(case.mr), []).append(case)
    return [acts[label] for label in sorted(acts)]


def chosen(cases: Sequence[Case], limit: int | None, per_act: int | None, seed: int = 0) -> list[Case]:
    """Returns a seeded draw, in the file's order. With both sizes, the acts take turns until `limit` is reached."""
    if per_act is None:
        drawn = Random(seed).sample(cases, len(cases))
    else:
        turns = zip_longest(*(group[:per_act] for group in _shuffled_by_act(cases, seed)))
        drawn = [case for case in chain.from_iterable(turns) if case]
    kept = set(map(id, drawn[:limit]))  # lines give no order, since the rows of a JSON array can share one
    return [case for case in cases if id(case) in kept]


def with_examples(bundle: Bundle, corpus: Sequence[Case], per_act: int | None, seed: int = 0) -> Bundle:
    """Returns the bundle with its examples drawn from `corpus`: one reference each of `per_act` MRs an act."""
    examples = [
        Example(mr=write_mr(case.mr), text=text, query=case.query)
        for case in chosen(corpus, None, per_act, seed)
        for text in case.references[: 1 if per_act else None]
    ]
    return bundle.model_copy(update={"examples": examples})
