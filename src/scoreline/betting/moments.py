"""The present moment, and the moment at which a match starts."""

from datetime import datetime, timedelta

import polars as pl

from scoreline.history import History
from scoreline.history.schema import MOMENT
from scoreline.store import database

DAY_END = pl.col("date").cast(MOMENT) + timedelta(days=1)
KICKOFF = pl.coalesce("kickoff", DAY_END)  # the latest it can be, where the time is not known


def present(history: History) -> datetime:
    return history.moment or database.now()
