"""The cache of one machine: a file that any number of processes share."""

import os
import sqlite3
from contextlib import suppress
from pathlib import Path
from threading import local
from time import monotonic, sleep

from .outage import Outage

MAX_ANSWERS = 100_000

_BUSY_SECONDS = 2.0
_SELECT = "SELECT pattern FROM answers WHERE key = ?"
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS answers (age INTEGER PRIMARY KEY, key TEXT UNIQUE NOT NULL, pattern TEXT NOT NULL)"
)


class SqliteStore:
    """Holds the latest `limit` answers. A read never writes, so it never waits for another process."""

    remote = False

    def __init__(self, path: Path, limit: int = MAX_ANSWERS) -> None:
        self.path, self.limit = path, limit
        self._outage, self._thread = Outage(f"the cache at {path}", self._reset), local()

    def get(self, key: str) -> str | None:
        row = self._outage.attempt(lambda: self._connection().execute(_SELECT, (key,)).fetchone())
        return str(row[0]) if row else None

    def put(self, key: str, pattern: str) -> None:
        self._outage.attempt(lambda: self._write(key, pattern))

    def _write(self, key: str, pattern: str) -> None:
        with self._connection() as connection:
            row = connection.execute("REPLACE INTO answers (key, pattern) VALUES (?, ?)", (key, pattern))
            connection.execute("DELETE FROM answers WHERE age <= ?", ((row.lastrowid or 0) - self.limit,))

    def _connection(self) -> sqlite3.Connection:
        """Returns this thread's connection, and a new one after a fork."""
        if getattr(self._thread, "process", None) != os.getpid():
            self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            connection = sqlite3.connect(self.path, _BUSY_SECONDS, isolation_level="IMMEDIATE")
            _enter_wal_mode(connection)
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute(_SCHEMA)
            self._thread.connection, self._thread.process = connection, os.getpid()
        return self._thread.connection

    def _reset(self, error: Exception) -> None:
        """Drops the connection, and deletes the file if it is damaged."""
        self._thread.process = self._thread.connection = None
        if getattr(error, "sqlite_errorname", "") in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
            for ending in ("", "-wal", "-shm"):
                with suppress(OSError):
                    os.unlink(f"{self.path}{ending}")


def _enter_wal_mode(connection: sqlite3.Connection) -> None:
    """Retries while the file is busy, which SQLite doesn't do here when two processes create it together."""
    deadline = monotonic() + _BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or monotonic() > deadline:
                raise
            sleep(0.01)
