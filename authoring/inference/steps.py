"""The steps from a data file to a spec, in order. Each is given what it needs, and returns what it found."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ...compiler.domain import Domain
from ...dsl.diagnostics import Diagnostic, NlgcError
from ...dsl.mr import acts_of
from ...runtime.datafiles import read_rows
from .acts import act_lines, act_traits, relation_lines
from .alignment import Aligned, align, frequencies, grouped, mentions_of
from .cues import infer_slot_words, with_owners
from .deciding import decided_templates
from .examples import MOST_EXAMPLES, covering, excerpts_of, failing, faults_of, sample_lines
from .labels import label_of
from .pairs import TextPair, read_corpus, stratified_sample
from .predicates import named_predicate
from .roles import infer_nouns, infer_roles, with_roles
from .sentences import with_risks
from .slots import in_spoken_order, predicate_of, slot_lines, with_stated_label
from .speech import Speech
from .statements import TODO, say, todo
from .structure import SlotDraft, infer_structure
from .values import with_values
from .wording import Wording, compiled
from .writer import SpecDraft

_MOST_STUDIED = 1_500  # texts; keeps inference to seconds
_MOST_TRIED = 200  # MRs whose template answer is checked
_COMPOUND_SHARE = 0.1  # of the MRs; fewer do not justify showing every MR as a draft


class Inferred(NamedTuple):
    source: str
    summary: list[str]  # what was found, and what was left out
    unreadable: list[Diagnostic]


def infer_spec(file: str | Path, name: str, language: str = "en") -> Inferred:
    """`name` is the domain's. Raises `NlgcError` if the file holds nothing to infer from."""
    corpus, wording = read_corpus(read_rows(file), str(file)), Wording(language)
    acts, relations, slots = infer_structure(corpus, wording)
    spec = SpecDraft(name, wording, slots, {act: [] for act in acts}, {relation: [] for relation in relations})
    pairs = stratified_sample([pair for pair in corpus.pairs if pair.text], _MOST_STUDIED)
    texts = _aligned(pairs, spec)
    used = frequencies(texts)
    labels = {key: label_of(corpus.spellings.get(key, key), used, wording) for key in [*slots, *acts]}
    slots = {key: replace(slot, label=labels[key]) for key, slot in slots.items()}
    spec = spec._replace(slots=with_values(slots, texts, wording))
    texts = _aligned(pairs, spec)  # again, now that the checks know the synonyms
    spec = _with_templates(spec, labels, texts)
    spec, dropped, excerpts = _with_examples(spec, texts)
    dropped += Counter({"have an MR that does not fit the others": len(pairs) - len(texts)})

    found = {"acts": acts, "slots": slots, "relations": relations}
    counts = ", ".join(f"{noun} {len(names)}" for noun, names in found.items() if names)
    cut = f", of which {excerpts} are the sound sentences of a dropped text" if excerpts else ""
    summary = [
        f"Rows read: {len(corpus.pairs):,}, unreadable: {len(corpus.unreadable):,}. Found: {counts}.",
        f"Texts studied: {len(pairs):,}, dropped as examples: {dropped.total():,}.",
        *(f"- {count:,} dropped, as they {reason}" for reason, count in dropped.most_common()),
        f"Examples chosen: {len(spec.examples)}{cut}.",
    ]
    if todos := spec.source().count(f"\n{TODO}"):
        summary.append(f"Places marked TODO, where the data left a guess: {todos}.")
    title = f"Inferred by `nlgc init` from {Path(file).name}. It works as it is; read it before users do."
    return Inferred(spec.source([title, *summary]), summary, corpus.unreadable)


def _aligned(pairs: list[TextPair], spec: SpecDraft) -> list[Aligned]:
    """Leaves out the pairs whose MR the spec refuses."""
    domain, texts = compiled(spec.source()), []
    for pair in pairs:
        with suppress(NlgcError):
            texts.append(align(pair._replace(mr=domain.read(pair.mr)), domain, spec.wording))
    return texts


def _with_templates(spec: SpecDraft, labels: dict[str, str], texts: list[Aligned]) -> SpecDraft:
    """Returns the spec with its cues, templates and word lists. The texts gain tags as more is known of their words."""
    wording, slots = spec.wording, spec.slots
    roles = infer_roles(slots, texts, wording)
    nouns = infer_nouns(spec.name, list(spec.acts), slots, with_roles(texts, roles, set()), wording)
    speech = Speech(wording, roles, nouns, set(slots[roles.kind].values if roles.kind else ()))
    things = wording.keys(form for noun in nouns.values() for form in (noun, wording.language.plural(noun)))
    texts = with_owners(with_roles(texts, roles, things), slots, wording)
    mentions = mentions_of(texts)
    slots = {key: with_stated_label(slot, mentions[key], speech) for key, slot in slots.items()}
    slots = in_spoken_order(slots, texts, speech)
    words = infer_slot_words(slots, roles, texts, wording)
    texts = with_risks(texts, slots, words, wording)

    decided = decided_templates([piece for text in texts for piece in text.pieces], slots, words, wording)
    found = {key: predicate_of(slots[key], words[key], mentions[key], speech) for key in words}
    predicates = {key: found[key] or named_predicate(slots[key], wording) for key in words}
    by_slot = grouped((top, text) for text in texts for top in {leaf.top for leaf in text.leaves})
    by_act = grouped((act, text) for text in texts for act in {act.name for act in acts_of(text.pair.mr)})

    def lines_of(slot: SlotDraft) -> list[str]:
        if slot.negates or slot.mode == "silent":
            return [say(speech.denied(predicates[slot.negates], slot.template))] if slot.negates in words else []
        if not slot.is_top:
            return ["text value", *([say(slot.template)] if slot.parts else [])]
        bare = [template.slot_lines[slot.name] for template in decided if slot.name in template.slot_lines]
        return bare + slot_lines(slot, words[slot.name], found[slot.name], by_slot[slot.name], speech)

    used = frequencies(texts)
    acts = {}
    for act in spec.acts:
        traits = act_traits(act, labels[act], by_act[act], used, slots, speech)
        acts[act] = [template.line for template in decided if template.act == act] + act_lines(traits, speech)
    plain = [key for key, _ in used.most_common() if wording.tags(key) >= {"plain", "content"}]
    # From notes, a small model words one act well, but leaves out a second act or a second question.
    compound = sum(len(text.pieces) > 1 or sum(leaf.special == "asked" for leaf in text.leaves) > 1 for text in texts)
    spec = spec._replace(
        slots={key: slot.adding(*lines_of(slot)) for key, slot in slots.items()},
        acts=acts,
        relations={relation: relation_lines(relation, texts, wording) for relation in spec.relations},
        allow=list(dict.fromkeys([speech.noun(), *plain])),
        is_drafted=compound > _COMPOUND_SHARE * len(texts),
    )
    verbs = [predicate.verb for predicate in predicates.values()]
    return spec._replace(phrases=list(speech.phrases(verbs, spec.source()).items()))


def _with_examples(spec: SpecDraft, texts: list[Aligned]) -> tuple[SpecDraft, Counter[str], int]:
    """Also returns how many texts were dropped for each reason, and how many examples are excerpts of those."""
    domain = compiled(spec.source())
    unsound = _unsound_templates([text.pair for text in texts], domain)
    faults = faults_of(texts, texts, domain, spec.wording)
    if sum(not fault for fault in faults.values()) < 2 * MOST_EXAMPLES:
        excerpts = [excerpt for text in texts if faults[text] for excerpt in excerpts_of(text)]
        faults |= faults_of(excerpts, texts, domain, spec.wording)
    while True:
        examples = covering([text for text, fault in faults.items() if not fault])
        spec = spec._replace(examples=[text.pair for text in examples])
        if not (failed := failing(examples, compiled(spec.source()))):
            break
        faults |= failed
    slots = {
        name: replace(slot, lines=(*sample_lines(slot, examples, spec.wording), *slot.lines))
        for name, slot in spec.slots.items()
    }
    acts = {act: lines + unsound.get(act, []) for act, lines in spec.acts.items()}
    dropped = Counter(faults[text] for text in texts if faults[text])
    return spec._replace(slots=slots, acts=acts), dropped, len(set(examples) - set(texts))


def _unsound_templates(pairs: list[TextPair], domain: Domain) -> dict[str, list[str]]:
    todos: dict[str, list[str]] = {}
    for pair in stratified_sample(pairs, _MOST_TRIED):
        expectation = domain.checker.expect(pair.mr)
        for problem in expectation.judge(expectation.template).problems[:1]:
            message = f"the template's answer to line {pair.line} fails the checks: {problem.message}"
            todos.setdefault(acts_of(pair.mr)[0].name, todo(message))
    return todos
