"""Prometheus metrics. Every label comes from a spec or from a fixed list, never from a request."""

from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from ...compiler.verdicts import Verdict
from ...dsl.diagnostics import NlgcError
from ..answers import Answer, Turn
from ..generator import Generator
from ..service.events import Events

_BUCKETS = (0.0001, 0.00025, 0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)


class Metrics(Events):
    def __init__(self, log_values: bool = False) -> None:
        super().__init__(log_values)
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"nlgc_{name}", meaning, labels, registry=registry)

        answers = counter("answers", "Answers, by their source.", "spec", "source")
        seconds = Histogram(
            "nlgc_answer_seconds", "Time to an answer.", ("spec", "source"), registry=registry, buckets=_BUCKETS
        )
        self._of_source = cache(lambda *labels: (answers.labels(*labels), seconds.labels(*labels)))
        self._fallbacks = counter("fallbacks", "Templates that stood in for the model.", "spec", "reason")
        self._checks = counter("failed_checks", "Texts that failed a check.", "spec", "origin", "kind")
        self._failures = counter("failures", "Failures of a model or of nlgc.", "spec", "code")
        self._reloads = counter("reloads", "Reloads of a changed spec.", "spec", "outcome")
        self.errors = counter("http_errors", "Replies with a status of 400 or more.", "status")
        self.rasa_misses = counter("rasa_misses", "Rasa responses that could not be turned into an MR.", "code")
        self.jobs = Gauge(
            "nlgc_model_jobs", "Jobs that wait for a spec's model or run on it.", ("spec",), registry=registry
        )

    def answered(self, generator: Generator, turn: Turn, answer: Answer, seconds: float) -> None:
        super().answered(generator, turn, answer, seconds)
        spec = generator.name
        count, latency = self._of_source(spec, answer.source)
        count.inc()
        latency.observe(seconds)
        if answer.source == "template" and (answer.decided_by or answer.candidates):
            self._fallbacks.labels(spec, answer.decided_by or "checks").inc()

    def generated(self, spec: str, answer: Answer) -> None:
        for candidate in answer.candidates:
            self._count_problems(spec, "candidate", candidate.verdict)

    def verified(self, spec: str, verdict: Verdict) -> None:
        self._count_problems(spec, "verify", verdict)

    def failed(self, spec: str, error: Exception) -> None:
        super().failed(spec, error)
        self._failures.labels(spec, error.diagnostics[0].code if isinstance(error, NlgcError) else "internal").inc()

    def reloaded(self, spec: str, error: Exception | None) -> None:
        super().reloaded(spec, error)
        self._reloads.labels(spec, "failed" if error else "done").inc()

    def _count_problems(self, spec: str, origin: str, verdict: Verdict) -> None:
        for kind in {problem.kind for problem in verdict.problems}:
            self._checks.labels(spec, origin, kind).inc()
