"""How much work each stage gets. The defaults are sized for half an hour on a two-core CPU."""

from math import ceil
from typing import NamedTuple

from .fitting import BATCH, Schedule
from .recipe import Recipe

FAULT_MRS = 400
_FEW_EXAMPLES, _SEEDED_UP_TO = 50, 100
# The cost of other work, in training steps of the teacher.
_LABEL, _SEED, _SCORE = 0.04, 4.0, 0.1


class Budget(NamedTuple):
    recipe: Recipe
    examples: int
    joint: int
    pool: int

    @property
    def seeds(self) -> int:
        wanted = _SEEDED_UP_TO - self.examples if self.examples < _FEW_EXAMPLES else 0
        return min(self.pool, wanted if self.recipe.seeds is None else self.recipe.seeds)

    @property
    def templates(self) -> int:
        return min(self.pool, 1200)

    @property
    def example_repeats(self) -> int:
        """So that the reconstructor meets examples as often as templates."""
        return max(1, min(8, self.templates // max(1, self.examples + self.seeds)))

    def reach(self, cycle: int) -> int:
        """Each cycle reaches further into the pool, so that the weakest teacher labels the least."""
        return ceil(self.pool * cycle / (self.recipe.cycles + 1))

    @property
    def first_teacher(self) -> Schedule:
        rows = self.examples + self.seeds + self.joint
        return Schedule(self._steps(max(80, min(6 * rows / BATCH, 300))), 0.008)

    @property
    def first_reconstructor(self) -> Schedule:
        return Schedule(self._steps(150), 0.01)

    def cycle(self, stage: str) -> Schedule:
        return Schedule(self._steps(60 if stage.startswith("teacher") else 40), 0.005)

    @property
    def student(self) -> Schedule:
        if self.recipe.student == "lstm":  # it starts from nothing, and its steps are cheap
            return Schedule(self._steps(3000), 0.03, dropout=0.1)
        return Schedule(self._steps(700), 0.015)

    def _steps(self, steps: float) -> int:
        return ceil(steps * self.recipe.effort)

    def costs(self) -> dict[str, float]:
        """Every stage in order, with its rough cost."""
        costs = {"seeding from the LLM": _SEED * self.seeds} if self.seeds else {}
        costs |= {"teacher 0": self.first_teacher.steps, "reconstructor 0": self.first_reconstructor.steps}
        labelling = _LABEL * 1.2 * self.reach(1)
        for cycle in range(1, self.recipe.cycles + 1):
            costs[f"labelling {cycle}"] = labelling
            costs |= {name: self.cycle(name).steps for name in (f"teacher {cycle}", f"reconstructor {cycle}")}
        size = {"same": 1, "lstm": 0.08}.get(self.recipe.student, 0.45)
        costs |= {"labelling for the student": labelling, "student": size * self.student.steps}
        faults = min(self.pool, FAULT_MRS)
        costs |= {"finding the student's faults": _LABEL * faults / 2, "acceptability classifier": _LABEL * faults}
        return costs | {"scoring": _SCORE * min(self.pool, 200)}
