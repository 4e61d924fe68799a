"""A student at work: it writes candidates, and the spec's checks and ranking choose among them."""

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
        question, bundle = self.representation.question(job.mr, job.query), self.domain.bundle
        pool = self.pool(question)
        for beams in WAVES:
            for hypothesis in self.model.write([question.source], beams)[0]:
                self.attempt(pool, question, hypothesis)
            if pool.passed < (1 if beams == WAVES[-1] else bundle.generate.enough):
                continue
            candidates, decided_by = pool.ranked(replace(job, shape=question.shape), bundle.ranker)
            if question.shape.mr != job.shape.mr:  # a stored pattern must have the placeholders of the job's shape
                for candidate in candidates:
                    candidate.pattern = self.domain.shapes.delexicalize_partly(job.shape, candidate.text)[0]
            if candidates[0].verdict.ok:
                return Answer(candidates[0].text, "student", "checked", tuple(candidates), decided_by)
        return None

    def pool(self, question: Question) -> Pool:
        return Pool(self.scorers, self.domain.shapes.with_stand_ins(question.shape))

    def attempt(self, pool: Pool, question: Question, hypothesis: Hypothesis) -> Attempt | None:
        """Puts a hypothesis to the checks, unless it is structured and has the wrong tree."""
        if self.representation.writes_tree and not tree_matches(self.domain, pool.mr, hypothesis.words):
            return None
        text = self.domain.shapes.relexicalize(pool.shown, self.representation.pattern(question, hypothesis.words))
        return pool.add(text, hypothesis.finished, hypothesis.likelihood)
