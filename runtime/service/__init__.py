"""The async API: many callers, shared model batches, deadlines and reloading. `service.py` holds a request's path."""

from .service import Service

__all__ = ["Service"]
