"""Every representation of one MR."""

from ..dsl.mr import MR, write_mr
from .domain import Domain
from .realize.textualize import pseudo_reference, textualize


def explain(domain: Domain, mr: MR, query: str | None = None) -> dict[str, str]:
    shape, values = domain.shapes.for_models(domain.shapes.of(mr)), domain.values
    return {
        "mr": write_mr(mr),
        "shape": shape.identity,
        "textualized": textualize(values, mr),
        "delexicalized": textualize(values, domain.shapes.of(mr, ordered=False).mr),
        "pseudo_reference": pseudo_reference(values, mr),
        "template": domain.template(mr),
        "prompt": domain.prompter.prompt(shape, None if shape.sensitive else query).transcript,
    }
