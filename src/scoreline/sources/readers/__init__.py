"""One module a source. Each has:

SOURCE      its name
TRUST       its rank where sources disagree: the lowest is believed
recognises  whether a table, a text, or the first match of a JSON document is its own
parse       that content as a batch

A reader of JSON or of text sets `FORM` to "json" or "text". One whose scores include extra time,
unmarked, sets `COUNTS_EXTRA_TIME`.
"""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Literal

from scoreline.sources.batch import OWN_TABLE


def readers() -> Iterator[ModuleType]:
    """football-data's reader comes first, so that its files import none of the others."""
    yield import_module(f"{__name__}.football_data")
    yield from _every_reader()


@cache
def _every_reader() -> list[ModuleType]:
    import pkgutil

    names = (f"{__name__}.{module.name}" for module in pkgutil.iter_modules(__path__))
    return sorted(map(import_module, names), key=lambda reader: reader.TRUST)


def reader_of(content: object, form: Literal["table", "json", "text"]) -> ModuleType | None:
    alike = (reader for reader in readers() if getattr(reader, "FORM", "table") == form)
    return next((reader for reader in alike if reader.recognises(content)), None)


def trust(source: str) -> int:
    """A user's own table has rank 70. A supplement, such as a list of shoot-outs, comes last."""
    return 70 if source == OWN_TABLE else getattr(_reader_named(source), "TRUST", 100)


def counts_extra_time(source: str) -> bool:
    return hasattr(_reader_named(source), "COUNTS_EXTRA_TIME")


def _reader_named(source: str) -> ModuleType | None:
    return next((reader for reader in readers() if source == reader.SOURCE), None)
