"""Dates and kick-off times, in the spellings that people and spreadsheets use."""

import re
from collections import Counter
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from scoreline.arrays import Floats
from scoreline.history.moments import MINUTE, to_day
from scoreline.history.schema import MOMENT
from scoreline.sources.batch import DateOrder
from scoreline.sources.sheets.table import Table
from scoreline.sources.sheets.zones import ZONES
from scoreline.teams import fold

_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_PLAIN_DATE = re.compile(r"(\d{1,4})[-/](\d\d?)[-/](\d{1,4})")
_CLOCK = re.compile(
    r"(?<![\d:+])(?P<hour>\d{1,2})[:h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?\s*"
    r"(?:(?P<half>[ap])\.?m\.?)?\s*(?:h|hs|hrs|uhr|uur)?\s*(?P<zone>[a-z]{1,4})?\s*"
    r"(?:(?P<sign>[+-])(?P<hours>\d{1,2}):?(?P<minutes>\d\d)?)?\s*(?:\(.*\))?$"
)
_MONTHS = {
    name: number
    for number, names in enumerate(
        [
            "jan ene gen",
            "feb fev",
            "mar mrz mrt maa",
            "apr avr abr",
            "may mai mag mei",
            "jun juin giu",
            "jul juil lug",
            "aug aou ago",
            "sep set",
            "oct okt ott out",
            "nov",
            "dec dez dic",
        ],
        1,
    )
    for name in names.split()
}

# Minutes after midnight, and where the text says so, minutes ahead of UTC or the name of a zone.
Clock = tuple[float, int | str | None]


def read_times(
    table: Table,
    header: str,
    time_header: str | None = None,
    *,
    order: DateOrder | None = None,
    zone: str | None = None,
    strict: bool = True,
) -> pl.DataFrame:
    """`date`, the `local_minute` by the clock, and the `kickoff` where the zone is known.

    Unless `strict`, a cell that is not a date is taken as empty.
    """
    order = order or date_order(table, header)
    stamps = table.values(
        header, lambda text: parse_date(text, order), None if strict else Counter()
    )
    codes = table.distinct(header)[1]
    days = np.array([stamp[0] if stamp else np.nan for stamp in stamps])[codes]
    zones: dict[int | str | None, int] = {}
    clocks = _clocks(_without_false_midnights([s[1] if s else None for s in stamps]), zones)[codes]
    if time_header:
        typed = table.values(time_header, parse_clock)
        if any(clock and (clock[0] or clock[1] is not None) for clock in typed):
            times = _clocks(typed, zones)[table.distinct(time_header)[1]]
            # A time with no zone does not displace a whole timestamp with one.
            stated = clocks[:, 1] != zones.get(None, -1)
            bare = (times[:, 1] == zones.get(None, -1)) & stated & (clocks[:, 0] > 0)
            clocks = np.where((np.isnan(times[:, 0]) | bare)[:, None], clocks, times)
    moments = days * 1440 + clocks[:, 0]
    for given, number in zones.items():
        at = np.flatnonzero((clocks[:, 1] == number) & ~np.isnan(moments))
        place = zone if given is None else given
        if isinstance(place, str):
            hours, which = np.unique((moments[at] // 60).astype(int), return_inverse=True)
            moments[at] -= np.array([_offset(hour, place) for hour in hours.tolist()])[which]
        else:
            moments[at] -= np.nan if place is None else place
    columns = (
        ("date", days, pl.Date),
        ("kickoff", np.rint(moments * 60) * 1e6, MOMENT),
        ("local_minute", np.floor(clocks[:, 0]), pl.Int16),
    )
    return pl.DataFrame(
        [
            pl.Series(name, values, nan_to_null=True).cast(pl.Int64).cast(dtype)
            for name, values, dtype in columns
        ]
    )


def _without_false_midnights(clocks: list[Clock | None]) -> list[Clock | None]:
    """Spreadsheets and data frames write midnight for a date with no time.

    With a zone it is a real time, unless several days all have it.
    """
    real = len(clocks) < 3 or any(clock and clock[0] for clock in clocks)
    return [c if c and (c[0] or (real and c[1] is not None)) else None for c in clocks]


def _clocks(clocks: list[Clock | None], zones: dict[int | str | None, int]) -> Floats:
    """Each clock's minutes, and the number of its zone in `zones`."""
    pairs = [(c[0], zones.setdefault(c[1], len(zones))) if c else (None, None) for c in clocks]
    return np.array(pairs, dtype=np.float64).reshape(-1, 2)


def date_order(table: Table, header: str, usual: DateOrder | None = None) -> DateOrder:
    """Day or month first, as the column itself shows. If it does not, `usual` or an error."""
    cells, codes = table.distinct(header)
    doubtful = None
    for cell in filter(None, cells):
        if found := re.match(r"\W*(?:[^\W\d]+\W+)?(\d\d?)[./ -]+(\d\d?)[./ -]+\d\d", cell):
            first, second = int(found[1]), int(found[2])
            if max(first, second) > 12:
                return "dmy" if first > 12 else "mdy"
            if first != second:
                doubtful = doubtful or cell
    if doubtful and not usual:
        table.refuse(
            int(np.argmax(codes == cells.index(doubtful))),
            f"{doubtful!r} could be day first or month first, and no other date settles it. "
            "Pass --date-order dmy or mdy (date_order= in Python)",
        )
    return usual or "dmy"


@lru_cache(maxsize=1 << 15)
def parse_date(text: str, order: DateOrder = "dmy") -> tuple[int, Clock | None]:
    """Days since 1970, and the time of day if the text has one."""
    if plain := _PLAIN_DATE.fullmatch(text):
        numbers, clock = list(plain.groups()), None
    else:
        numbers, order, clock = _parts(text, order)
    try:
        if len(numbers[0]) == 4:
            year, month, day = numbers
        else:
            day, month, year = numbers
            day, month = (day, month) if order == "dmy" else (month, day)
        century = 0 if len(year) != 2 else 1900 if int(year) >= 50 else 2000
        parsed = date(century + int(year), int(month), int(day))
    except (ValueError, IndexError, OverflowError):
        parsed = date.min
    if not 1850 <= parsed.year <= 2200:
        raise ValueError("which is not a date. Write it as 2024-03-01")
    return to_day(parsed), clock


def _parts(text: str, order: DateOrder) -> tuple[list[str], DateOrder, Clock | None]:
    """A date's three numbers and their order, and its time."""
    text = text.lower()
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        minutes = round(float(text.replace(",", ".")) * 1440)
        text = str(_SPREADSHEET_EPOCH + timedelta(minutes=minutes))
    elif re.fullmatch(r"\d{9,10}(\d{3})?(\.0)?", text):
        digits = text.removesuffix(".0")
        text = str(datetime.fromtimestamp(int(digits[:-3] if len(digits) > 10 else digits), UTC))
    text = re.sub(r"^(\d{8})[t ]?(\d\d)(\d\d)(\d\d)(?=z?$)", r"\1 \2:\3:\4", text)
    text = re.sub(r"(?<=\d{4} )(\d\d?)\.(\d\d)( uhr| uur)?$", r"\1:\2", text)
    text = re.sub(r"(?<=\d{4}) *\(\w{1,3}\)$", "", text)  # such as the number of the week
    clock = None
    if found := _CLOCK.search(text):
        text, clock = text[: found.start()], _clock(found)
    numbers = re.findall(r"\d+", text)
    words = [fold(word) for word in re.findall(r"[^\W\d]{3,}", text)]
    months = [month for word in words if (month := _MONTHS.get(word[:4], _MONTHS.get(word[:3])))]
    if len(numbers) == 1 and len(numbers[0]) == 8:
        numbers = [numbers[0][:4], numbers[0][4:6], numbers[0][6:]]
    elif len(numbers) == 2 and months:
        numbers.insert(1, str(months[-1]))
        order = "dmy"
    return numbers, order, clock


@lru_cache(maxsize=4096)
def parse_clock(text: str) -> Clock | None:
    """A time of day. Text with no digit, such as TBC, is no time."""
    text = text.strip().lower()
    if re.fullmatch(r"0[.,]\d{3,}|0[.,]\d?5", text):  # a spreadsheet's share of a day
        return round(float(text.replace(",", ".")) * 1440), None
    text = re.sub(r"^(\d\d?)(?= ?[ap]\.?m| ?(h|uhr|uur)$)", r"\1:00", text)
    text = re.sub(r"^(\d\d?)[.u]?(\d\d)(?=$| ?[a-z])", r"\1:\2", text)
    if found := _CLOCK.search(text):
        return _clock(found)
    if re.search(r"\d", text):
        raise ValueError("which is not a time. Write it as 17:30")
    return None


def to_utc(day: int, clock: Clock, zone: str) -> int:
    """Microseconds since 1970."""
    minute, offset = clock
    if not isinstance(offset, int):
        offset = _offset(day * 24 + int(minute // 60), offset or zone)
    return (day * 1440 - offset) * MINUTE + round(minute * MINUTE)


@lru_cache(maxsize=1 << 15)
def _offset(hour: int, zone: str) -> int:
    """The minutes by which a zone is ahead of UTC, at a local hour counted from 1970."""
    local = datetime(1970, 1, 1) + timedelta(hours=hour)
    return (ZoneInfo(zone).utcoffset(local) or timedelta()) // timedelta(minutes=1)


def _clock(found: re.Match[str]) -> Clock:
    hour, minute = int(found["hour"]), int(found["minute"])
    if hour > 24 or minute > 59:
        raise ValueError("which has no such time of day")
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"] == "p")
    offset = ZONES.get(found["zone"])
    if found["zone"] and offset is None and not found["sign"]:
        raise ValueError(
            f"in which the zone {found['zone'].upper()} is unknown or has several meanings. Write "
            "an offset such as -06:00, or remove it and pass --timezone"
        )
    if found["sign"]:
        offset = int(found["sign"] + "1") * (int(found["hours"]) * 60 + int(found["minutes"] or 0))
    return hour * 60 + minute + int(found["second"] or 0) / 60, offset
