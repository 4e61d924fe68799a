"""The current MR as a tree, beside the forms that are made from it."""

from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content

from ..marking import BAD, QUIET, line, plain, tree
from ..state.review import Review, Sheet
from .header import TextLine, retitle


def forms(sheet: Sheet) -> list[Content]:
    known = sheet.forms or {}
    named = {
        "User said": sheet.sighting.query,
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
        sheet, item = review.sheet, review.worklist.item
        title, left, right = "Meaning", [], []
        if sheet and item:
            title += f" · {sheet.sighting.place}"
            title += f" · one of {len(item.sightings):,} alike" * (len(item.sightings) > 1 and not sheet.error)
            left, right = ([plain(sheet.error, BAD)], []) if sheet.error else (tree(sheet.mr), forms(sheet))
        retitle(self, title + " · p shows all, and the prompt" * bool(right))
        self.set_class(bool(sheet and sheet.error), "-invalid")
        for label, lines in zip(self.query(TextLine), (left, right), strict=True):
            label.show(Content("\n").join(lines))
