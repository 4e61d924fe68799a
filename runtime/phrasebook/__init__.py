"""Delexicalized answers and reviewers' decisions, in a sorted text file beside the spec."""
