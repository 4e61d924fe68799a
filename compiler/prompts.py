"""Few-shot prompts. The styles themselves are data, in `domains/std/prompts.nlg`."""

import re
from collections import Counter
from functools import cached_property, lru_cache
from typing import NamedTuple

from ..dsl.diagnostics import fault, suggest
from ..dsl.mr import MR, acts_of, walk
from .checks.checker import Checker
from .delexicalize import delexicalize
from .meaning.sampler import Sampler
from .meaning.shapes import Shape
from .meaning.standins import Shot, StandIns
from .meaning.values import special_of
from .realize.templates import template_answer
from .realize.textualize import data_line, pseudo_reference, textualize
from .spec.bundle import PromptSettings
from .spec.patterns import Filler, capitalized, fill, pattern_of
from .spec.sandbox import render

_FEWEST_SHOTS = 5  # below this, the act's templates stand in for examples
_MOST_COMPARED = 400


class Prompt(NamedTuple):
    """What a model is shown. `prefix` and all but the last of `messages` are shared by every MR of an act."""

    prefix: str
    suffix: str
    stop: tuple[str, ...] = ("\n",)
    messages: tuple[tuple[str, str], ...] = ()  # (role, content); when given, the chat template is used instead

    @property
    def text(self) -> str:
        return self.prefix + self.suffix

    @property
    def transcript(self) -> str:
        """The prompt as a person would read it: the messages of a chat, or else the text."""
        return "\n".join(f"{role}: {content}" for role, content in self.messages) or self.text


class _Turn(NamedTuple):
    request: str
    answer: str
    features: Counter[str]


def _features(mr: MR) -> Counter[str]:
    return Counter(
        f"{node.name} {node.value if isinstance(node.value, bool) else special_of(node)}" for node in walk(mr)
    )


class Kind(NamedTuple):
    """MRs of one kind share their shots."""

    acts: frozenset[str]
    is_tree: bool


def kind_of(mr: MR) -> Kind:
    acts = acts_of(mr)
    return Kind(frozenset(act.name for act in acts), len(acts) > 1)


class Prompter:
    def __init__(self, stand_ins: StandIns, checker: Checker, settings: PromptSettings) -> None:
        self.stand_ins, self.checker, self.settings = stand_ins, checker, settings
        self.shapes, self.bundle, self.language = stand_ins.shapes, stand_ins.bundle, stand_ins.shapes.language
        styles = self.bundle.styles
        if settings.style not in styles:
            raise fault(
                "unknown-style", f"there is no prompt style `{settings.style}`", hint=suggest(settings.style, styles)
            )
        self.style = styles[settings.style]
        self._shots, self._turn = lru_cache(maxsize=256)(self.shots), lru_cache(maxsize=4096)(self._written)

    def prompt(self, shape: Shape, query: str | None = None, reminders: int = 0) -> Prompt:
        """With `reminders`, that many of the examples that are most like this MR stand just before it."""
        shared, style = [*map(self._turn, self._shots(kind_of(shape.mr)))], self.style
        header = self._render(style.header, shape.mr, None)
        request = self._render(style.request, self._visible(shape), self._query(shape, query))
        again = self._nearest(shape.mr)[:reminders][::-1] if reminders else []

        def answered(turns: list[_Turn]) -> str:
            return "".join(f"{turn.request}{turn.answer}{style.close}{style.separator}" for turn in turns)

        # A tokenizer joins a space to the word after it, so the model must be left to write the space.
        suffix = answered(again) + request.rstrip(" ")
        prompt = Prompt(header + answered(shared), suffix, tuple(filter(None, (style.close, "\n"))))
        if not self.settings.chat:
            return prompt
        messages = [("system", header.strip())] if header else []
        for asked, text, _ in [*shared, *again, (request, None, None)]:
            messages.append(("user", asked.removesuffix(style.close).strip()))
            messages += [] if text is None else [("assistant", text)]
        return prompt._replace(stop=("\n",), messages=tuple(messages))

    def _nearest(self, mr: MR) -> list[_Turn]:
        """A model copies what an example has and the MR lacks, so that counts double."""
        kind, wanted = kind_of(mr), _features(mr)
        shots = dict.fromkeys([*self._shots(kind), *self._by_kind.get(kind, [])[:_MOST_COMPARED]])
        turns = map(self._turn, shots)
        return sorted(turns, key=lambda turn: 2 * (turn.features - wanted).total() + (wanted - turn.features).total())

    def as_shown(self, shape: Shape, answer: str) -> str:
        """Returns a model's answer with the shape's values for any placeholders that it was given."""
        if self.settings.placeholders != "names":
            return answer.strip()
        names = [(m.start(), m.end(), f"{{{m[0]}}}") for m in re.finditer(r"\w+", answer) if m[0] in shape.bindings]
        return self.shapes.relexicalize(shape, pattern_of(answer, names)).strip()

    def _visible(self, shape: Shape) -> MR:
        return shape.mr if self.settings.placeholders == "names" else self.stand_ins.of(shape).lexicalized

    def _query(self, shape: Shape, query: str | None) -> str | None:
        if not query or not self.settings.query:
            return None
        fillers = _names(shape) if self.settings.placeholders == "names" else self.stand_ins.of(shape).bindings
        return fill(shape.query_pattern(query), fillers, self.language)

    def _written(self, shot: Shot) -> _Turn:
        shape, text, query = self.shapes.of(shot.mr), shot.text, shot.query if self.settings.query else None
        mr = shape.lexicalized
        pattern, holds = (
            delexicalize(self.checker, shape, text) if self.settings.placeholders == "names" else ("", False)
        )
        if holds:
            mr, text, query = shape.mr, fill(pattern, _names(shape), self.language), self._query(shape, query)
        return _Turn(self._render(self.style.request, mr, query), " ".join(text.split()), _features(shape.mr))

    def _render(self, template: str, mr: MR, query: str | None) -> str:
        values = self.shapes.values
        acts = [self.bundle.acts[name] for name in dict.fromkeys(act.name for act in acts_of(mr))]
        label = self.language.join([act.name for act in acts])
        variables = {
            "act": lambda: label,
            "Act": lambda: capitalized(label),
            "a_act": lambda: f"{self.language.article(label)} {label}",
            "definition": lambda: " ".join(sorted(act.define for act in acts if act.define)),
            "starter": lambda: next((act.starter for act in acts if act.starter), capitalized(acts[0].text)),
            "request": lambda: next((act.request for act in acts if act.request), capitalized(acts[0].text)),
            "pseudo": lambda: pseudo_reference(values, mr),
            "textualized": lambda: textualize(values, mr),
            "data": lambda: data_line(values, mr),
            "template": lambda: template_answer(values, mr),
            "query": lambda: query or "",
        }
        # A line break in a value could pass for the start of another example.
        return render(template, lambda name: " ".join(variables[name]().split()))

    @cached_property
    def _by_kind(self) -> dict[Kind, list[Shot]]:
        kinds: dict[Kind, list[Shot]] = {}
        for example in self.stand_ins.examples:
            kinds.setdefault(kind_of(example.mr), []).append(example)
        return kinds

    def shots(self, kind: Kind) -> list[Shot]:
        """Examples of this kind, then of the nearest kinds, chosen to show as many different slots as possible."""
        wanted, chosen = self.settings.shots, []

        def distance(other: Kind) -> tuple[int, bool]:
            return len(other.acts ^ kind.acts), other.is_tree != kind.is_tree

        for other in sorted(self._by_kind, key=distance):
            if other.acts == kind.acts or (kind.is_tree and other.acts & kind.acts):
                chosen += _covering(self._by_kind[other][:_MOST_COMPARED], wanted - len(chosen))
        sampler = Sampler(self.stand_ins)
        while len(chosen) < min(wanted, _FEWEST_SHOTS):
            mr = sum((sampler.arbitrary(act) for act in self.bundle.acts if act in kind.acts), ())
            chosen.append(Shot(mr, template_answer(self.shapes.values, mr)))
        return chosen[::-1]  # the most telling ones stand nearest to the request


def _names(shape: Shape) -> dict[str, Filler]:
    return {name: Filler(name) for name in shape.bindings}


def _covering(examples: list[Shot], wanted: int) -> list[Shot]:
    features = [list(_features(example.mr)) for example in examples]
    shown = Counter[str]()
    remaining, chosen = list(range(len(examples))), []
    while remaining and len(chosen) < wanted:
        best = max(remaining, key=lambda index: sum(0.3 ** shown[feature] for feature in features[index]))
        remaining.remove(best)
        shown.update(features[best])
        chosen.append(examples[best])
    return chosen
