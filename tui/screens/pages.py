"""The pages that are only read: help, the prompt and the summary."""

from jinja2 import Template
from textual.content import Content

from ..keys import GROUPS, resource
from ..marking import ACCENT, GOOD, QUIET, bar, counted, line, plain, tree
from ..state.review import Details, Review
from ..state.summary import ActTally, source_counts, tallies
from ..widgets.meaning import forms
from ..widgets.mr_list import MARKS

_MOST_NAME = 22


def _heading(text: str) -> Content:
    return plain(f"\n{text}", f"bold {ACCENT}")


def help_page() -> Content:
    marks = {status: f"[{style}]{mark}[/]" for status, (mark, style) in MARKS.items()}
    return Content.from_markup(Template(resource("help.jinja"), trim_blocks=True).render(groups=GROUPS, marks=marks))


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
        lines.append(_heading("Mean scores of the best candidates"))
        lines.append(line(" " * names + "".join(f"{name:{cell}.{cell - 1}}" for name in shown), ACCENT))
        for row in rows:
            gauges = [_gauge(row.mean(name), cell, ".2f", ACCENT) for name in shown]
            lines.append(Content.assemble(_name(row, names), *gauges))
    return Content("\n").join(lines)


def _name(row: ActTally, width: int) -> Content:
    return line(row.name).truncate(width - 1, ellipsis=True, pad=True) + " "


def _gauge(share: float | None, width: int, form: str, style: str) -> Content:
    if share is None:
        return plain(f"{'   -':{width}}", QUIET)
    return Content.assemble(f"{share:{form}} ", bar(share, width - 7, style), "  ")
