"""Scores cases with the judge and with its untrained base model, and times both on one core.

CASES are JSON Lines with `domain` (a shipped one), `mr`, `text`, `expected` and `kind`. Without any, the pairs of the
held-out domains are scored.
"""

import json
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import torch
from corpus import PAIRS, read_groups
from nlgc.compiler.domain import Domain
from nlgc.runtime import load
from nlgc.runtime.judge_model.cross_encoder import BASE, REVISION, WEIGHTS, CrossEncoder
from transformers import AutoModelForSequenceClassification, AutoTokenizer

CLASSES = ("natural", "false", "garbled")
FALSE_RATE = 0.02


class ScoredCase(NamedTuple):
    template: str
    text: str
    label: str  # one of CLASSES


def held_out_cases() -> list[ScoredCase]:
    cases = []
    for group in read_groups(PAIRS.rglob("*.tsv"), held_out=True):
        cases += [ScoredCase(group.template, text, "natural") for text in group.faithful]
        cases += [ScoredCase(group.template, row.text, _label(False, row.kind)) for row in group.faulty]
    return cases


def read_cases(path: Path) -> list[ScoredCase]:
    cases = []
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        domain = _domain(row["domain"])
        template = domain.template(domain.read(row["mr"]))
        cases.append(ScoredCase(template, row["text"], _label(row["expected"], row["kind"])))
    return cases


def judge_scores(cases: Sequence[ScoredCase], weights: Path) -> tuple[np.ndarray, float]:
    """Returns the highest of each case's three logits, and the seconds that all took."""
    judge = CrossEncoder(weights)
    start = time.process_time()
    found = [judge.read(case.template, [case.text])[0] for case in cases]
    seconds = time.process_time() - start
    return np.array([max(each.unsupported.logit, each.garbled.logit, each.omitted.logit) for each in found]), seconds


@torch.inference_mode()
def base_scores(pairs: Sequence[tuple[str, str]], batch: int) -> tuple[np.ndarray, float]:
    """Returns the base model's logit against entailment for each pair, and the seconds that all took."""
    model = AutoModelForSequenceClassification.from_pretrained(BASE, revision=REVISION, dtype=torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(BASE, revision=REVISION)
    order, scores = np.argsort([len(premise + text) for premise, text in pairs]), np.zeros(len(pairs))
    start = time.process_time()
    for rows in np.split(order, range(batch, len(order), batch)):
        logits = model(**tokenizer([pairs[row] for row in rows], padding=True, return_tensors="pt")).logits
        scores[rows] = (logits[:, [0, 2]].logsumexp(1) - logits[:, 1]).numpy()
    return scores, time.process_time() - start


@cache
def _domain(name: str) -> Domain:
    return load(Path(__file__).parents[1] / "domains" / f"{name}.nlg").domain


def _label(expected: bool, kind: str) -> str:
    return "natural" if expected else "garbled" if kind == "garbled" else "false"


@click.command(help=__doc__)
@click.argument("paths", metavar="[CASES]...", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--weights", default=WEIGHTS, type=click.Path(exists=True, path_type=Path))
@click.option("--threshold", "thresholds", multiple=True, default=[0.0], type=float, help="The judge passes below it.")
def main(paths: Sequence[Path], weights: Path, thresholds: Sequence[float]) -> None:
    torch.set_num_threads(1)
    cases = [case for path in paths for case in read_cases(path)] or held_out_cases()
    labels, pairs = np.array([case.label for case in cases]), [(case.template, case.text) for case in cases]
    judge, judge_seconds = judge_scores(cases, weights)
    forward, single_seconds = base_scores(pairs, batch=1)
    # Read backwards, the base model can also notice an omission.
    backward, batched_seconds = base_scores([(text, template) for template, text in pairs], batch=16)
    lines = [("judge", judge, threshold) for threshold in thresholds] + [("base", forward, 0.0)]
    for name, scores in (("judge", judge), ("base", forward), ("base both ways", np.maximum(forward, backward))):
        false = np.sort(scores[labels == "false"])
        lines.append((f"{name}, at {FALSE_RATE:.0%} false", scores, false[int(FALSE_RATE * len(false))]))
    print(f"{'passed':28} threshold", *(f"{f'{name} ({sum(labels == name)})':>14}" for name in CLASSES))
    for name, scores, threshold in lines:
        print(f"{name:28} {threshold:9.1f}", *(f"{(scores[labels == c] < threshold).mean():14.1%}" for c in CLASSES))
    for name, seconds in (("judge", judge_seconds), ("base", single_seconds), ("base, batches of 16", batched_seconds)):
        print(f"{name:28} {1000 * seconds / len(cases):6.1f} ms a text")


if __name__ == "__main__":
    main()
