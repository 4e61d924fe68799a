"""Continuous batching. Each step admits what fits, runs the network once, and forks or ends each branch."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import torch

from ..protocol import Completion, Wave
from ..sampling import draw, row_draws
from ..tokens import Codec, Sample, shared_length
from .contexts import Context, ContextPool, Path
from .network import Network

Finished = list[tuple[Wave, Completion]]

_TYPICAL_ANSWER_TOKENS = 40


@dataclass
class Limits:
    rows: int  # sampled at once
    tokens: int  # in one step; admission stops there
    tree_slots: int  # in a context, beyond its prefix. Each row is scored against all of them, masked or not
    slots: int  # tokens whose keys and values are held, for running rows and idle prefixes together

    @classmethod
    def fitting(cls, network: Network) -> "Limits":
        if network.device.type != "cuda":
            return cls(rows=128, tokens=128, tree_slots=1000, slots=16_000 if network.dtype.itemsize > 2 else 24_000)
        torch.cuda.empty_cache()
        free, _ = torch.cuda.mem_get_info(network.device)
        slot_bytes = network.new_states(1).nbytes * len(network.layers)
        # The other half is for activations and logits.
        return cls(rows=512, tokens=2048, tree_slots=8000, slots=min(200_000, free // 2 // slot_bytes))


@dataclass(eq=False)
class Branch:
    """The rows of a wave that have drawn the same tokens so far. They share their steps."""

    wave: Wave
    prefix: tuple[int, ...]
    prompt: list[int]
    rows: list[list[float]]  # the random numbers of each
    sample: Sample = field(default_factory=Sample)
    path: Path = field(default_factory=lambda: Path(np.arange(0), ()))

    def rewind(self) -> None:
        """Forgets all that was encoded beyond the prefix. One token always stays pending, to give logits."""
        shared = shared_length(self.prefix, self.prompt[:-1])
        self.path = Path(np.arange(shared), [*self.prompt[shared:], *self.sample.ids])


class Engine:
    def __init__(self, network: Network, codec: Codec) -> None:
        self.network, self.codec = network, codec
        self.limits = Limits.fitting(network)
        self.pool = ContextPool(network)

    def sample(self, pull: Callable[[], Wave | None]) -> Iterator[tuple[Wave, Completion]]:
        batch = Batch(self)
        try:
            while batch.fill(pull):
                yield from batch.step()
        finally:
            batch.close()


class Batch:
    """The state of one call of `sample`. A branch is waiting, then admitted, then running in a context."""

    def __init__(self, engine: Engine) -> None:
        self._network, self._codec, self._pool = engine.network, engine.codec, engine.pool
        self._limits = replace(engine.limits)
        self._waiting: deque[Branch] = deque()
        self._admitted: list[Branch] = []
        self._running: dict[Context, list[Branch]] = {}

    def fill(self, pull: Callable[[], Wave | None]) -> bool:
        """Admits branches while there is room, and tells whether there is work."""
        while self._has_room():
            if self._waiting:
                self._waiting[0].rewind()
                self._admitted.append(self._waiting.popleft())
            elif wave := pull():
                self._waiting += self._split(wave)
            else:
                break
        return bool(self._branches())

    def step(self) -> Finished:
        try:
            self._assign_contexts()
            tokens = iter(self._run())
        except torch.OutOfMemoryError:
            if self._limits.rows == 1:
                raise
            self._halve_batch()
            return []
        finished = []
        for group in self._running.values():
            for branch in [branch for branch in group if not branch.path.pending]:
                group.remove(branch)
                finished += self._fork(branch, tokens, group)
        return finished

    def close(self) -> None:
        while self._running:
            self._pool.put(self._running.popitem()[0])
        self._pool.shrink(self._limits.slots)

    def _branches(self) -> list[Branch]:
        return [branch for group in (*self._running.values(), self._admitted) for branch in group]

    def _split(self, wave: Wave) -> Iterator[Branch]:
        prompt, prefix = self._codec.encode(wave), self._codec.prefix(wave.prompt)
        for first in range(0, wave.count, self._limits.rows):
            rows = range(wave.count)[first : first + self._limits.rows]
            yield Branch(wave, prefix, prompt, [row_draws(wave, row) for row in rows])

    def _has_room(self) -> bool:
        branches = self._branches()
        held = sum(context.capacity for context in self._running)
        held += sum(len(branch.prompt) for branch in self._admitted)
        growth = sum(len(branch.rows) * (branch.wave.max_tokens - len(branch.sample.ids)) for branch in branches)
        return not branches or (
            sum(len(branch.rows) for branch in branches) < self._limits.rows
            and sum(len(branch.path.pending) for branch in branches) < self._limits.tokens
            and held + growth < self._limits.slots
        )

    def _assign_contexts(self) -> None:
        """Gives each admitted branch a context, and returns those without a branch to the pool."""
        while self._admitted:
            branch = self._admitted[0]
            same = [context for context in self._running if context.prefix == branch.prefix]
            roomy = (context for context in same if _tree_slots(self._running[context]) < self._limits.tree_slots)
            context = next(roomy, None) or self._pool.take(branch.prefix, busy=next(iter(same), None))
            self._running.setdefault(context, []).append(self._admitted.pop(0))
        for context in [context for context, group in self._running.items() if not group]:
            del self._running[context]
            self._pool.put(context)
        self._pool.shrink(self._limits.slots - sum(context.capacity for context in self._running))

    def _run(self) -> list[tuple[int, float]]:
        """Runs the network once. Returns a token for each row of each branch that has nothing left pending."""
        segments = [context.place([branch.path for branch in group]) for context, group in self._running.items()]
        hidden = self._network.forward(segments)
        ready = [branch for branch in self._branches() if not branch.path.pending]
        if not ready:
            return []
        draws = [[row[len(branch.sample.ids)] for row in branch.rows] for branch in ready]
        return draw(self._network.logits(hidden), [branch.wave for branch in ready], draws)

    def _fork(self, branch: Branch, tokens: Iterator[tuple[int, float]], group: list[Branch]) -> Finished:
        rows_by_token = defaultdict(list)
        for row in branch.rows:
            rows_by_token[next(tokens)].append(row)
        finished = []
        for (token, logprob), rows in rows_by_token.items():
            outcome = branch.sample.extend(token, logprob, branch.wave, self._codec)
            if isinstance(outcome, Completion):
                finished += [(branch.wave, outcome)] * len(rows)
            else:
                group.append(replace(branch, rows=rows, sample=outcome, path=Path(branch.path.slots, [token])))
        return finished

    def _halve_batch(self) -> None:
        """Frees every buffer and halves the batch. Branches keep their tokens, and are encoded again in turn."""
        branches = self._branches()
        self._limits.rows = max(1, min(self._limits.rows, sum(len(branch.rows) for branch in branches)) // 2)
        self._limits.slots //= 2
        self._waiting.extendleft(reversed(branches))
        self._admitted, self._running = [], {}
        self._pool.shrink(0)


def _tree_slots(group: list[Branch]) -> int:
    """Returns about how many slots the branches will come to hold."""
    suffixes = {branch.wave: len(branch.prompt) - len(branch.prefix) for branch in group}
    return sum(suffixes.values()) + sum(len(branch.rows) * _TYPICAL_ANSWER_TOKENS for branch in group)
