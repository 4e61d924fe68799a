"""Settings given at load time, laid over a spec's own."""

from typing import Any, Literal, TypedDict

from pydantic import ValidationError

from ..compiler.spec.bundle import Bundle
from ..dsl.diagnostics import fault, suggest

_BLOCKS = ("prompt", "generate", "check")


class Settings(TypedDict, total=False):
    """What `load` takes in place of the spec's `rank` line, and of its `prompt`, `generate` and `check` blocks."""

    rank: str | None
    style: str | None
    shots: int | None
    chat: bool | None
    query: bool | None
    placeholders: Literal["samples", "names", "none"] | None
    model: str | None
    candidates: int | None
    wave: int | None
    enough: int | None
    caution: Literal["auto", "on", "off"] | None
    temperature: float | None
    top_p: float | None
    max_tokens: int | None
    fluency_model: str | None
    encoder: str | None
    max_words: int | None
    max_characters: int | None
    vocabulary: Literal["open", "closed"] | None
    phrasing: Literal["free", "attested"] | None
    act_classifier: str | None
    acceptability: str | None
    reconstruction: bool | None


def configured(bundle: Bundle, rank: str | None = None, **settings: Any) -> Bundle:
    """A copy of `bundle` with these settings. One that is None is left as the spec has it."""
    settings = {name: value for name, value in settings.items() if value is not None}
    blocks = {name: block for block in _BLOCKS for name in type(getattr(bundle, block)).model_fields}
    update: dict[str, Any] = {}
    for name, value in settings.items():
        if name not in blocks:
            raise fault("unknown-setting", f"there is no setting `{name}`", hint=suggest(name, [*blocks, "rank"]))
        current = update.get(blocks[name], getattr(bundle, blocks[name]))
        try:
            update[blocks[name]] = current.model_validate({**dict(current), name: value})
        except ValidationError as error:
            raise fault("bad-setting", f"`{name}`: {error.errors()[0]['msg']}") from None
    if rank is not None:
        from ..compiler.compile import parse_ranker

        update["ranker"] = parse_ranker(rank)
    return bundle.model_copy(update=update) if update else bundle
