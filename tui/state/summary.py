"""Coverage and scores, by act."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from statistics import fmean

from .responses import shown_scores
from .worklist import Group, Worklist


@dataclass
class ActTally:
    name: str
    shapes: int = 0
    mrs: int = 0
    approved: int = 0  # MRs
    tried: int = 0  # MRs that have an answer from a run or from the model
    passed: int = 0  # those of them that did not need the template
    scores: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))

    def add(self, group: Group, approved: bool) -> None:
        self.shapes += 1
        self.mrs += len(group.items)
        self.approved += approved * len(group.items)
        for outcome in filter(None, (item.outcome for item in group.items)):
            self.tried += 1
            self.passed += outcome.source != "template"
            for name, score in shown_scores(outcome.scores).items():
                self.scores[name].append(score)

    def mean(self, scorer: str) -> float | None:
        return fmean(self.scores[scorer]) if self.scores.get(scorer) else None


def tallies(worklist: Worklist) -> list[ActTally]:
    """Returns the tally of all valid MRs, then each act's by its number of MRs. An MR counts under each of its acts."""
    total, by_act = ActTally("all"), dict[str, ActTally]()
    for group in worklist.groups.values():
        for tally in [total, *(by_act.setdefault(act, ActTally(act)) for act in group.acts)] if group.acts else ():
            tally.add(group, not worklist.is_open(group))
    return [total, *sorted(by_act.values(), key=lambda tally: -tally.mrs)]


def source_counts(worklist: Worklist) -> Counter[str]:
    valid = (group for group in worklist.groups.values() if group.acts)
    return Counter(worklist.source_of(item) for group in valid for item in group.items)
