"""A student at work: it writes candidates, and the spec's checks and ranking choose among them."""

from collections.abc import Sequence
from pathlib import Path

from ..answers import Answer, Candidate
from ..candidates import Pool
from ..gate import REJECTED, Gate
from ..requests import Request
from ..scorers.registry import Scorers
from ..student.engines import Hypothesis, Model
from ..student.representations import Question, Representation
from ..student.store import open_model, read_manifest
from ..student.trees import tree_matches

# The beams of each try. Most MRs need only the first, which is several times cheaper than the next.
WAVES = (1, 4, 16)


class Student:
    def __init__(self, gate: Gate, representation: Representation, model: Model) -> None:
        self.gate, self.domain, self.representation, self.model = gate, gate.domain, representation, model
        self.scorers = Scorers(gate.judge)

    @classmethod
    def open(cls, gate: Gate, folder: Path) -> "Student":
        manifest = read_manifest(folder, gate.domain)
        return cls(gate, Representation(gate.domain, manifest.representation), open_model(folder, manifest, "student"))

    def answers(self, requests: Sequence[Request], waves: Sequence[int] = WAVES) -> list[Answer | None]:
        """Gives None for a request for which nothing that the student writes passes the gate."""
        questions = [self.representation.question(request.mr, request.query) for request in requests]
        pools = [self.pool(question) for question in questions]
        answers: dict[int, Answer | None] = {}
        for beams in waves:
            enough = 1 if beams == waves[-1] else self.domain.bundle.generate.enough
            waiting = [at for at in range(len(requests)) if at not in answers]
            written = self.model.write([questions[at].source for at in waiting], beams)
            for at, hypotheses in zip(waiting, written, strict=True):
                for hypothesis in hypotheses:
                    self.attempt(pools[at], questions[at], hypothesis)
                # A rejected text counts too: what a student writes in place of its best one is mostly garbled.
                problems = [candidate.verdict.problems for candidate in pools[at].candidates.values()]
                if sum(all(problem.message == REJECTED for problem in found) for found in problems) >= enough:
                    answers[at] = self._best(requests[at], questions[at], pools[at])
        return [answers.get(at) for at in range(len(requests))]

    def pool(self, question: Question) -> Pool:
        return Pool(self.gate, self.scorers, question.shape)

    def attempt(self, pool: Pool, question: Question, hypothesis: Hypothesis) -> Candidate | None:
        """Puts a hypothesis to the checks, unless it is structured and has the wrong tree."""
        if self.representation.writes_tree and not tree_matches(self.domain, pool.mr, hypothesis.words):
            return None
        text = self.domain.shapes.relexicalize(pool.shown, self.representation.pattern(question, hypothesis.words))
        return pool.add(text, hypothesis.finished, hypothesis.likelihood)

    def _best(self, request: Request, question: Question, pool: Pool) -> Answer | None:
        candidates, decided_by = pool.ranked(request, question.shape)
        if question.shape.mr != request.shape.mr:  # a caller expects patterns with the placeholders of its own shape
            for candidate in candidates:
                candidate.pattern = self.domain.delexicalize_partly(request.shape, candidate.text)[0]
        best = candidates[0]
        return Answer(best.text, "student", "checked", tuple(candidates), decided_by) if best.verdict.ok else None
