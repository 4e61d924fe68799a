"""Syntax trees to a checked bundle, and the pure functions over it. No models and no I/O."""
