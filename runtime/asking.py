"""The LLM as a source: its best candidate that passes and that no reviewer has rejected."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from ..compiler.checks import Problem, Verdict
from ..dsl.diagnostics import NlgcError
from .answers import Answer, Candidate, Job
from .candidates import order_candidates
from .overgeneration import Search, overgenerate

if TYPE_CHECKING:
    from .generator import Generator


def ask_llm(
    generator: "Generator", pull: Callable[[], Job | None], on_sample: Callable[[Search], None] | None
) -> Iterator[Job]:
    def sampled(search: Search) -> None:
        _fail_if_rejected(generator, search)
        if on_sample:
            on_sample(search)

    prompter, settings = generator.domain.prompter, generator.bundle.generate
    for search in overgenerate(pull, generator.backend, prompter, generator.scorers, settings, on_sample=sampled):
        for job in search.jobs:
            candidates, decided_by = _ranked(generator, search, job)
            best = candidates[0]
            if best.verdict.ok and generator.policies.of(job.mr) == "checked":
                job.answer = Answer(best.text, "llm", "checked", tuple(candidates), decided_by)
                generator.cache.put(job, best.pattern)
            else:
                with suppress(NlgcError):  # one MR with a rejected template must not end the batch
                    job.answer = generator.template_answer(job, tuple(candidates))
            yield job


def _fail_if_rejected(generator: "Generator", search: Search) -> None:
    """A rejected text must not count as one that passed, or the sampling would stop at it."""
    attempt, pool = search.samples[-1], search.pool
    text, verdict = attempt.scored.text, attempt.scored.verdict
    if verdict.ok and generator.phrasebook.rejects(pool.mr, text):
        failed = attempt._replace(scored=attempt.scored._replace(verdict=_rejected(verdict, text)))
        pool.attempts[text] = search.samples[-1] = failed


def _ranked(generator: "Generator", search: Search, job: Job) -> tuple[list[Candidate], str]:
    candidates, decided_by = search.pool.ranked(job, generator.bundle.ranker)
    rejected = [c for c in candidates if c.verdict.ok and generator.phrasebook.rejects(job.mr, c.text)]
    for candidate in rejected:
        candidate.verdict = _rejected(candidate.verdict, candidate.text)
    return order_candidates(candidates, generator.bundle.ranker) if rejected else (candidates, decided_by)


def _rejected(verdict: Verdict, text: str) -> Verdict:
    return verdict._replace(problems=[Problem("banned", "a reviewer rejected this text", (0, len(text)))])
