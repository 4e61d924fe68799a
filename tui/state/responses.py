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
    domain, request, ranker = runtime.domain, runtime.request(mr), setup.ranker or runtime.bundle.ranker
    entries = [entry for entry in runtime.phrasebook.entries(mr) if entry.fits(request.shape)]
    entries.sort(key=lambda entry: (STATUSES.index(entry.status), not entry.values))  # the weightiest last
    stored = {domain.shapes.relexicalize(request.shape, entry.pattern): entry for entry in entries}

    def response(text: str, origin: Origin, candidate: Candidate | None = None, rank: int = 0) -> Response:
        entry = stored.get(text)
        verdict, scores = (candidate.verdict, candidate.scores) if candidate else (domain.checker.check(mr, text), {})
        if entry and entry.judged and not entry.overrides and not candidate:
            verdict = verdict.without_doubts()
        stale = runtime.staleness.why_stale(entry) if entry else ""
        status, doubt = (entry.status, why_doubtful(runtime.staleness, entry)) if entry and not stale else (None, "")
        if runtime.gate.is_rejected(request, text, status == "approved"):
            status = "rejected"
        return Response(text, origin, verdict, scores, rank * verdict.ok, status, entry, stale, doubt)

    candidates, decided_by, reason = _ranked(rounds, ranker)
    listed = [response(candidate.text, "model", candidate, rank) for rank, candidate in enumerate(candidates, 1)]
    passed = sum(candidate.verdict.ok for candidate in candidates)
    listed.insert(passed, response(domain.checker.expect(mr).template, "template"))
    others = [text for text in stored if all(text != other.text for other in listed)]
    listed[:0] = [response(text, "phrasebook") for text in others if stored[text].status != "rejected"]
    listed += [response(text, "phrasebook") for text in others if stored[text].status == "rejected"]
    pending, error = not all(round_.done for round_ in rounds), rounds[-1].error if rounds else ""
    return Column(ranker, setup.style or runtime.bundle.prompt.style, listed, decided_by, reason, pending, error)


def _ranked(rounds: list[Round], ranker: Ranker) -> tuple[list[Candidate], str, str]:
    """Returns the distinct candidates in rank order, the step that decided, and a sentence that says so."""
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
    return candidates, decided_by, _reason(len(passed), len(candidates), decided_by)


def _reason(passed: int, total: int, decided_by: str) -> str:
    if not passed:
        return f"No candidate passes the checks ({total} written)." if total else ""
    if passed == 1:
        return f"Candidate 1 is the only one of {total} to pass the checks."
    outcome = f"Candidate 1 won on {decided_by}" if decided_by else "No step sets candidate 1 apart"
    return f"{outcome}; {passed} of {total} pass."


def shown_scores(scores: dict[str, float]) -> dict[str, float]:
    """Returns the built-in scores in their usual order, and then the others by name."""
    return {name: scores[name] for name in [*SCORERS, *sorted(scores)] if name in scores and name != ACT_CLASS}
