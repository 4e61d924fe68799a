"""Infers a spec from MR and text pairs."""

from .steps import Inferred, infer_spec

__all__ = ["Inferred", "infer_spec"]
