"""Keeps fitted classifiers on disk, under a hash of what they were fitted on."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from ...compiler.spec.bundle import Bundle
from ...dsl.diagnostics import NlgcError
from ..files import read_text, write_text
from ..folders import cache_folder

# Raise this when features or fitting change.
CLASSIFIER_FORMAT = 3
_KEPT = 100

Fitted = TypeVar("Fitted", bound=BaseModel)


def fitted_path(bundle: Bundle, kind: str) -> Path:
    lessons = bundle.model_dump_json(exclude={"prompt", "generate", "check", "ranker", "styles", "tests", "responses"})
    digest = hashlib.sha256(f"{CLASSIFIER_FORMAT} {kind} {lessons}".encode(errors="replace")).hexdigest()[:32]
    return cache_folder() / "classifiers" / digest


def fitted_once(bundle: Bundle, form: type[Fitted], fit: Callable[[], Fitted]) -> Fitted:
    """Returns the stored classifier, or fits and stores one. A broken cache costs only the time to fit again."""
    path = fitted_path(bundle, form.__name__).with_suffix(".json")
    with suppress(NlgcError, ValidationError):
        return form.model_validate_json(read_text(path))
    fitted = fit()
    with suppress(NlgcError, OSError):
        write_text(path, fitted.model_dump_json())
        for old in sorted(path.parent.glob("*.json"), key=lambda file: -file.stat().st_mtime)[_KEPT:]:
            old.unlink()
    return fitted
