"""Matches as the filter's inputs, and its outputs as forecasts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from scoreline.arrays import Bools, Floats, Ints
from scoreline.families.conway_maxwell import ConwayMaxwell
from scoreline.forecast import Forecast
from scoreline.history.coding import positions
from scoreline.history.results import pair
from scoreline.models.counts.filtering import CHANNELS, PARTS, SPLIT, TOTAL, run_filter
from scoreline.models.counts.parameters import Parameters, shipped
from scoreline.teams.names import fold

TERMS = ("competition", "country", "country", "team", "team", "referee", "pairing")
HOME_TEAM, AWAY_TEAM, REFEREE = 3, 4, 5
PRIOR = (*(f"{part}_{what}" for what in ("variance", "days") for part in PARTS), "break_days")
_USUAL_GOALS = 2.7
_MOST_SUPREMACY = 2.5  # the regression is not carried past the matches that it was learned on
_LAST_ROUNDS = 0.04  # of a season
_PRIOR_SURPRISES = 300  # matches


def effect_names(matches: pl.DataFrame) -> pl.Series:
    """The name of each match's effect for the first term, then for the second, and so on."""
    referees = matches["referee"].drop_nulls().unique().to_list()
    folded = pl.col("referee").replace(referees, [fold(name) for name in referees])
    sides = "home", "away"
    parts: list[Sequence[str | pl.Expr]] = [
        ["competition"],
        *([pl.coalesce(f"{side}_country", "country", "competition")] for side in sides),
        *([side] for side in sides),
        [pl.col("country").fill_null(""), folded],
        [pl.min_horizontal(sides), pl.max_horizontal(sides)],
    ]
    names = matches.select(
        pl.concat_str(pl.lit(term), *own, separator="|").alias(str(at))
        for at, (term, own) in enumerate(zip(TERMS, parts, strict=True))
    )
    return pl.concat(names.get_columns())


@dataclass(frozen=True)
class Design:
    """A row for each match. `effects` are positions in a list of names, counted from 1."""

    effects: Ints
    days: Floats
    at_home: Floats
    goal_rates: Floats  # [side, row]
    gone: Floats  # the share of the season; NaN where unknown
    counts: Floats  # [row, side]; NaN for a fixture

    @classmethod
    def of(
        cls,
        matches: pl.DataFrame,
        names: pl.Series,
        known: list[str],
        goal_rates: Floats,
        gone: Floats,
        count: str | None = None,
    ) -> "Design":
        """`names` are the matches' `effect_names`. Those that are not `known` become 0."""
        codes = positions(names, known) + 1
        counts = np.full((2, matches.height), np.nan) if count is None else pair(matches, count)
        return cls(
            codes.reshape(len(TERMS), -1).T.copy(),
            matches["date"].to_physical().to_numpy().astype(np.float64),
            1.0 - matches["neutral"].to_numpy(),
            goal_rates,
            gone,
            counts.T.copy(),
        )

    def regressors(self, channel: int) -> dict[str, Floats]:
        home, away = self.goal_rates
        supremacy = np.log(home / away).clip(-_MOST_SUPREMACY, _MOST_SUPREMACY)
        goals = np.log((home + away) / _USUAL_GOALS).clip(-0.7, 0.7)
        if channel != TOTAL:
            return {"home": self.at_home, "supremacy": supremacy, "by_goals": supremacy * goals}
        return {
            "constant": np.ones(len(goals)),
            "supremacy": supremacy * self.at_home,
            "supremacy_squared": supremacy**2,
            "goals": goals,
            "season_gone": np.nan_to_num(self.gone - 0.5),
            "last_rounds": np.nan_to_num(np.exp((self.gone - 1) / _LAST_ROUNDS)),
        }

    def loadings(self, channel: int) -> Floats:
        """[row, term]. On the split, all but the teams' effects are part of home advantage."""
        loadings = np.ones(self.effects.shape)
        abroad = self.effects[:, 1] != self.effects[:, 2]
        loadings[:, 1], loadings[:, 2] = 1 - abroad / 2, abroad / 2
        if channel != TOTAL:
            loadings *= self.at_home[:, None]
            loadings[:, HOME_TEAM], loadings[:, AWAY_TEAM] = 1, -1
        return loadings

    def run(
        self, channel: int, given: Parameters, state: Floats, order: Ints | None = None
    ) -> Floats:
        """`run_filter`'s findings on a channel. Rows with counts update `state`."""
        found = np.zeros((4, len(self.days)))
        for name, values in self.regressors(channel).items():
            found[0] += given[name] * values
        return self._filter(channel, given, state, self.loadings(channel), found, order)

    def effect(self, channel: int, given: Parameters, state: Floats, term: int) -> Floats:
        """The same for fixtures, from one term alone."""
        loadings = np.zeros(self.effects.shape)
        loadings[:, term] = 1
        return self._filter(channel, given, state, loadings, np.zeros((4, len(self.days))), None)

    def _filter(
        self,
        channel: int,
        given: Parameters,
        state: Floats,
        loadings: Floats,
        found: Floats,
        order: Ints | None,
    ) -> Floats:
        order = np.arange(len(self.days)) if order is None else order
        priors = np.array([[given.get(f"{term}.{name}", 0.0) for name in PRIOR] for term in TERMS])
        inputs = self.effects, loadings, self.days, self.counts, priors, given["dispersion"]
        run_filter(channel, order, *inputs, state, np.empty((2, len(TERMS), 2)), found)
        return found


def parameters_of(count: str) -> list[Parameters]:
    return [shipped()[f"{count}.{channel}"] for channel in CHANNELS]


def forecast_of(
    count: str,
    channels: Floats,
    given: list[Parameters],
    fixtures: pl.DataFrame | None = None,
    newcomer: Bools | None = None,
) -> Forecast:
    """From each channel's `Design.run`. The effects' errors add to the dispersions."""
    (total, total_variance), (split, split_variance) = channels[:, :2]
    rates = np.exp(total) / (1 + np.exp([-split, split]))
    size = rates.sum(axis=0)
    above = (total - given[TOTAL]["constant"]).clip(-1, 0.7)
    usual = [
        _dispersion(own, above, *found[2:]) for own, found in zip(given, channels, strict=True)
    ]
    shape = [
        usual[TOTAL] + size * total_variance,
        usual[SPLIT] + rates.prod(axis=0) / size * split_variance,
        np.full(len(size), given[TOTAL]["thin_tail"]),
    ]
    return Forecast(ConwayMaxwell(count), rates, np.array(shape), None, fixtures, newcomer)


def _dispersion(given: Parameters, above: Floats, squares: Floats, count: Floats) -> Floats:
    """It follows the log of the expected total, and how large the competition's surprises are."""
    spread = (squares / given["usual_square"] + _PRIOR_SURPRISES) / (count + _PRIOR_SURPRISES)
    by_size = np.exp(given["dispersion_slope"] * above)
    return np.asarray(given["dispersion"] * by_size * spread.clip(0.5, 2) ** given["spread_power"])
