"""The pages that are only read: help, the prompt and the summary."""

from textual.content import Content

from ..keys import GROUPS
from ..marking import ACCENT, BAD, GOOD, MENTION, QUIET, bar, counted, line, plain, tree
from ..state.review import Details, Review
from ..state.summary import ActTally, source_counts, tallies
from ..widgets.meaning import forms
from ..widgets.mr_list import MARKS

_INTRODUCTION = (
    "Each line of the list is a shape: all the MRs that differ only in values such as names and numbers. "
    "Approve one sentence, and it answers them all. Arrows move, → and ← change panes, and ctrl+p finds any command."
)
_STATUSES = {
    "unreviewed": "not reviewed",
    "failed": "no candidate passed the checks",
    "started": "has decisions, but no approval that covers the shape",
    "approved": "approved",
    "invalid": "the spec does not take this MR",
}
_MOST_NAME = 22


def _heading(text: str) -> Content:
    return plain(f"\n{text}", f"bold {ACCENT}")


def help_page() -> Content:
    lines = [plain(_INTRODUCTION)]
    for group, commands in GROUPS.items():
        lines.append(_heading(group))
        lines += [Content.assemble((f" {c.key}  ", "bold"), f"{c.title:17}", (c.help, QUIET)) for c in commands]
    lines.append(_heading("Marks"))
    lines += [Content.assemble(" ", mark, f"  {_STATUSES[status]}") for status, mark in MARKS.items()]
    lines.append(Content.assemble(" ", ("underlined", MENTION), " words say a slot's value"))
    lines.append(Content.assemble(" ", ("«marked»¹", BAD), " words have the problem of that number"))
    lines.append(plain(" tmpl is the spec's template; book is an answer in the phrasebook"))
    return Content("\n").join(lines)


def prompt_page(details: Details, prompt: str) -> Content:
    shape = plain("Shape: ", QUIET) + line(details.item.key)
    note = "Exact prompt (the model sees stand-ins for the values that a shape leaves open)"
    return Content("\n").join([*tree(details.mr), plain(""), *forms(details), shape, _heading(note), plain(prompt)])


def summary_page(review: Review, width: int) -> Content:
    rows, worklist = tallies(review.worklist), review.worklist
    names = min(_MOST_NAME, max(len(row.name) for row in rows)) + 1
    sources = ", ".join(f"{source or 'not yet written'} {n:,}" for source, n in source_counts(worklist).most_common())
    invalid = sum(len(group.items) for group in worklist.groups.values() if not group.acts)
    lines = [
        plain(f"{counted(rows[0].mrs, 'MR')} in {counted(rows[0].shapes, 'shape')}", "bold")
        + plain(f", and {invalid:,} invalid" * bool(invalid)),
        line(f"Answers by source: {sources}", QUIET),
    ]
    cell = (width - names - 8) // 2
    lines.append(_heading(f"{'Coverage':{names}}{'MRs':>6}  {'approved':{cell}}answered without the template"))
    for row in rows:
        approved = _gauge(row.approved / row.mrs if row.mrs else None, cell, "4.0%", GOOD)
        passed = _gauge(row.passed / row.tried if row.tried else None, cell, "4.0%", ACCENT)
        lines.append(Content.assemble(_name(row, names), f"{row.mrs:>6,}  ", approved, passed))
    scorers, abreast = list(rows[0].scores), max(1, (width - names) // 12)
    for shown in (scorers[first : first + abreast] for first in range(0, len(scorers), abreast)):
        cell = (width - names) // len(shown)
        lines.append(plain("\nMean scores of the best candidates", f"bold {ACCENT}"))
        lines.append(line(" " * names + "".join(f"{name:{cell}.{cell - 1}}" for name in shown), ACCENT))
        for row in rows:
            lines.append(
                Content("").join([_name(row, names), *(_gauge(row.mean(n), cell, ".2f", ACCENT) for n in shown)])
            )
    return Content("\n").join(lines)


def _name(row: ActTally, width: int) -> Content:
    return line(row.name).truncate(width - 1, ellipsis=True, pad=True) + " "


def _gauge(share: float | None, width: int, form: str, style: str) -> Content:
    if share is None:
        return plain(f"{'   -':{width}}", QUIET)
    return Content.assemble(f"{share:{form}} ", bar(share, width - 7, style), "  ")
