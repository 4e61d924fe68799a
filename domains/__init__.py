"""The shipped specs and shared rule files."""
