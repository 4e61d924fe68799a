"""Picks the backend for a model. A spec names the model; only the caller or the environment says where it runs."""

from .protocol import Backend
from .remote import Endpoint, RemoteBackend


def open_backend(model: str, base_url: str | None = None) -> Backend:
    if endpoint := Endpoint.from_environment(base_url):
        return RemoteBackend(model, endpoint)
    from .local import LocalBackend

    return LocalBackend(model)
