"""What the model of corners or cards knows at a moment."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from scoreline.arrays import Bools, Floats
from scoreline.display.notebook import notebook_table
from scoreline.errors import SettingError
from scoreline.forecast import Forecast
from scoreline.history.counts import in_words, no_count
from scoreline.history.schema import FIXTURE
from scoreline.models.base import Fit, ratings_frame
from scoreline.models.counts.design import (
    AWAY_TEAM,
    HOME_TEAM,
    REFEREE,
    TERMS,
    Design,
    effect_names,
    forecast_of,
    parameters_of,
)
from scoreline.models.counts.learned import PLACE, Learned
from scoreline.models.counts.progress import SEASON, gone_by
from scoreline.models.counts.settings import CountsSettings
from scoreline.teams.names import fold, suggest

_READ = (*PLACE, "date", "home", "away", "neutral", "home_country", "away_country", "referee")


class CountsFit(Fit):
    model: CountsSettings

    def __init__(self, model: CountsSettings, goals: Fit, learned: Learned) -> None:
        super().__init__(model, goals.roster)
        self._goals, self._learned, self._given = goals, learned, parameters_of(model.of)

    def forecast(self, fixtures: pl.DataFrame) -> Forecast:
        design = self._design(self._placed(fixtures), self._goals.forecast(fixtures).rates)
        newcomer = design.effects[:, [HOME_TEAM, AWAY_TEAM]].T == 0
        return forecast_of(self.model.of, self._run(design), self._given, fixtures, newcomer)

    def predict(
        self, home: Any, away: str | None = None, *, neutral: bool = False, **context: Any
    ) -> Forecast:
        if context.get("referee") is not None:
            self._check_referee(context["referee"])
        forecast = super().predict(home, away, neutral=neutral, **context)
        assert forecast.fixtures is not None
        for row in np.flatnonzero(~self.covers(forecast.fixtures))[:1].tolist():
            home, away = forecast.fixtures["home", "away"].row(row)
            raise no_count(self.model.of, f"for {home}, {away} or their competition")
        return forecast

    def covers(self, fixtures: pl.DataFrame) -> Bools:
        """Whether the count is known for either team of each fixture, or for its competition."""
        names = effect_names(self._placed(fixtures))
        known = names.is_in(self._learned.names).fill_null(False).to_numpy()
        return np.asarray(known.reshape(len(TERMS), -1)[[0, HOME_TEAM, AWAY_TEAM]].any(axis=0))

    def ratings(self) -> pl.DataFrame:
        """Each team's count for and against an average side of its league, on neutral ground.

        They hold all that the model knows of the team, its strength included.
        """
        learned, name = self._learned, self.model.of
        place = {effect: at for at, effect in enumerate(learned.names, 1)}
        teams = learned.members.filter(("team|" + pl.col("team")).is_in(learned.names))
        strengths = self._goals.ratings().select("team", "goals_for", "goals_against")
        teams = teams.join(strengths, on="team", maintain_order="left")
        # Goal ratings are against the top league's average side, so centre them on each league.
        logs = [pl.col(side).log() for side in ("goals_for", "goals_against")]
        level = (logs[0] + logs[1]).mean().over(SEASON) / 2
        centred = (log - log.mean().over(SEASON) + level for log in logs)
        goal_rates = np.exp(teams.select(centred).to_numpy().T)
        pairs = teams.select(home="team", away="team", neutral=True)
        design = self._design(self._placed(pairs), goal_rates)
        design = replace(design, gone=design.gone * np.nan)
        design.effects[:, AWAY_TEAM] = 0
        rates = forecast_of(name, self._run(design), self._given).rates
        logs_of = teams.select(*SEASON, both=np.log(rates).mean(axis=0))
        average = logs_of.select(pl.col("both").mean().over(SEASON)).to_series().to_numpy()
        total, split = self._alone(design, HOME_TEAM)[:, 1]
        sd = np.tile(np.sqrt(total + split / 4), (2, 1))
        more = {"matches": learned.matches[[place[f"team|{team}"] for team in teams["team"]]]}
        table = ratings_frame(teams["team"].to_list(), np.log(rates) - average, sd, average, **more)
        return table.rename({"goals_for": f"{name}_for", "goals_against": f"{name}_against"})

    def referees(self) -> pl.DataFrame:
        """Each referee's `factor` on a match's total, with its 95% interval. Highest first."""
        referees = self._learned.referees
        blank = referees.with_columns(home=pl.lit(""), away=pl.lit(""), neutral=False)
        design = self._design(self._placed(blank), np.ones((2, referees.height)))
        mean, variance = self._alone(design, REFEREE)[0, :2]
        return referees.with_columns(
            matches=self._learned.matches[design.effects[:, REFEREE]],
            factor=np.exp(mean),
            low=np.exp(mean - 1.96 * np.sqrt(variance)),
            high=np.exp(mean + 1.96 * np.sqrt(variance)),
        ).sort("factor", "referee", descending=[True, False])

    def notes(self) -> list[str]:
        learned = self._learned
        terms = np.array(["", *(name.partition("|")[0] for name in learned.names)])
        matches, teams = learned.matches[terms == "competition"].sum(), (terms == "team").sum()
        referees = f", {learned.referees.height:,} referees" * (learned.referees.height > 0)
        return [
            f"{in_words(self.model.of)}: {matches:,} matches, {teams:,} teams{referees}",
            f"Expected supremacy from {self._goals.notes()[0]}",
        ]

    def state(self) -> dict[str, Any]:
        return {"goals": self._goals.state(), "learned": self._learned.saved()}

    def _repr_html_(self) -> str:
        return notebook_table(self.ratings(), self.notes())

    def _check_referee(self, typed: object) -> None:
        """A slip in a typed name would pass for a new referee."""
        names = self._learned.referees["referee"].to_list()
        if not names:
            raise SettingError("This fit knows no referees. Leave the referee out.")
        if fold(str(typed)) not in map(fold, names):
            close = suggest(str(typed), names)
            hint = f"Did you mean {' or '.join(close)}? " if close else ""
            raise SettingError(
                f"There is no referee {typed!r} in the data. {hint}For a new one, leave it out."
            )

    def _placed(self, fixtures: pl.DataFrame) -> pl.DataFrame:
        """Fixtures with the columns that the model reads. Those missing come from the teams."""
        if "referee" not in fixtures.columns:
            spelled = [name for name in fixtures.columns if name.strip().lower() == "referee"]
            fixtures = fixtures.rename(dict.fromkeys(spelled[:1], "referee"))
        given = [name for name in _READ if name in fixtures.columns]
        placed = fixtures.select(pl.col(name).cast(FIXTURE[name], strict=False) for name in given)
        members = self._learned.members
        for side in ("home", "away"):
            own = members.rename({name: f"{side}.{name}" for name in members.columns})
            placed = placed.join(
                own, left_on=side, right_on=f"{side}.team", how="left", maintain_order="left"
            )
        shared = {
            name: pl.when(pl.col(f"home.{name}") == pl.col(f"away.{name}")).then(f"home.{name}")
            for name in PLACE
        }
        origins = {
            f"{side}_country": pl.coalesce(
                f"{side}.{n}" for n in ("from", "country", "competition")
            )
            for side in ("home", "away")
        }
        missing = shared | origins | {"referee": pl.lit(None, pl.String), "date": pl.lit(None)}
        placed = placed.with_columns(**{n: value for n, value in missing.items() if n not in given})
        today = pl.lit(self.roster.learned_until.date())
        return placed.with_columns(date=pl.max_horizontal("date", today)).select(_READ)

    def _design(self, placed: pl.DataFrame, goal_rates: Floats) -> Design:
        gone = gone_by(self._learned.progress, placed, np.zeros(placed.height, np.int64))
        return Design.of(placed, effect_names(placed), self._learned.names, goal_rates, gone)

    def _run(self, design: Design) -> Floats:
        given = enumerate(self._given)
        return np.array([design.run(c, own, self._learned.state[c]) for c, own in given])

    def _alone(self, design: Design, term: int) -> Floats:
        given = enumerate(self._given)
        return np.array([design.effect(c, own, self._learned.state[c], term) for c, own in given])
