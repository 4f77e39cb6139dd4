"""Ratings at one moment, with the mapping that turns them into forecasts."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from scoreline.arrays import Floats, Ints
from scoreline.forecast import Forecast
from scoreline.history.coding import positions
from scoreline.inference import Mixture
from scoreline.models.base import Fit, State, ratings_frame
from scoreline.models.rated import mapping, walk
from scoreline.models.rated.rules import strength
from scoreline.models.rated.settings import RatedSettings
from scoreline.models.roster import Roster
from scoreline.models.uncertainty import USUAL_DRIFT, Uncertainty

_PAIRS = np.empty((2, 0), dtype=np.int64)
NO_MATCHES = walk.Matches(_PAIRS, np.empty(0, dtype=np.int64), _PAIRS, np.empty(0, dtype=bool))
_NOT_PLAYED = walk.Played(np.empty((2, 0)), np.empty(0), np.empty(0, dtype=bool))
_UNRATED_SD = 0.2  # of a side's quality, on the log scale
_MEMORY = 30  # a rating errs about as much as a mean of this many matches
_STYLE_SD = 0.09  # one rating cannot say whether a side's matches are open or tight


class RatedFit(Fit):
    model: RatedSettings

    def __init__(
        self,
        model: RatedSettings,
        roster: Roster,
        *,
        teams: list[str],
        competitions: list[str],
        team: Floats,
        table: Floats,
        mappings: Floats,
    ) -> None:
        super().__init__(model, roster)
        self._teams, self._competitions = teams, competitions
        self._team, self._table, self._mappings = team, table, mappings

    def forecast(self, fixtures: pl.DataFrame) -> Forecast:
        listed = None if "competition" in fixtures.columns else self.roster.listed
        asked = coded(fixtures, self._teams, self._competitions, listed)
        views, cuts = np.empty((6, fixtures.height)), np.zeros(fixtures.height, dtype=np.int64)
        tables = self.model.rule, self._team, self._table
        walk.walk(*tables, NO_MATCHES, _NOT_PLAYED, np.empty((6, 0)), asked, cuts, views)
        return to_forecast(views, self._mappings[:, views[3].astype(int)], fixtures)

    def ratings(self) -> pl.DataFrame:
        """The system's own ratings, beside the attack and defence that they amount to."""
        roster, rule = self.roster, self.model.rule
        entrants = [
            t for t, c in roster.listed.items() if t not in roster.component and c in roster.host
        ]
        teams = self._teams + entrants
        at, competition, ratings, _ = self._standings(teams)
        strengths = np.array([strength(rule, rating) for rating in ratings.mean(0).tolist()])
        component = np.array([roster.component_of(team) for team in teams])
        day, average = self._team[at, walk.LAST_DAY], self._table[competition, walk.LEVEL]
        for label in np.unique(component):
            linked = component == label
            active = linked & (day > day[linked].max() - 200)
            strengths[linked] -= strengths[active].mean()
            average[linked] = average[active].mean()
        quality = strengths * rule.scale * (1 + self._mappings[1, competition])
        sd = np.hypot(self._quality_sd(teams), _STYLE_SD)
        return ratings_frame(
            teams,
            np.array([quality, -quality]),
            np.array([sd, sd]),
            average,
            **self.model._published(ratings),
            matches=self._team[at, walk.MATCHES].astype(np.int64),
            newcomer=at < 0,
        )

    def uncertainty(self, teams: list[str]) -> Uncertainty:
        size = 2 * len(teams) + 1
        covariance = np.zeros((size, size))
        covariance[:-1, :-1] = np.kron([[1, -1], [-1, 1]], np.diag(self._quality_sd(teams) ** 2))
        covariance[:-1, :-1] += np.kron(np.ones((2, 2)), _STYLE_SD**2 * np.eye(len(teams)))
        return Uncertainty(Mixture.gaussian(np.zeros(len(covariance)), covariance), USUAL_DRIFT)

    def notes(self) -> list[str]:
        counts = self._table[:, walk.COUNT]
        main = int(counts.argmax())
        return [
            f"{self.model.name}: {counts.sum():,.0f} matches, {len(self._teams):,} teams, "
            + self.model._describe(),
            f"{self._competitions[main]}: ρ {self._mappings[3, main]:+.3f}, "
            f"{2 * np.exp(self._table[main, walk.LEVEL] + self._mappings[0, main]):.2f} goals "
            "between equal sides",
        ]

    def state(self) -> State:
        names = ("teams", "competitions", "team", "table", "mappings")
        return {name: getattr(self, f"_{name}") for name in names}

    def _standings(self, teams: list[str]) -> tuple[Ints, Ints, Floats, Ints]:
        """Each team's row, competition, two ratings and origin, as of its next fixture."""
        names = pl.Series(teams, dtype=pl.String)
        at = positions(names, self._teams)
        listed = positions(_listed(names, self.roster.listed), self._competitions)
        league, last = self._team[at][:, [walk.LEAGUE, walk.LAST]].T.astype(np.int64)
        own = np.where(league >= 0, league, np.where(last >= 0, last, listed))
        rows = zip(at.tolist(), listed.tolist(), own.tolist(), strict=True)
        found = np.array([walk.standing(self._team, self._table, *row) for row in rows]).T
        return at, own, found[:2], found[2].astype(np.int64)

    def _quality_sd(self, teams: list[str]) -> Floats:
        at, _, _, origin = self._standings(teams)
        matches = np.minimum(self._team[at, walk.MATCHES], _MEMORY)
        matches[origin != walk.SETTLED] /= 3
        # A match's precision is about its number of goals.
        return np.asarray((_UNRATED_SD**-2 + 2.7 * matches) ** -0.5)


def coded(
    fixtures: pl.DataFrame,
    teams: list[str],
    competitions: list[str],
    listed: Mapping[str, str] | None = None,
) -> walk.Matches:
    """Fixtures as positions. Where they name no competition, `listed` gives each side's."""
    sides = pl.concat([fixtures["home"], fixtures["away"]])
    if listed is None:
        competition = positions(fixtures["competition"], competitions)
        league = np.array([competition, competition])
        if "stage" in fixtures.columns:
            league[:, (fixtures["stage"] != "league").fill_null(False).to_numpy()] = -1
    else:
        league = positions(_listed(sides, listed), competitions).reshape(2, -1)
        competition = np.where(league[0] == league[1], league[0], -1)
    neutral = fixtures["neutral"].to_numpy(writable=True)
    return walk.Matches(positions(sides, teams).reshape(2, -1), competition, league, neutral)


def to_forecast(
    views: Floats, parameters: Floats, fixtures: pl.DataFrame | None = None
) -> Forecast:
    rates, rho = mapping.rates_and_rho(views, parameters)
    return Forecast(mapping.FAMILY, rates, rho, fixtures=fixtures, newcomer=views[4:] == 0)


def _listed(teams: pl.Series, listed: Mapping[str, str]) -> pl.Series:
    return pl.Series([listed.get(team) for team in teams.to_list()], dtype=pl.String)
