"""What a run did: as data, as text, as a model card and as a plot."""

from importlib.metadata import version
from pathlib import Path

from ..compiler.spec.bundle import Part
from .progress import Spent
from .recipe import Recipe
from .scoring import Scores

_COLUMNS = {
    "first_try": "first try passes",
    "first_reconstructed": "and reconstructs",
    "answered": "answered",
    "reconstructed": "and reconstructs",
    "tree_accuracy": "tree accuracy",
    "bleu": "BLEU",
    "milliseconds": "ms",
}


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
    """Markdown that also reads well in a terminal."""
    data = [f"{report.examples:,} examples, of which {report.loose:,} fail a check and teach the teacher only"]
    data += [f"{count:,} left out: {reason}" for reason, count in report.left_out.items()]
    data += [f"{report.seeded:,} answers of the prompted LLM"] * bool(report.seeded)
    data += [f"{report.joint:,} examples of other domains"] * bool(report.joint)
    data += [f"{report.unlabelled:,} unlabelled MRs"]
    rounds = [[each.name, f"{each.tried:,}", f"{each.passed:,}", f"{each.kept:,}"] for each in report.rounds]
    columns = [name for name in _COLUMNS if getattr(report.student, name) is not None]
    scores = [
        [model, *("" if (value := getattr(scores, name)) is None else f"{value:.1f}" for name in columns)]
        for model, scores in report.models.items()
    ]
    seconds, cpu_seconds = (sum(spent[at] for spent in report.spent.values()) for at in (0, 1))
    return "\n\n".join(
        [
            "\n".join(f"- {line}" for line in data),
            _table(["round", "MRs tried", "passed the checks", "reconstructed: kept"], rounds),
            f"On {report.held_out:,} held-out MRs (shares in %):",
            _table(["model", *(_COLUMNS[name] for name in columns)], scores),
            f"This run took {seconds / 60:.1f} min on {report.device} ({cpu_seconds / 60:.1f} min of CPU time).",
        ]
    )


def _table(header: list[str], rows: list[list[str]]) -> str:
    widths = [max(3, *map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = [header, ["-" * width for width in widths], *rows]
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


def model_card(report: TrainingReport) -> str:
    settings = [[name, str(value)] for name, value in report.recipe if value is not None]
    return (
        f"# Student for `{report.domain}`\n\n"
        f"Trained by nlgc {version('nlgc')} from `{report.recipe.teacher}`. It is derived from that model and from its "
        "examples, and their licences apply. Use it through nlgc only: its texts are checked there, and may be wrong "
        "without that.\n\n"
        f"## Settings\n\n{_table(['setting', 'value'], settings)}\n\n"
        f"## Data and scores\n\n{summary(report)}\n\n"
        "The reconstruction model that scores here is the one that chose the student's lessons, so it flatters.\n\n"
        "![Rows kept in each round, and teacher against student](training.png)\n"
    )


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
