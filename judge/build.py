"""Rebuilds the judge's weights: `python judge/build.py --sgd PATH`."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random

import click
import torch
from corpus import PAIRS, read_groups
from examples import LabelledPair
from export import export
from network import JudgeNetwork
from nlgc.runtime.judge_model.cross_encoder import WEIGHTS
from sampling import synthetic, written
from sgd import from_turns, sound_turns
from train import train
from words import contrasted, modified

Mix = list[tuple[Iterator[LabelledPair], int]]  # how many examples to draw from each source
STAGES = {1: (1.5e-4, 0.0), 2: (1.2e-4, 0.1), 3: (4e-5, 0.1)}  # learning rate and dropout


def mix(stage: int, sgd: Path, work: Path, random: Random) -> Mix:
    """Returns a stage's sources. Stage 1 makes a judge that can sift the corpus; each later one adds pairs."""
    groups = read_groups(PAIRS.glob("*.tsv"))
    if stage == 1:
        return [(written(groups, random), 11_000), (synthetic(groups, random), 7_000)]
    turns = sound_turns(sgd, work / "stage1.onnx", work / "turns.json")
    added = read_groups([*PAIRS.glob("further/*.tsv"), *PAIRS.glob("sampled/*.tsv")])
    groups += added
    if stage == 3:
        added = read_groups(PAIRS.glob("missed/*.tsv"))
        groups += added
    pairs = [LabelledPair(group.template, text) for group in groups for text in group.faithful]
    sources = [
        written(groups, random),
        written(added, random),
        synthetic(groups, random),
        from_turns(turns, random),
        contrasted(pairs + turns, random),
        modified(groups, pairs, random),
    ]
    counts = (23_000, 7_000, 13_000, 6_000, 11_000, 4_000) if stage == 2 else (2_800, 1_700, 900, 200, 1_000, 200)
    return list(zip(sources, counts, strict=True))


@click.command(help=__doc__)
@click.option("--sgd", required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--work", default="build/judge", type=Path, help="Holds each finished stage; a new run resumes there.")
@click.option("--out", default=WEIGHTS, type=Path)
def main(sgd: Path, work: Path, out: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    network = JudgeNetwork()
    for stage, (rate, dropout) in STAGES.items():
        checkpoint = work / f"stage{stage}.pt"
        if checkpoint.exists():
            network.load_state_dict(torch.load(checkpoint))
            continue
        random = Random(stage)
        examples = [example for source, count in mix(stage, sgd, work, random) for example in islice(source, count)]
        random.shuffle(examples)
        torch.manual_seed(stage)
        network.dropout.p = dropout
        train(network, examples, rate, random)
        export(network, checkpoint.with_suffix(".onnx"))
        torch.save(network.state_dict(), checkpoint)
    # The last stage learns a small LLM's faults, and grows too wary of good writing. Halfway there, both hold.
    before, after = torch.load(work / "stage2.pt"), network.state_dict()
    network.load_state_dict(
        {name: (before[name] + after[name]) / 2 if after[name].is_floating_point() else after[name] for name in after}
    )
    export(network, out)


if __name__ == "__main__":
    main()
