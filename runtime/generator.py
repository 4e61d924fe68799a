"""What a program that embeds nlgc calls."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, Unpack, overload

from ..compiler.verdicts import Verdict
from ..dsl.diagnostics import NlgcError
from ..dsl.notations import MRInput
from .answers import Answer, Turn
from .assembly import Runtime
from .ordering import in_order
from .phrasebook.book import Phrasebook
from .requests import Request, Via
from .settings import Settings, configured
from .specs import load_bundle

if TYPE_CHECKING:
    from .backends.protocol import Backend


def load(
    spec: str | Path, backend: "Backend | None" = None, cache: bool | str = True, **settings: Unpack[Settings]
) -> "Generator":
    """Returns a generator for a `.nlg` file or a compiled bundle.

    `cache` is False, "sqlite" or a Redis URL; True leaves it to NLGC_CACHE.
    """
    return Generator(Runtime(configured(load_bundle(spec), **settings), Path(spec), backend, cache))


class JudgeStatus(NamedTuple):
    skipped: dict[str, str]  # the learned checks that have nothing to learn from, each with the reason


class Generator:
    """Answers MRs for one spec. `load` makes one."""

    __slots__ = ("_runtime",)

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def generate(self, mr: MRInput, query: str | None = None, *, seed: int = 0, via: Via = None) -> Answer:
        """With `via`, tries that source alone, then the template."""
        return self._runtime.pipeline.answer(self._runtime.request(mr, query, seed, via))

    @overload
    def generate_many(self, mrs: Iterable[MRInput | Turn], *, seed: int = 0, via: Via = None) -> Iterator[Answer]: ...

    @overload
    def generate_many(
        self, mrs: Iterable[MRInput | Turn], *, seed: int = 0, via: Via = None, errors: Literal["return"]
    ) -> Iterator[Answer | NlgcError]: ...

    def generate_many(
        self, mrs: Iterable[MRInput | Turn], *, seed: int = 0, via: Via = None, errors: str = "raise"
    ) -> Iterator[Answer | NlgcError]:
        """Yields answers in input order. A bad MR raises in its turn or, with `errors="return"`, is yielded."""

        def request(mr: MRInput | Turn) -> Request | NlgcError:
            try:
                return self._runtime.request(*(mr if isinstance(mr, Turn) else Turn(mr)), seed, via)
            except NlgcError as error:
                return error

        self._runtime.file.refresh()  # a broken file is one fault, not one for each MR
        for result in in_order(self._runtime.pipeline, map(request, mrs)):
            if isinstance(result, NlgcError) and errors == "raise":
                raise result
            yield result

    def verify(self, mr: MRInput, text: str) -> Verdict:
        """Returns every reason for which `generate` would refuse `text`."""
        return self._runtime.verify(mr, text)

    @property
    def name(self) -> str:
        """The name on the spec's `domain` line."""
        return self._runtime.bundle.domain

    @property
    def phrasebook(self) -> Phrasebook:
        return self._runtime.phrasebook

    @property
    def judge(self) -> JudgeStatus:
        return JudgeStatus(self._runtime.judge.skipped)


def runtime_of(generator: Generator) -> Runtime:
    """For nlgc's own commands. What it returns may change in any version."""
    return generator._runtime
