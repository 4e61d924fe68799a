"""One column of texts for the current MR, in rank order."""

from collections.abc import Hashable, Iterator
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.geometry import Size

from ..marking import ACCENT, BAD, GOOD, QUIET, WARN, line, marked, plain, problem_notes
from ..state.responses import Column, Response, shown_scores
from ..state.review import Review
from .header import TextLine, retitle
from .lines import Lines

_GUTTER = 8
_AIRY_HEIGHT = 20  # from which a blank line parts the texts
_MOST_PROBLEMS = 3
_PAGE = 4  # texts
_MARKS = {"approved": plain("✓", f"bold {GOOD}"), "rejected": plain("✗", f"bold {BAD}")}


def _tag(response: Response) -> Content:
    mark = _MARKS.get(response.status or "", plain(" "))
    if response.origin == "model":
        return mark + (plain(f" {response.rank:>3}.", "bold") if response.rank else plain(" fail", BAD))
    return mark + plain(" tmpl" if response.origin == "template" else " book", QUIET)


def _remarks(response: Response, deciding: list[str]) -> Iterator[Content]:
    entry = response.entry
    if response.status == "approved":
        reach = " for these values only" * bool(entry and entry.values)
        yield plain(f"approved{reach}{' against the checks' * bool(entry and entry.overrides)}", f"bold {GOOD}")
    elif response.status == "rejected":
        yield plain("rejected", f"bold {BAD}")
    if entry and entry.comment:
        yield line(f"{entry.by or 'comment'}: {entry.comment}", QUIET)
    if response.doubt:
        yield line(f"look again: it {response.doubt}", WARN)
    if response.stale:
        yield line(f"set aside: {response.stale}", WARN)
    if response.origin != "model":
        yield plain("the spec's template" if response.origin == "template" else "in the phrasebook", QUIET)
    for name, score in shown_scores(response.scores).items() if response.verdict.ok else ():
        yield line(f"{name} {score:.2f}", f"bold {ACCENT}" if name in deciding else QUIET)


def _paragraphs(response: Response, deciding: list[str], width: int) -> list[Content]:
    text, remarks = marked(response.text, response.verdict), list[Content]()
    for remark in _remarks(response, deciding):  # a score is never parted from its name
        fits = remarks and remarks[-1].cell_length + 2 + remark.cell_length <= width
        remarks.append(remarks.pop() + "  " + remark if fits else remark)
    text = text.stylize("strike") if response.status == "rejected" else text
    return [text, *remarks, *problem_notes(response.verdict, _MOST_PROBLEMS)]


class ResponseList(Lines):
    BINDINGS: ClassVar[list[BindingType]] = [("left", "screen.focus_beside(-1)"), ("right", "screen.focus_beside(1)")]

    def __init__(self, review: Review, side: int) -> None:
        super().__init__()
        self.review, self.side = review, side
        self._laid_out: object = None
        self._lines: list[tuple[int | None, Content]] = []  # each with the index of its response
        self._cursor: int | None = None
        self._in_view: object = None

    def show(self) -> None:
        review = self.review
        column = review.columns[self.side] if self.side < len(review.columns) else None
        layout = (column, self.scrollable_content_region.width - _GUTTER - 1, self.size.height >= _AIRY_HEIGHT)
        if layout != self._laid_out:
            self._laid_out, self._lines = layout, list(self._wrapped(*layout))
            self.virtual_size = Size(0, len(self._lines))
        self._cursor = review.cursor if review.side == self.side else None
        rows = [row for row, (index, _) in enumerate(self._lines) if index == (self._cursor or 0)]
        if rows and self._in_view != (review.details, rows):
            self._in_view = (review.details, rows)
            self.reveal(rows[0], len(rows))
        self.repaint()

    def _wrapped(self, column: Column | None, width: int, airy: bool) -> Iterator[tuple[int | None, Content]]:
        for index, response in enumerate(column.responses if column and width > 0 else ()):
            deciding = column.decided_by.split(" * ") if column and response.rank == 1 else []
            paragraphs = _paragraphs(response, deciding, width)
            rows = [row for part in paragraphs for row in ([part] if part.cell_length <= width else part.wrap(width))]
            for number, row in enumerate(rows):
                yield index, (Content("") if number else _tag(response)).truncate(_GUTTER - 1, pad=True) + row
            if airy:
                yield None, Content("")

    def on_resize(self) -> None:
        self._in_view = None
        self.show()

    def look_of(self, row: int) -> tuple[Hashable, bool]:
        index, content = self._lines[row] if row < len(self._lines) else (None, Content(""))
        return (content.plain, *content.spans), index is not None and index == self._cursor

    def content_of(self, row: int, width: int) -> Content:
        return self._lines[row][1] if row < len(self._lines) else Content("")

    def _point_at(self, index: int) -> None:
        self.review.side = min(self.side, len(self.review.setups) - 1)
        self.review.point_at(index)
        self.post_message(self.Moved())

    def action_step(self, step: int) -> None:
        self._point_at(self.review.cursor + step)

    def action_page(self, step: int) -> None:
        self.action_step(step * _PAGE)

    def on_focus(self) -> None:
        if self.review.side != self.side < len(self.review.setups):
            self.review.side = self.side
            self.post_message(self.Moved())

    def clicked(self, row: int) -> None:
        if row < len(self._lines) and (index := self._lines[row][0]) is not None:
            self._point_at(index)


class Candidates(Vertical):
    def __init__(self, review: Review, side: int) -> None:
        super().__init__()
        self.review, self.side = review, side
        self.responses, self._reason = ResponseList(review, side), TextLine(classes="reason")
        self._told_why: object = None  # where the model's failure was spelt out: once is enough

    def compose(self) -> ComposeResult:
        yield self._reason
        yield self.responses

    def show(self) -> None:
        review = self.review
        self.display = self.side < len(review.setups)
        if not self.display:
            return
        column = review.columns[self.side] if review.columns else None
        titles = [["Candidates", f"rank {each.ranker.name}", f"style {each.style}"] for each in review.columns]
        own = titles[self.side] if titles else ["Candidates"]
        telling = [part for part in own if any(part not in title for title in titles)]
        retitle(self, " · ".join(telling or own))
        self._reason.show(self._explanation(column) if column else Content(""))
        self.responses.show()

    def _explanation(self, column: Column) -> Content:
        model, parts = self.review.scheduler.model, []
        if len(self.review.setups) == 1:
            parts.append(plain(f"Answer: {self.review.answer_source}.", "bold"))
        if column.reason:
            parts.append(line(column.reason, QUIET))
        if column.error:
            parts.append(line(f"Failed: {column.error}", BAD))
        elif column.pending and model.error:
            self._told_why = self._told_why or self.review.details
            why = f": {model.error}" if self._told_why is self.review.details else " (g tries again)"
            parts.append(line(f"Only templates and saved runs, as there is no model{why}.", WARN))
        elif column.pending:
            self._told_why = None
            parts.append(line(f"{'Writing with' if model.backend else 'Loading'} {model.name}…", WARN))
        elif not column.reason:
            parts.append(plain("Press g for candidates from the model.", QUIET))
        return Content(" ").join(parts)
