"""Bundle and MR to answer. `pipeline.py` holds the path of one request, and `assembly.py` builds its parts."""

from ..compiler.verdicts import Problem, Verdict
from ..dsl.diagnostics import NlgcError
from .answers import Answer, Candidate, Turn
from .generator import Generator, load
from .settings import Settings

__all__ = ["Answer", "Candidate", "Generator", "NlgcError", "Problem", "Settings", "Turn", "Verdict", "load"]
