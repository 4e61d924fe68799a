"""The steps from a data file to a spec, in order."""

from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...compiler.domain import Domain
from ...dsl.diagnostics import Diagnostic, NlgcError
from ...dsl.mr import acts_of
from ...runtime.datafiles import read_rows
from ...runtime.specs import compile_file
from .acts import infer_acts
from .agreement import make_verbs_agree
from .alignment import Aligned
from .examples import covering, failing, sift
from .labels import infer_labels
from .order import order_slots
from .pairs import Corpus, read_corpus, varied
from .roles import infer_roles
from .samples import choose_samples
from .slots import infer_slot_templates
from .structure import infer_structure
from .study import Study
from .synonyms import infer_synonyms
from .vocabulary import infer_vocabulary
from .wording import Wording
from .writer import TODO, write_spec

MOST_STUDIED = 1_500
_MOST_TRIED = 200


class Inferred(NamedTuple):
    source: str
    summary: list[str]  # what was found, and what was left out
    unreadable: list[Diagnostic]


def infer_spec(file: str | Path, name: str, language: str = "en") -> Inferred:
    """`name` is the domain's. Raises `NlgcError` if the file holds nothing to infer from."""
    corpus = read_corpus(read_rows(file), str(file))
    study = _studied(corpus, Wording(language), name)
    whole, dropped, excerpts = sift(study, _compiled(study, name, []))
    clean = whole + excerpts
    examples = covering(clean)
    while failed := failing(examples, domain := _compiled(study, name, examples)):
        dropped.update(reason for text, reason in failed.items() if text not in excerpts)
        clean = [text for text in clean if text not in failed]
        examples = covering(clean)
    examples = choose_samples(study, examples)
    _mark_unsound_templates(study, domain)
    summary = _summary(study, corpus, len(examples), sum(text in excerpts for text in examples), dropped)
    header = [f"Inferred by `nlgc init` from {Path(file).name}. It works as it is; read it before users do.", *summary]
    return Inferred(write_spec(study, name, header, [text.pair for text in examples]), summary, corpus.unreadable)


def _studied(corpus: Corpus, wording: Wording, name: str) -> Study:
    study = Study(wording)
    pairs = infer_structure(study, corpus)
    study.pairs = varied([pair for pair in pairs if pair.text], MOST_STUDIED)
    study.realign()
    infer_labels(study, corpus.spellings)
    infer_roles(study, name)
    infer_synonyms(study)
    study.realign()
    infer_vocabulary(study)
    order_slots(study)
    infer_slot_templates(study)
    make_verbs_agree(study)
    infer_acts(study)
    return study


def _compiled(study: Study, name: str, examples: list[Aligned]) -> Domain:
    source = write_spec(study, name, [], [text.pair for text in examples])
    return Domain(compile_file(f"{name}.nlg", source).checked_bundle())


def _mark_unsound_templates(study: Study, domain: Domain) -> None:
    unsound: dict[str, str] = {}
    for pair in varied(study.pairs, _MOST_TRIED):
        with suppress(NlgcError):  # counted already, as an MR that does not fit
            mr = domain.read(pair.mr)
            for problem in domain.checker.check(mr, domain.template(mr)).problems[:1]:
                unsound.setdefault(acts_of(mr)[0].name, f"line {pair.line} fails the checks: {problem.message}")
    for act, why in unsound.items():
        study.todo("act", act, f"the template's answer to {why}")


def _summary(study: Study, corpus: Corpus, examples: int, excerpts: int, dropped: Counter[str]) -> list[str]:
    found = {"acts": study.acts, "slots": study.slots, "relations": study.relations}
    counts = ", ".join(f"{noun} {len(names)}" for noun, names in found.items() if names)
    lines = [f"Rows read: {len(corpus.pairs):,}, unreadable: {len(corpus.unreadable):,}. Found: {counts}."]
    lines.append(f"Texts studied: {len(study.texts):,}, dropped as examples: {dropped.total():,}.")
    lines += [f"- {count:,} dropped, as they {reason}" for reason, count in dropped.most_common()]
    cut = f", of which {excerpts} are the sound sentences of a dropped text" if excerpts else ""
    lines.append(f"Examples chosen: {examples}{cut}.")
    if todos := sum(map(len, study.todos.values())):
        lines.append(f"Places marked {TODO}, where the data left a guess: {todos}.")
    return lines
