"""What is cached, under which key, and what a cached text must pass before it is served."""

import os
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from ...compiler.patterns import placeholders_of
from ...dsl.diagnostics import fault
from ..answers import Answer, Job
from ..fingerprints import code_stamp, digest
from ..folders import cache_folder
from ..policies import too_long
from .compiled import content_of

if TYPE_CHECKING:
    from ..generator import Generator

FORMAT = 1
MAX_PATTERN_CHARACTERS = 4_000

_MOST_IN_MEMORY = 10_000
_REDIS_SCHEMES = ("redis://", "rediss://", "unix://")


class Store(Protocol):
    """A store never raises: while it is out of order it is empty."""

    remote: bool  # reading it may take long, and others can write to it

    def get(self, key: str) -> str | None: ...

    def put(self, key: str, pattern: str) -> None: ...


def open_store(choice: bool | str) -> Store | None:
    """True leaves the choice to the NLGC_CACHE variable."""
    if choice is True:
        choice = os.environ.get("NLGC_CACHE") or "sqlite"
    if choice is False or choice == "off":
        return None
    if choice == "sqlite":
        from .sqlite import SqliteStore

        return SqliteStore(cache_folder() / f"answers-{FORMAT}.sqlite")
    if choice.startswith(_REDIS_SCHEMES):
        from .redis import RedisStore

        return RedisStore(choice)
    raise fault("bad-setting", "the cache is `sqlite`, `off`, or a URL that starts with " + ", ".join(_REDIS_SCHEMES))


class AnswerCache:
    def __init__(self, generator: "Generator", choice: bool | str, model: str) -> None:
        self.generator, self.store, self.model = generator, open_store(choice), model
        self._memory: dict[str, str] = {}

    @cached_property
    def identity(self) -> str:
        """Of everything that decides what the models write: spec, settings, model, student and nlgc's own code."""
        from ..student import MANIFEST, student_folder

        student = self.generator.path and content_of(student_folder(self.generator.path) / MANIFEST)
        return digest(FORMAT, code_stamp(), self.generator.fingerprints.whole, self.model, student)

    def key_of(self, job: Job) -> str:
        """The shape and the delexicalized query decide the prompt. Only their digest is stored."""
        shown = job.query and self.generator.bundle.prompt.query
        query = self.generator.domain.shapes.delexicalize_query(job.shape, job.query or "") if shown else None
        return digest(self.identity, job.shape.key, query, job.seed)

    def answer(self, job: Job, patient: bool = True) -> Answer | None:
        """Without `patient`, a remote store is not asked."""
        if self.store is None:
            return None
        if (pattern := self._memory.get(key := self.key_of(job))) is None:
            pattern = self.store.get(key) if patient or not self.store.remote else None
            if pattern is None or not self._is_sound(job, pattern, self.store.remote):
                return None
            self._remember(key, pattern)
        text = self.generator.domain.shapes.relexicalize(job.shape, pattern)
        return None if too_long(text, self.generator.bundle.check) else Answer(text, "cache")

    def _is_sound(self, job: Job, pattern: str, foreign: bool) -> bool:
        if len(pattern) > MAX_PATTERN_CHARACTERS or not job.shape.bindings.keys() >= {*placeholders_of(pattern)}:
            return False
        if not foreign:
            return True
        shapes = self.generator.domain.shapes
        shown = shapes.with_stand_ins(job.shape)
        text = shapes.relexicalize(shown, pattern)
        passes = self.generator.judge.verify(shown.lexicalized, text).ok
        return passes and shapes.delexicalize(shown, text) == pattern

    def put(self, job: Job, pattern: str | None) -> None:
        """Stores the pattern of a text that has passed the checks, if it has one."""
        if self.store is None or pattern is None or len(pattern) > MAX_PATTERN_CHARACTERS:
            return
        if self._memory.get(key := self.key_of(job)) != pattern:
            self._remember(key, pattern)
            self.store.put(key, pattern)

    def _remember(self, key: str, pattern: str) -> None:
        if len(self._memory) >= _MOST_IN_MEMORY:
            self._memory.clear()
        self._memory[key] = pattern
