"""The texts on offer for one MR: stored answers, the model's candidates in rank order, and the template."""

from typing import Literal, NamedTuple

from ...compiler.bundle import Ranker
from ...compiler.checks import Verdict
from ...compiler.rankers import SCORERS
from ...dsl.mr import MR
from ...runtime.answers import Candidate
from ...runtime.candidates import order_candidates
from ...runtime.generator import Generator
from ...runtime.ranking import ACT_CLASS, scorers_of
from .sources import Draft

Origin = Literal["phrasebook", "model", "template"]


class Setup(NamedTuple):
    """What one column of candidates is written and ordered with. None is the spec's own."""

    ranker: Ranker | None = None
    style: str | None = None


class Offer(NamedTuple):
    text: str
    origin: Origin
    verdict: Verdict
    scores: dict[str, float]
    rank: int = 0  # among the candidates that pass
    status: str | None = None  # in the phrasebook
    overrides: bool = False  # approved against the checks
    only_these_values: bool = False
    stale: str = ""  # why its entry is set aside under today's spec


class Column(NamedTuple):
    ranker: Ranker
    style: str
    offers: list[Offer]
    decided_by: str  # the ranking step that set the first candidate apart
    reason: str  # the same, in a sentence
    pending: bool  # whether more candidates are to come
    error: str


def column_of(generator: Generator, mr: MR, drafts: list[Draft], setup: Setup) -> Column:
    domain, book, ranker = generator.domain, generator.phrasebook, setup.ranker or generator.bundle.ranker
    candidates, decided_by, reason = _ranked(drafts, ranker)
    offers = [
        Offer(candidate.text, "model", candidate.verdict, candidate.scores, rank * candidate.verdict.ok)
        for rank, candidate in enumerate(candidates, 1)
    ]
    stored = {text: entry for entry in book.entries(mr) if (text := book.text_of(mr, entry))}
    template = domain.checker.expect(mr).template
    passed = sum(candidate.verdict.ok for candidate in candidates)
    offers.insert(passed, Offer(template, "template", domain.checker.check(mr, template), {}))
    others = [text for text in stored if all(text != offer.text for offer in offers)]
    kept = [Offer(text, "phrasebook", domain.checker.check(mr, text), {}) for text in others]
    offers = [
        *(offer for offer in kept if stored[offer.text].status != "rejected"),
        *offers,
        *(offer for offer in kept if stored[offer.text].status == "rejected"),
    ]
    for index, offer in enumerate(offers if stored or book.current().has_rejections else ()):
        entry = stored.get(offer.text)
        offers[index] = offer._replace(
            status="rejected" if book.rejects(mr, offer.text) else book.status_of(mr, offer.text),
            stale=book.why_stale(entry) if entry else "",
            overrides=bool(entry and entry.overrides),
            only_these_values=bool(entry and entry.values),
        )
    pending, error = not all(draft.done for draft in drafts), drafts[-1].error if drafts else ""
    return Column(ranker, setup.style or generator.bundle.prompt.style, offers, decided_by, reason, pending, error)


def _ranked(drafts: list[Draft], ranker: Ranker) -> tuple[list[Candidate], str, str]:
    by_text: dict[str, Candidate] = {}
    for candidate in (candidate for draft in drafts for candidate in draft.candidates):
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
