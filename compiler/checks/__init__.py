"""The rule checks. A text passes when it says every fact of its MR, rightly, and nothing else."""

from .checker import Checker, Expectation
from .problems import SLOT_ERRORS, Problem, Verdict

__all__ = ["SLOT_ERRORS", "Checker", "Expectation", "Problem", "Verdict"]
