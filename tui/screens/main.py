"""The main screen, with the keys that find MRs and look at them."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from textual import on
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Input

from ...compiler.compile import parse_ranker
from ...compiler.spec.bundle import Ranker
from ...compiler.spec.rankers import PRESETS, preset
from ...dsl.diagnostics import fault, suggest
from ...dsl.mr import write_mr
from ...runtime.ranking import scorers_of
from ...runtime.scorers.registry import scorer_names
from ..keys import COMMANDS
from ..marking import WARN, line, tree
from ..state.responses import Setup
from ..state.summary import source_counts
from ..state.worklist import Filter
from .deciding import Deciding
from .dialogs import Ask, Choice, Page, Picker
from .pages import help_page, prompt_page, summary_page

_NARROWEST, _WIDEST, _PAGE_MARGIN = 60, 120, 8


def _label(text: str, chosen: bool = False, detail: str = "") -> Content:
    return line(f"{'●' if chosen else ' '} {text:18} ", "bold" if chosen else "") + line(detail, "dim")


class MainScreen(Deciding):
    BINDINGS: ClassVar[list[BindingType]] = [*((command.key, command.call) for command in COMMANDS), ("escape", "back")]

    def action_focus_side(self, side: int) -> None:
        self.review.side = side
        self.set_focus(self.columns[side].responses)
        self.redraw()

    def action_focus_beside(self, step: int) -> None:
        side = self.review.side + step
        if side < 0:
            self.set_focus(self.mr_list)
        elif side < len(self.review.setups):
            self.action_focus_side(side)

    def action_back(self) -> None:
        if self.focused in (self.search, self.mr_list):
            self._narrow(Filter() if self.focused is self.mr_list else self.review.worklist.filter._replace(search=""))
        self.search.display = False
        self.set_focus(self.mr_list)

    def action_next(self) -> None:
        place = next(self.review.worklist.open_after(), None)
        if place is None:
            self.tell("No other MR in this list needs a review.")
        else:
            self.review.worklist.go_to(place)

    def action_other_values(self) -> None:
        group = self.review.worklist.group
        if group and len(group.items) == 1:
            self.tell("This is the only MR of its shape here. m types another.", WARN)
        self.review.worklist.next_values()

    def action_regenerate(self) -> None:
        self.review.regenerate(self._chosen()[0])

    def action_write_all(self) -> None:
        scheduler = self.review.scheduler
        scheduler.write_all = not scheduler.write_all
        self.tell(
            "Writing for every open MR that has no candidates." if scheduler.write_all else "Stopped writing for all."
        )

    def action_search(self) -> None:
        self.search.display = True
        self.search.value = self.review.worklist.filter.search
        self.set_focus(self.search)

    @on(Input.Changed, "#search")
    def _search_changed(self) -> None:
        wanted = self.review.worklist.filter
        if self.search.display and self.search.value != wanted.search:
            self._narrow(wanted._replace(search=self.search.value))

    @on(Input.Submitted, "#search")
    def _search_submitted(self) -> None:
        self._search_changed()
        self.search.display = False
        self.set_focus(self.mr_list)

    def _narrow(self, wanted: Filter) -> None:
        self.review.worklist.narrow(wanted)
        self.update()

    def action_filter(self) -> None:
        now = self.review.worklist.filter

        def toggle(name: str, field: str, value: str | bool, detail: str = "") -> Choice:
            active = getattr(now, field) == value
            changed = now._replace(**{field: getattr(Filter(), field) if active else value})
            return _label(name, active, detail), partial(self._narrow, changed)

        sources = sorted(filter(None, {*source_counts(self.review.worklist), now.source}))
        choices = [
            (_label("all MRs", not any(now)), partial(self._narrow, Filter())),
            toggle("unreviewed", "unreviewed", True, "no approved answer yet"),
            toggle("failed", "failed", True, "invalid, or no candidate passed"),
            *(toggle(f"source {source}", "source", source) for source in sources),
            *(toggle(f"act {act}", "act", act) for act in self.review.runtime.bundle.acts),
        ]
        self.app.push_screen(Picker("Filter (choices add up)", choices))

    def action_type_mr(self) -> None:
        def add(text: str) -> None:
            self.review.add_mr(text)
            self.update()

        def preview(text: str) -> Content:
            return Content("\n").join(tree(self.review.runtime.domain.read(text)))

        details = self.review.details
        advice = "In any notation that nlgc reads. ctrl+u clears the line."
        self.app.push_screen(
            Ask("Type an MR", advice, add, preview, write_mr(details.mr) if details else "", "reviews it")
        )

    def action_ranker(self) -> None:
        self.app.push_screen(Picker("Order the candidates by", self._rankers(self.review.side)))

    def action_style(self) -> None:
        self.app.push_screen(Picker("Write candidates with the prompt", self._styles(self.review.side)))

    def action_compare(self) -> None:
        if len(self.review.setups) == 1:
            self.app.push_screen(Picker("Compare with", [*self._rankers(1), *self._styles(1)], start=1))
            return
        self.review.stop_comparing()
        self.action_focus_side(0)

    def _set_up(self, side: int, setup: Setup) -> None:
        self.review.set_up(side, setup)
        self.redraw()

    def _rankers(self, side: int) -> list[Choice]:
        now, own = self.review.setups[self.review.side], self.review.runtime.bundle.ranker

        def use(ranker: Ranker | None) -> None:
            self._set_up(side, now._replace(ranker=ranker))

        def choice(name: str, ranker: Ranker | None) -> Choice:
            steps = " > ".join(" * ".join(step.scorers) for step in (ranker or own).steps)
            return _label(name, ranker == now.ranker, steps), partial(use, ranker)

        typed = (_label("rank your own…"), partial(self._type_ranker, (now.ranker or own), use))
        return [choice("rank as the spec", None), *(choice(f"rank {name}", preset(name)) for name in PRESETS), typed]

    def _type_ranker(self, start: Ranker, use: Callable[[Ranker], None]) -> None:
        known = scorer_names()

        def accept(text: str) -> None:
            ranker = parse_ranker(text)
            for name in set(scorers_of(ranker)) - set(known):
                raise fault("unknown-scorer", f"there is no scorer `{name}`", hint=suggest(name, known))
            use(ranker)

        advice = f"Priorities (a > b) or a product (a * b) of: {', '.join(known)}."
        self.app.push_screen(Ask("Your own ranker", advice, accept, start=start.name))

    def _styles(self, side: int) -> list[Choice]:
        now, bundle = self.review.setups[self.review.side], self.review.runtime.bundle
        own = bundle.prompt.style
        return [
            (
                _label(f"style {name}", name == (now.style or own), "the spec's" * (name == own)),
                partial(self._set_up, side, now._replace(style=None if name == own else name)),
            )
            for name in bundle.styles
        ]

    def action_prompt(self) -> None:
        details, _ = self._chosen()
        self.app.push_screen(Page("MR and prompt", prompt_page(details, self.review.prompt(details))))

    def action_summary(self) -> None:
        width = max(_NARROWEST, min(self.size.width, _WIDEST)) - _PAGE_MARGIN
        self.app.push_screen(Page("Summary", summary_page(self.review, width), wraps=False))

    def action_help(self) -> None:
        self.app.push_screen(Page("Help", help_page()))
