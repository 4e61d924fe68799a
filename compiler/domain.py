"""A bundle, ready for use: it builds each part of the compiler from those below it."""

from functools import cached_property
from typing import TYPE_CHECKING

from ..dsl.mr import MR
from ..dsl.notations import MRInput
from .meaning.shapes import Shape, Shapes
from .meaning.validation import Validator
from .meaning.values import ValueWriter
from .spec.bundle import Bundle, PromptSettings
from .spec.language import Language

if TYPE_CHECKING:
    from .checks.checker import Checker
    from .meaning.sampler import Sampler
    from .meaning.standins import Shot, StandIns
    from .premise import Premise
    from .prompts import Prompter


class Domain:
    """Most parts are built, and imported, on first use: a stored answer needs neither Jinja nor the checks."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.language = Language(bundle.language, bundle.words, bundle.locale)
        self.validator = Validator(bundle)
        self.values = ValueWriter(bundle, self.language)
        self.shapes = Shapes(self.values)

    def read(self, mr: MRInput) -> MR:
        return self.validator.read(mr)

    def template(self, mr: MR) -> str:
        from .realize.templates import template_answer

        return template_answer(self.values, mr)

    def delexicalize(self, shape: Shape, text: str) -> str | None:
        """Returns the text's pattern, or None if the text would not hold for other values."""
        pattern, holds = self.delexicalize_partly(shape, text)
        return pattern if holds else None

    def delexicalize_partly(self, shape: Shape, text: str) -> tuple[str, bool]:
        from .delexicalize import delexicalize

        return delexicalize(self.checker, shape, text)

    def premise(self, mr: MR, text: str) -> "Premise | None":
        from .premise import premise_of

        return premise_of(self.checker, self._neutral_stand_ins, mr, text)

    def sampler(self, seed: int = 0) -> "Sampler":
        from .meaning.sampler import Sampler

        return Sampler(self.stand_ins, seed)

    def prompter_with(self, settings: PromptSettings) -> "Prompter":
        from .prompts import Prompter

        return Prompter(self.stand_ins, self.checker, settings)

    @property
    def examples(self) -> "list[Shot]":
        return self.stand_ins.examples

    @cached_property
    def stand_ins(self) -> "StandIns":
        from .meaning.standins import StandIns

        return StandIns(self.shapes, self.validator)

    @cached_property
    def _neutral_stand_ins(self) -> "StandIns":
        """So that no new example can change a verdict."""
        from .meaning.standins import StandIns

        return StandIns(self.shapes, self.validator, from_examples=False)

    @cached_property
    def checker(self) -> "Checker":
        from .checks.checker import Checker

        return Checker(self.stand_ins)

    @cached_property
    def prompter(self) -> "Prompter":
        return self.prompter_with(self.bundle.prompt)
