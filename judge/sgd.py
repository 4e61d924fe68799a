"""Training examples from the system turns of the Schema-Guided Dialogue corpus, each beside its `plain` text."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from examples import LabelledPair
from nlgc.runtime.judge_model.cross_encoder import CrossEncoder
from sampling import damaged

LEFT_OUT = ("banks", "weather", "calendar")  # like shipped domains, on which the judge is tested
TURNS = 11_000


def sound_turns(folder: Path, weights: Path, saved: Path) -> list[LabelledPair]:
    """Returns the turns in which an earlier judge finds nothing amiss. Training on doubtful ones makes it lenient."""
    if not saved.exists():
        judge = CrossEncoder(weights)
        scored = [
            (template, text, found.unsupported.logit, found.garbled.logit, found.omitted.logit)
            for template, text in _read_turns(folder)
            for found in judge.read(template, [text])
        ]
        saved.write_text(json.dumps(scored))
    return [
        LabelledPair(template, text)
        for template, text, unsupported, garbled, omitted in json.loads(saved.read_text())
        if max(unsupported, garbled, omitted) < -2.5
    ]


def from_turns(turns: Sequence[LabelledPair], random: Random) -> Iterator[LabelledPair]:
    """Yields the turns over and over, as they are or damaged by rule."""
    while True:
        for turn in random.sample(turns, len(turns)):
            if example := damaged(turn.template, turn.text, random):
                yield example


def _read_turns(folder: Path) -> list[tuple[str, str]]:
    pairs = set()
    for path in folder.glob("*.jsonl"):
        if not path.name.startswith(LEFT_OUT):
            rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
            pairs |= {(row["plain"], row["text"]) for row in rows if re.fullmatch(r"[A-Z].{20,}[.?!]", row["text"])}
    if len(pairs) < TURNS:
        raise SystemExit(f"{folder} has only {len(pairs)} usable turns; {TURNS} are needed")
    return Random(0).sample(sorted(pairs), TURNS)
