"""A student at work: it writes candidates, and the spec's checks and ranking choose among them."""

from collections.abc import Sequence
from dataclasses import replace

from ..answers import Answer, Job
from ..candidates import Attempt, Pool
from ..scorers.registry import Scorers
from .engines import Hypothesis, Model
from .representations import Question, Representation
from .trees import tree_matches

# The beams of each try. Most MRs need only the first, which is several times cheaper than the next.
WAVES = (1, 4, 16)


class Student:
    def __init__(self, scorers: Scorers, representation: Representation, model: Model, identity: str = "") -> None:
        self.scorers, self.representation, self.model = scorers, representation, model
        self.domain, self.identity = scorers.domain, identity

    def answer(self, job: Job) -> Answer | None:
        """None if nothing that the student writes passes the checks."""
        return self.answers([job])[0]

    def answers(self, jobs: Sequence[Job], waves: Sequence[int] = WAVES) -> list[Answer | None]:
        questions = [self.representation.question(job.mr, job.query) for job in jobs]
        pools = [self.pool(question) for question in questions]
        answers: list[Answer | None] = [None] * len(jobs)
        for beams in waves:
            enough = 1 if beams == waves[-1] else self.domain.bundle.generate.enough
            waiting = [at for at, answer in enumerate(answers) if answer is None]
            written = self.model.write([questions[at].source for at in waiting], beams)
            for at, hypotheses in zip(waiting, written, strict=True):
                for hypothesis in hypotheses:
                    self.attempt(pools[at], questions[at], hypothesis)
                if pools[at].passed >= enough:
                    answers[at] = self._best(jobs[at], questions[at], pools[at])
        return answers

    def pool(self, question: Question) -> Pool:
        return Pool(self.scorers, self.domain.shapes.with_stand_ins(question.shape))

    def attempt(self, pool: Pool, question: Question, hypothesis: Hypothesis) -> Attempt | None:
        """Puts a hypothesis to the checks, unless it is structured and has the wrong tree."""
        if self.representation.writes_tree and not tree_matches(self.domain, pool.mr, hypothesis.words):
            return None
        text = self.domain.shapes.relexicalize(pool.shown, self.representation.pattern(question, hypothesis.words))
        return pool.add(text, hypothesis.finished, hypothesis.likelihood)

    def _best(self, job: Job, question: Question, pool: Pool) -> Answer | None:
        candidates, decided_by = pool.ranked(replace(job, shape=question.shape), self.domain.bundle.ranker)
        if question.shape.mr != job.shape.mr:  # a caller expects patterns with the placeholders of its own shape
            for candidate in candidates:
                candidate.pattern = self.domain.shapes.delexicalize_partly(job.shape, candidate.text)[0]
        best = candidates[0]
        return Answer(best.text, "student", "checked", tuple(candidates), decided_by) if best.verdict.ok else None
