"""Reads blocks of settings, such as `prompt { ... }` and `words { ... }`, into the bundle's records."""

from typing import Any, TypeVar

from pydantic import ValidationError

from ...dsl.diagnostics import suggest
from ...dsl.syntax import Statement
from .bundle import Part
from .notes import Notes

R = TypeVar("R", bound=Part)


def _is_blank(word_list: str, rule: str) -> bool:
    """A rule for endings may add or remove one, but a rule for whole words needs both of its sides."""
    if word_list in ("stems", "plurals", "ordinals") and "=" not in rule:
        return True
    sides = rule.partition("=")[::2] if word_list in ("spellings", "clitics", "numbers") else [rule]
    return not all(side.strip() for side in sides)


def read_block(model: type[R], current: dict[str, Any], statement: Statement, notes: Notes) -> R | None:
    """`current` with the block's settings laid over it. Lists grow; other values are replaced."""
    block, values, spans = statement.keyword, dict(current), {}
    for setting in statement.body:
        name, *given = setting.texts
        if name not in model.model_fields:
            hint = suggest(name, model.model_fields)
            notes.error("unknown-setting", f"`{block}` has no setting `{name}`", setting.span, hint)
            continue
        if block == "words" and (blank := next((a for a in setting.arguments[1:] if _is_blank(name, a.text)), None)):
            notes.error(
                "empty-value", "this text is empty, or is a rule that lacks one side of `from = to`", blank.span
            )
            continue
        if name in spans and not isinstance(values[name], list):
            notes.error("duplicate", f"`{name}` is set twice", setting.span)
        spans[name] = notes.places["setting", block, name] = setting.arguments[1].span
        is_list = isinstance(values.get(name), list)
        values[name] = values[name] + given if is_list else given[0] if len(given) == 1 else given
    try:
        return model.model_validate(values)
    except ValidationError as error:
        for problem in error.errors():
            name = str(problem["loc"][0])
            message = f"`{name}` in `{block}`: {problem['msg'][0].lower()}{problem['msg'][1:]}"
            notes.error("bad-setting", message, spans.get(name, statement.span))
        return None
