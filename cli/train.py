import sys
from pathlib import Path
from typing import Any

import click

from . import options
from .output import emit, note, say


@click.command("train")
@options.spec
@click.option(
    "--examples", type=options.PATH, multiple=True, help="A data file of MRs with texts, besides the spec's own."
)
@click.option("--unlabelled", type=options.PATH, multiple=True, help="A data file of MRs like those to be answered.")
@click.option("--valid", type=options.PATH, help="A data file to score on, in place of MRs held out of the pool.")
@click.option("--joint", type=options.PATH, multiple=True, help="Another spec, whose examples the teacher learns too.")
@click.option("--teacher", help="A sequence-to-sequence model's name or folder.  [default: google-t5/t5-small]")
@click.option("--reconstructor", help="The model that learns to read MRs back.  [default: the teacher]")
@click.option("--student", help="Encoder+decoder layers, such as 3+3 or 5+1; `same`; or `lstm`.  [default: 3+2]")
@click.option("--representation", help="INPUT:OUTPUT.  [default: delexed-textualized:delexed-text]")
@click.option("--cycles", type=int, help="Cycles of self-training.  [default: 2]")
@click.option("--pool", type=int, help="Unlabelled MRs to use; invented ones fill up.  [default: 3000]")
@click.option("--effort", type=float, help="Multiplies the training steps of every stage.  [default: 1]")
@click.option("--seeds", type=int, help="MRs to ask the LLM for first.  [default: up to 100, under 50 examples]")
@options.model
@options.seed
@click.option("--device", help="cpu, cuda, cuda:1 or mps.  [default: a GPU, if there is one]")
@options.workers
@click.option("--force", is_flag=True, help="Store the new student even if the one in use scores better.")
@click.option("--keep-checkpoints", is_flag=True, help="So that a run with another student can reuse the teacher.")
@options.output_format()
def command(
    spec: Path,
    examples: list[Path],
    unlabelled: list[Path],
    valid: Path | None,
    joint: list[Path],
    model: str | None,
    output_format: str,
    **settings: Any,
) -> None:
    """Train a small, fast model for a spec, and store it beside the spec.

    A run that is stopped goes on from its last finished stage. Status 1 if the new student was not stored.
    """
    from ..runtime.extras import require
    from ..runtime.generator import load, runtime_of
    from ..runtime.student import student_folder
    from ..training.material import read_examples, read_requests
    from ..training.recipe import Recipe, recipe_of

    require("train", "training", "torch", "transformers", "ctranslate2", "matplotlib", "filelock")
    recipe = recipe_of(**{name: settings.pop(name) for name in Recipe.model_fields})
    runtime = runtime_of(load(spec, cache=False, model=model))
    shots = [example for path in examples for example in read_examples(runtime, path)]
    pool = [case for path in unlabelled for case in read_requests(runtime, path)]
    held_out = read_requests(runtime, valid) if valid else []
    others = [runtime_of(load(path, cache=False)) for path in joint]
    # Importing torch takes seconds, so a fault in the data is reported first.
    from ..training.pipeline import Inputs, train
    from ..training.report import summary

    report = train(runtime, recipe, Inputs(shots, pool, held_out, others), note=note, **settings)
    if output_format == "jsonl":
        emit(report.model_dump(mode="json"))
    else:
        say(summary(report))
    if report.installed:
        note(f"wrote {student_folder(spec)}, with a model card (README.md) and a plot (training.png)")
    else:
        reason = "the one in use scores better" if report.student.answered else "it answers no held-out MR"
        note(f"the new student was not stored: {reason}. The same command with --force stores it, without training.")
    sys.exit(int(not report.installed))
