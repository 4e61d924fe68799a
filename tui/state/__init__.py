"""The state and logic of a review, in plain classes."""
