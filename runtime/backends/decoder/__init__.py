"""Batched sampling from Llama-like models, with each prompt prefix encoded once."""
