"""Every representation of one MR."""

from ..dsl.mr import MR, write_mr
from .domain import Domain
from .textualize import pseudo_reference, textualize


def explain(domain: Domain, mr: MR, query: str | None = None) -> dict[str, str]:
    shape, prompter = domain.shapes.of(mr, ordered=False), domain.prompter
    prompt = prompter.prompt(prompter.shape_of(mr), query)
    return {
        "mr": write_mr(mr),
        "shape": prompter.shape_of(mr).key,
        "textualized": textualize(domain, mr),
        "delexicalized": textualize(domain, shape.mr),
        "pseudo_reference": pseudo_reference(domain, mr),
        "template": domain.template(mr),
        "prompt": "\n".join(f"{role}: {content}" for role, content in prompt.messages) or prompt.text,
    }
