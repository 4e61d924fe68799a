"""Ties each value to its own time, place or entity: Saturday's rain must not be said of Sunday."""

from .facts import Fact
from .scanner import Item


class Frames:
    def __init__(self, items: list[Item], facts: list[Fact]) -> None:
        self._mentions = [item for item in items if item.is_frame and item.facts]
        self._content_starts: dict[int, int] = {}
        for item in items:
            if item.is_content:
                self._content_starts.setdefault(item.chunk, item.index)
        self._frames: dict[int, list[Fact]] = {}
        for fact in facts:
            if fact.frame:
                self._frames.setdefault(fact.entity, []).append(fact)

    def objection(self, mention: Item, fact: Fact) -> str | None:
        """Why the mention can't be this fact's, if it is said of something else."""
        own = self._frames.get(fact.entity, []) if not fact.frame else []
        own = [leaf for leaf in own if leaf.concrete or leaf.slot.name in fact.path]
        identities = {leaf.identity for leaf in own}
        for leaf in own:
            saying = [m for m in self._mentions if any(other.identity == leaf.identity for other in m.facts)]
            rivals = [
                m
                for m in self._mentions
                if m.facts[0].frame == leaf.frame and identities.isdisjoint(f.identity for f in m.facts)
            ]
            if leaf.required and saying and rivals:
                governors = self._governors(mention, sorted(saying + rivals, key=lambda item: item.index))
                if not any(governor in saying for governor in governors):
                    return f"is said of {governors[0].facts[0].describe()}, not of {leaf.describe()}"
        return None

    def _governors(self, mention: Item, frames: list[Item]) -> list[Item]:
        """The frames that a reader could take the mention to be about."""
        if any(frame.chunk == mention.chunk for frame in frames):
            return self._around(mention, frames)
        before = [frame for frame in frames if frame.index < mention.index]
        after = [frame for frame in frames if frame.index > mention.index and frame.clause == mention.clause]
        leading = [frame for frame in before if frame.sentence == mention.sentence and self._leads(frame)]
        trailing = [frame for frame in after[:1] if self._trails(frame)]
        nearest = [frame for frame in before[-1:] if frame.clause == mention.clause or not trailing]
        anchors = leading[-1:] + nearest + trailing or frames[:1]
        return [frame for anchor in anchors for frame in self._around(anchor, frames)]

    def _leads(self, frame: Item) -> bool:
        return frame.index < self._content_starts.get(frame.chunk, frame.index + 1)

    def _trails(self, frame: Item) -> bool:
        """Whether it comes after what it is about, alone or as in "rain today, Tuesday"."""
        before = [other for other in self._mentions if other.index == frame.index - 2]
        return not self._leads(frame) or frame.chunk > max(self._content_starts) or any(map(self._trails, before))

    def _around(self, item: Item, frames: list[Item]) -> list[Item]:
        """The frames in the item's chunk and in the bare chunks beside it: "rain on Saturday and Sunday"."""
        first = last = item.chunk
        clause = [frame for frame in frames if frame.clause == item.clause]
        bare = {frame.chunk for frame in self._mentions if frame.clause == item.clause} - self._content_starts.keys()
        has_content = item.chunk in self._content_starts
        own = [frame for frame in self._mentions if frame.chunk == item.chunk]
        while first - 1 in bare and (not has_content or any(map(self._leads, own))):
            first -= 1
        while last + 1 in bare and (not has_content or not all(map(self._leads, own))):
            last += 1
        return [frame for frame in clause if first <= frame.chunk <= last]
