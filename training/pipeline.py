"""Heidari et al.'s pipeline: fine-tune, self-train, distil, and retrain the acceptability classifier."""

import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch

from ..compiler.meaning.standins import Shot
from ..dsl.diagnostics import fault
from ..evaluation.cases import Case
from ..runtime.assembly import Runtime
from ..runtime.devices import pick_device
from ..runtime.pretrained import load_config
from ..runtime.requests import Request
from ..runtime.sources.beams import Student
from ..runtime.student import student_folder
from ..runtime.student.engines import Model, load_network
from ..runtime.student.lstm import Lstm
from ..runtime.student.reconstruction import Reconstructor, reconstruction_row
from ..runtime.student.representations import Representation
from ..runtime.student.vocabulary import Vocabulary
from .checkpoints import Checkpoints, claimed
from .fitting import Pair, Schedule
from .installing import assemble, gate_with, install, standing_scores
from .material import TrainingPair, approved_examples, glosses_of, lessons_of, split_unlabelled
from .networks import check_depths, from_pretrained, layer_dropped, narrow
from .plan import FAULT_MRS, Budget
from .progress import Progress
from .recipe import Recipe
from .report import Labelling, TrainingReport
from .scoring import Scores, score_of
from .stages import Stages, vocabulary_of


class Inputs(NamedTuple):
    """What is given besides the spec's own examples and phrasebook."""

    examples: Sequence[Shot] = ()
    unlabelled: Sequence[Case] = ()
    valid: Sequence[Case] = ()  # to score on, in place of MRs held out of the pool
    joint: Sequence[Runtime] = ()  # other domains, whose examples the first teacher learns too
    spec_examples: bool = True  # False: learn from `examples` alone


def train(
    runtime: Runtime,
    recipe: Recipe,
    inputs: Inputs = Inputs(),  # noqa: B008
    *,
    device: str | None = None,
    workers: int = 1,
    force: bool = False,
    keep_checkpoints: bool = False,
    note: Callable[[str], None] = lambda _: None,
) -> TrainingReport:
    """Trains a student and stores it beside the spec, unless the one that is there scores better and `force` is off."""
    if runtime.path is None:
        raise fault("cannot-write", "a student is stored beside its spec, and this one was not loaded from one")
    _check_models(recipe)
    picked, folder = str(pick_device(device)), student_folder(runtime.path)
    run = _Run(runtime, recipe, inputs, note)
    with claimed(folder) as checkpoints:
        candidate, report = run.carry_out(checkpoints, picked, workers)
        report.previous = standing_scores(runtime.domain, runtime.path, run.held_out)
        no_worse = not report.previous or report.student.merit >= report.previous.merit
        report.installed = force or (no_worse and bool(report.student.answered))
        if report.installed:
            install(candidate, folder, report)
            if not keep_checkpoints:
                shutil.rmtree(checkpoints, ignore_errors=True)
    return report


def _check_models(recipe: Recipe) -> None:
    for name in filter(None, (recipe.teacher, recipe.reconstructor)):
        if not load_config(name).is_encoder_decoder:
            raise fault("bad-setting", f"`{name}` is not a sequence-to-sequence model", hint="try google-t5/t5-small")
    if recipe.depths:
        check_depths(load_config(recipe.teacher), recipe.depths)


def _pairs(lessons: list[TrainingPair]) -> list[Pair]:
    return [(lesson.source, lesson.target) for lesson in lessons]


class _Run:
    def __init__(self, runtime: Runtime, recipe: Recipe, inputs: Inputs, note: Callable[[str], None]) -> None:
        self.runtime, self.domain, self.recipe, self.note = runtime, runtime.domain, recipe, note
        self.representation = Representation(self.domain, recipe.representation)
        self.left_out = Counter[str]()
        own = [*self.domain.examples, *approved_examples(runtime)] if inputs.spec_examples else []
        examples = [*own, *inputs.examples]
        self.lessons = lessons_of(runtime, self.representation, examples, self.left_out)
        self.joint: list[TrainingPair] = []
        for other in inputs.joint:
            representation = Representation(other.domain, recipe.representation)
            self.joint += lessons_of(
                other, representation, [*other.domain.examples, *approved_examples(other)], Counter()
            )
        self.pool, self.held_out = split_unlabelled(
            runtime, self.representation, examples, inputs.unlabelled, inputs.valid, recipe.pool, recipe.seed
        )
        self.questions = [self.representation.question(request.mr, request.query) for request in self.pool]
        self.plan = Budget(recipe, len(self.lessons), len(self.joint), len(self.pool))
        self.kept: dict[int, TrainingPair] = {}  # by place in the pool
        self.rounds: list[Labelling] = []

    def carry_out(self, folder: Path, device: str, workers: int) -> tuple[Path, TrainingReport]:
        progress = Progress(self.note, self.plan.costs())
        self.stages = Stages(self.runtime, self.recipe, Checkpoints(folder, progress), device, workers)
        given = len(self.lessons)
        self.note(
            f"{given:,} examples, {len(self.pool):,} unlabelled MRs, {len(self.held_out):,} held out; on {device}"
        )
        self._seed()
        teachers, reconstructor = [self._first_teacher()], self._first_reconstructor()
        for cycle in range(1, self.recipe.cycles + 1):
            self._label(f"labelling {cycle}", teachers[-1], reconstructor, self.plan.reach(cycle))
            pairs, read_back = _pairs(self._taught), self._read_back(self._taught)
            teachers.append(self._further(f"teacher {cycle}", teachers[-1], pairs, self.plan.later_teacher))
            reconstructor = self._further(
                f"reconstructor {cycle}", reconstructor, read_back, self.plan.later_reconstructor
            )
        self._label("labelling for the student", teachers[-1], reconstructor, len(self.pool))
        student = self._student(teachers[-1])
        candidate = self._candidate(student, reconstructor)
        scores = self._scores(teachers, student, reconstructor, candidate)
        return candidate, TrainingReport(
            domain=self.domain.bundle.domain,
            recipe=self.recipe,
            device=device,
            examples=given,
            loose=sum(lesson.is_loose for lesson in self.lessons),
            left_out=dict(self.left_out),
            seeded=len(self.lessons) - given,
            joint=len(self.joint),
            unlabelled=len(self.pool),
            held_out=len(self.held_out),
            rounds=self.rounds,
            teachers=scores[:-1],
            student=scores[-1],
            spent=progress.spent,
        )

    def _seed(self) -> None:
        if self.plan.seeds:
            seeds = self.stages.seeded("seeding from the LLM", self.pool[: self.plan.seeds])
            self.lessons += lessons_of(self.runtime, self.representation, seeds, Counter())
        if not self.lessons:
            raise fault("no-examples", "there is no example to learn from", hint="add some, or give --examples FILE")

    def _first_teacher(self) -> Path:
        pairs, sources = _pairs(self.lessons + self.joint), [question.source for question in self.questions]
        vocabulary = vocabulary_of(pairs, sources, self.representation.reads_values)
        start = partial(from_pretrained, self.recipe.teacher, vocabulary, self._glosses(), self.recipe.seed)
        return self.stages.trained("teacher 0", self.recipe.teacher, start, vocabulary, pairs, self.plan.first_teacher)

    def _first_reconstructor(self) -> Path:
        """Trains on template answers too, for the slots and values that examples lack. No generator does."""
        name, requests = self.recipe.reconstructor or self.recipe.teacher, self.pool[: self.plan.templates]
        pairs = self._read_back(self.lessons) * self.plan.example_repeats
        pairs += [reconstruction_row(self.domain, case.mr, self.domain.template(case.mr)) for case in requests]
        vocabulary = vocabulary_of(pairs)
        start = partial(from_pretrained, name, vocabulary, self._glosses(), self.recipe.seed)
        return self.stages.trained("reconstructor 0", name, start, vocabulary, pairs, self.plan.first_reconstructor)

    def _further(self, name: str, model: Path, pairs: list[Pair], schedule: Schedule) -> Path:
        start = partial(load_network, model)
        return self.stages.trained(name, model.name, start, Vocabulary.load(model), pairs, schedule)

    def _label(self, name: str, teacher: Path, reconstructor: Path, reach: int) -> None:
        places = [at for at in range(reach) if at not in self.kept]
        labels = self.stages.labelled(name, teacher, reconstructor, [self.pool[at] for at in places])
        before = len(self.kept)
        for at, (words, _, _) in zip(places, labels, strict=True):
            case, question = self.pool[at], self.questions[at]
            if not words:
                continue
            text = self.domain.shapes.relexicalize(question.shape, self.representation.pattern(question, words))
            if not self.runtime.gate.is_rejected(Request.of(self.domain, case.mr), text):
                self.kept[at] = TrainingPair(Shot(case.mr, text, case.query), question.source, words)
        passed, kept = sum(label.passed for label in labels), len(self.kept) - before
        self.rounds.append(Labelling(name=name, tried=len(places), passed=passed, kept=kept))
        self.note(f"  kept {kept:,} of {len(places):,}; {passed:,} passed the checks")

    def _student(self, teacher: Path) -> Path:
        pairs, known = _pairs(self._clean), Vocabulary.load(teacher)
        if not pairs:
            raise fault("no-examples", "no example passes the spec's checks", hint="`nlgc verify` says why")
        # A word that the student has never met is better copied than looked up.
        met = {word for source, target in pairs for word in source + target}
        vocabulary = Vocabulary(word for word in known.words if word in met)

        def start() -> Any:
            torch.manual_seed(self.recipe.seed)
            if self.recipe.student == "lstm":
                return Lstm(len(vocabulary))
            narrow(network := load_network(teacher), known, vocabulary)
            return layer_dropped(network, self.recipe.depths) if self.recipe.depths else network

        origin = (teacher.name, self.recipe.student)
        return self.stages.trained("student", origin, start, vocabulary, pairs, self.plan.student)

    def _candidate(self, student: Path, reconstructor: Path) -> Path:
        """Returns a whole student folder, with an acceptability classifier that has met this student's faults."""
        requests = self.pool[:FAULT_MRS]
        labels = self.stages.labelled("finding the student's faults", student, reconstructor, requests)
        shown = [self.domain.stand_ins.of(question.shape).lexicalized for question in self.questions[:FAULT_MRS]]
        wrong = [(mr, text) for mr, label in zip(shown, labels, strict=True) for text in label.faults]
        right = [lesson.example[:2] for lesson in self._clean]
        build = partial(assemble, self.representation, student, reconstructor, right, wrong)
        inputs = (student.name, reconstructor.name, self.runtime.staleness.fingerprints.checks)
        return self.stages.checkpoints.stage("acceptability classifier", inputs, 1, lambda stage, _: build(stage))

    def _scores(self, teachers: list[Path], student: Path, reconstructor: Path, candidate: Path) -> list[Scores]:
        def compute() -> Iterator[dict[str, Any]]:
            gate, reader = gate_with(self.domain, candidate), Reconstructor(self.domain, Model(reconstructor))
            for model in [*teachers, student]:
                writer = Student(gate, self.representation, Model(model))
                yield score_of(writer, self.held_out, reader, fully=model in (teachers[-1], student)).model_dump()

        inputs = (candidate.name, self.held_out, self.runtime.staleness.fingerprints.whole)
        return [Scores(**row) for row in self.stages.checkpoints.rows("scoring", inputs, len(teachers) + 1, compute)]

    @property
    def _taught(self) -> list[TrainingPair]:
        return self.lessons + list(self.kept.values())

    @property
    def _clean(self) -> list[TrainingPair]:
        return [lesson for lesson in self._taught if not lesson.is_loose]

    def _read_back(self, lessons: list[TrainingPair]) -> list[Pair]:
        return [reconstruction_row(self.domain, *lesson.example[:2]) for lesson in lessons]

    def _glosses(self) -> dict[str, str]:
        return glosses_of(self.domain, [request.mr for request in self.pool] + [x.example.mr for x in self.lessons])
