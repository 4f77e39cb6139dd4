"""Invented leagues whose truth is known."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import polars as pl

from scoreline.errors import SettingError, check_whole
from scoreline.forecast import Forecast
from scoreline.history import History, as_fixtures
from scoreline.history.moments import RESULT_DELAY
from scoreline.history.schema import MATCHES, MOMENT, conform
from scoreline.synthetic import names
from scoreline.synthetic.bookmakers import BOOKMAKERS, Bookmaker, quote
from scoreline.synthetic.calendar import Calendar, double_round_robin
from scoreline.synthetic.export import ZONE, football_data_table
from scoreline.synthetic.pyramid import Pyramid, Season
from scoreline.synthetic.statistics import draw_shots, draw_xg

MOST_MATCHES = 1_000_000


@dataclass(frozen=True, eq=False, repr=False)
class World:
    """An invented history from `synth`, and the truth behind it.

    A log rate is intercept + home advantage + own attack + the other side's defence.

    Attributes
    ----------
    history : History
        The matches and prices, each with the moment at which it became known.
    truth : polars.DataFrame
        The true rates and scores, row for row with `history.matches`, unplayed ones included.
    forecast : Forecast
        The true probabilities, in the same order.
    intercept, home_advantage, rho : float
        The other true parameters.

    Examples
    --------
    >>> import scoreline as sl
    >>> world = sl.synth(seasons=1, teams=6, unplayed=1)
    >>> world.truth.height, world.history.fixtures.height
    (30, 3)
    """

    history: History
    truth: pl.DataFrame
    forecast: Forecast
    intercept: float
    home_advantage: float
    rho: float
    _seasons: Sequence[tuple[int, Season]]

    @cached_property
    def strengths(self) -> pl.DataFrame:
        """Each club's true attack and defence, for the week that starts on `date`."""
        return pl.concat(_strengths(country, season) for country, season in self._seasons)

    def to_frame(self) -> pl.DataFrame:
        """The matches and prices in football-data.co.uk's layout.

        Returns
        -------
        polars.DataFrame
            A row for each match, which `read` accepts.

        Examples
        --------
        >>> import scoreline as sl
        >>> sl.synth(seasons=1, teams=6).to_frame().select("HomeTeam", "AwayTeam", "PSH").shape
        (30, 3)
        """
        return football_data_table(self.history)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Save the history as one CSV file that `read` and every command accept.

        Parameters
        ----------
        path : str or path
            The file to write.

        Examples
        --------
        >>> import scoreline as sl
        >>> sl.synth(seasons=1, teams=6).write("league.csv")
        >>> sl.read("league.csv").matches.height
        30
        """
        self.to_frame().write_csv(os.fspath(path))

    def __repr__(self) -> str:
        return f"World({self.history!r})"


def synth(
    seed: int = 0,
    *,
    seasons: int = 3,
    teams: int = 20,
    tiers: int = 1,
    countries: int = 1,
    first_season: int = 2021,
    unplayed: int = 0,
    promoted: int | None = None,
    goals: float = 2.75,
    home_advantage: float = 0.22,
    rho: float = -0.06,
    spread: float = 0.25,
    drift: float = 0.1,
    tier_gap: float = 0.35,
    xg: bool = True,
    shots: bool = True,
    bookmakers: Sequence[Bookmaker] = BOOKMAKERS,
) -> World:
    """Play some seasons of invented leagues. The defaults resemble a European top division.

    The scores do not depend on `unplayed`, `xg`, `shots` or `bookmakers`.

    Parameters
    ----------
    seed : int, default 0
        Fixes the world. The names do not depend on it.
    seasons : int, default 3
        Double round robins from August to May, at most 100.
    teams : int, default 20
        The size of each league, at most 40.
    tiers : int, default 1
        Leagues in each country, at most 10.
    countries : int, default 1
        At most 32. They do not play each other.
    first_season : int, default 2021
        The year in which the first season starts.
    unplayed : int, default 0
        How many of the last rounds stay fixtures. The first of them has early prices.
    promoted : int, optional
        Clubs that change tier each summer. By default, 3 of 20.
    goals : float, default 2.75
        The mean goals in a match.
    home_advantage : float, default 0.22
        Added to the home side's log rate.
    rho : float, default -0.06
        The Dixon-Coles ρ.
    spread : float, default 0.25
        The standard deviation of attack and of defence within a tier, on the log scale.
    drift : float, default 0.1
        The standard deviation of their change in a year.
    tier_gap : float, default 0.35
        How much worse each is, one tier down.
    xg, shots : bool, default True
        Whether matches have xG, and shots.
    bookmakers : sequence of Bookmaker, optional
        By default a sharp one and two soft ones. Pass `()` for no prices.

    Returns
    -------
    World
        The history, and the truth behind it.

    Examples
    --------
    >>> import scoreline as sl
    >>> sl.synth(seed=1, seasons=2, teams=10).history.matches.height
    180
    """
    moving = (teams + 1) // 7 if promoted is None else promoted
    pyramid = Pyramid(teams, tiers, moving, goals, home_advantage, rho, spread, drift, tier_gap)
    calendar = double_round_robin(teams)
    rounds = int(calendar.round[-1]) + 1
    check_whole("seed", seed, 0, np.inf)
    check_whole("seasons", seasons, 1, 100)
    check_whole("countries", countries, 1, names.MOST_COUNTRIES)
    check_whole("first_season", first_season, 1900, 2100)
    check_whole("unplayed", unplayed, 0, rounds)
    if len({bookmaker.name for bookmaker in bookmakers}) < len(bookmakers):
        raise SettingError("Two bookmakers have the same name.")
    size = countries * tiers * seasons * len(calendar.day)
    if size > MOST_MATCHES or countries * pyramid.clubs > names.MOST_CLUBS:
        raise SettingError(
            f"A world holds at most {MOST_MATCHES:,} matches and {names.MOST_CLUBS:,} clubs. "
            "Ask for fewer seasons, teams, tiers or countries."
        )

    for_xg, for_shots, for_prices, *for_play = np.random.SeedSequence(seed).spawn(3 + countries)
    years = range(first_season, first_season + seasons)
    played = [
        (country, season)
        for country, stream in enumerate(for_play)
        for season in pyramid.play(years, calendar, np.random.default_rng(stream))
    ]
    frame = _matches(played, calendar)
    rates = frame.select("home_rate", "away_rate").to_numpy().T
    scores = frame.select("home_goals", "away_goals").to_numpy().T
    statistics: dict[str, np.ndarray] = {}
    if xg:
        statistics["xg"] = draw_xg(rates, scores, np.random.default_rng(for_xg))
        frame = frame.with_columns(xg_source=pl.lit("synthetic"))
    if shots:
        drawn = draw_shots(rates, scores, np.random.default_rng(for_shots))
        statistics["shots"], statistics["on_target"] = drawn
    frame = frame.hstack(
        [
            pl.Series(f"{side}_{name}", values)
            for name, pair in statistics.items()
            for side, values in zip(("home", "away"), pair, strict=True)
        ]
    )

    matches = conform(frame, MATCHES).select(*MATCHES)
    if unplayed:
        # Rounds do not overlap, so the unplayed ones are the last rows.
        cut = size - unplayed * size // (seasons * rounds)
        matches = pl.concat([matches[:cut], as_fixtures(matches[cut:])], rechunk=True)
    forecast = Forecast.from_rates(rates[0], rates[1], rho)
    return World(
        History(matches, partial(quote, tuple(bookmakers), matches, forecast, for_prices)),
        frame.select("match_id", "home_rate", "away_rate", "home_goals", "away_goals"),
        forecast,
        pyramid.intercept,
        home_advantage,
        rho,
        played,
    )


def _matches(played: Sequence[tuple[int, Season]], calendar: Calendar) -> pl.DataFrame:
    countries, seasons = zip(*played, strict=True)
    # Each of these is (2, seasons of all countries, tiers, matches).
    teams = np.stack([s.teams + c * s.clubs for c, s in played], axis=1)
    rates = np.stack([season.rates for season in seasons], axis=1)
    goals = np.stack([season.goals for season in seasons], axis=1)
    which, tier, slot = np.indices(teams.shape[1:]).reshape(3, -1)
    opening = np.array([season.opening for season in seasons], "datetime64[D]")
    day = opening[which] + calendar.day[slot]
    clock = (day + calendar.minute[slot].astype("timedelta64[m]")).astype("datetime64[us]")
    clubs = pl.Series(names.club_names(seasons[0].clubs * (countries[-1] + 1)))
    columns = {
        "date": day,
        "kickoff": pl.Series(clock).dt.replace_time_zone(ZONE).dt.convert_time_zone("UTC"),
        "country": pl.Series(map(names.country_name, countries)).gather(which),
        "tier": tier + 1,
        "season": pl.Series([season.name for season in seasons]).gather(which),
        "round": calendar.round[slot] + 1,
    }
    for at, side in enumerate(("home", "away")):
        columns[side] = clubs.gather(teams[at].ravel())
        columns[f"{side}_rate"] = rates[at].ravel()
        columns[f"{side}_goals"] = goals[at].ravel()
    frame = pl.DataFrame(columns).with_columns(known_at=pl.col("kickoff") + RESULT_DELAY)

    # Who plays in a season is known once the season before it has ended.
    ends = frame["known_at"].gather(np.flatnonzero(np.diff(which, append=-1))).to_list()
    first = np.diff(countries, prepend=-1) > 0
    listed = [None if first[n] else ends[n - 1] for n in range(len(ends))]
    return (
        frame.with_columns(
            competition=pl.format("{} {}", "country", "tier"),
            home_country="country",
            away_country="country",
            stage=pl.lit("league"),
            neutral=False,
            status=pl.lit("played"),
            listed_at=pl.Series(listed, dtype=MOMENT).gather(which),
        )
        .sort("kickoff", maintain_order=True)
        .with_row_index("match_id")
    )


def _strengths(country: int, season: Season) -> pl.DataFrame:
    week, tier, place = np.indices((len(season.strengths), *season.members.shape)).reshape(3, -1)
    club = season.members[tier, place]
    clubs = pl.Series(names.club_names(season.clubs * (country + 1)))
    return pl.select(
        date=pl.Series(np.datetime64(season.opening) + 7 * week),
        season=pl.lit(season.name),
        competition=f"{names.country_name(country)} " + pl.Series(tier + 1).cast(pl.String),
        team=clubs.gather(club + country * season.clubs),
        attack=pl.Series(season.strengths[week, 0, club]),
        defence=pl.Series(season.strengths[week, 1, club]),
    )
