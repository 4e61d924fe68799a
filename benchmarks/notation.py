"""MRs as a program would send them, and as a model is shown them."""

from typing import Any

from nlgc import Generator
from nlgc.compiler.prompts import Prompt
from nlgc.dsl.mr import MR, Special
from nlgc.runtime.generator import runtime_of


def prompt_of(generator: Generator, mr: Any) -> Prompt:
    runtime = runtime_of(generator)
    return runtime.llm.prompter.prompt(runtime.domain.shapes.for_models(runtime.request(mr).shape))


def as_json(mr: MR) -> list[dict[str, Any]]:
    """Slots are given as an object where none repeats."""

    def slots(nodes: MR) -> Any:
        pairs = [(node.name, slots(node.children) if node.children else node.value) for node in nodes]
        pairs = [(name, None if value is Special.UNKNOWN else value) for name, value in pairs]
        return dict(pairs) if len(dict(pairs)) == len(pairs) else [{name: value} for name, value in pairs]

    return [
        {"relation": node.name, "acts": as_json(node.children)}
        if node.kind == "relation"
        else {"act": node.name, "slots": slots(node.children)}
        for node in mr
    ]
