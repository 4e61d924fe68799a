"""Runs a generator over a file of MRs, saves what it did, and measures it."""
