"""The filter's learned numbers: a row of parameters.csv or abroad.csv each, by channel."""

from collections.abc import Mapping
from datetime import date
from functools import cache
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np

from scoreline.models.dynamic import arrivals
from scoreline.models.dynamic.records import (
    CHANNELS,
    KINDS,
    MOTIVES,
    PARTS,
    REGIMES,
    SHARED,
    STATISTICS,
    Records,
)
from scoreline.models.parameter_files import as_csv, read_columns

TUNED_UNTIL = date(2019, 7, 1)
ABROAD_TUNED_UNTIL = date(2023, 7, 1)
_FOLDER = Path(__file__).parent
COUNTRIES = _FOLDER / "countries.csv"


class Sheet(NamedTuple):
    """A file of parameters. `rows` gives the entries of each, or none for a single number."""

    path: Path
    regimes: tuple[str, ...]
    rows: Mapping[str, tuple[str, ...]]

    def labels(self) -> tuple[list[str], list[str]]:
        """Those of the file's columns and rows."""
        columns = [f"{regime}.{channel}" for regime in self.regimes for channel in CHANNELS]
        rows = [[f"{row}.{item}" for item in items] or [row] for row, items in self.rows.items()]
        return columns, [label for labels in rows for label in labels]

    def table(self, values: Mapping[str, float]) -> Records:
        """[regime, channel] records for the kernels. A blank is 0, or 1 for a time."""
        columns, rows = self.labels()
        blanks = [float(row.split(".")[0].endswith("days")) for row in rows]
        cells = [
            values.get(f"{column}.{row}", blank)
            for column in columns
            for row, blank in zip(rows, blanks, strict=True)
        ]
        fields = [(row, "f8", (len(items),) if items else ()) for row, items in self.rows.items()]
        records = np.array(cells, np.float64).view(np.dtype(fields, align=True))
        return records.reshape(len(self.regimes), len(CHANNELS)).view(np.recarray)

    def as_csv(self, values: Mapping[str, float]) -> str:
        columns, rows = self.labels()
        named = {c: {r: values[f"{c}.{r}"] for r in rows if f"{c}.{r}" in values} for c in columns}
        return as_csv(named, rows)


def _each(rows: str, items: tuple[str, ...] = ()) -> dict[str, tuple[str, ...]]:
    return dict.fromkeys(rows.split(), items)


DOMESTIC = Sheet(
    _FOLDER / "parameters.csv",
    REGIMES,
    _each("drift days gain", PARTS)
    | _each("shared_mean shared_variance shared_drift", SHARED)
    | _each("weight beside_shots beside_xg slope home_bias", STATISTICS)
    | _each("stake", MOTIVES)
    | _each(
        """first_variance unranked_variance swing_days carry summer up_carry up_shift up_variance
        down_carry down_shift down_variance return_carry newcomer_variance above_shift
        lower_newcomer_shift lower_newcomer_variance market_error noise tail rout curve scale
        friendly_weight friendly_shift stake_rounds stake_width lower_title lower_stakes
        spare_place late_variance late_noise volatility form_carry finishing_carry earned"""
    ),
)
ABROAD = Sheet(
    _FOLDER / "abroad.csv",
    ("abroad",),
    _each(
        """cup_mean cup_variance cup_drift country_variance country_drift unlisted_shift
        listing_variance entrant_shift prior_variance"""
    )
    | _each("club_variance club_days league_carry", KINDS)
    | _each(
        """club_matches ground_carry country_home_variance club_home_variance gain count_weight
        noise tail curve doubt"""
    ),
)


@cache
def shipped() -> Mapping[str, float]:
    """Each parameter under its full name, as in priced.supremacy.noise. A blank is unused."""
    return _read(DOMESTIC.path) | _read(ABROAD.path)


@cache
def country_priors() -> Mapping[str, tuple[float, float]]:
    """The level and extra home advantage that each country starts from."""
    _, *lines = (line.split(",") for line in COUNTRIES.read_text("utf-8").splitlines())
    return {country: (float(level), float(home)) for country, level, home in lines}


def of_first_release() -> dict[str, float]:
    """The parameters of fits that 0.1.0 saved, which do not hold their own."""
    return _read(_FOLDER / "parameters-0.1.0.csv") | _read(ABROAD.path)


def checksum() -> str:
    """Changes with anything shipped that forecasts rest on."""
    numbers = [sorted(x.items()) for x in (shipped(), country_priors(), arrivals.shipped())]
    return f"{crc32(repr(numbers).encode()):08x}"


def is_positive(name: str) -> bool:
    """Whether a parameter is a variance, a time or a ratio, and so is learned on the log scale."""
    row = name.split(".")[2]
    signed = ("gain", "weight", "home_bias", "stake", "curve")
    return row not in signed and not row.endswith(("shift", "carry", "mean"))


def _read(path: Path) -> dict[str, float]:
    columns = read_columns(path).items()
    return {f"{column}.{row}": value for column, own in columns for row, value in own.items()}
