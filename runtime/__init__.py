"""Bundle and MR to answer. `generator.py` holds the path of one request."""

from ..dsl.diagnostics import NlgcError
from .answers import Answer, Candidate, Turn
from .generator import Generator, load

__all__ = ["Answer", "Candidate", "Generator", "NlgcError", "Turn", "load"]
