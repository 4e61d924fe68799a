"""Trains students on a corpus, and measures them on its validation file.

python benchmarks/student.py train domains/viggo.nlg viggo/ out/viggo --examples 300
python benchmarks/student.py judge domains/weather.nlg weather-challenge/ out/judge
python benchmarks/student.py score out/weather/weather.nlg weather-challenge/ --judge out/judge --read 100
python benchmarks/student.py speed out/viggo/viggo.nlg viggo/
"""

import shutil
import sys
from collections import Counter
from pathlib import Path
from random import Random
from statistics import fmean, median, quantiles
from time import perf_counter

import click
from nlgc.compiler.meaning.standins import Shot
from nlgc.compiler.realize.textualize import textualize
from nlgc.dsl.mr import acts_of, write_mr
from nlgc.evaluation.cases import Case
from nlgc.evaluation.estimates import bleu
from nlgc.runtime import Generator, load
from nlgc.runtime.generator import runtime_of
from nlgc.runtime.student.engines import Model
from nlgc.runtime.student.reconstruction import Reconstructor, reconstruction_row
from nlgc.training.material import glosses_of, read_requests
from nlgc.training.recipe import Recipe, recipe_of

PATH = click.Path(path_type=Path)
spec_argument, corpus_argument = click.argument("spec", type=PATH), click.argument("corpus", type=PATH)


@click.group(help=__doc__)
def main() -> None:
    pass


def requests_of(generator: Generator, corpus: Path, split: str) -> list[Case]:
    """In a seeded random order."""
    requests = read_requests(runtime_of(generator), next(corpus.glob(f"{split}.*")))
    return Random(0).sample(requests, len(requests))


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@main.command()
@spec_argument
@corpus_argument
@click.argument("out", type=PATH)
@click.option("--examples", default=300, help="Training MRs that keep one reference. The others are unlabelled.")
@click.option("--per-act", type=int, help="Draw this many an act instead, and leave the spec's own examples out.")
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="A setting of `nlgc train`.")
def train(spec: Path, corpus: Path, out: Path, examples: int, per_act: int | None, settings: list[str]) -> None:
    """Trains beside a copy of SPEC in OUT. The validation file plays no part."""
    from nlgc.training import pipeline, report

    out.mkdir(parents=True, exist_ok=True)
    generator = load(shutil.copy(spec, out), cache=False)
    requests, counts, chosen = requests_of(generator, corpus, "train"), Counter[str](), []
    for case in filter(lambda request: request.references, requests):
        counts[group := acts_of(case.mr)[0].name if per_act else ""] += 1
        chosen += [Shot(case.mr, case.references[0], case.query)] * (counts[group] <= (per_act or examples))
    inputs = pipeline.Inputs(chosen, requests, spec_examples=not per_act)
    recipe = recipe_of(**dict(setting.split("=", 1) for setting in settings))
    print(
        report.summary(
            pipeline.train(runtime_of(generator), recipe, inputs, force=True, keep_checkpoints=True, note=note)
        )
    )


@main.command()
@spec_argument
@corpus_argument
@click.argument("out", type=PATH)
@click.option("--steps", default=600)
def judge(spec: Path, corpus: Path, out: Path, steps: int) -> None:
    """Trains a reconstruction model on all the training references, and on nothing that a student wrote."""
    from nlgc.runtime.devices import pick_device
    from nlgc.training.fitting import Schedule, fit
    from nlgc.training.networks import from_pretrained, save_network
    from nlgc.training.stages import vocabulary_of

    generator = load(spec, cache=False)
    domain, requests = runtime_of(generator).domain, requests_of(generator, corpus, "train")
    pairs = [reconstruction_row(domain, case.mr, text) for case in requests for text in case.references]
    vocabulary, losses = vocabulary_of(pairs), []
    network = from_pretrained(Recipe().teacher, vocabulary, glosses_of(domain, [r.mr for r in requests]), 1)
    fit(network, vocabulary, pairs, Schedule(steps, 0.006), pick_device(), 1, losses.append)
    save_network(network, vocabulary, out)
    print(f"{len(pairs):,} references, {steps} steps, last loss {fmean(losses[-20:]):.3f}")


@main.command()
@spec_argument
@corpus_argument
@click.option("--judge", "judge_folder", type=PATH, help="A folder that `judge` wrote.")
@click.option("--read", default=0, help="Print this many answers, to be read.")
@click.option("--via", default="student", type=click.Choice(["student", "llm"]))
@click.option("--limit", type=int, help="Of the validation MRs, only this many.")
@click.option("--split", default="valid")
def score(
    spec: Path, corpus: Path, judge_folder: Path | None, read: int, via: str, limit: int | None, split: str
) -> None:
    """Answers the validation MRs from one source, with the template behind it."""
    generator = load(spec, cache=False)
    domain, requests = runtime_of(generator).domain, requests_of(generator, corpus, split)[:limit]
    answers = [generator.generate(write_mr(case.mr), case.query, via=via) for case in requests]  # pyright: ignore
    rows = list(zip(requests, answers, strict=True))
    own = [(request, answer) for request, answer in rows if answer.source == via]
    print(f"{len(rows)} MRs; {via} {len(own) / len(rows):.1%}, template {1 - len(own) / len(rows):.1%}")
    print(f"{via} texts that equal the template: {fmean(a.text == domain.template(r.mr) for r, a in own):.1%}")
    texts = {"all answers": [(r, a.text) for r, a in rows], f"{via}'s own": [(r, a.text) for r, a in own]}
    texts["template alone"] = [(request, domain.template(request.mr)) for request in requests]
    for name, pairs in texts.items():
        figure = bleu((text, request.references) for request, text in pairs)
        print(f"BLEU, {name}: {figure.value:.1f} ({figure.low:.1f} to {figure.high:.1f})")
    texts["references"] = [(request, text) for request in requests for text in request.references]
    reconstructor = judge_folder and Reconstructor(domain, Model(judge_folder))
    for name, pairs in texts.items() if reconstructor else ():
        print(f"reconstruction, {name}: {fmean(reconstructor.reconstructs([(r.mr, t) for r, t in pairs])):.1%}")
    for number, (request, answer) in enumerate(rows[:read], 1):
        print(f"\n{number}. {textualize(domain.values, request.mr)}\n   [{answer.source}] {answer.text}")


@main.command()
@spec_argument
@corpus_argument
@click.option("--mrs", default=30)
@click.option("--peer", default="facebook/bart-base")
def speed(spec: Path, corpus: Path, mrs: int, peer: str) -> None:
    """One checked answer against one greedy text of as many words from plain `transformers.generate`."""
    from nlgc.runtime.pretrained import load_model, load_tokenizer

    generator = load(spec, cache=False)
    model, tokenizer = load_model(peer, "AutoModelForSeq2SeqLM"), load_tokenizer(peer)
    ours, theirs = [], []
    for case in requests_of(generator, corpus, "valid")[: mrs + 1]:
        written, start = write_mr(case.mr), perf_counter()
        answer = generator.generate(written, case.query, via="student")
        ours.append(1000 * (perf_counter() - start))
        # The peer is not fine-tuned, so it is told how long the answer is. Its time does not depend on its weights.
        length, start = len(tokenizer(answer.text).input_ids), perf_counter()
        inputs = tokenizer(textualize(runtime_of(generator).domain.values, case.mr), return_tensors="pt")
        model.generate(**inputs, num_beams=1, no_repeat_ngram_size=0, min_new_tokens=length, max_new_tokens=length)
        theirs.append(1000 * (perf_counter() - start))
    for name, times in (("student, checked", ours[1:]), (f"{peer}, greedy", theirs[1:])):  # the first call loads
        print(f"{name}: median {median(times):.1f} ms, 90th percentile {quantiles(times, n=10)[-1]:.1f} ms")
    print(f"ratio of medians: {median(theirs[1:]) / median(ours[1:]):.1f}x")


if __name__ == "__main__":
    main()
