"""What an MR means under a spec: its validation, its values and its shape."""
