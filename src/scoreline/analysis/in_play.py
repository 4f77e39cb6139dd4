"""A match's chances, minute by minute."""

from collections.abc import Callable
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from scoreline import teams
from scoreline.analysis.fixtures import fixture_of
from scoreline.errors import DataError, SettingError, TeamError
from scoreline.forecast import Forecast
from scoreline.history import History
from scoreline.markets import OUTCOMES, outcome
from scoreline.models.base import Fit
from scoreline.process.clock import parse_minutes
from scoreline.process.events import MATCH, UNTIMED, check_events, order, tallies


def win_probability(forecast: Forecast, events: pl.DataFrame, until: Any = None) -> pl.DataFrame:
    """The chances of each result after every minute of one match.

    Parameters
    ----------
    forecast : Forecast
        Of one match, from before it.
    events : polars.DataFrame
        From `read_events`. Of several matches, the forecast's teams and date pick one.
    until : int or str, optional
        For a match still being played, the minute that it has reached.

    Returns
    -------
    polars.DataFrame
        A row for each `minute`, from "0" through "HT" to "FT": the teams, their goals and red
        cards so far, and `p_home`, `p_draw` and `p_away`. Added time runs to its last event.

    Examples
    --------
    >>> import scoreline as sl
    >>> import polars as pl
    >>> goal = {"home": "Alder", "away": "Birch", "minute": 80, "team": "Birch", "event": "goal"}
    >>> events = sl.read_events(pl.DataFrame(goal))
    >>> chances = sl.win_probability(sl.Forecast.from_rates(1.5, 1.0), events)
    >>> chances.filter(pl.col("minute").is_in(["79", "80", "FT"]))["p_away"].round(1).to_list()
    [0.1, 0.8, 1.0]
    """
    if not isinstance(forecast, Forecast) or len(forecast) != 1:
        raise SettingError("Give the forecast of one match: of a batch, use forecast[i].")
    fixture = {} if forecast.fixtures is None else forecast.fixtures.row(0, named=True)
    events = events_of(
        check_events(events), *(fixture.get(name) for name in ("home", "away", "date"))
    )
    last = {
        end: int(events.filter(minute=end)["added"].to_numpy().max(initial=0)) for end in (45, 90)
    }
    if until is not None:
        (minute,), (added,) = parse_minutes([until])
        if added > 0:
            last[int(minute)] = max(last[int(minute)], int(added))
    moments = [str(n) for n in range(45)] + [f"45+{n}" for n in range(last[45] + 1)] + ["HT"]
    moments += [str(n) for n in range(46, 91)] + [f"90+{n + 1}" for n in range(last[90])]
    times = order(*parse_minutes(moments))
    if until is not None:
        times = times[times <= order(*parse_minutes([until]))]
        moments = moments[: len(times)]
    rows = np.zeros(events.height, dtype=np.int64)
    goals, cards = np.array([tallies(events, rows, 1, at) for at in times])[:, :, 0].swapaxes(0, 1)
    chances = forecast.live(moments, goals, cards).outcomes()
    if until is None:
        goals, cards = np.vstack([goals, goals[-1]]), np.vstack([cards, cards[-1]])
        moments, chances = [*moments, "FT"], np.vstack([chances, np.eye(3)[outcome(*goals[-1])]])
    return pl.DataFrame(
        {
            "minute": [moment.removesuffix("+0") for moment in moments],
            **{side: fixture.get(side) or events[side][0] for side in ("home", "away")},
            **dict(zip(("home_goals", "away_goals"), goals.T, strict=True)),
            **dict(zip(("home_red_cards", "away_red_cards"), cards.T, strict=True)),
            **{f"p_{side}": p for side, p in zip(OUTCOMES, chances.T, strict=True)},
        }
    )


def forecast_before(
    events: pl.DataFrame, history: History, fitted: Callable[[History], Fit], neutral: bool
) -> tuple[Forecast, pl.DataFrame]:
    """One match's forecast from the days before it, and its events under the forecast's names."""
    day, home, away = events.select("date", "home", "away").row(0)
    history = history.as_of(day) if day else history
    fit = fitted(history)
    fixture = fixture_of(fit, history, home, away, neutral)
    names = {side: pl.lit(fixture[side][0]) for side in ("home", "away")}
    forecast = fit.predict(fixture.with_columns(date=day) if day else fixture)
    return forecast, events.with_columns(**names)


def events_of(
    events: pl.DataFrame, home: str | None, away: str | None, day: date | None
) -> pl.DataFrame:
    """The events of the one match that has whichever of these are given."""
    for side, name in (("home", home), ("away", away)):
        if name is not None:
            try:
                spelled = teams.resolve(name, events[side].unique().sort().to_list())
            except TeamError:
                raise DataError(f"The events have no match of {home} at home to {away}.") from None
            events = events.filter(pl.col(side) == spelled)
    matches = events.select(MATCH).unique(maintain_order=True)
    dates = ", ".join(map(str, matches["date"].tail(6)))
    if day is not None:
        events = events.filter(pl.col("date").is_null() | (pl.col("date") == day))
        if events.is_empty():
            raise DataError(f"The events have no such match on {day}. Its latest dates: {dates}.")
    if (count := events.select(MATCH).n_unique() if events.height else 0) != 1:
        which = f"Give its date, such as: {dates}" if home and away else "Name its teams"
        raise DataError(f"The events have {count:,} such matches, and one is needed. {which}.")
    if events.filter(UNTIMED).height:
        raise DataError(
            "An event of this match has no minute, or one after 90. Write added time as 90+3, "
            "and leave out extra time."
        )
    return events
