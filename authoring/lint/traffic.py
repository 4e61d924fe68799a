"""Tries a spec on real traffic: which MRs it can't take, and how many its phrasebook answers."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ...compiler.spec.bundle import Bundle
from ...dsl.diagnostics import Diagnostic, NlgcError
from ...runtime.assembly import Runtime
from ...runtime.datafiles import read_rows

_MOST_CAUSES = 1_000


class Traffic(NamedTuple):
    rows: int
    refused: int
    covered: int  # answered by the phrasebook
    diagnostics: list[Diagnostic]  # one for each cause, at the first row that has it

    def summary(self) -> str:
        taken = self.rows - self.refused
        share = f" ({self.covered / taken:.0%})" if taken else ""
        return f"takes {taken:,} of {self.rows:,} MRs; its phrasebook answers {self.covered:,} of those{share}"


def try_traffic(bundle: Bundle, spec: Path, file: Path) -> Traffic:
    runtime = Runtime(bundle, spec, cache=False)
    rows = covered = refused = 0
    first: dict[str, Diagnostic] = {}
    counts = Counter[str]()
    for row in read_rows(file, bundle):
        rows += 1
        try:
            request = runtime.request(row.given_mr(), row.query, via="phrasebook")
            covered += runtime.pipeline.answer(request).source == "phrasebook"
        except NlgcError as error:
            refused += 1
            cause = error.at(str(file), row.line)
            if cause.message in first or len(first) < _MOST_CAUSES:
                first.setdefault(cause.message, cause)
                counts[cause.message] += 1
    return Traffic(rows, refused, covered, [_counted(cause, counts[message]) for message, cause in first.items()])


def _counted(cause: Diagnostic, rows: int) -> Diagnostic:
    note = f" (in {rows:,} rows, of which this is the first)" if rows > 1 else ""
    return replace(cause, message=cause.message + note)
