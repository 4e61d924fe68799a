"""Answers each case, and records what was done."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from time import perf_counter

from ..dsl.diagnostics import NlgcError
from ..dsl.mr import write_mr
from ..runtime.answers import Answer, SourceName
from ..runtime.assembly import Runtime
from ..runtime.backends.protocol import Backend
from ..runtime.ordering import WINDOW, in_order
from ..runtime.requests import Request
from .cases import Case
from .records import GIVEN, Record


def answered(
    runtime: Runtime, cases: Sequence[Case], seed: int, via: SourceName | None, gated: bool, batched: bool
) -> Iterator[Record | NlgcError]:
    """Yields a result for each case, in order. Without `gated`, every candidate is sampled to its end.

    With `batched`, several MRs share the model, which is quicker in all and slower for each.
    """
    running: dict[Request, tuple[int, float]] = {}  # the place of its case, and when it began
    seconds: dict[int, float] = {}

    def begun(place: int, case: Case) -> Request | NlgcError:
        start = perf_counter()
        try:
            request = runtime.request(write_mr(case.mr), case.query, seed, via)
        except NlgcError as error:
            return error
        running[request] = place, start
        return request

    def loaded() -> Backend:
        """Returns the backend, and restarts the clocks: loading is no part of an answer's latency."""
        backend = runtime.backend
        runtime.judge.load()
        running.update({request: (place, perf_counter()) for request, (place, _) in running.items()})
        return backend

    def ended(request: Request, answer: Answer) -> None:
        place, start = running.pop(request)
        seconds[place] = perf_counter() - start

    pipeline = runtime.pipeline_with(replace(runtime.llm, backend=loaded, gated=gated), ended)
    results = in_order(pipeline, map(begun, range(len(cases)), cases), WINDOW if batched else 1)
    for place, (case, result) in enumerate(zip(cases, results, strict=True)):
        yield result if isinstance(result, NlgcError) else _record(case, result, seconds.pop(place))


def _record(case: Case, answer: Answer, seconds: float) -> Record:
    draws = sorted((draw, place) for place, candidate in enumerate(answer.candidates) for draw in candidate.draws)
    known = write_mr(case.mr), answer.text, answer.source, case.query, case.references, case.line, seconds
    return Record(*known, answer.basis, answer.decided_by, list(answer.candidates), [place for _, place in draws])


def given_records(texts: Sequence[Case], references: Sequence[Case]) -> list[Record]:
    """Returns a record for each of another system's texts, with the references that its MR has."""
    known: dict[str, list[str]] = {}
    for case in references:
        known.setdefault(write_mr(case.mr), []).extend(case.references)
    return [
        Record(mr, "".join(case.references), GIVEN, case.query, known.get(mr, []), case.line, basis="ungated")
        for case in texts
        if (mr := write_mr(case.mr))
    ]
