"""The transformer forms of the learned checks: an encoder such as BERT, fine-tuned on first use and kept on disk."""

import json
import logging
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from ...compiler.domain import Domain
from ...compiler.realize.textualize import textualize
from ...dsl.diagnostics import fault
from ...dsl.mr import MR
from ..devices import pick_device, pick_dtype
from ..pretrained import load_config, load_model, load_tokenizer
from .acts import Lesson
from .faults import FaultMaker, MaskFiller
from .fitted import fitted_path
from .wording import template_lessons, with_stand_ins

_HEAD = "AutoModelForSequenceClassification"
_BATCH = 16
_MAX_TOKENS = 192
_MOST_TEXTS = 600
_STEPS = (120, 1_000)  # fewest and most
_LIMIT = "nlgc_least_acceptable"

Input = str | tuple[str, str]

log = logging.getLogger("nlgc")


class Labelled(NamedTuple):
    text: Input
    label: str


class Classifier:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model, self.tokenizer = model, tokenizer
        self.labels: list[str] = [model.config.id2label[index] for index in range(model.config.num_labels)]

    def encoded(self, texts: Sequence[Input]) -> Any:
        options = {"padding": True, "truncation": True, "max_length": _MAX_TOKENS, "split_special_tokens": True}
        return self.tokenizer(list(texts), return_tensors="pt", **options).to(self.model.device)

    def classify(self, text: Input) -> dict[str, float]:
        import torch

        with torch.inference_mode():
            return dict(zip(self.labels, self.model(**self.encoded([text])).logits[0].softmax(0).tolist(), strict=True))

    def probabilities(self, forms: Sequence[str]) -> dict[str, float]:
        return self.classify(" ".join(forms))

    @property
    def least_acceptable(self) -> float:
        return float(getattr(self.model.config, _LIMIT, 0.5))


def fine_tune(base: str, lessons: Sequence[Labelled]) -> Classifier:
    import torch

    labels = dict(enumerate(sorted({lesson.label for lesson in lessons})))
    indices = {label: index for index, label in labels.items()}
    steps = min(max(3 * len(lessons) // _BATCH, _STEPS[0]), _STEPS[1])
    log.warning("fine-tuning %s on %d texts for %d steps", base, len(lessons), steps)
    with torch.random.fork_rng(devices=[]), torch.inference_mode(False), torch.enable_grad():
        torch.manual_seed(0)
        model = load_model(base, _HEAD, pick_device(), id2label=labels, label2id=indices, ignore_mismatched_sizes=True)
        classifier, random = Classifier(model.train(), load_tokenizer(base)), Random(0)
        # A narrow encoder takes larger steps: this is 5e-5 for BERT base.
        optimizer = torch.optim.AdamW(model.parameters(), lr=5e-5 * (768 / model.config.hidden_size) ** 1.5, fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda at: min(10 * (at + 1), steps - at) / steps)
        for _ in range(steps):
            texts, wanted = zip(*random.sample(lessons, min(_BATCH, len(lessons))), strict=True)
            targets = torch.tensor([indices[label] for label in wanted], device=model.device)
            with torch.autocast(model.device.type, torch.bfloat16, pick_dtype(model.device) == torch.bfloat16):
                loss = model(**classifier.encoded(texts), labels=targets).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
    model.eval()
    return classifier


def _tuned_once(domain: Domain, name: str, labels: set[str], tune: Callable[[], Classifier]) -> Classifier:
    """Returns the model `name` if it already has these labels; else what `tune` makes of it, kept on disk."""
    folder: str | Path = name
    if not labels <= set(load_config(name).id2label.values()):
        folder = fitted_path(domain.bundle, json.dumps([name, *sorted(labels)]))
        if not folder.is_dir():
            _save(tune, folder)
    return Classifier(load_model(str(folder), _HEAD, pick_device()), load_tokenizer(str(folder)))


def _save(tune: Callable[[], Classifier], folder: Path) -> None:
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, ignore_cleanup_errors=True) as draft:
            classifier = tune()
            classifier.model.save_pretrained(draft)
            classifier.tokenizer.save_pretrained(draft)
            Path(draft).rename(folder)
    except OSError as error:
        if not folder.is_dir():  # if it is, another process was quicker
            hint = "set NLGC_CACHE_DIR to a folder that can be written"
            raise fault("cannot-write", f"can't write `{folder}`: {error.strerror}", hint=hint) from None


def tune_acts(base: str, lessons: Sequence[Lesson]) -> Classifier:
    return fine_tune(base, [Labelled(" ".join(lesson.forms), lesson.act_class) for lesson in lessons if lesson.forms])


def tuned_acts(domain: Domain, name: str, lessons: Callable[[], Sequence[Lesson]]) -> Classifier:
    classes = {act.act_class for act in domain.bundle.acts.values()}
    return _tuned_once(domain, name, classes, lambda: tune_acts(name, lessons()))


def acceptability_input(domain: Domain, mr: MR, text: str) -> tuple[str, str]:
    """Returns the textualized MR and the text, as in Heidari et al."""
    shown, text = with_stand_ins(domain, mr, text)
    return textualize(domain.values, shown), text


def tuned_acceptability(domain: Domain, name: str) -> Classifier:
    return _tuned_once(domain, name, {"right", "wrong"}, lambda: _tune_acceptability(domain, name))


def _tune_acceptability(domain: Domain, base: str) -> Classifier:
    random = Random(0)
    examples = random.sample(domain.examples, min(len(domain.examples), _MOST_TEXTS))
    inputs = list(dict.fromkeys(acceptability_input(domain, example.mr, example.text) for example in examples))
    held_out, taught = inputs[::5], [pair for index, pair in enumerate(inputs) if index % 5]
    taught += [acceptability_input(domain, mr, text) for mr, text in template_lessons(domain, 3, 40)]
    maker = FaultMaker([text.split() for _, text in taught], _mask_filler(base))
    lessons = []
    for notes, text in taught * 4:
        if faulty := maker.faulty(text.split()):
            lessons += [Labelled((notes, text), "right"), Labelled((notes, " ".join(faulty.words)), "wrong")]
    classifier = fine_tune(base, lessons or [Labelled(taught[0], "right"), Labelled((taught[0][0], ""), "wrong")])
    setattr(classifier.model.config, _LIMIT, min(classifier.classify(pair)["right"] for pair in held_out) / 2)
    return classifier


def _mask_filler(base: str) -> MaskFiller | None:
    """Returns the encoder's own guesser for a masked word, if it was pretrained to make them."""
    import torch

    if not any(kind.endswith("ForMaskedLM") for kind in load_config(base).architectures or ()):
        return None
    model, tokenizer = load_model(base, "AutoModelForMaskedLM"), load_tokenizer(base)

    def fill(words: list[str], at: int) -> list[str]:
        inputs = tokenizer(" ".join([*words[:at], tokenizer.mask_token, *words[at + 1 :]]), truncation=True)
        if tokenizer.mask_token_id not in (ids := inputs["input_ids"]):
            return []
        with torch.inference_mode():
            guesses = model(input_ids=torch.tensor([ids])).logits[0, ids.index(tokenizer.mask_token_id)].topk(30)
        # The first few guesses are often right too.
        words_guessed = [tokenizer.decode([token]).strip() for token in guesses.indices[5:].tolist()]
        return [word for word in words_guessed if word.isalpha() and word != words[at].casefold()]

    return fill
