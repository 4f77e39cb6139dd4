"""What the readers of JSON and text share: matches gathered one by one into a batch."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from shlex import quote
from typing import Any

import polars as pl

from scoreline.competitions import Competition
from scoreline.countries import zones
from scoreline.errors import DataError
from scoreline.history.moments import DAY
from scoreline.sources.batch import RAW_MATCHES, RAW_PRICES, RAW_QUOTES, Batch, Options
from scoreline.sources.sheets import cells
from scoreline.sources.sheets.dates import Clock, parse_date, to_utc
from scoreline.sources.sheets.scores import Pair, ahead, less, level_at_ninety
from scoreline.sources.sheets.table import named

Record = dict[str, Any]


_ALWAYS = ("row", "date", "country", "competition", "home", "away", "home_goals", "away_goals")
_NIGHT = range(-1, 7)  # hours ahead of UTC at which nobody kicks off at 00:00 UTC
_MANY = 10
_MUST_BE_READ = re.compile(
    "score|goals|result|odds|price|handicap|status|postponed|penalt", re.IGNORECASE
)


def gather(
    name: str,
    source: str,
    items: Iterable[Any],
    read_match: Callable[[Any], Record | None],
    readings: Mapping[str, str],
) -> Batch:
    """Read each item as a match, which is `None` if its teams are undecided.

    `readings` says what each of the format's fields is read as.
    """
    matches: list[Record] = []
    fields: dict[str, None] = {}
    set_aside: Counter[str] = Counter()
    for row, item in enumerate(items, 1):
        try:
            fields |= dict.fromkeys(item)
            match = read_match(item)
            if match is None:
                set_aside["matches whose teams are undecided, or of another sport"] += 1
                continue
            match |= {"row": row, "home": label(match["home"]), "away": label(match["away"])}
        except KeyError as error:
            raise DataError(f"{name}, match {row}: {error} is missing.") from None
        except (ValueError, TypeError, AttributeError, IndexError) as error:
            cause = (
                f"it has a value {error}"
                if str(error).startswith("which")
                else "a value is empty or of the wrong type"
            )
            raise DataError(f"{name}, match {row}: {cause}.") from None
        matches.append(match)
    read = {field: readings[field] for field in fields if field in readings}
    return to_batch(name, source, matches, set_aside, tuple(fields), read)


def to_batch(
    name: str,
    source: str,
    matches: list[Record],
    set_aside: Counter[str],
    columns: tuple[str, ...],
    readings: Mapping[str, str],
) -> Batch:
    """A match may list its "prices", its "quotes" and the causes of what was "set_aside"."""
    _drop_unset_times(matches)
    if any("home_half_time" in match for match in matches):
        # Some sources leave out the half-time score of a 0-0.
        for match in matches:
            if match.get("home_goals") == match.get("away_goals") == 0:
                match |= pair("half_time", 0, 0)
    prices, quotes = (
        [one | {"row": match["row"]} for match in matches for one in match.get(kind, ())]
        for kind in ("prices", "quotes")
    )
    set_aside.update(cause for match in matches for cause in match.get("set_aside", ()))
    given = set(_ALWAYS).union(*matches)
    schema = {column: dtype for column, dtype in RAW_MATCHES.items() if column in given}
    return Batch(
        name,
        source,
        _with_finals(_frame(matches, schema)),
        _frame(prices, RAW_PRICES),
        columns,
        set_aside,
        _frame(quotes, RAW_QUOTES),
        readings,
    )


def refuse_unread(batch: Batch, options: Options) -> None:
    """A field that its source does not publish must not hold scores, prices or a status."""
    ignored = named(options.ignore, batch.columns)
    for name in batch.columns:
        if name not in batch.readings and name not in ignored and _MUST_BE_READ.search(name):
            raise DataError(
                f"{batch.name} is in {batch.source}'s format, which has no field {name!r:.60}. "
                f"Pass --ignore {quote(name)} (ignore= in Python), or put it in a table."
            )


def stamp(text: str) -> tuple[int, Clock | None]:
    """Published JSON has its year first. Any other date would be a guess."""
    if not re.search(r"^\s*\d{4}|[A-Za-z]{3}.*\d{4}", text):
        raise ValueError(f"which is {text[:40]!r}, not a date such as 2024-03-01")
    return parse_date(text)


def when(text: str, *, timed: bool = True) -> Record:
    """The date and kick-off of a timestamp in UTC or with an offset."""
    day, clock = stamp(text)
    return in_utc(day, clock) if clock and timed else {"date": day}


def in_utc(day: int, clock: Clock) -> Record:
    """The date and kick-off, in UTC, of a time that is in UTC unless it has an offset."""
    kickoff = to_utc(day, clock, "UTC")
    return {"date": kickoff // DAY, "kickoff": kickoff}


def _drop_unset_times(matches: list[Record]) -> None:
    """Sources write 00:00 UTC for an unknown time, but it is a usual one in the Americas."""
    midnight = [match for match in matches if (match.get("kickoff") or 1) % DAY == 0]
    unset = len(midnight) >= _MANY and 2 * len(midnight) > len(matches)
    for match in midnight:
        country = match.get("venue_country") or match.get("country")
        if unset or country == "Europe" or _is_night(match["date"], country):
            del match["kickoff"]


def _is_night(day: int, country: str | None) -> bool:
    clocks = zones(country) if country else None
    if clocks is None:
        return False
    return (day * DAY - to_utc(day, (0, None), clocks.main)) * 24 // DAY in _NIGHT


def status(code: Any, meanings: Mapping[str, str | None]) -> str | None:
    """What a source's status means. One that its documentation lacks stops the read."""
    if code not in meanings:
        known = ", ".join(filter(None, meanings))
        raise ValueError(f"which is the unknown status {code!r:.40}. The known ones are {known}")
    return meanings[code]


def pair(quantity: str, home: Any, away: Any) -> Record:
    """Both sides' counts of something. One side's goals alone are kept, to be refused by row."""
    counts = [None if side is None else cells.count(str(side)) for side in (home, away)]
    if counts.count(None) > (quantity == "goals"):
        return {}
    return {f"home_{quantity}": counts[0], f"away_{quantity}": counts[1]}


def goals_of(period: Record | None) -> Pair | None:
    """A score written as {"home": 2, "away": 1}."""
    if not period or (period["home"] is None and period["away"] is None):
        return None
    return cells.count(str(period["home"])), cells.count(str(period["away"]))


def decided(
    ninety: Pair | None,
    extra: Pair | None = None,
    penalties: Pair | None = None,
    *,
    deficit: int = 0,
) -> Record:
    """The score after 90 minutes, and the side that went through, of a tie that lasted longer.

    `extra` is the score after 120 minutes, and `deficit` the home side's from a first leg.
    """
    if ninety is None and extra is not None:
        ninety = level_at_ninety(extra, deficit)
    winner = ahead(*penalties) if penalties else None
    if ninety is None:
        return {"winner": winner, "status": "missing"} if extra or penalties else {}
    if extra is not None:
        home, away = less(extra, ninety)
        if min(home, away) < 0:
            raise ValueError("which has fewer goals after extra time than after 90 minutes")
        # Extra time that is drawn with goals, and needs no shoot-out, is won on away goals.
        on_away_goals = "away" if away and extra[0] != extra[1] else None
        winner = winner or ahead(home, away) or on_away_goals
    return pair("goals", *ninety) | {"winner": winner}


def label(value: Any) -> str | None:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return None if value is None else cells.name(str(value)) or None


def _frame(records: list[Record], schema: Mapping[str, Any]) -> pl.DataFrame:
    return pl.DataFrame(
        [pl.Series(name, [r.get(name) for r in records], dtype) for name, dtype in schema.items()]
    )


def _with_finals(matches: pl.DataFrame) -> pl.DataFrame:
    """A cup final of one match is on neutral ground."""
    if "stage" not in matches or "round" not in matches:
        return matches
    named = pl.col("round").str.contains(r"(?i)^(finals, )?(finale?|endspiel)$")
    final = (named & (pl.col("stage") == "knockout")).fill_null(False)
    tie = ("competition", pl.min_horizontal("home", "away"), pl.max_horizontal("home", "away"))
    single = pl.when(final & (final.sum().over(*tie) == 1)).then(True)
    stated = ["neutral"] if "neutral" in matches else []
    return matches.with_columns(neutral=pl.coalesce(*stated, single))


def in_competition(match: Record, known: Competition) -> Record:
    return match | {"competition": known.name or None, "country": known.country}
