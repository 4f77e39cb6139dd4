"""How a season may end."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from scoreline.arrays import Bools, Floats, Ints
from scoreline.rules import Rules
from scoreline.simulation.chances import Simulated, chance_frame

# Flags of a finish, which add up.
PLAYOFF, FINAL, BEST_RECORD = 1, 2, 4


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Outlook(Simulated):
    """How a season may end, from `simulate_season`.

    A team's finish is its position from 0, plus the number of teams times its flags: 1 if a
    play-off sent it to that play-off's zone; and with conferences, 2 for winning the final and 4
    for the best record. Positions count within a conference.

    Attributes
    ----------
    name, competition : str
        The league with its season, and without.
    outcomes : list of str
        The names of the league's zones, such as "title" and "relegation".
    rules : Rules
        The rules that the runs followed.
    teams : list of str
        In order of conference, then expected position. Every table and array has this order.
    conferences : list of str
        Each team's conference; empty where the league has none.
    runs : int
        How many seasons were played.
    notes : list of str
        What was assumed, derived or fixed.
    standing : ndarray of shape (2, teams)
        Matches played and points, before any what-if.
    finishes : ndarray
        Counts of runs [team, finish].
    possible : ndarray
        Whether each [team, finish] can still happen on points.
    totals : ndarray
        Counts of runs [team, final points less `fewest`].
    fewest : int
        The lowest final total that any team can have.
    coming : polars.DataFrame
        The `date`, `home` and `away` of the fixtures that `stakes` covers.
    given : ndarray
        Counts of runs [coming match, result, side, finish].

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.sample().as_of("2016-04-20")
    >>> outlook = sl.simulate_season(sl.DixonColes().fit(history), history, runs=2_000)
    >>> outlook.name, outlook.positions.shape
    ('Premier League 2015/16', (20, 20))
    """

    rules: Rules
    conferences: list[str]
    standing: Ints
    finishes: Ints
    possible: Bools
    totals: Ints
    fewest: int

    @property
    def positions(self) -> Floats:
        """Probabilities [team, position]."""
        return np.asarray(self._by_flags(self.finishes).sum(axis=1) / self.runs)

    def chances(self, **places: int | tuple[int, int]) -> pl.DataFrame:
        """Each team's chance of each outcome.

        Parameters
        ----------
        **places : int or (int, int)
            Further outcomes, each a place or the first and last, as in `top_half=(1, 10)`. −1 is
            the bottom.

        Returns
        -------
        polars.DataFrame
            A row for each `team` and `outcome`: `probability`, `fair_odds`, the Monte Carlo
            standard `error`, and whether it is `settled`: certain or ruled out on points. Otherwise
            a probability of 0 or 1 means only that every run ended that way.

        Examples
        --------
        >>> import scoreline as sl
        >>> history = sl.sample().as_of("2016-04-20")
        >>> outlook = sl.simulate_season(sl.DixonColes().fit(history), history, runs=2_000)
        >>> chances = outlook.chances(top_half=(1, 10))
        >>> chances.filter(outcome="top_half").select("team", "probability", "settled").row(0)
        ('Leicester City', 1.0, True)
        """
        names, inside = zones_of(self.rules, self.finishes.shape, places)
        settled = (self.possible @ inside == 0) | (self.possible @ (1 - inside) == 0)
        return chance_frame(self.teams, names, self.finishes @ inside, settled, self.runs)

    def to_frame(self) -> pl.DataFrame:
        """The outlook with one row for each team.

        Returns
        -------
        polars.DataFrame
            `team`, any `conference`, `played`, `points`, `expected_points` with its 95% interval
            (`points_low`, `points_high`), the expected, best and worst position, `p_`, `odds_` and
            `error_` for each outcome, and `p_1` to `p_N` for each position.

        Examples
        --------
        >>> import scoreline as sl
        >>> history = sl.sample().as_of("2016-04-20")
        >>> outlook = sl.simulate_season(sl.DixonColes().fit(history), history, runs=2_000)
        >>> outlook.to_frame().select("team", "points", "best_position").row(0)
        ('Leicester City', 73, 1)
        """
        count, positions = len(self.teams), self.positions
        below = self.totals.cumsum(axis=1)
        low, high = (self.fewest + (below < q * self.runs).sum(axis=1) for q in (0.025, 0.975))
        possible = self._by_flags(self.possible).any(axis=1)
        columns = {
            "team": self.teams,
            **({"conference": self.conferences} if self.conferences else {}),
            "played": self.standing[0],
            "points": self.standing[1],
            "expected_points": self.fewest + self.totals @ np.arange(below.shape[1]) / self.runs,
            "points_low": low,
            "points_high": high,
            "expected_position": positions @ np.arange(1, count + 1),
            "best_position": possible.argmax(axis=1) + 1,
            "worst_position": count - possible[:, ::-1].argmax(axis=1),
        }
        by_place = [pl.Series(f"p_{k + 1}", positions[:, k]) for k in range(count)]
        return pl.DataFrame(columns).hstack(self._outcome_columns() + by_place)

    def points(self) -> pl.DataFrame:
        """The distribution of each team's final points.

        Returns
        -------
        polars.DataFrame
            `team`, `points` and `probability`, for each total that any run reached.

        Examples
        --------
        >>> import scoreline as sl
        >>> history = sl.sample().as_of("2016-04-20")
        >>> outlook = sl.simulate_season(sl.DixonColes().fit(history), history, runs=2_000)
        >>> outlook.points().filter(team=outlook.teams[0])["points"].max()
        85
        """
        team, above = np.nonzero(self.totals)
        return pl.DataFrame(
            {
                "team": pl.Series(self.teams).gather(team),
                "points": self.fewest + above,
                "probability": self.totals[team, above] / self.runs,
            }
        )

    def _by_flags(self, finishes: Any) -> Any:
        """[team, flags, position]."""
        return finishes.reshape(len(self.teams), -1, len(self.teams))

    def _summary(self) -> pl.DataFrame:
        return self.to_frame().select(
            "team", "^conference$", "points", "expected_points", "points_low", "points_high"
        )


def zones_of(
    rules: Rules, shape: tuple[int, ...], more: Mapping[str, int | tuple[int, int]]
) -> tuple[list[str], Ints]:
    """The outcomes of counts [team, finish], and which finishes are in each [finish, outcome]."""
    count, finishes = shape
    flags, place = np.divmod(np.arange(finishes), count)

    def within(name: str, places: int | tuple[int, int]) -> Bools:
        first, last = rules.span(name, (places,) * 2 if isinstance(places, int) else places, count)
        return np.asarray((place >= first - 1) & (place < last))

    zones = {name: within(name, places) for name, places in rules.zones.items()}
    for playoff in rules.playoffs:
        entered, taken = within(playoff.zone, playoff.places), flags & PLAYOFF > 0
        zones[playoff.zone] = np.where(entered, taken, zones.get(playoff.zone, False))
    if rules.conferences:
        zones["best_record"] = flags & BEST_RECORD > 0
        if rules.final:
            zones["title"] = flags & FINAL > 0
            zones = {"title": zones["title"]} | zones
    zones |= {name: within(name, places) for name, places in more.items()}
    return list(zones), np.array(list(zones.values()), dtype=np.int64).reshape(-1, finishes).T
