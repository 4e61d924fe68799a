"""Has the models write patterns for shapes. It runs in each worker, and writes no file."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..compiler.meaning.shapes import Shape
from ..compiler.spec.bundle import Bundle
from ..runtime.answers import Answer
from ..runtime.assembly import Runtime
from ..runtime.ordering import in_order
from ..runtime.pipeline import Pipeline
from ..runtime.requests import Request

# For each try, a factor for the shots and a rise in temperature: a model that fails mostly repeats one mistake.
_TRIES = ((1, 0), (2, 0.2), (0.5, 0.3), (2, 0.5))
_ROUND = 100  # shapes, after which those that failed are tried again


class Wanted(NamedTuple):
    shape: Shape
    retries: int


Phrased = tuple[Shape, list[str]]  # with the best pattern first


def phraser_for(bundle: Bundle, path: Path | None, seed: int) -> Callable[[Iterable[Wanted]], Iterator[Phrased]]:
    runtime = Runtime(bundle, path, cache=False)
    return lambda wanted: phrase(runtime, wanted, seed)


def phrase(
    runtime: Runtime, wanted: Iterable[Wanted], seed: int, in_time: Callable[[], bool] = lambda: True
) -> Iterator[Phrased]:
    """Yields each shape's patterns, by the student or else the LLM. Begins no shape once the time is over."""

    @cache
    def pipeline(attempt: int) -> Pipeline:
        (factor, rise), bundle = _TRIES[attempt], runtime.bundle
        shots, temperature = min(int(factor * bundle.prompt.shots), 200), min(bundle.generate.temperature + rise, 5)
        return runtime.pipeline_with(runtime.llm_with(shots=shots, temperature=temperature))

    waiting = iter(wanted)
    while in_time() and (unphrased := list(islice(waiting, _ROUND))):
        for attempt in range(len(_TRIES)):
            asked, unphrased = unphrased, []
            requests = (
                Request(one.shape, None, seed + attempt, ("llm",) if attempt else ("student", "llm"))
                for one in asked
                if in_time()
            )
            for answer, one in zip(in_order(pipeline(attempt), requests), asked, strict=False):
                texts = [c.text for c in answer.candidates if c.verdict.ok] if isinstance(answer, Answer) else []
                patterns = list(dict.fromkeys(filter(None, (runtime.domain.delexicalize(one.shape, t) for t in texts))))
                if patterns or attempt >= one.retries:
                    yield one.shape, patterns
                else:
                    unphrased.append(one)
