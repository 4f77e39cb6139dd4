"""The competitions that sources name, under one name each."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from scoreline import countries
from scoreline.errors import SettingError
from scoreline.text import alphanumeric, listed_lines

INTERNATIONAL = "International"


class Competition(NamedTuple):
    name: str
    country: str | None
    tier: int | None
    calendar: bool | None  # whether a season is a calendar year; None where that has varied
    codes: tuple[str, ...]  # empty if the competition is not a known one

    @property
    def is_cup(self) -> bool:
        """Whether it is known not to be a league."""
        return bool(self.codes) and self.tier is None

    @property
    def is_league(self) -> bool | None:
        """None if the competition is not a known one."""
        return self.tier is not None if self.codes else None


# Clubs in these come from many countries.
_REGIONS = {"europe", "world", "southamerica", "northamerica", "northandcentralamerica"}
_REGIONS |= {"africa", "asia", "oceania"}
# Words before a name that are not a country's name, adjective or code.
_PREFIXES = {"Deutsche": "Germany", "Österr": "Austria", "Campeonato": "Brazil"}
_ANYWHERE = ("INT", "EUR")  # soccerdata's codes for no one country
_LONGEST_PREFIX = 3  # words


@lru_cache(maxsize=1 << 12)
def lookup(name: str, country: str | None = None) -> Competition | None:
    """The known competition with this name or code. `country` tells namesakes apart."""
    if country is None:
        return _index().get((None, alphanumeric(name))) or _after_country(name)
    country = countries.country(country) or country
    found = _index().get((country, alphanumeric(name))) or lookup(name)
    if found is None and alphanumeric(name) == alphanumeric(f"{country} league"):
        return top_tier(country)
    return (
        found if found and alphanumeric(found.country or country) == alphanumeric(country) else None
    )


def _after_country(title: str) -> Competition | None:
    """As in "Scottish Premiership", "Czech Republic Cup" and "ENG-Premier League"."""
    words = re.findall(r"[^\W_]+", title)
    if len(words) > 1 and words[0] in _ANYWHERE:
        return lookup(" ".join(words[1:]))
    for n in range(1, min(len(words), _LONGEST_PREFIX + 1)):
        prefix = " ".join(words[:n])
        country = countries.country(prefix) if n > 1 else _named_by(prefix)
        if country and (found := _index().get((country, alphanumeric("".join(words[n:]))))):
            return found
    return None


def _named_by(word: str) -> str | None:
    return _PREFIXES.get(word.title()) or countries.in_title(word) or countries.of_code(word)


def identify(name: str, country: str | None = None, *, women: bool = False) -> Competition:
    """A known competition, or else one whose name is made unique by its country.

    The known ones are all men's, so a women's competition of the same name is another.
    """
    region = alphanumeric(country or "")
    country = None if region in _REGIONS else country and (countries.country(country) or country)
    found = lookup(name, country)
    if found and women:
        name, country = f"{found.name} Women", found.country
    elif found and found.name.startswith("UEFA") and region in _REGIONS - {"europe", "world"}:
        name = f"{name} ({region.title()})"
    elif found:
        return found
    elif country not in (None, INTERNATIONAL) and lookup(name):
        name = f"{country} {name}"
    return Competition(name, country, None, True if country == INTERNATIONAL else None, ())


def top_tier(country: str) -> Competition | None:
    return next((c for c in _index().values() if (c.country, c.tier) == (country, 1)), None)


def resolve(typed: str, names: Sequence[str]) -> str:
    """The one of `names` that a user means by a name or by any source's code."""
    if typed in names:
        return typed
    known = lookup(typed)
    for wanted in (typed, known.name if known else typed):
        if (
            len(found := {name for name in names if alphanumeric(name) == alphanumeric(wanted)})
            == 1
        ):
            return found.pop()
    local = {
        name
        for name in names
        if (entry := lookup(name)) and entry.country and lookup(typed, entry.country) == entry
    }
    if len(local) == 1 and not known:
        return local.pop()
    present = sorted(set(names))
    listed = ", ".join(present[:25]) + (", ..." if len(present) > 25 else "")
    meant = f" ({known.name})" if known and known.name != typed else ""
    raise SettingError(f"The data has no competition {typed!r}{meant}. It has: {listed or 'none'}.")


@cache
def _index() -> dict[tuple[str | None, str], Competition]:
    """By country and name. Names that mean one competition anywhere are also under None."""
    index: dict[tuple[str | None, str], Competition] = {}
    for line in listed_lines(__file__, "competitions.txt"):
        country, tier, season, name, others = line.split("|")
        names = [name, f"~{name.removeprefix(f'{country} ')}", *others.split(",")]
        entry = Competition(
            name,
            country or None,
            int(tier) if tier else None,
            {"c": True, "w": False}.get(season),
            tuple(other.lstrip("~") for other in others.split(",")),
        )
        for spelling in names:
            key = alphanumeric(spelling)
            if country:
                index.setdefault((country, key), entry)
            if not spelling.startswith("~"):
                index.setdefault((None, key), entry)
    return index
