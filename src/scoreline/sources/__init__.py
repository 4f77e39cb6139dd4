"""Readers. `parse` turns one file into batches, and `link` joins batches into a history."""

from scoreline.sources.batch import Batch, Options
from scoreline.sources.inputs import find_files
from scoreline.sources.joining.assembly import Linked, link
from scoreline.sources.parsing import parse
from scoreline.sources.reading import read
from scoreline.sources.sheets.files import load_table, read_bytes

__all__ = [
    "Batch",
    "Linked",
    "Options",
    "find_files",
    "link",
    "load_table",
    "parse",
    "read",
    "read_bytes",
]
