"""Keeps the answers that models wrote on the fly, delexicalized, for the next request of the same shape."""

from .answers import AnswerCache

__all__ = ["AnswerCache"]
