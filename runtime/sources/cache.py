"""The cache as a source: what a model wrote for an earlier request of the same shape."""

import os
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ...compiler.meaning.shapes import Shape
from ...compiler.spec.patterns import placeholders_of
from ...dsl.diagnostics import fault
from ..answers import Answer, SourceName
from ..cache.compiled import content_of
from ..cache.stores import FORMAT, MAX_PATTERN_CHARACTERS, Store
from ..fingerprints import code_stamp, digest, fingerprints_of
from ..folders import cache_folder
from ..gate import Gate
from ..requests import Request
from ..student import MANIFEST, student_folder
from .protocol import Miss, SerialSource

_MOST_IN_MEMORY = 10_000
_REDIS_SCHEMES = ("redis://", "rediss://", "unix://")


def open_store(choice: bool | str) -> Store | None:
    """True leaves the choice to the NLGC_CACHE variable."""
    if choice is True:
        choice = os.environ.get("NLGC_CACHE") or "sqlite"
    if choice is False or choice == "off":
        return None
    if choice == "sqlite":
        from ..cache.sqlite import SqliteStore

        return SqliteStore(cache_folder() / f"answers-{FORMAT}.sqlite")
    if choice.startswith(_REDIS_SCHEMES):
        from ..cache.redis import RedisStore

        return RedisStore(choice)
    raise fault("bad-setting", "the cache is `sqlite`, `off`, or a URL that starts with " + ", ".join(_REDIS_SCHEMES))


class CacheSource(SerialSource):
    """`model` is the LLM's name, and the address at which it runs."""

    name: SourceName = "cache"

    def __init__(self, gate: Gate, store: Store | None, model: tuple[str, str], spec: Path | None) -> None:
        self.gate, self.domain, self.store, self.model, self.spec = gate, gate.domain, store, model, spec
        self._memory: dict[str, str] = {}

    @cached_property
    def identity(self) -> str:
        """A digest of all that decides what the models write: spec, settings, model, student and nlgc's own code."""
        student = self.spec and content_of(student_folder(self.spec) / MANIFEST)
        return digest(FORMAT, code_stamp(), fingerprints_of(self.domain.bundle).whole, self.model, student)

    def peek(self, request: Request) -> Answer | Miss | None:
        is_far = self.store and self.store.remote and self._key_of(request)[0] not in self._memory
        return None if is_far else self.answer_one(request)

    def answer_one(self, request: Request) -> Answer | Miss:
        if self.store is None:
            return Miss()
        key, shape = self._key_of(request)
        if (pattern := self._memory.get(key)) is None:
            pattern = self.store.get(key)
            if pattern is None or not self._is_sound(shape, pattern, self.store.remote):
                return Miss()
            self._remember(key, pattern)
        return Answer(text, "cache") if (text := self.gate.filled(replace(request, shape=shape), pattern)) else Miss()

    def put(self, request: Request, answer: Answer) -> None:
        """Keeps a model's answer for the next request of its shape."""
        if answer.source not in ("student", "llm") or self.store is None:
            return
        key, shape = self._key_of(request)
        pattern = (
            answer.candidates[0].pattern if answer.source == "llm" else self.domain.delexicalize(shape, answer.text)
        )
        if pattern and len(pattern) <= MAX_PATTERN_CHARACTERS and self._memory.get(key) != pattern:
            self._remember(key, pattern)
            self.store.put(key, pattern)

    def _key_of(self, request: Request) -> tuple[str, Shape]:
        """The shape and the delexicalized query decide the prompt. Only their digest is stored."""
        shape = self.domain.shapes.for_models(request.shape)
        query = shape.query_pattern(request.query) if request.query and self.domain.bundle.prompt.query else None
        return digest(self.identity, shape.identity, query, request.seed), shape

    def _is_sound(self, shape: Shape, pattern: str, foreign: bool) -> bool:
        if len(pattern) > MAX_PATTERN_CHARACTERS or not shape.bindings.keys() >= {*placeholders_of(pattern)}:
            return False
        if not foreign:
            return True
        shown = self.domain.stand_ins.of(shape)
        text = self.domain.shapes.relexicalize(shown, pattern)
        mr, judge = shown.lexicalized, self.gate.judge
        passes = judge.recall(mr, text, "").ok or judge.verify(mr, text).ok  # only a new wording takes the model
        return passes and self.domain.delexicalize(shown, text) == pattern

    def _remember(self, key: str, pattern: str) -> None:
        if len(self._memory) >= _MOST_IN_MEMORY:
            self._memory.clear()
        self._memory[key] = pattern
