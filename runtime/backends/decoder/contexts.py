"""Keys and values: one buffer for each prompt prefix, shared by every row that continues it."""

from collections import OrderedDict
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from .network import Network, Segment

CHUNK_TOKENS = 256  # of one prompt in one pass; bounds the size of masks and activations
_GRAIN = 64  # a buffer's slots are a multiple of this

Slots = NDArray[np.int64]


@dataclass(eq=False)
class Path:
    """A token sequence in a context: the slots of what has been encoded, then the ids that have not."""

    slots: Slots
    pending: Sequence[int]


class Context:
    """The first slots hold the prefix, and the others a tree of continuations. A mask shows each token its own path.

    So one attention call reads the prefix for all rows, a fork copies nothing, and a slot on no path is free.
    """

    def __init__(self, network: Network, prefix: tuple[int, ...]) -> None:
        self.prefix, self._network = prefix, network
        self._states = [network.new_states(0) for _ in network.layers]
        path = Path(np.arange(0), prefix)
        while path.pending:
            network.forward([self.place([path], reserved=0)])

    @property
    def capacity(self) -> int:
        return self._states[0].shape[1]

    def twin(self) -> "Context":
        twin = copy(self)
        twin._states = [states[:, : len(self.prefix)].clone() for states in self._states]
        return twin

    def place(self, paths: Sequence[Path], reserved: int | None = None) -> Segment:
        """Moves the next pending tokens of `paths`, which are all that live here, to the lowest free slots."""
        chunks = [path.pending[:CHUNK_TOKENS] for path in paths]
        count = sum(map(len, chunks))
        used = np.zeros(self.capacity + count, bool)
        used[: len(self.prefix) if reserved is None else reserved] = True
        for path in paths:
            used[path.slots] = True
        self._compact(paths, used, count)
        slots = np.flatnonzero(~used)[:count]
        used[slots] = True
        self.fit(int(np.flatnonzero(used)[-1]) + 1)

        visible = np.zeros((count, self.capacity), bool)
        ids, positions, outputs = [], [], []
        for path, chunk in zip(paths, chunks, strict=True):
            rows = slice(len(ids), len(ids) + len(chunk))
            visible[rows, path.slots] = True
            visible[rows, slots[rows]] = np.tri(len(chunk), dtype=bool)
            ids += chunk
            positions += range(len(path.slots), len(path.slots) + len(chunk))
            path.slots, path.pending = np.concatenate([path.slots, slots[rows]]), path.pending[len(chunk) :]
            if not path.pending:
                outputs.append(len(ids) - 1)
        return Segment(ids, positions, outputs, slots, visible, self._states)

    @torch.inference_mode()
    def fit(self, slots: int) -> None:
        """Resizes the buffers to just hold `slots`, since attention reads a whole buffer and copies any slice."""
        slots += -slots % _GRAIN
        for depth, states in enumerate(self._states):
            if missing := slots - states.shape[1]:
                self._states[depth] = torch.cat([states[:, :slots], self._network.new_states(max(missing, 0))], dim=1)

    @torch.inference_mode()
    def _compact(self, paths: Sequence[Path], used: NDArray[np.bool_], room: int) -> None:
        """Moves the highest slots into the gaps that finished rows left, so that the buffer can shrink."""
        needed = int(used.sum()) + room
        if self.capacity - needed < 2 * _GRAIN:
            return
        sources = needed + np.flatnonzero(used[needed:])
        targets = np.flatnonzero(~used)[: len(sources)]
        used[sources], used[targets] = False, True
        moved = np.arange(len(used))
        moved[sources] = targets
        for path in paths:
            path.slots = moved[path.slots]
        source, target = torch.from_numpy(np.stack([sources, targets])).to(self._network.device)
        for states in self._states:
            states.index_copy_(1, target, states.index_select(1, source))


class ContextPool:
    """Idle contexts, least recently used first. A run takes one out while it writes to it, so runs never collide."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._idle: OrderedDict[tuple[int, ...], Context] = OrderedDict()

    def take(self, prefix: tuple[int, ...], busy: Context | None) -> Context:
        """Returns an idle context of the prefix, else a twin of a `busy` one, else a new one."""
        return self._idle.pop(prefix, None) or (busy.twin() if busy else Context(self._network, prefix))

    def put(self, context: Context) -> None:
        context.fit(len(context.prefix))
        self._idle[context.prefix] = context

    def shrink(self, slots: int) -> None:
        while self._idle and sum(context.capacity for context in self._idle.values()) > slots:
            self._idle.popitem(last=False)
