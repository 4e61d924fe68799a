"""The one reader of users' data files, and the writer of CSV for spreadsheets."""

from .delimited import write_csv
from .reader import read_rows
from .rows import Row

__all__ = ["Row", "read_rows", "write_csv"]
