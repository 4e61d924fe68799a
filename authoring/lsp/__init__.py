"""The language server. Only `server.py` knows the protocol; the other modules work on text and spans."""
