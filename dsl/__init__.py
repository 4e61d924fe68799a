"""Text to syntax trees: the spec grammar, MR notations and diagnostics."""
