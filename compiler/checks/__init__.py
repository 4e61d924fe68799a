"""The rule checks. A text passes when it says every fact of its MR, rightly, and nothing else."""
