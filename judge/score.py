"""Scores a file of cases with all the checks, beside the untrained base model and a closed vocabulary.

CASES are JSON Lines with `domain` (shipped, or in cases/specs), `mr`, `text`, `expected` and `kind`. The base model
stands behind the same rules, at the threshold that passes 2% of the false calibration cases. Timings are of one core.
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
from nlgc.runtime.assembly import Runtime
from nlgc.runtime.judge_model.cross_encoder import BASE, REVISION, CrossEncoder
from nlgc.runtime.specs import load_bundle, shipped_domains
from transformers import AutoModelForSequenceClassification, AutoTokenizer

CASES = Path(__file__).with_name("cases")
CLASSES = ("natural", "false", "garbled")
FALSE_RATE = 0.02


class ScoredCase(NamedTuple):
    template: str
    text: str
    label: str  # one of CLASSES
    is_new: bool  # its spec has no examples and no `allow`
    passes: bool
    passes_rules: bool  # if every doubt is harmless
    passes_closed: bool  # if none is


def read_cases(path: Path) -> list[ScoredCase]:
    cases = []
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        runtime = _runtime(row["domain"])
        mr = runtime.domain.read(row["mr"])
        rules, premise = runtime.domain.checker.check(mr, row["text"]), runtime.domain.premise(mr, row["text"])
        label = "natural" if row["expected"] else "garbled" if row["kind"] == "garbled" else "false"
        verdicts = runtime.judge.verify(mr, row["text"]).ok, rules.without_doubts().ok, rules.ok
        pair = premise[1:] if premise else ("", "")
        cases.append(ScoredCase(*pair, label, row["domain"] not in shipped_domains(), *verdicts))
    return cases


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


def base_risks(cases: Sequence[ScoredCase], batch: int) -> tuple[np.ndarray, float, float]:
    """Read backwards too, the base model can notice an omission. Also returns the seconds of each direction."""
    forward, seconds = base_scores([(case.template, case.text) for case in cases], batch)
    backward, batched_seconds = base_scores([(case.text, case.template) for case in cases], 16)
    return (
        np.where([case.passes_rules for case in cases], np.maximum(forward, backward), np.inf),
        seconds,
        batched_seconds,
    )


@cache
def _runtime(name: str) -> Runtime:
    return Runtime(load_bundle(shipped_domains().get(name) or CASES / "specs" / f"{name}.nlg"), cache=False)


@click.command(help=__doc__)
@click.argument("path", metavar="[CASES]", default=CASES / "blind.jsonl", type=click.Path(exists=True, path_type=Path))
def main(path: Path) -> None:
    torch.set_num_threads(1)
    cases, calibration = read_cases(path), read_cases(CASES / "calibration.jsonl")
    false = np.sort(base_risks(calibration, 16)[0][[case.label == "false" for case in calibration]])
    risks, single_seconds, batched_seconds = base_risks(cases, 1)
    _, _, labels, is_new, passes, passes_rules, passes_closed = map(np.array, zip(*cases, strict=True))
    everything = np.ones(len(cases), bool)
    print(f"{'passed':36}", *(f"{name:>18}" for name in CLASSES))
    for name, passed, rows in [
        ("rules and judge", passes, everything),
        ("  shipped specs", passes, ~is_new),
        ("  new specs", passes, is_new),
        ("rules and untrained base", risks < false[int(FALSE_RATE * len(false))], everything),
        ("rules alone, closed vocabulary", passes_closed, everything),
        ("rules alone, any wording", passes_rules, everything),
    ]:
        groups = [passed[rows & (labels == label)] for label in CLASSES]
        print(f"{name:36}", *(f"{f'{one.sum()}/{len(one)} {one.sum() / max(1, len(one)):6.1%}':>18}" for one in groups))
    judge, start = CrossEncoder(), time.process_time()
    for case in cases:
        judge.read(case.template, [case.text])
    timings = {"judge": time.process_time() - start, "base": single_seconds, "base, batches of 16": batched_seconds}
    for name, seconds in timings.items():
        print(f"{name:36} {1000 * seconds / len(cases):6.1f} ms a text")


if __name__ == "__main__":
    main()
