"""`nlgc check`: what would go wrong with a spec in production. `checking.py` lists the families of lint."""

from .checking import Findings, check_spec

__all__ = ["Findings", "check_spec"]
