"""A bundle, ready for use: the way in to every pure function of the compiler."""

from functools import cached_property
from typing import TYPE_CHECKING

from ..dsl.mr import MR, Node
from ..dsl.notations import MRInput
from .bundle import Bundle, Slot
from .language import Language
from .shapes import Shapes
from .validation import Validator
from .values import ValueWriter

if TYPE_CHECKING:
    from .checks import Checker
    from .prompts import Prompter, Shot


class Domain:
    """Each part is built, and imported, on first use: a stored answer needs neither Jinja nor the checks."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.language = Language(bundle.language, bundle.words, bundle.locale)
        self.validator = Validator(bundle)
        self.values = ValueWriter(bundle, self.language)
        self.shapes = Shapes(self)
        self._order = {name: index for index, name in enumerate(bundle.slots)}

    def read(self, mr: MRInput) -> MR:
        return self.validator.read(mr)

    def template(self, mr: MR) -> str:
        from .templates import template_answer

        return template_answer(self, mr)

    @cached_property
    def examples(self) -> "list[Shot]":
        from .prompts import Shot

        return [Shot(self.read(example.mr), example.text, example.query) for example in self.bundle.examples]

    @cached_property
    def checker(self) -> "Checker":
        from .checks import Checker

        return Checker(self)

    @cached_property
    def prompter(self) -> "Prompter":
        from .prompts import Prompter

        return Prompter(self, self.bundle.prompt)

    def in_declared_order(self, nodes: MR, parent: Slot | None) -> list[Node]:
        order = {name: index for index, name in enumerate(parent.children)} if parent else self._order
        return sorted(nodes, key=lambda node: order[node.name])
