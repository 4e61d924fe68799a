"""How much work each stage gets. The defaults are sized for half an hour on a two-core CPU."""

from math import ceil

from .fitting import BATCH, Schedule
from .recipe import Recipe

FAULT_MRS = 400
_FEW_EXAMPLES, _SEEDED_UP_TO = 50, 100
# The cost of other work, in training steps of the teacher.
_LABEL, _SEED, _SCORE = 0.04, 4.0, 0.1


class Budget:
    """The sizes and schedules of a run that has this many examples, examples of other domains and unlabelled MRs."""

    def __init__(self, recipe: Recipe, examples: int, joint: int, pool: int) -> None:
        def schedule(steps: float, rate: float, dropout: float = 0.0) -> Schedule:
            return Schedule(ceil(steps * recipe.effort), rate, dropout)

        self.recipe, self.pool = recipe, pool
        wanted = _SEEDED_UP_TO - examples if examples < _FEW_EXAMPLES else 0
        self.seeds = min(pool, wanted if recipe.seeds is None else recipe.seeds)
        self.templates = min(pool, 1200)
        # So that the reconstructor meets examples as often as templates.
        self.example_repeats = max(1, min(8, self.templates // max(1, examples + self.seeds)))
        self.first_teacher = schedule(max(80, min(6 * (examples + self.seeds + joint) / BATCH, 300)), 0.008)
        self.first_reconstructor = schedule(150, 0.01)
        self.later_teacher, self.later_reconstructor = schedule(60, 0.005), schedule(40, 0.005)
        # An LSTM starts from nothing, and its steps are cheap.
        self.student = schedule(3000, 0.03, dropout=0.1) if recipe.student == "lstm" else schedule(700, 0.015)

    def reach(self, cycle: int) -> int:
        """Returns how much of the pool a cycle labels. It grows, so that the weakest teacher labels the least."""
        return ceil(self.pool * cycle / (self.recipe.cycles + 1))

    def costs(self) -> dict[str, float]:
        """Returns every stage in order, with its rough cost."""
        costs = {"seeding from the LLM": _SEED * self.seeds} if self.seeds else {}
        costs |= {"teacher 0": self.first_teacher.steps, "reconstructor 0": self.first_reconstructor.steps}
        labelling = _LABEL * 1.2 * self.reach(1)
        for cycle in range(1, self.recipe.cycles + 1):
            costs[f"labelling {cycle}"] = labelling
            costs[f"teacher {cycle}"] = self.later_teacher.steps
            costs[f"reconstructor {cycle}"] = self.later_reconstructor.steps
        size = {"same": 1, "lstm": 0.08}.get(self.recipe.student, 0.45)
        costs |= {"labelling for the student": labelling, "student": size * self.student.steps}
        faults = min(self.pool, FAULT_MRS)
        costs |= {"finding the student's faults": _LABEL * faults / 2, "acceptability classifier": _LABEL * faults}
        return costs | {"scoring": _SCORE * min(self.pool, 200)}
