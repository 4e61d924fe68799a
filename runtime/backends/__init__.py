"""What writes candidates. `protocol.py` says what the runtime asks of each."""
