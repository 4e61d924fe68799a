"""The texts listed for one MR: stored answers, the model's candidates in rank order, and the template."""

from dataclasses import replace
from typing import Literal, NamedTuple

from ...compiler.spec.bundle import Ranker
from ...compiler.spec.rankers import SCORERS
from ...compiler.verdicts import Verdict
from ...dsl.mr import MR
from ...runtime.answers import Candidate
from ...runtime.assembly import Runtime
from ...runtime.candidates import order_candidates
from ...runtime.gate import REJECTED
from ...runtime.phrasebook.entries import STATUSES, Entry
from ...runtime.phrasebook.upkeep import why_doubtful
from ...runtime.ranking import ACT_CLASS, scorers_of
from .sources import Round

Origin = Literal["phrasebook", "model", "template"]


class Setup(NamedTuple):
    """What one column of candidates is written and ordered with. None is the spec's own."""

    ranker: Ranker | None = None
    style: str | None = None


class Response(NamedTuple):
    text: str
    origin: Origin
    verdict: Verdict
    scores: dict[str, float]
    rank: int = 0  # among the candidates that pass
    status: str | None = None  # in the phrasebook
    entry: Entry | None = None
    stale: str = ""  # why its entry is set aside under today's spec
    doubt: str = ""  # why its approval should be looked at again


class Column(NamedTuple):
    ranker: Ranker
    style: str
    responses: list[Response]
    decided_by: str  # the ranking step that set the first candidate apart
    reason: str  # the same, in a sentence
    pending: bool  # whether more candidates are to come
    error: str


def column_of(runtime: Runtime, mr: MR, rounds: list[Round], setup: Setup) -> Column:
    domain, ranker = runtime.domain, setup.ranker or runtime.bundle.ranker
    candidates, decided_by, reason = _ranked(rounds, ranker)
    responses = [
        Response(candidate.text, "model", candidate.verdict, candidate.scores, rank * candidate.verdict.ok)
        for rank, candidate in enumerate(candidates, 1)
    ]
    request, relexicalize = runtime.request(mr), domain.shapes.relexicalize
    entries = [entry for entry in runtime.phrasebook.entries(mr) if entry.fits(request.shape)]
    entries.sort(key=lambda entry: (STATUSES.index(entry.status), not entry.values))  # the weightiest last
    stored = {relexicalize(request.shape, entry.pattern): entry for entry in entries}
    template = domain.checker.expect(mr).template
    passed = sum(candidate.verdict.ok for candidate in candidates)
    responses.insert(passed, Response(template, "template", domain.checker.check(mr, template), {}))
    others = [text for text in stored if all(text != response.text for response in responses)]
    kept = [Response(text, "phrasebook", domain.checker.check(mr, text), {}) for text in others]
    responses = [
        *(response for response in kept if stored[response.text].status != "rejected"),
        *responses,
        *(response for response in kept if stored[response.text].status == "rejected"),
    ]
    for index, response in enumerate(responses):
        entry = stored.get(response.text)
        stale = runtime.staleness.why_stale(entry) if entry else ""
        status = entry.status if entry and not stale else None
        is_barred = runtime.gate.is_rejected(request, response.text, status == "approved")
        doubt = why_doubtful(runtime.staleness, entry) if entry and not stale else ""
        responses[index] = response._replace(
            status="rejected" if is_barred else status, entry=entry, stale=stale, doubt=doubt
        )
    pending, error = not all(round_.done for round_ in rounds), rounds[-1].error if rounds else ""
    return Column(ranker, setup.style or runtime.bundle.prompt.style, responses, decided_by, reason, pending, error)


def _ranked(rounds: list[Round], ranker: Ranker) -> tuple[list[Candidate], str, str]:
    by_text: dict[str, Candidate] = {}
    for candidate in (candidate for round_ in rounds for candidate in round_.candidates):
        # A rejection is shown as the text's status, which follows the phrasebook from one key to the next.
        problems = [problem for problem in candidate.verdict.problems if problem.message != REJECTED]
        candidate = replace(candidate, verdict=candidate.verdict._replace(problems=problems))
        if candidate.text not in by_text or (candidate.verdict.ok and not by_text[candidate.text].verdict.ok):
            by_text[candidate.text] = candidate
    candidates = sorted(by_text.values(), key=lambda candidate: not candidate.verdict.ok)
    passed = [candidate for candidate in candidates if candidate.verdict.ok]
    if missing := [name for name in scorers_of(ranker) if any(name not in candidate.scores for candidate in passed)]:
        return candidates, "", f"Not yet ranked: waiting for the {' and '.join(missing)} scores."
    candidates, decided_by = order_candidates(candidates, ranker)
    return candidates, decided_by, _reason(candidates[: len(passed)], len(candidates), decided_by)


def _reason(passed: list[Candidate], total: int, decided_by: str) -> str:
    if not passed:
        return f"No candidate passes the checks ({total} written)." if total else ""
    if len(passed) == 1:
        return f"Candidate 1 is the only one of {total} to pass the checks."
    if not decided_by:
        return f"No step sets candidate 1 apart; {len(passed)} of {total} pass."
    return f"Candidate 1 won on {decided_by}; {len(passed)} of {total} pass."


def shown_scores(scores: dict[str, float]) -> dict[str, float]:
    names = sorted(
        scores.keys() - {ACT_CLASS}, key=lambda name: (SCORERS.index(name) if name in SCORERS else len(SCORERS), name)
    )
    return {name: scores[name] for name in names}
