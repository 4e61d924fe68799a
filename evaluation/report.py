"""Everything that is reported about one run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from typing import Any

from .comparison import Comparison, compare
from .estimates import BLEU_SIGNATURE, Figure, share
from .grades import Graded, Grader
from .metrics import Figures, Metric, accuracy, accuracy_and_templates, accuracy_before_ranking, cost, wording
from .records import Record
from .redaction import redacted

REPORT_FORMAT = 1


@dataclass
class Report:
    settings: Mapping[str, Any]
    judges: dict[str, str]
    rows: list[Graded]
    figures: Figures
    before_ranking: Figures
    by_act: dict[str, tuple[int, Figures]]
    comparison: Comparison | None
    correlations: Figures = field(default_factory=dict)

    @property
    def signature(self) -> str:
        return signature_of(self.settings)

    def worst(self, count: int) -> list[Graded]:
        """Returns the worst rows: wrong texts first, then template answers."""
        faulty = [row for row in self.rows if not row.perfect or row.answer.problems]
        faulty.sort(key=lambda row: (-row.answer.slot_errors, -len(row.answer.problems), row.answer.right_act))
        return faulty[:count]

    def as_dict(self, worst: int = 10) -> dict[str, Any]:
        fields = {
            "signature": self.signature,
            "settings": dict(self.settings),
            "judges": self.judges,
            "mrs": len(self.rows),
            "metrics": _plain(self.figures),
            "before_ranking": _plain(self.before_ranking),
            "by_act": {act: {"mrs": count, **_plain(figures)} for act, (count, figures) in self.by_act.items()},
            "worst": [row_dict(row) for row in self.worst(worst)],
        }
        if self.correlations:
            fields["correlations"] = _plain(self.correlations)
        if comparison := self.comparison:
            fields["against"] = comparison._asdict() | {
                "now": _plain(comparison.now),
                "saved": _plain(comparison.saved),
                "changes": [change._asdict() for change in comparison.changes],
            }
        return fields


def signature_of(settings: Mapping[str, Any]) -> str:
    return "|".join(f"{name}:{value}" for name, value in settings.items() if value is not None)


def row_dict(row: Graded) -> dict[str, Any]:
    record, grade = row.record, row.answer
    fields = {"line": record.line, "mr": record.mr, "text": record.text, "source": record.source}
    fields |= {"perfect": row.perfect, "right_act": grade.right_act, "slots": grade.slots}
    return fields | {"slot_errors": grade.slot_errors, "problems": [problem._asdict() for problem in grade.problems]}


def _plain(figures: Figures) -> dict[str, dict[str, float]]:
    return {
        name: {part: round(number, 3) for part, number in figure._asdict().items() if number is not None}
        for name, figure in figures.items()
    }


def report_of(
    grader: Grader,
    records: Sequence[Record],
    settings: Mapping[str, Any],
    metrics: Sequence[Metric] = (),
    against: Sequence[Record] | None = None,
) -> Report:
    """Returns the report. Its figures come from the real values, and its rows hold no sensitive one."""
    rows = [grader.graded(record) for record in records]
    figures = accuracy(rows) | wording(rows) | cost(records)
    figures |= {metric.name: share(metric.measure(records)) for metric in metrics}
    acts = {act: list(own) for act, own in groupby(sorted(rows, key=attrgetter("act")), attrgetter("act"))}
    by_act = {act: (len(own), accuracy_and_templates(own)) for act, own in acts.items()}
    judges = _judges(grader, "bleu" in figures) | {metric.name: metric.judge for metric in metrics}
    shown = [_safe(grader, row) for row in rows]
    comparison = None if against is None else compare(grader, against, [row.record for row in shown])
    if comparison and comparison.shared:
        figures["changed"] = Figure(len(comparison.changes))
    return Report(settings, judges, shown, figures, accuracy_before_ranking(rows), by_act, comparison)


def _judges(grader: Grader, has_bleu: bool) -> dict[str, str]:
    skipped = "".join(f"; the {check} was skipped: {reason}" for check, reason in grader.gate.judge.skipped.items())
    judges = {
        "perf": "no slot error and the right act, by the two judges below; a template answer is a miss",
        "sacc, ser": "the spec's rule checks, which also gate and rank",
        "dac": f"{grader.act_judge.name}; an MR of several acts goes by their cues",
        "pass": f"every check that `generate` applies; a template answer is a miss{skipped}",
    }
    return judges | ({"bleu": BLEU_SIGNATURE} if has_bleu else {})


def _safe(grader: Grader, row: Graded) -> Graded:
    record = redacted(grader.gate.domain, row.record)
    if record is row.record:
        return row
    problems = [problem._replace(message="", span=(0, 0)) for problem in row.answer.problems]
    return row._replace(record=record, answer=row.answer._replace(problems=problems), samples=[])
