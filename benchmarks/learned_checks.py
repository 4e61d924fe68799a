"""How well the learned checks do on a corpus: act F1, right texts refused, and garbled texts caught.

python benchmarks/learned_checks.py domains/viggo.nlg CORPUS/train.csv CORPUS/valid.csv
"""

import argparse
from pathlib import Path
from statistics import fmean

from nlgc.compiler.domain import Domain
from nlgc.compiler.spec.bundle import Bundle
from nlgc.dsl.mr import MR
from nlgc.evaluation.cases import read_corpus, with_examples
from nlgc.runtime.judge import Judge
from nlgc.runtime.learned.acts import class_of
from nlgc.runtime.learned.faults import FaultMaker
from nlgc.runtime.learned.wording import forms_of
from nlgc.runtime.settings import configured
from nlgc.runtime.specs import load_bundle
from sklearn.metrics import f1_score

Texts = list[tuple[MR, str]]


def act_f1(bundle: Bundle, lessons: list[tuple[list[str], str]]) -> float:
    classifier = Judge(Domain(bundle)).learned.act_classifier
    assert classifier, "the examples show fewer than two classes of act"
    found = [
        max(scores, key=scores.__getitem__) for scores in (classifier.probabilities(forms) for forms, _ in lessons)
    ]
    return float(f1_score([name for _, name in lessons], found, average="weighted"))


def gates(judge: Judge, texts: Texts) -> None:
    """The learned checks see only what the rules pass, so only that is counted."""
    check = judge.domain.checker.check
    right = [(mr, text) for mr, text in texts if check(mr, text).ok]
    kinds = [{problem.kind for problem in judge.learned.problems(mr, text)} for mr, text in right]
    acts, garbled = (sum(kind in found for found in kinds) for kind in ("act", "garbled"))
    print(f"of {len(right)} references that the rules pass, refused as another act: {acts}; as garbled: {garbled}")
    maker = FaultMaker([text.split() for _, text in right])
    faulty = [(mr, " ".join(made.words)) for mr, text in right * 3 if (made := maker.faulty(text.split()))]
    missed = [(mr, text) for mr, text in faulty if check(mr, text).ok]
    caught = sum(bool(judge.learned.problems(mr, text)) for mr, text in missed)
    print(
        f"of {len(faulty)} references with a synthetic fault, the rules pass {len(missed)}; of those, refused: {caught}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("spec", "train", "valid"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--act-classifier", default="light")
    parser.add_argument("--acceptability", default="light")
    parser.add_argument("--draws", type=int, default=5, help="how often to draw 10 examples an act")
    parser.add_argument(
        "--parts", nargs="+", choices=["own", "ten", "all", "gates"], default=["own", "ten", "all", "gates"]
    )
    options = parser.parse_args()

    chosen = {"act_classifier": options.act_classifier, "acceptability": options.acceptability}
    domain = Domain(bundle := configured(load_bundle(options.spec), **chosen))
    train, valid = (read_corpus(domain, path, []) for path in (options.train, options.valid))
    texts = [(case.mr, text) for case in valid for text in case.references]
    lessons = [(forms_of(domain, mr, text), name) for mr, text in texts if (name := class_of(domain, mr))]
    if "own" in options.parts:
        print(f"act F1 on {len(lessons)} texts, from the spec's examples: {act_f1(bundle, lessons):.3f}")
    if "ten" in options.parts:
        scores = [act_f1(with_examples(bundle, train, 10, seed), lessons) for seed in range(options.draws)]
        print(f"act F1 from 10 examples an act: {fmean(scores):.3f} ({min(scores):.3f} to {max(scores):.3f})")
    if "all" in options.parts:
        print(f"act F1 from the whole training set: {act_f1(with_examples(bundle, train, None), lessons):.3f}")
    if "gates" in options.parts:
        gates(Judge(domain), texts)


if __name__ == "__main__":
    main()
