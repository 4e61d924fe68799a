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


@dataclass
class Options:
    variants: int = 1  # the most answers to store for one shape
    limit: int | None = None  # the most shapes to put to a model
    seconds: float | None = None  # no new shape is begun after this long
    seed: int = 0
    workers: int = 1
    retry: bool = False  # try again the shapes that failed in an earlier run with this spec, model and seed


def precompute(
    runtime: Runtime, shapes: list[Shape], options: Options, on_progress: Callable[[Tally], None] | None = None
) -> Tally:
    """Finds answers for the shapes that have none, in their order. What is done is saved every few seconds."""
    ledger, progress = _Ledger(runtime, options.seed), Tally(len(shapes))
    runtime.file.refresh()
    missing = {shape.identity: shape for shape in shapes if not runtime.stored.patterns(shape)}
    examples = _example_patterns(runtime, missing)
    unwritten = [shape for identity, shape in missing.items() if identity not in examples]
    retries = Counter(shape.identity for rank in _RETRIED_RANKS for shape in shapes[:rank])
    untried = [Wanted(s, retries[s.identity]) for s in unwritten if options.retry or not ledger.has_failed(s)]
    progress.stored_before, progress.failed_before = len(shapes) - len(missing), len(unwritten) - len(untried)
    progress.from_examples = len(examples)
    try:
        for identity, patterns in examples.items():
            ledger.add(missing[identity], patterns[: options.variants])
        ledger.save()  # a file that can't be written is better found out before the model's work
        for shape, patterns in _written(runtime, untried[: options.limit], options):
            ledger.add(shape, patterns[: options.variants])
            progress.written += bool(patterns)
            progress.failed += not patterns
            if on_progress:
                on_progress(progress)
    finally:
        ledger.save()
    return progress


class _Ledger:
    """Saves results. Failures are noted in the cache folder, so that the next run does not begin with them again."""

    def __init__(self, runtime: Runtime, seed: int) -> None:
        self.runtime, self.saved = runtime, monotonic()
        self.pending: list[Entry] = []
        self.path = cache_folder() / "precompute" / digest(runtime.cache.identity, seed)
        self.failed: set[str] = set()
        with suppress(NlgcError):
            self.failed = set(read_text(self.path).split())

    def has_failed(self, shape: Shape) -> bool:
        return digest(shape.identity) in self.failed

    def add(self, shape: Shape, patterns: list[str]) -> None:
        self.pending += [Entry(shape.key, pattern, when=shape.outcomes) for pattern in patterns]
        if not patterns:
            self.failed.add(digest(shape.identity))
        if monotonic() - self.saved >= _SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        add_checked(self.runtime.file, self.runtime.staleness, self.pending)
        self.pending, self.saved = [], monotonic()
        if self.failed:
            with suppress(NlgcError):
                write_text(self.path, "\n".join(self.failed))


def _example_patterns(runtime: Runtime, wanted: Container[str]) -> dict[str, list[str]]:
    """The author's own sentences need no model. One that answers a query may not suit another."""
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
