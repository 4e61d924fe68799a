"""A model behind any OpenAI-compatible server."""

from .backend import RemoteBackend
from .endpoint import Endpoint

__all__ = ["Endpoint", "RemoteBackend"]
