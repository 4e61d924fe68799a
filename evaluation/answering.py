"""Asks a generator for each case's answer, and records what it did."""

from collections.abc import Iterator, Sequence
from time import perf_counter

from ..dsl.diagnostics import NlgcError
from ..dsl.mr import write_mr
from ..runtime.answers import Answer, Job, Source
from ..runtime.candidates import Attempt
from ..runtime.generator import Generator
from ..runtime.overgeneration import Search, overgenerate
from .cases import Case
from .records import GIVEN, LIKELIHOOD, Record


class Answering:
    """Yields a record for each case, in order. Without `gated`, every candidate is sampled to its end.

    With `batched`, several MRs share the model, which is quicker in all and slower for each.
    """

    def __init__(
        self,
        generator: Generator,
        cases: Sequence[Case],
        seed: int = 0,
        via: Source | None = None,
        gated: bool = True,
        batched: bool = True,
    ) -> None:
        self.generator, self.cases = generator, cases
        self.seed, self.gated, self.batched = seed, gated, batched
        self.via: Source | None = via
        self._unasked = iter(range(len(cases)))
        self._running: dict[Job, tuple[int, float]] = {}
        self._samples: dict[Job, list[Attempt]] = {}
        self._done: dict[int, Record | None] = {}
        self.refused: list[tuple[Case, NlgcError]] = []  # such as an MR with too long a query; these have no record
        self._yielded = 0

    def __iter__(self) -> Iterator[Record]:
        for index in self._unasked:
            if job := self._start(index):
                for _ in self._ask_llm(job):
                    yield from self._ready()
            yield from self._ready()

    def _ready(self) -> Iterator[Record]:
        while self._yielded in self._done:
            self._yielded += 1
            if record := self._done.pop(self._yielded - 1):
                yield record

    def _start(self, index: int) -> Job | None:
        """The job, if only the LLM can answer it."""
        case, start = self.cases[index], perf_counter()
        try:
            job = self.generator.start(write_mr(case.mr), case.query, self.seed, self.via)
        except NlgcError as error:
            return self._refuse(index, error)
        self._running[job] = index, start
        if job.answer is None:
            return job
        self._finish(job, job.answer)
        return None

    def _ask_llm(self, first: Job) -> Iterator[None]:
        generator, waiting = self.generator, [first]
        # Loading is no part of an answer's latency.
        backend, _, _ = generator.backend, generator.judge.act_classifier, generator.judge.acceptability_classifier
        self._running[first] = self._running[first][0], perf_counter()

        def pull() -> Job | None:
            if waiting:
                return waiting.pop()
            return next(filter(None, map(self._start, self._unasked)), None) if self.batched else None

        if self.gated:
            for job in generator.ask_llm(pull, self._note):
                try:
                    self._finish(job, job.answer or generator.template_answer(job))
                except NlgcError as error:
                    self._refuse(self._running.pop(job)[0], error)
                yield
            return
        prompter, settings = generator.domain.prompter, generator.bundle.generate
        for search in overgenerate(pull, backend, prompter, generator.scorers, settings, False, self._note):
            for job in search.jobs:
                candidates, _ = search.pool.ranked(job, generator.bundle.ranker)
                yield self._finish(job, Answer(candidates[0].text, "llm", candidates=tuple(candidates)))

    def _refuse(self, index: int, error: NlgcError) -> None:
        self.refused.append((self.cases[index], error))
        self._done[index] = None

    def _note(self, search: Search) -> None:
        self._samples |= dict.fromkeys(search.jobs, search.samples)

    def _finish(self, job: Job, answer: Answer) -> None:
        index, start = self._running.pop(job)
        case, seconds, samples = self.cases[index], perf_counter() - start, self._samples.pop(job, [])
        places = {candidate.pattern: place for place, candidate in enumerate(answer.candidates)}
        samples = [sample for sample in samples if sample.pattern in places]
        for sample in samples:
            if sample.scored.likelihood is not None:
                answer.candidates[places[sample.pattern]].scores[LIKELIHOOD] = sample.scored.likelihood
        self._done[index] = Record(
            write_mr(case.mr),
            answer.text,
            answer.source,
            case.query,
            case.references,
            case.line,
            seconds,
            answer.basis,
            answer.decided_by,
            list(answer.candidates),
            [places[sample.pattern] for sample in samples],
        )


def given_records(texts: Sequence[Case], references: Sequence[Case]) -> list[Record]:
    """Another system's texts, each with the references that its MR has."""
    known: dict[str, list[str]] = {}
    for case in references:
        known.setdefault(write_mr(case.mr), []).extend(case.references)
    return [
        Record(mr, "".join(case.references), GIVEN, case.query, known.get(mr, []), case.line, basis="ungated")
        for case in texts
        if (mr := write_mr(case.mr))
    ]
