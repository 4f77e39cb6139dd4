"""Moments in time: as users write them, and as microseconds since 1970 for arrays."""

import re
from datetime import UTC, date, datetime, time, timedelta
from typing import TypeAlias

import numpy as np

from scoreline.errors import SettingError

When: TypeAlias = str | date | datetime | np.datetime64

MINUTE = 60_000_000
HOUR = 60 * MINUTE
DAY = 24 * HOUR

# From kick-off until the result is safely known, without and with extra time.
RESULT_DELAY, LONG_RESULT_DELAY = timedelta(minutes=135), timedelta(minutes=195)
LAST_ADDED_MINUTE = 99  # a goal timed later than this is taken to be in extra time
MOST_DAYS_APART = 3  # by which two sources may differ on the date of one match
STALE_AFTER = timedelta(days=14)  # without a result, during a season
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)


def to_moment(when: When) -> datetime:
    """A date means the start of that day, and a time without a zone is UTC."""
    if isinstance(when, str):
        try:
            when = datetime.fromisoformat(when.strip())
        except ValueError:
            raise SettingError(
                f"{when!r} is not a date. Write it as 2024-03-01 or 2024-03-01T17:00."
            ) from None
    if isinstance(when, np.datetime64):
        when = when.astype("M8[us]").item()
    if not isinstance(when, date) or when != when:  # pandas' NaT passes for a datetime
        raise SettingError(f"{when!r} is not a date. Pass a date, a datetime or '2024-03-01'.")
    if not isinstance(when, datetime):
        when = datetime.combine(when, time())
    return when.astimezone(UTC) if when.tzinfo else when.replace(tzinfo=UTC)


def is_day(when: When) -> bool:
    """Whether a valid moment is written as a date alone."""
    if isinstance(when, str):
        return re.fullmatch(r"[\d-]{8,10}", when.strip()) is not None
    return type(when.item() if isinstance(when, np.datetime64) else when) is date


def to_micros(moment: datetime) -> int:
    return (moment - _EPOCH) // _TICK


def from_micros(micros: int) -> datetime:
    return _EPOCH + timedelta(microseconds=int(micros))


def to_date(day: int) -> date:
    """The date that is so many days after 1 January 1970."""
    return _EPOCH.date() + timedelta(days=day)


def to_day(when: date) -> int:
    """The number of days since 1 January 1970."""
    return (when - _EPOCH.date()).days
