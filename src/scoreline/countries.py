"""Football's countries, under one name each, and their time zones."""

import re
from datetime import datetime
from functools import cache, lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

import tzdata  # type: ignore[import-untyped]

from scoreline.text import listed_lines, unaccented

# Where a country's clubs may play in a neighbour's league, as Monaco and Swansea do.
HOSTS = {
    "Andorra": "Spain",
    "Brunei": "Singapore",
    "Canada": "USA",
    "Liechtenstein": "Switzerland",
    "Monaco": "France",
    "New Zealand": "Australia",
    "Northern Ireland": "Ireland",
    "San Marino": "Italy",
    "Wales": "England",
}
# The zone that fixture lists use, where it is not the first in the zone table.
_MAIN_ZONES = {
    "AU": "Australia/Sydney",
    "BR": "America/Sao_Paulo",
    "CA": "America/Toronto",
    "RU": "Europe/Moscow",
    "UA": "Europe/Kyiv",
    "XK": "Europe/Belgrade",
}
_LONGEST_NAME = 5  # words


class Zones(NamedTuple):
    main: str
    latest: str  # where the day ends last


class _Table(NamedTuple):
    names: dict[str, str]  # by key
    adjectives: dict[str, str]
    codes: dict[str, str]
    iso: dict[str, str]  # by name


@lru_cache(maxsize=1 << 12)
def country(text: str) -> str | None:
    """Our name for a country, from a name, a FIFA code or a two-letter ISO code."""
    table, key = _table(), _key(text)
    return table.names.get(key) or table.codes.get(key)


def of_code(code: str) -> str | None:
    """The country with a FIFA code, such as ENG."""
    return country(code) if re.fullmatch("[A-Z]{3}", code) else None


def in_title(title: str) -> str | None:
    """The country that starts a competition's title, or ends it in brackets."""
    table = _table()
    if bracketed := re.search(r"\((.+)\)$", title):
        return table.names.get(_key(bracketed[1])) or of_code(bracketed[1])
    words = re.findall(r"[^\W_]+", title)
    keys = (_key(" ".join(words[:n])) for n in range(min(len(words), _LONGEST_NAME), 0, -1))
    return next(filter(None, (table.names.get(k) or table.adjectives.get(k) for k in keys)), None)


@cache
def zones(text: str) -> Zones | None:
    """A country's time zones, or None if it is not one that we know."""
    if not (name := country(text)):
        return None
    iso = _table().iso[name]
    listed = _zone_table().get(iso) or [_MAIN_ZONES[iso]]
    main = _MAIN_ZONES.get(iso, listed[0])
    return Zones(main, min(main, *listed, key=_offset) if len(listed) > 1 else main)


def _offset(zone: str) -> float:
    """A zone's offset from UTC in winter plus that in summer."""
    days = (datetime(2025, month, 15, tzinfo=ZoneInfo(zone)) for month in (1, 7))
    return -sum(day.timestamp() for day in days)


def _key(text: str) -> str:
    plain = unaccented(text).encode("ascii", "ignore").decode()
    words = re.findall("[a-z]+", plain)
    kept = [word for word in words if word not in ("and", "the")] or words  # AND is Andorra
    return "".join("saint" if word == "st" and len(kept) > 1 else word for word in kept)


@cache
def _table() -> _Table:
    table = _Table({}, {}, {}, {})
    for line in listed_lines(__file__, "countries.txt"):
        name, fifa, iso, others, adjectives = (*line.split("|"), "", "")[:5]
        table.iso[name] = iso
        table.names.update((_key(one), name) for one in (name, *others.split(",")) if one)
        table.adjectives.update((_key(one), name) for one in adjectives.split(",") if one)
        for code in filter(None, (*fifa.split(","), iso)):
            table.codes.setdefault(code.lower(), name)
    return table


@cache
def _zone_table() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for line in listed_lines(tzdata.__file__, "zoneinfo/zone.tab"):
        iso, _, zone, *_ = line.split("\t")
        found.setdefault(iso, []).append(zone)
    return found
