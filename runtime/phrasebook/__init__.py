"""Delexicalized answers and reviewers' decisions, in a sorted text file beside the spec."""

from .book import Phrasebook
from .entries import Change, Entry, Status
from .file import phrasebook_path
from .reading import Unprepared
from .staleness import phrasebook_diagnostics

__all__ = ["Change", "Entry", "Phrasebook", "Status", "Unprepared", "phrasebook_diagnostics", "phrasebook_path"]
