"""The trained judge: its weights and the code that runs them."""
