"""Continuous batching. Each step admits what fits, runs the network once, and forks or ends each branch."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import torch

from ..protocol import Completion, Request
from ..sampling import draw, row_draws
from ..tokens import Codec, Sample, shared_length
from .contexts import Context, Path, Shelf
from .network import Network

Finished = list[tuple[Request, Completion]]
Prefix = tuple[int, ...]


@dataclass
class Limits:
    rows: int  # sampled at once
    slots: int  # tokens whose keys and values are held, for running rows and idle prefixes together

    @classmethod
    def fitting(cls, network: Network) -> "Limits":
        if network.device.type != "cuda":
            return cls(rows=128, slots=20_000)
        torch.cuda.empty_cache()
        free, _ = torch.cuda.mem_get_info(network.device)
        # The other half is for activations, logits and growing a buffer.
        return cls(rows=512, slots=min(200_000, free // 2 // (network.new_states(1).nbytes * len(network.layers))))


@dataclass(eq=False)
class Branch:
    """The rows of a request that have drawn the same tokens so far. They share their steps."""

    request: Request
    prefix: Prefix
    prompt: list[int]
    rows: list[list[float]]  # the random numbers of each
    sample: Sample = field(default_factory=Sample)
    path: Path = field(default_factory=lambda: Path(np.arange(0), ()))

    def rewind(self) -> None:
        """Forgets all that was encoded beyond the prefix. One token always stays pending, to give logits."""
        shared = shared_length(self.prefix, self.prompt[:-1])
        self.path = Path(np.arange(shared), [*self.prompt[shared:], *self.sample.ids])

    def end(self, completion: Completion) -> Finished:
        return [(self.request, completion)] * len(self.rows)


class Engine:
    def __init__(self, network: Network, codec: Codec) -> None:
        self.network, self.codec = network, codec
        self.limits = Limits.fitting(network)
        self.shelf = Shelf(network)

    def sample(self, pull: Callable[[], Request | None]) -> Iterator[tuple[Request, Completion]]:
        batch = Batch(self)
        try:
            while batch.fill(pull):
                yield from batch.drop_cancelled() or batch.step()
        finally:
            batch.release(keep=set())


class Batch:
    """The state of one call of `sample`."""

    def __init__(self, engine: Engine) -> None:
        self._network, self._codec, self._shelf = engine.network, engine.codec, engine.shelf
        self._limits = replace(engine.limits)
        self._waiting: deque[Branch] = deque()
        self._running: list[Branch] = []
        self._contexts: dict[Prefix, Context] = {}

    def fill(self, pull: Callable[[], Request | None]) -> bool:
        """Admits branches while there is room, and tells whether any is running."""
        while self._has_room():
            if self._waiting:
                self._waiting[0].rewind()
                self._running.append(self._waiting.popleft())
            elif request := pull():
                self._waiting += self._branches(request)
            else:
                break
        return bool(self._running)

    def drop_cancelled(self) -> Finished:
        dropped = [branch for branch in self._running if branch.request.cancelled]
        self._running = [branch for branch in self._running if branch not in dropped]
        return [ended for branch in dropped for ended in branch.end(branch.sample.ended("dropped"))]

    def step(self) -> Finished:
        try:
            ready, drawn = self._run()
        except torch.OutOfMemoryError:
            if len(self._running) == 1 and self._limits.rows == 1:
                raise
            self._retreat()
            return []
        self._running = [branch for branch in self._running if branch.path.pending]
        tokens = iter(drawn)
        return [ended for branch in ready for ended in self._fork(branch, tokens)]

    def release(self, keep: set[Prefix]) -> None:
        for prefix in [prefix for prefix in self._contexts if prefix not in keep]:
            self._shelf.put(self._contexts.pop(prefix))
        self._shelf.shrink(self._limits.slots - sum(context.capacity for context in self._contexts.values()))

    def _branches(self, request: Request) -> Iterator[Branch]:
        prompt, prefix = self._codec.encode(request), self._codec.prefix(request.prompt)
        for first in range(0, request.count, self._limits.rows):
            rows = range(request.count)[first : first + self._limits.rows]
            yield Branch(request, prefix, prompt, [row_draws(request, row) for row in rows])

    def _has_room(self) -> bool:
        if not self._running:
            return True
        rows = sum(len(branch.rows) for branch in self._running)
        if (
            rows >= self._limits.rows
            or sum(len(branch.path.pending) for branch in self._running) >= 4 * self._limits.rows
        ):
            return False
        prompts = {branch.request: branch for branch in self._running}.values()
        prefixes = {branch.prefix for branch in prompts}
        slots = sum(max(len(p), self._contexts[p].capacity if p in self._contexts else 0) for p in prefixes)
        slots += sum(len(branch.prompt) - len(branch.prefix) for branch in prompts)
        slots += sum(
            len(branch.rows) * (branch.request.max_tokens - len(branch.sample.ids)) for branch in self._running
        )
        return slots < self._limits.slots

    @torch.inference_mode()
    def _run(self) -> tuple[list[Branch], list[tuple[int, float]]]:
        """One pass of the network. Gives the branches that reached their end, and a token for each of their rows."""
        groups: dict[Prefix, list[Branch]] = defaultdict(list)
        for branch in self._running:
            groups[branch.prefix].append(branch)
        for prefix in groups:
            if prefix not in self._contexts:
                self._contexts[prefix] = self._shelf.take(prefix)
        self.release(keep=set(groups))
        segments = [self._contexts[prefix].place([branch.path for branch in group]) for prefix, group in groups.items()]
        hidden = self._network.forward(segments)
        ready = [branch for group in groups.values() for branch in group if not branch.path.pending]
        if not ready:
            return [], []
        draws = [[row[len(branch.sample.ids)] for row in branch.rows] for branch in ready]
        return ready, draw(self._network.logits(hidden), [branch.request for branch in ready], draws)

    def _fork(self, branch: Branch, tokens: Iterator[tuple[int, float]]) -> Finished:
        rows_by_token = defaultdict(list)
        for row in branch.rows:
            rows_by_token[next(tokens)].append(row)
        finished = []
        for (token, logprob), rows in rows_by_token.items():
            outcome = branch.sample.extend(token, logprob, branch.request, self._codec)
            if isinstance(outcome, Completion):
                finished += [(branch.request, outcome)] * len(rows)
            else:
                self._running.append(replace(branch, rows=rows, sample=outcome, path=Path(branch.path.slots, [token])))
        return finished

    def _retreat(self) -> None:
        """Frees every buffer and halves the batch. Branches keep their tokens, and are encoded again in turn."""
        self._limits.rows = max(1, min(self._limits.rows, sum(len(branch.rows) for branch in self._running)) // 2)
        self._limits.slots //= 2
        self._waiting.extendleft(reversed(self._running))
        self._running, self._contexts = [], {}
        self._shelf.shrink(0)
