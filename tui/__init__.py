"""The screens of `nlgc review`. What they show and do is in `state`, which knows nothing of Textual."""
