"""One `nlgc eval`: answers MRs, or reads a saved run or another system's texts, and reports on each setting."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any

from ..compiler.compile import parse_ranker
from ..compiler.domain import Domain
from ..compiler.spec.bundle import Bundle, Ranker
from ..dsl.diagnostics import Diagnostic, NlgcError, Span, fault
from ..runtime.answers import SourceName
from ..runtime.assembly import Runtime
from ..runtime.backends.protocol import Backend
from ..runtime.ranking import scorers_of
from ..runtime.settings import configured
from ..runtime.specs import load_bundle
from .act_judge import ActJudge
from .answering import answered, given_records
from .cases import Case, chosen, grouped, read_cases, read_corpus, with_examples
from .correlations import correlations
from .grades import Grader
from .metrics import Metric, reconstruction
from .records import Record
from .report import Report, report_of
from .reranking import CHEAP_SCORERS, add_scores, refreshed, reranked
from .runs import Run, is_run, write_run

MAX_SETTINGS = 1_000
PAPER_CANDIDATES = 10


@dataclass
class Plan:
    """Each option of `nlgc eval` that decides what is measured. Every mix of the four sweeps is tried."""

    input: Path | None = None  # MRs and references, a saved run, or a folder of saved runs
    texts: Path | None = None
    limit: int | None = None
    per_act: int | None = None
    seed: int = 0
    via: SourceName | None = None
    gated: bool | None = None  # None: as in the saved run, or else gated
    batched: bool = True
    styles: Sequence[str] = ()
    shots: Sequence[int] = ()
    models: Sequence[str] = ()
    rankers: Sequence[str] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    examples: Path | None = None
    examples_per_act: int = 10
    judge_from: Path | None = None
    judge_model: str | None = None
    reconstructor: Path | None = None  # a student's folder; the spec's own, if it has one
    correlations: bool = False
    save: Path | None = None
    against: Path | None = None
    metrics: Sequence[Metric] = ()


def evaluate(spec: str | Path, input: str | Path | None = None, **plan: Any) -> list[Report]:
    """Returns a report for each setting. The keywords are the fields of `Plan`. Any bad row raises `NlgcError`."""
    experiment = Experiment(Path(spec), Plan(Path(input) if input else None, **plan))
    reports = list(experiment.reports())
    if experiment.faults:
        raise NlgcError(*experiment.faults)
    return reports


class Experiment:
    def __init__(
        self,
        spec: Path,
        plan: Plan,
        backend: Backend | None = None,
        progress: Callable[[Iterable[Record]], Iterable[Record]] = iter,
    ) -> None:
        self.spec, self.plan, self.backend, self.progress = spec, plan, backend, progress
        self.faults: list[Diagnostic] = []  # the input's bad rows, which are left out
        self.skipped: list[Diagnostic] = []  # those of the examples and the judge's corpus
        self.bundle = configured(load_bundle(spec), **plan.settings)
        if plan.examples:
            corpus = read_corpus(Domain(self.bundle), plan.examples, self.skipped)
            self.bundle = with_examples(self.bundle, corpus, plan.examples_per_act, plan.seed)
        self.runtime = self._runtime(self.bundle)
        self.domain = self.runtime.domain
        self.rankers = [parse_ranker(text) for text in dict.fromkeys(plan.rankers)]
        for name in {name for ranker in self.rankers for name in scorers_of(ranker)} - {"act"}:
            self.runtime.scorers.scorer(name)
        self.against = self._valid(Run(plan.against), []) if plan.against else None
        student = plan.reconstructor or self.runtime.judge.learned.student
        self.metrics = [*plan.metrics, *([reconstruction(self.domain, student)] if student else [])]
        self._judge_corpus = read_corpus(self.domain, plan.judge_from, self.skipped) if plan.judge_from else []
        self._grader: Grader | None = None

    def reports(self) -> Iterator[Report]:
        plan = self.plan
        if plan.texts:
            yield self._given(plan.texts)
        elif plan.input and (plan.input.is_dir() or (plan.input.is_file() and is_run(plan.input))):
            yield from self._saved(plan.input)
        elif plan.input:
            yield from self._generated(self._chosen(grouped(read_cases(self.domain, plan.input, self.faults))))

    def _given(self, path: Path) -> Report:
        texts = list(read_cases(self.domain, path, self.faults))
        for case in texts:
            if not case.references:
                self.faults.append(Diagnostic("bad-row", "a row needs an MR and a text", Span(str(path), case.line)))
        references = list(read_cases(self.domain, self.plan.input, self.faults)) if self.plan.input else []
        records = given_records(self._chosen([case for case in texts if case.references]), references)
        settings = self._identity() | {"texts": path.name}
        return self._report(self._save(records, settings, self.plan.save), settings)

    def _saved(self, path: Path) -> Iterator[Report]:
        plan = self.plan
        if plan.styles or plan.shots or plan.models or plan.via:
            message = "a saved run's candidates are written already, so no style, shots, model or source can be chosen"
            raise fault("bad-setting", message, Span(str(path)), "give a file of MRs as the input")
        runs = [Run(file) for file in sorted(path.glob("*.jsonl")) if is_run(file)] if path.is_dir() else [Run(path)]
        if not runs:
            raise fault("bad-run", "this folder holds no saved run", Span(str(path)))
        several = len(runs) * len(self.rankers or [1]) > 1
        for run in runs:
            records = self._valid(run, self.faults)
            drawn = {case.line for case in self._chosen(self._cases(records))}
            records = [refreshed(self.runtime, record) for at, record in enumerate(records) if at in drawn]
            settings = run.settings | {"judged_with": self._identity()["spec"]}
            gated = bool(run.settings.get("gated", True)) if plan.gated is None else plan.gated
            for ranker in self.rankers or [None if plan.gated is None else self.bundle.ranker]:
                ranked = settings | ({"rank": ranker.name, "gated": gated} if ranker else {})
                again = self._reranked(records, ranker, gated) if ranker else records
                file = self._file(f"{run.path.stem} {ranked.get('rank')}", several)
                if file and file.exists() and file.samefile(run.path):
                    raise fault("cannot-write", "a run can't be saved over the run that it is read from")
                yield self._report(self._save(again, ranked, file), ranked, ranker not in self.rankers[1:])

    def _generated(self, cases: list[Case]) -> Iterator[Report]:
        plan, gated = self.plan, self.plan.gated is not False
        sweeps = [list(dict.fromkeys(sweep)) or [None] for sweep in (plan.models, plan.styles, plan.shots)]
        if len(sweeps[0]) * len(sweeps[1]) * len(sweeps[2]) > MAX_SETTINGS:
            raise fault("too-large", f"a sweep can have at most {MAX_SETTINGS:,} settings")
        # Stored answers would hide what a change to the prompt or the ranker does.
        about_llm = plan.styles or plan.shots or plan.models or plan.rankers or plan.examples or not gated
        via = plan.via or ("llm" if about_llm else None)
        candidates = None if gated or "candidates" in plan.settings else PAPER_CANDIDATES
        first, *others = self.rankers or [self.bundle.ranker]
        base = self.bundle.model_copy(update={"ranker": first})
        runtimes = [
            self._runtime(configured(base, model=model, style=style, shots=shots, candidates=candidates))
            for model, style, shots in product(*sweeps)
        ]
        for runtime in runtimes:
            _ = runtime.domain.prompter  # an unknown style is refused before any model runs
        several, backends = len(runtimes) > 1, {}
        while runtimes:
            runtime = runtimes.pop(0)
            model, prompt = runtime.bundle.generate.model, runtime.bundle.prompt
            if backends.get(model):
                runtime.backend = backends[model]
            backends.clear()  # one model at a time is in memory
            settings = self._settings(runtime.bundle, via, gated)
            refused: list[Diagnostic] = []  # such as an MR with too long a query; these have no record
            answers = self.progress(self._answered(runtime, cases, via, gated, refused))
            answers = answers if gated else (reranked(self.runtime, record, first, False) for record in answers)
            scored = (add_scores(self.runtime, record, CHEAP_SCORERS) for record in answers)
            records = self._save(scored, settings, self._file(f"{model} {prompt.style} {prompt.shots}", several))
            self.faults = list(dict.fromkeys([*self.faults, *refused]))
            if not records:
                raise NlgcError(refused[0])
            backends[model] = vars(runtime).get("backend")
            yield self._report(records, settings)
            for ranker in others:
                yield self._report(self._reranked(records, ranker, gated), settings | {"rank": ranker.name}, False)

    def _answered(
        self, runtime: Runtime, cases: list[Case], via: SourceName | None, gated: bool, refused: list[Diagnostic]
    ) -> Iterator[Record]:
        results = answered(runtime, cases, self.plan.seed, via, gated, self.plan.batched)
        for case, result in zip(cases, results, strict=True):
            if isinstance(result, NlgcError):
                refused.append(result.at(str(self.plan.input), case.line))
            else:
                yield result

    def _runtime(self, bundle: Bundle) -> Runtime:
        return Runtime(bundle, self.spec, self.backend, cache=self.plan.via == "cache")

    def _reranked(self, records: list[Record], ranker: Ranker, gated: bool) -> list[Record]:
        return [reranked(self.runtime, record, ranker, gated) for record in records]

    def _chosen(self, cases: Sequence[Case]) -> list[Case]:
        if not cases:
            raise NlgcError(*self.faults[:5], Diagnostic("no-rows", "there is no valid MR to evaluate"))
        return chosen(cases, self.plan.limit, self.plan.per_act, self.plan.seed)

    def _cases(self, records: Sequence[Record]) -> list[Case]:
        """Returns a case for each record, with its index in `records` as its line."""
        return [Case(self.domain.read(r.mr), r.query, r.references, at) for at, r in enumerate(records)]

    def _valid(self, run: Run, faults: list[Diagnostic]) -> list[Record]:
        """Returns the records that are whole, and whose MR the spec still takes."""
        records = []
        for index in range(len(run)):
            try:
                self.domain.read((record := run[index]).mr)
                records.append(record)
            except NlgcError as error:
                faults.append(error.at(str(run.path), index + 2))
        return records

    def _file(self, label: str, several: bool) -> Path | None:
        if self.plan.save and (several or self.plan.save.is_dir()):
            name = re.sub(r"[^\w.]+", "-", label.replace("*", "x")).strip("-.")
            return self.plan.save / f"{name[-200:]}.jsonl"
        return self.plan.save

    def _save(self, records: Iterable[Record], settings: Mapping[str, Any], file: Path | None) -> list[Record]:
        return write_run(file, self.domain, records, settings) if file else list(records)

    def _report(self, records: list[Record], settings: Mapping[str, Any], new_candidates: bool = True) -> Report:
        plan = self.plan
        if self._grader is None:
            act_judge = ActJudge(self.domain, self._cases(records), self._judge_corpus, plan.judge_model)
            self._grader = Grader(self.runtime.gate, act_judge)
        report = report_of(self._grader, records, settings, self.metrics, self.against)
        if plan.correlations and new_candidates:
            report.correlations = correlations(self.runtime, records)
            report.judges["correlations"] = (
                f"with the rule checks' slot accuracy; encoder {self.bundle.generate.encoder}"
            )
        return report

    def _identity(self) -> dict[str, Any]:
        plan, digest = self.plan, hashlib.sha256(self.bundle.model_dump_json().encode()).hexdigest()[:8]
        identity = {"nlgc": version("nlgc"), "spec": f"{self.bundle.domain}@{digest}"}
        drawn = {"limit": plan.limit, "per_act": plan.per_act, "seed": plan.seed}
        return identity | {"input": plan.input and plan.input.name} | drawn

    def _settings(self, bundle: Bundle, via: SourceName | None, gated: bool) -> dict[str, Any]:
        plan = self.plan
        settings = self._identity() | {"via": via or "any", "gated": gated}
        if via in (None, "llm"):
            settings |= bundle.prompt.model_dump() | bundle.generate.model_dump() | {"batched": plan.batched}
        examples = f"{plan.examples_per_act} an act of {plan.examples.name}" if plan.examples else None
        return settings | bundle.check.model_dump() | {"examples": examples, "rank": bundle.ranker.name}
