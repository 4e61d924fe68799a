"""The Jinja that specs may use. A spec is data, so its templates can choose and join text and do no more."""

from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from jinja2 import Template, TemplateError, TemplateSyntaxError, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from ...dsl.diagnostics import fault

MAX_TEMPLATE_CHARACTERS = 5_000
# These two hold for a template together with all that it prints: each of those could print the next one twice.
MAX_RENDERED_CHARACTERS = 10_000_000
MAX_RENDERINGS = 10_000

# What the templates of slots and acts, and those of prompt styles, can name besides slots and phrases.
TEMPLATE_VARIABLES = (
    *("value", "label", "unit", "said", "starter", "list", "either"),
    *("rest", "last", "asked", "unknown", "dontcare"),
)
STYLE_VARIABLES = (
    *("act", "Act", "a_act", "definition", "starter", "request"),
    *("pseudo", "textualized", "data", "template", "query"),
)
ATTRIBUTES = ("either", "key", "label", "no", "plural", "value", "words", "yes")

# Without loops, assignments, arithmetic or filters, rendering takes time in proportion to the template.
_PERMITTED = (
    *(nodes.Output, nodes.TemplateData, nodes.Name, nodes.Const, nodes.Getattr, nodes.Call, nodes.Concat, nodes.List),
    *(nodes.If, nodes.CondExpr, nodes.And, nodes.Or, nodes.Not, nodes.Compare, nodes.Operand, nodes.Neg),
)
# A test and its negation tell the same values apart.
_OPERATORS = {"eq": "==", "ne": "==", "in": "==", "notin": "==", "lt": "<", "lteq": "<=", "gt": ">", "gteq": ">="}
_MIRRORED = str.maketrans("<>", "><")


Compared = tuple[str, str, str | list[Any]]  # a variable, an operator, and another variable or some constants


class _Parsed(NamedTuple):
    tree: nodes.Template
    variables: frozenset[str]
    attributes: frozenset[str]
    comparisons: list[Compared]


@dataclass(slots=True)
class _Spent:
    renderings: int = 0
    characters: int = 0


_spent: ContextVar[_Spent | None] = ContextVar("spent", default=None)


class _Environment(ImmutableSandboxedEnvironment):
    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        return not attr.startswith("_") and getattr(type(obj), "_exposed", False)


@cache
def _environment() -> _Environment:
    environment = _Environment(keep_trailing_newline=True)
    environment.globals.clear()
    return environment


@lru_cache(maxsize=4096)
def _parse(source: str) -> _Parsed:
    if len(source) > MAX_TEMPLATE_CHARACTERS:
        raise fault("bad-template", f"a template can have at most {MAX_TEMPLATE_CHARACTERS:,} characters")
    try:
        tree = _environment().parse(source)
        found = list(tree.find_all(nodes.Node))
    except RecursionError:
        raise fault("bad-template", "the template nests too deeply") from None
    except (TemplateSyntaxError, ValueError, SyntaxError) as error:
        raise fault("bad-template", f"the template is malformed: {error}") from None
    for node in found:
        if not isinstance(node, _PERMITTED) or (isinstance(node, nodes.Getattr) and node.attr.startswith("_")):
            hint = "it can use variables, `if`, comparisons and nlgc's functions"
            raise fault("bad-template", f"a template can't use `{type(node).__name__.lower()}` here", hint=hint)
    variables = frozenset(node.name for node in found if isinstance(node, nodes.Name))
    attributes = frozenset(node.attr for node in found if isinstance(node, nodes.Getattr))
    return _Parsed(tree, variables, attributes, list(_comparisons(found)))


def comparisons_of(source: str) -> list[Compared]:
    return _parse(source).comparisons


def _comparisons(found: list[nodes.Node]) -> Iterator[Compared]:
    for comparison in [node for node in found if isinstance(node, nodes.Compare)]:
        sides = [comparison.expr, *(operand.expr for operand in comparison.ops)]
        for (left, right), operand in zip(pairwise(sides), comparison.ops, strict=True):
            operator = _OPERATORS[operand.op]
            for one, other, sign in ((left, right, operator), (right, left, operator.translate(_MIRRORED))):
                others = [term for term in _terms(other) if isinstance(term, nodes.Name)]
                constants = [term.value for term in _terms(other) if isinstance(term, nodes.Const)]
                for name in [term.name for term in _terms(one) if isinstance(term, nodes.Name)]:
                    yield from [(name, sign, constants)] if constants else []
                    yield from ((name, sign, term.name) for term in others if one is left)


def _terms(node: nodes.Node) -> list[nodes.Node]:
    """Returns the variables and constants that an operand can come to. An attribute is text that equals nothing."""
    if isinstance(node, nodes.List | nodes.CondExpr | nodes.And | nodes.Or):
        return [term for child in node.iter_child_nodes(exclude=["test"]) for term in _terms(child)]
    if isinstance(node, nodes.Neg) and isinstance(number := getattr(node.node, "value", None), int | float):
        return [nodes.Const(-number)]
    return [node] if isinstance(node, nodes.Name | nodes.Const) else []


def variables_of(source: str) -> frozenset[str]:
    return _parse(source).variables


def attributes_of(source: str) -> frozenset[str]:
    return _parse(source).attributes


@lru_cache(maxsize=4096)
def _template(source: str) -> Template:
    return _environment().from_string(_parse(source).tree)


def render(source: str, lookup: Callable[[str], Any]) -> str:
    """Renders `source`, asking `lookup` for each variable that it names."""
    outer = _spent.get()
    spent = outer or _Spent()
    entered = None if outer else _spent.set(spent)
    try:
        text = _render(source, lookup) if "{" in source else source
    finally:
        if entered:
            _spent.reset(entered)
    spent.renderings += 1
    spent.characters += len(text)
    if spent.renderings > MAX_RENDERINGS or spent.characters > MAX_RENDERED_CHARACTERS:
        limits = f"{MAX_RENDERINGS:,} phrases and {MAX_RENDERED_CHARACTERS:,} characters"
        raise fault("too-large", f"a template, with the templates that it prints, can write at most {limits}")
    return text


def _render(source: str, lookup: Callable[[str], Any]) -> str:
    try:
        return _template(source).render({name: lookup(name) for name in variables_of(source)})
    except (TemplateError, TypeError, ValueError, ArithmeticError, RecursionError, SyntaxError, MemoryError) as error:
        raise fault("bad-template", f"the template `{source:.200}` failed: {error}") from None
