"""Picks the backend for a model."""

from .local import LocalBackend
from .protocol import Backend


def open_backend(model: str) -> Backend:
    return LocalBackend(model)
