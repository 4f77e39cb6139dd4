"""The model of corners and cards: its passes through a history."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from scoreline.arrays import Floats, Ints
from scoreline.forecast import Forecast
from scoreline.history import History, as_fixtures
from scoreline.history.counts import has_count, no_count
from scoreline.history.moments import DAY
from scoreline.history.schema import FIXTURE, MATCHES, conform
from scoreline.models.base import results_of
from scoreline.models.counts.design import (
    AWAY_TEAM,
    HOME_TEAM,
    Design,
    effect_names,
    forecast_of,
    parameters_of,
)
from scoreline.models.counts.filtering import CHANNELS, blank_state
from scoreline.models.counts.fit import CountsFit
from scoreline.models.counts.learned import Learned
from scoreline.models.counts.progress import gone_by, season_progress
from scoreline.models.counts.settings import CountsSettings
from scoreline.models.passes import OnePass, interleaved
from scoreline.models.roster import Roster

_USUAL_RATES = ((1.5,), (1.2,))  # goals, for the matches that no result precedes


@dataclass(frozen=True, kw_only=True)
class Counts(CountsSettings, OnePass):
    """Each side's corners or yellow cards, from the teams, the referee and the goals forecast.

    Its forecasts are grids of the count, so `Total`, `TeamTotal` and `AsianHandicap` price it. It
    never sees the odds of a match that it forecasts.

    Parameters
    ----------
    of : {"corners", "yellow_cards"}
        What is counted.
    prices : bool, default True
        Let the goals forecast, which is `Dynamic`'s, learn from the odds of past matches.
    referees : bool, default True
        Give each referee an effect, where the data names them.
    tuned_until : date, default 2019-07-01
        The shipped parameters were learned on matches before this day.

    Examples
    --------
    >>> import scoreline as sl
    >>> import polars as pl
    >>> table = sl.sample().matches.select("date", "home", "away", "home_goals", "away_goals")
    >>> history = sl.read(table.with_columns(home_corners=pl.lit(6), away_corners=pl.lit(5)))
    >>> corners = sl.Counts("corners").fit(history).predict("Arsenal", "Chelsea")
    >>> corners.probability(sl.Total("over", 9.5)).round(1)
    array([0.7])
    """

    name = "counts"

    def fit(self, history: History) -> CountsFit:
        played = self._played(history)
        design, names = self._design(history, played)
        state = np.array([blank_state(len(names) + 1) for _ in CHANNELS])
        for channel, given in enumerate(parameters_of(self.of)):
            design.run(channel, given, state[channel])
        learned = Learned.of(history, played, design, names, state)
        return CountsFit(self, self._goals.fit(history), learned)

    def restore(self, state: dict[str, Any], roster: Roster) -> CountsFit:
        goals = self._goals.restore(state["goals"], roster)
        return CountsFit(self, goals, Learned.restore(state["learned"]))

    def _played(self, history: History) -> pl.DataFrame:
        played = results_of(history).frame.filter(has_count(self.of))
        if played.is_empty():
            cut = f"before {history.moment:%Y-%m-%d %H:%M}" if history.moment else "in this data"
            raise no_count(self.of, cut)
        return played

    def _pass(self, history: History, fixtures: pl.DataFrame, moments: Ints) -> Iterator[Forecast]:
        played, given = self._played(history), parameters_of(self.of)
        design, names = self._design(history, played, fixtures, moments)
        known_at = played["known_at"].to_physical().to_numpy()
        order, newcomer = interleaved(known_at, moments, design.effects[:, [HOME_TEAM, AWAY_TEAM]])
        found = [design.run(c, p, blank_state(len(names) + 1), order) for c, p in enumerate(given)]
        yield forecast_of(self.of, np.array(found)[..., played.height :], given, None, newcomer)

    def _design(
        self,
        history: History,
        played: pl.DataFrame,
        fixtures: pl.DataFrame | None = None,
        moments: Ints | None = None,
    ) -> tuple[Design, list[str]]:
        """The results that have the count, then any fixtures; and the names of the effects."""
        # A past match's regressors are those of the start of its day, as a backtest's are.
        days = played["date"].to_physical().to_numpy().astype(np.int64)
        at = np.minimum(days * DAY, played["known_at"].to_physical().to_numpy() - 1)
        matches = played.select(*MATCHES)
        if fixtures is not None and moments is not None:
            asked = conform(
                fixtures.select(pl.selectors.by_name(*FIXTURE, require_all=False)), MATCHES
            )
            today = pl.Series(moments // DAY).cast(pl.Date)
            matches = pl.concat(
                [matches, asked.with_columns(date=pl.max_horizontal("date", today))]
            )
            at = np.concatenate([at, moments])
        if not self.referees:
            matches = matches.with_columns(referee=pl.lit(None, pl.String))
        names = effect_names(matches)
        known = names.drop_nulls().unique().sort().to_list()
        gone = gone_by(season_progress(history.results.frame), matches, at)
        rates = self._goal_rates(history, matches, at)
        return Design.of(matches, names, known, rates, gone, self.of), known

    def _goal_rates(self, history: History, matches: pl.DataFrame, moments: Ints) -> Floats:
        """[side, match]: the goals model's forecast of each match at its moment, in one pass."""
        rates = np.repeat(_USUAL_RATES, len(moments), axis=1)
        rows = np.argsort(moments, kind="stable")
        rows = rows[moments[rows] >= history.results.known_at[0]]
        if history.corrections:  # each would start another pass
            history = History(history.matches, history.prices, moment=history.moment)
        rates[:, rows] = self._goals.replay(
            history, as_fixtures(matches[rows]), moments[rows]
        ).rates
        return rates
