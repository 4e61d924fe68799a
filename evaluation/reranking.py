"""Scores and ranks a record's candidates again, with no model to write new ones."""

from collections.abc import Iterable
from dataclasses import replace

from ..compiler.spec.bundle import Ranker
from ..runtime.assembly import Runtime
from ..runtime.candidates import judged_again, order_candidates, scored
from ..runtime.ranking import rank, scorers_of
from .records import Record

CHEAP_SCORERS = ("act", "slots", "pbleu", "fluency", "acceptability")


def add_scores(runtime: Runtime, record: Record, names: Iterable[str]) -> Record:
    """Gives the record's candidates the scores that they lack."""
    if record.candidates:
        record.candidates = scored(runtime.scorers, runtime.request(record.mr), record.candidates, names)
    return record


def refreshed(runtime: Runtime, record: Record) -> Record:
    """Returns a saved record with today's verdicts, and no score that may be stale."""
    candidates = judged_again(runtime.gate, runtime.request(record.mr), record.candidates)
    return replace(record, candidates=[replace(candidate, scores={}) for candidate in candidates])


def reranked(runtime: Runtime, record: Record, ranker: Ranker, gated: bool) -> Record:
    """Without `gated`, the ranker alone chooses among the texts that no reviewer has rejected, as in the papers."""
    request = runtime.request(record.mr)
    if record.candidates:
        add_scores(runtime, record, scorers_of(ranker))
        # Ties go to the earlier sample: the saved order would let an earlier ranker, or the gate, decide them.
        drawn = [record.candidates[at] for at in dict.fromkeys([*record.samples, *range(len(record.candidates))])]
        if gated:
            ordered, decided_by = order_candidates(drawn, ranker)
        else:
            order, decided_by = rank([candidate.scores for candidate in drawn], ranker)
            ordered = sorted((drawn[at] for at in order), key=lambda c: runtime.gate.is_rejected(request, c.text))
        places = {id(candidate): place for place, candidate in enumerate(ordered)}
        samples = [places[id(record.candidates[at])] for at in record.samples]
        source, basis = "student" if record.source == "student" else "llm", "checked" if gated else "ungated"
        record = replace(record, text=ordered[0].text, source=source, basis=basis, decided_by=decided_by)
        record.candidates, record.samples = ordered, samples
    has_failed = gated and record.candidates and not record.candidates[0].verdict.ok
    if has_failed or runtime.gate.is_rejected(request, record.text, record.basis == "approved"):
        text, source, basis, *_ = runtime.template.answer_one(request)
        return replace(record, text=text, source=source, basis=basis, decided_by="")
    return record
