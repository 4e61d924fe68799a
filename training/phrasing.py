"""Has the models write patterns for shapes. It runs in each worker, and writes no file."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..compiler.bundle import Bundle
from ..compiler.shapes import Shape
from ..runtime import Answer, Generator
from ..runtime.answers import Job
from ..runtime.settings import configured
from ..runtime.window import Window

# For each further try, a factor for the shots and a rise in temperature: a model that fails mostly repeats one mistake.
_LOOSER = ((2, 0.2), (0.5, 0.3), (2, 0.5))
MOST_RETRIES = len(_LOOSER)
_ROUND = 100  # shapes, after which those that failed are tried again


class Task(NamedTuple):
    shape: Shape
    retries: int


Phrased = tuple[str, list[str]]  # a shape's key, and its patterns with the best first
Phraser = Callable[[Iterable[Task]], Iterator[Phrased]]


def phraser_for(bundle: Bundle, path: Path | None, seed: int) -> Phraser:
    generator = Generator(bundle, path, cache=False)
    return lambda tasks: phrase(generator, tasks, seed)


def phrase(
    generator: Generator, tasks: Iterable[Task], seed: int, in_time: Callable[[], bool] = lambda: True
) -> Iterator[Phrased]:
    """By the student where there is one and it succeeds, else by the LLM. Begins no shape once the time is over."""
    waiting, writers = iter(tasks), [generator]
    while in_time() and (unphrased := list(islice(waiting, _ROUND))):
        for attempt in range(MOST_RETRIES + 1):
            if attempt == len(writers):
                writers.append(_looser(generator, *_LOOSER[attempt - 1]))
            writer, asked, unphrased = writers[attempt], unphrased, []
            jobs = (_job(writer, task.shape, seed + attempt, attempt) for task in asked if in_time())
            for answer, task in zip(Window(writer, jobs).answers(raising=False), asked, strict=False):
                patterns = _patterns(writer, task.shape, answer) if isinstance(answer, Answer) else []
                if patterns or attempt >= task.retries:
                    yield task.shape.key, patterns
                else:
                    unphrased.append(task)
            if not unphrased:
                break


def _job(generator: Generator, shape: Shape, seed: int, attempt: int) -> Job:
    mr = shape.lexicalized
    return Job(mr, generator.shape_of(mr), None, seed, ("llm",) if attempt else ("student", "llm"))


def _looser(generator: Generator, shots: float, temperature: float) -> Generator:
    bundle = generator.bundle
    shots, temperature = min(int(shots * bundle.prompt.shots), 200), min(bundle.generate.temperature + temperature, 5)
    looser = Generator(
        configured(bundle, shots=shots, temperature=temperature), generator.path, generator.backend, False
    )
    looser.judge, looser.scorers = generator.judge, generator.scorers
    return looser


def _patterns(generator: Generator, shape: Shape, answer: Answer) -> list[str]:
    texts = [candidate.text for candidate in answer.candidates if candidate.verdict.ok]
    allowed = [text for text in texts if not generator.phrasebook.rejects(shape.lexicalized, text)]
    return list(dict.fromkeys(filter(None, (generator.domain.shapes.delexicalize(shape, text) for text in allowed))))
