"""Moves the models' work to build time: fills the phrasebook with checked answers, the most needed first."""

from collections import Counter
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from math import inf
from time import monotonic

from ..compiler.meaning.shapes import Shape
from ..dsl.diagnostics import NlgcError
from ..runtime.assembly import Runtime
from ..runtime.files import read_text, write_text
from ..runtime.fingerprints import digest
from ..runtime.folders import cache_folder
from ..runtime.phrasebook.entries import Entry
from ..runtime.phrasebook.upkeep import add_checked
from ..runtime.requests import Request
from ..runtime.workers import spread
from .phrasing import Phrased, Wanted, phrase, phraser_for
from .progress import REPORT_SECONDS, every

_SAVE_SECONDS = 2
_RETRIED_RANKS = (50, 100, 300)  # a shape that fails gets another try for each of these ranks that it is within


@dataclass
class Tally:
    """Counts of shapes."""

    wanted: int
    stored_before: int = 0
    from_examples: int = 0
    written: int = 0
    failed: int = 0  # no text that a model wrote passed the checks
    failed_before: int = 0

    @property
    def left(self) -> int:
        return self.wanted - self.stored_before - self.from_examples - self.written - self.failed - self.failed_before

    def summary(self) -> str:
        counts = {
            "already stored": self.stored_before,
            "from examples": self.from_examples,
            "written": self.written,
            "with no text that passed": self.failed,
            "failed before (see --retry)": self.failed_before,
            "left": self.left,
        }
        return ", ".join([f"{self.wanted:,} shapes", *(f"{count:,} {name}" for name, count in counts.items() if count)])


@dataclass
class Options:
    variants: int = 1  # the most answers to store for one shape
    limit: int | None = None  # the most shapes to put to a model
    seconds: float | None = None  # no new shape is begun after this long
    seed: int = 0
    workers: int = 1
    retry: bool = False  # try again the shapes that failed in an earlier run with this spec, model and seed


def precompute(
    runtime: Runtime, shapes: list[Shape], options: Options, note: Callable[[str], None] = lambda _: None
) -> Tally:
    """Finds answers for the shapes that have none, in their order. What is done is saved every few seconds."""
    # Failures are noted in the cache folder, so that the next run does not begin with them again.
    failures_file, failures = cache_folder() / "precompute" / digest(runtime.cache.identity, options.seed), set[str]()
    with suppress(NlgcError):
        failures.update(read_text(failures_file).split())
    runtime.file.refresh()
    missing = {shape.identity: shape for shape in shapes if not runtime.stored.patterns(shape)}
    examples = _example_patterns(runtime, missing)
    unwritten = [shape for identity, shape in missing.items() if identity not in examples]
    retries = Counter(shape.identity for rank in _RETRIED_RANKS for shape in shapes[:rank])
    untried = [Wanted(s, retries[s.identity]) for s in unwritten if options.retry or digest(s.identity) not in failures]
    tally = Tally(len(shapes), len(shapes) - len(missing), len(examples), failed_before=len(unwritten) - len(untried))
    unsaved: list[Phrased] = [(missing[identity], patterns) for identity, patterns in examples.items()]

    def save() -> None:
        entries = [
            Entry(s.key, one, when=s.outcomes) for s, patterns in unsaved for one in patterns[: options.variants]
        ]
        add_checked(runtime.file, runtime.staleness, entries)
        failures.update(digest(shape.identity) for shape, patterns in unsaved if not patterns)
        unsaved.clear()
        if failures:
            with suppress(NlgcError):
                write_text(failures_file, "\n".join(failures))

    save()  # a file that can't be written is better found out before the model's work
    is_time_to_save, is_time_to_report = every(_SAVE_SECONDS), every(REPORT_SECONDS)
    try:
        for shape, patterns in _written(runtime, untried[: options.limit], options):
            unsaved.append((shape, patterns))
            tally.written += bool(patterns)
            tally.failed += not patterns
            if is_time_to_save():
                save()
            if is_time_to_report():
                note(tally.summary())
    finally:
        save()
    return tally


def _example_patterns(runtime: Runtime, wanted: Container[str]) -> dict[str, list[str]]:
    """Returns the examples' patterns by shape, less those that answer a query and may not suit another."""
    found: dict[str, list[str]] = {}
    for mr, text, query in runtime.domain.examples:
        request = Request.of(runtime.domain, mr)
        if (shape := request.shape).identity not in wanted or (query and runtime.bundle.prompt.query):
            continue
        pattern = not runtime.gate.is_rejected(request, text) and runtime.domain.delexicalize(shape, text)
        if pattern and not runtime.staleness.recheck(Entry(shape.key, pattern), shape.outcomes):
            found.setdefault(shape.identity, []).append(pattern)
    return found


def _written(runtime: Runtime, tasks: list[Wanted], options: Options) -> Iterator[Phrased]:
    deadline = inf if options.seconds is None else monotonic() + options.seconds
    if options.workers == 1:
        return phrase(runtime, tasks, options.seed, lambda: monotonic() < deadline)
    make = partial(phraser_for, runtime.bundle, runtime.path and runtime.path.absolute(), options.seed)
    return takewhile(lambda _: monotonic() < deadline, spread(make, tasks, options.workers))
