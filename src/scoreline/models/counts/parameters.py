"""The learned numbers: one row of parameters.csv each, by count and channel."""

from collections.abc import Mapping
from datetime import date
from functools import cache
from pathlib import Path
from zlib import crc32

from scoreline.models.parameter_files import read_columns

SHIPPED = Path(__file__).with_name("parameters.csv")
TUNED_UNTIL = date(2019, 7, 1)

Parameters = Mapping[str, float]


@cache
def shipped() -> Mapping[str, Parameters]:
    """Each column's parameters. A column is named as in corners.total."""
    return read_columns(SHIPPED)


def checksum() -> str:
    """Changes with any shipped parameter."""
    return f"{crc32(repr(shipped()).encode()):08x}"
