import gc
import sys
from collections import Counter, deque
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..dsl.diagnostics import NlgcError
from . import options
from .output import emit, note, report_row, say, with_progress

if TYPE_CHECKING:
    from ..runtime import Answer, Generator, Turn


@click.command("generate")
@options.spec
@click.argument("mr", required=False)
@options.query
@options.input_file
@options.model
@options.seed
@options.via
@click.option("--candidates", is_flag=True, help="Show every candidate, with its scores and problems.")
@click.option("--no-cache", is_flag=True, help="Neither read nor fill the cache of answers.")
@options.workers
@options.output_format()
def command(
    spec: Path,
    mr: str | None,
    query: str | None,
    input_file: Path | None,
    model: str | None,
    seed: int,
    via: Any,
    candidates: bool,
    no_cache: bool,
    workers: int,
    output_format: str,
) -> None:
    """Answer an MR, or each MR of a file."""
    if (mr is None) == (input_file is None):
        raise click.UsageError("give either an MR or --input FILE")
    from ..runtime import Turn, load
    from ..runtime.workers import generate_spread

    generator = load(spec, cache=not no_cache, model=model)
    gc.freeze()  # what is loaded by now lives to the end, where searching it for garbage took a quarter of a cold run
    lines: deque[tuple[int, NlgcError | None]] = deque([(1, None)] if input_file is None else [])
    turns = _turns(generator, input_file, query, lines) if input_file else [Turn(mr or "", query)]
    sources = Counter[str]()
    for result in with_progress(generate_spread(generator, turns, workers, seed, via), "answers"):
        line, unreadable = lines.popleft()
        if isinstance(result, NlgcError):
            report_row(unreadable or result, input_file, line, output_format)
            sources["failed"] += 1
        else:
            _show(result, candidates, output_format)
            sources[result.source] += 1
    if not sources or (output_format == "text" and (input_file or "failed" not in sources)):
        counts = ", ".join(f"{source} {count}" if input_file else source for source, count in sources.items())
        note(f"source: {counts}" if sources else f"no rows in {input_file}")
    sys.exit(int("failed" in sources))


def _turns(
    generator: "Generator", file: Path, query: str | None, lines: deque[tuple[int, NlgcError | None]]
) -> "Iterator[Turn]":
    """Yields a turn for each row, and adds its line to `lines`. An unreadable row is an empty MR, which fails."""
    from ..runtime import Turn
    from ..runtime.datafiles import read_rows
    from ..runtime.generator import runtime_of

    for row in read_rows(file, runtime_of(generator).bundle):
        lines.append((row.line, NlgcError(row.error) if row.error else None))
        yield Turn("" if row.error or row.mr is None else row.mr, row.query or query)


def _show(answer: "Answer", candidates: bool, output_format: str) -> None:
    if output_format == "jsonl":
        emit(answer.as_dict(candidates))
        return
    say(answer.text)
    for candidate in answer.candidates if candidates else ():
        scores = " ".join(f"{name} {score:.2f}" for name, score in candidate.scores.items())
        detail = "; ".join(f"{problem.kind}: {problem.message}" for problem in candidate.verdict.problems[:3]) or scores
        say(f"  {'pass' if candidate.verdict.ok else 'FAIL'}  {candidate.text}\n        {detail}")
