"""The Jinja that specs may use. A spec is data, so its templates can choose and join text and do no more."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from jinja2 import Template, TemplateError, TemplateSyntaxError, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from ..dsl.diagnostics import fault

MAX_TEMPLATE_CHARACTERS = 5_000
MAX_RENDERED_CHARACTERS = 1_000_000

# Without loops, assignments, arithmetic or filters, rendering takes time in proportion to the template.
_PERMITTED = (
    *(nodes.Output, nodes.TemplateData, nodes.Name, nodes.Const, nodes.Getattr, nodes.Call, nodes.Concat, nodes.List),
    *(nodes.If, nodes.CondExpr, nodes.And, nodes.Or, nodes.Not, nodes.Compare, nodes.Operand, nodes.Neg),
)


class _Environment(ImmutableSandboxedEnvironment):
    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        return not attr.startswith("_") and getattr(type(obj), "_exposed", False)


@cache
def _environment() -> _Environment:
    environment = _Environment(keep_trailing_newline=True)
    environment.globals.clear()
    return environment


@lru_cache(maxsize=4096)
def _parse(source: str) -> tuple[nodes.Template, frozenset[str]]:
    if len(source) > MAX_TEMPLATE_CHARACTERS:
        raise fault("bad-template", f"a template can have at most {MAX_TEMPLATE_CHARACTERS:,} characters")
    try:
        tree = _environment().parse(source)
        found = list(tree.find_all(nodes.Node))
    except (TemplateSyntaxError, RecursionError) as error:
        raise fault("bad-template", f"the template is malformed: {error}") from None
    for node in found:
        if not isinstance(node, _PERMITTED) or (isinstance(node, nodes.Getattr) and node.attr.startswith("_")):
            hint = "it can use variables, `if`, comparisons and nlgc's functions"
            raise fault("bad-template", f"a template can't use `{type(node).__name__.lower()}` here", hint=hint)
    return tree, frozenset(node.name for node in found if isinstance(node, nodes.Name))


def variables_of(source: str) -> frozenset[str]:
    return _parse(source)[1]


@lru_cache(maxsize=4096)
def _template(source: str) -> Template:
    return _environment().from_string(_parse(source)[0])


def render(source: str, lookup: Callable[[str], Any]) -> str:
    """Renders `source`, asking `lookup` for each variable that it names."""
    if "{" not in source:
        return source
    try:
        text = _template(source).render({name: lookup(name) for name in variables_of(source)})
    except (TemplateError, TypeError, ValueError, RecursionError, SyntaxError) as error:
        raise fault("bad-template", f"the template `{source}` failed: {error}") from None
    if len(text) > MAX_RENDERED_CHARACTERS:
        raise fault("too-large", f"a template can write at most {MAX_RENDERED_CHARACTERS:,} characters")
    return text
