"""What a run did: as data, as text, as a model card and as a plot."""

from importlib.metadata import version
from pathlib import Path

from ..compiler.spec.bundle import Part
from ..evaluation.rendering import render
from .progress import Spent
from .recipe import Recipe
from .scoring import Scores


class Labelling(Part):
    name: str
    tried: int
    passed: int  # of the MRs tried, those with a text that passes the checks
    kept: int  # and that reconstructs


class TrainingReport(Part):
    domain: str
    recipe: Recipe
    device: str
    examples: int
    loose: int  # of the examples, those that say every value and yet fail a check
    left_out: dict[str, int]
    seeded: int
    joint: int
    unlabelled: int
    held_out: int
    rounds: list[Labelling]
    teachers: list[Scores]  # before self-training, and after each cycle
    student: Scores
    spent: dict[str, Spent]  # by the stages that this run did not find done
    previous: Scores | None = None  # of the student that was in use, on the same MRs
    installed: bool = False

    @property
    def models(self) -> dict[str, Scores]:
        named = {f"teacher {cycle}": scores for cycle, scores in enumerate(self.teachers)}
        named[f"student ({self.recipe.student})"] = self.student
        return named | ({"previous student": self.previous} if self.previous else {})


def summary(report: TrainingReport) -> str:
    return render(Path(__file__).with_name("summary.md.jinja"), {}, report=report)


def model_card(report: TrainingReport) -> str:
    template = Path(__file__).with_name("card.md.jinja")
    return render(template, {}, report=report, summary=summary(report), version=version("nlgc")) + "\n"


def write_plot(report: TrainingReport, path: Path) -> None:
    from matplotlib.figure import Figure

    chart = Figure(figsize=(11, 4), layout="constrained")
    rounds, models = chart.subplots(1, 2)
    names = [each.name.removeprefix("labelling ") for each in report.rounds]
    for field, label, colour in (("tried", "tried", "0.85"), ("passed", "passed", "C1"), ("kept", "kept", "C0")):
        rounds.bar(names, [getattr(each, field) for each in report.rounds], label=label, color=colour)
    rounds.set(title="Rows kept in each round of labelling", ylabel="MRs")
    series = (("answered", "answered", "0.85"), ("first_try", "first try passes", "C1"))
    for field, label, colour in (*series, ("first_reconstructed", "and reconstructs", "C0")):
        values = [getattr(scores, field) or 0 for scores in report.models.values()]
        models.bar([name.replace(" ", "\n") for name in report.models], values, label=label, color=colour)
    models.set(title="Teacher against student", ylabel="% of held-out MRs", ylim=(0, 100))
    for axes in (rounds, models):
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.15), ncols=3, frameon=False)
    chart.savefig(path, dpi=110)
