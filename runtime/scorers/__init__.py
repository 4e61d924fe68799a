"""Scores for ranking, and the learned checks."""
