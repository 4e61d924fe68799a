"""The HTTP front of a `Service`. Its modules need the `serve` extra."""
