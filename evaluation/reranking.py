"""Scores and ranks a record's candidates again, with no model to write new ones."""

from dataclasses import replace

from ..compiler.bundle import Ranker
from ..compiler.checks import Verdict
from ..dsl.mr import MR
from ..runtime.answers import Candidate
from ..runtime.candidates import order_candidates
from ..runtime.ranking import rank, scorers_of
from ..runtime.scorers.registry import Scored, Scorers
from .records import LIKELIHOOD, Record

CHEAP_SCORERS = ("act", "slots", "pbleu", "fluency", "acceptability")


def as_shown(scorers: Scorers, record: Record) -> tuple[MR, list[Scored]]:
    """The MR and the candidates with stand-in values, as scorers see them."""
    domain = scorers.domain
    shown = domain.prompter.shown(domain.prompter.shape_of(domain.read(record.mr)))
    texts = []
    for candidate in record.candidates:
        try:
            text = domain.shapes.relexicalize(shown, candidate.pattern)
        except KeyError:  # the run was saved when the spec delexicalized other slots
            shape = domain.prompter.shape_of(domain.read(record.mr))
            text = domain.shapes.relexicalize(shown, domain.shapes.delexicalize_partly(shape, candidate.text)[0])
        texts.append(Scored(text, candidate.verdict, candidate.scores.get(LIKELIHOOD)))
    return shown.lexicalized, texts


def add_scores(scorers: Scorers, record: Record, names: list[str]) -> Record:
    """Gives the record's candidates the scores that they lack."""
    if missing := [name for name in dict.fromkeys(names) if any(name not in c.scores for c in record.candidates)]:
        for candidate, scores in zip(
            record.candidates, scorers.score(*as_shown(scorers, record), missing), strict=True
        ):
            candidate.scores |= scores
    return record


def judged_again(scorers: Scorers, record: Record) -> Record:
    """A saved record, with the verdicts of today's spec and no score that may be stale."""
    mr = scorers.domain.read(record.mr)

    def again(old: Candidate) -> Candidate:
        verdict = _with_unseen(scorers.judge.verify(mr, old.text), old.verdict)
        return replace(old, verdict=verdict, scores={name: old.scores[name] for name in {LIKELIHOOD} & {*old.scores}})

    return replace(record, candidates=[again(candidate) for candidate in record.candidates])


def _with_unseen(verdict: Verdict, saved: Verdict) -> Verdict:
    """The text alone does not show that the model was stopped, or that it would not hold for other values."""
    unseen = [problem for problem in saved.problems if problem.kind in ("truncation", "placeholder")]
    return verdict._replace(problems=unseen) if verdict.ok and unseen else verdict


def reranked(scorers: Scorers, record: Record, ranker: Ranker, gated: bool) -> Record:
    """Without `gated`, the ranker alone chooses, as in the papers, and its choice may have failed the checks."""
    if not record.candidates:
        return record
    add_scores(scorers, record, scorers_of(ranker))
    # Ties go to the earlier sample: the saved order would let an earlier ranker, or the gate, decide them.
    drawn = [record.candidates[index] for index in dict.fromkeys([*record.samples, *range(len(record.candidates))])]
    if gated:
        ordered, decided_by = order_candidates(drawn, ranker)
    else:
        order, decided_by = rank([candidate.scores for candidate in drawn], ranker)
        ordered = [drawn[index] for index in order]
    places = {id(candidate): place for place, candidate in enumerate(ordered)}
    samples = [places[id(record.candidates[index])] for index in record.samples]
    record = replace(record, candidates=ordered, samples=samples, decided_by=decided_by)
    if gated and not ordered[0].verdict.ok:
        template = scorers.domain.template(scorers.domain.read(record.mr))
        return replace(record, text=template, source="template", basis="template", decided_by="")
    source = "llm" if record.source == "template" else record.source
    return replace(record, text=ordered[0].text, source=source, basis="checked" if gated else "ungated")
