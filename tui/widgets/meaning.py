"""The current MR as a tree, beside the forms that are made from it."""

from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content

from ..marking import BAD, QUIET, line, plain, tree
from ..state.review import Details, Review
from .header import TextLine, retitle


def forms(details: Details) -> list[Content]:
    known = details.forms or {}
    named = {
        "User said": details.item.query,
        "Textualized": known.get("textualized"),
        "Pseudo-reference": known.get("pseudo_reference"),
    }
    return [plain(f"{name}: ", QUIET) + line(text) for name, text in named.items() if text]


class Meaning(Horizontal):
    def compose(self) -> ComposeResult:
        for name in ("tree", "forms"):
            with VerticalScroll(id=name, can_focus=False):
                yield TextLine()

    def show(self, review: Review) -> None:
        details, group = review.details, review.worklist.group
        title, left, right = "Meaning", [], []
        if details and group:
            title += f" · {details.item.place}"
            title += f" · one of {len(group.items):,} alike" * (len(group.items) > 1 and not details.error)
            left, right = ([plain(details.error, BAD)], []) if details.error else (tree(details.mr), forms(details))
        retitle(self, title + " · p shows all, and the prompt" * bool(right))
        self.set_class(bool(details and details.error), "-invalid")
        for label, lines in zip(self.query(TextLine), (left, right), strict=True):
            label.show(Content("\n").join(lines))
