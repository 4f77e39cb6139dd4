"""A likelihood model's fit: one `Group` for each set of linked teams."""

from functools import cached_property
from statistics import NormalDist
from typing import ClassVar

import numpy as np
import polars as pl

from scoreline.arrays import Floats, Ints
from scoreline.errors import SettingError
from scoreline.forecast import Forecast
from scoreline.models.base import Fit, State, ratings_frame
from scoreline.models.decay import decay_note, xi_of
from scoreline.models.likelihood.context import Context
from scoreline.models.likelihood.group import Group
from scoreline.models.likelihood.settings import LikelihoodSettings
from scoreline.models.roster import Roster
from scoreline.models.uncertainty import USUAL_DRIFT, Uncertainty

_STRENGTHS = ("attack", "defence", "league attack", "league defence")
_FEW = 30  # parameters, whose standard errors cost less than the whole covariance


class LikelihoodFit(Fit):
    model: LikelihoodSettings
    predictive: ClassVar[bool] = False  # whether forecasts average over the parameters

    def __init__(
        self, model: LikelihoodSettings, roster: Roster, groups: list[Group], context: Context
    ) -> None:
        super().__init__(model, roster)
        self.groups = groups
        self.context = context

    @property
    def log_likelihood(self) -> float:
        """Of the real scores, weighted, and without the prior."""
        return sum(group.estimate.log_likelihood for group in self.groups)

    @property
    def gradient_norm(self) -> float:
        return max(group.estimate.gradient_norm for group in self.groups)

    @property
    def half_life(self) -> float:
        return self.model.half_life

    @property
    def xi(self) -> float:
        return xi_of(self.half_life)

    @property
    def intercept(self) -> float:
        return self._only("intercept")

    @property
    def home_advantage(self) -> float:
        return self._only("home")

    @property
    def rho(self) -> float:
        return self._only("rho") if "rho" in self.groups[0].layout else 0.0

    def forecast(self, fixtures: pl.DataFrame) -> Forecast:
        if len(self.groups) == 1 or not fixtures.height:
            return self._forecast_in(self.groups[0], fixtures)
        rows = zip(fixtures["home"], fixtures["away"], self._competitions(fixtures), strict=True)
        label = np.array([self._group_of([home, away], league) for home, away, league in rows])
        parts = [
            self._forecast_in(self.groups[g], fixtures.filter(label == g)) for g in np.unique(label)
        ]
        return Forecast.concat(parts)[np.argsort(np.argsort(label, kind="stable"))]

    def log_rate_parts(self, fixtures: pl.DataFrame) -> dict[str, Floats]:
        if not self.context.names:
            return {}
        # Without a date or context columns, a fixture is an ordinary match.
        plain = fixtures.select(pl.col("^(home|away|neutral|competition)$"))
        return {"context": np.log(self.forecast(fixtures).rates / self.forecast(plain).rates)}

    def ratings(self) -> pl.DataFrame:
        """Each team's attack and defence with standard errors, newcomers in the fixtures too."""
        members = [[t for t in g.teams if self._home[t] == i] for i, g in enumerate(self.groups)]
        for team, league in self.roster.listed.items():
            if team not in self._home and league in self.roster.host:
                members[self._group_of([team], league)].append(team)
        tables = [self._rate(*pair) for pair in zip(self.groups, members, strict=True) if pair[1]]
        return pl.concat(tables)

    def effects(self) -> pl.DataFrame:
        """The intercept, home advantage, shapes and context, with 95% intervals, by group."""
        rows = []
        family = self.model.family
        for group in self.groups:
            terms = {term: at.start for term, at in group.layout.items() if term not in _STRENGTHS}
            figures = self._marginals(group, np.array([*terms.values()]))
            if family.shapes:
                # The ends of an interval carry over to a shape's natural scale; its sd does not.
                shapes = figures[:, -len(family.shapes) :]
                across = family.natural(np.linspace(shapes[2], shapes[3], 1001).T)
                low, high = across.min(axis=1), across.max(axis=1)
                shapes[:] = family.natural(shapes[:1].T)[:, 0], (high - low) / 3.92, low, high
            rows += [
                (", ".join(group.leagues), term, *column)
                for term, column in zip(terms, figures.T.tolist(), strict=True)
            ]
        schema = ["leagues", "term", "estimate", "sd", "low", "high"]
        return pl.DataFrame(rows, schema=schema, orient="row")

    def uncertainty(self, teams: list[str]) -> Uncertainty:
        league = self.roster.listed.get(teams[0])
        group = self.groups[self._group_of(teams, league)]
        return Uncertainty(group.errors(self._positions(group, teams)), USUAL_DRIFT)

    def notes(self) -> list[str]:
        matches = sum(int(group.matches.sum()) for group in self.groups) // 2
        lines = [
            f"{self.model.name}: {matches:,} matches, {len(self._home):,} teams, "
            + decay_note(self.half_life)
        ]
        if with_xg := sum(group.with_xg for group in self.groups):
            lines.append(
                f"xG weighs {self.model.xg_weight:g} in the {with_xg:,} matches that have it"
            )
        for (leagues,), effects in self.effects().group_by("leagues", maintain_order=True):
            figures = ", ".join(
                f"{_LABELS.get(term, term)} {value:+.3f} ± {sd:.3f}"
                for _, term, value, sd, _, _ in effects.iter_rows()
                if term != "intercept"
            )
            lines.append(f"{leagues}: {figures}" if len(self.groups) > 1 else figures)
        return lines

    def state(self) -> State:
        return {"groups": [group.state() for group in self.groups], "context": self.context.state()}

    def _reported(self, group: Group) -> Floats:
        """The parameters, with the teams' attacks and defences each summing to zero."""
        return group.centred_mean

    def _marginals(self, group: Group, parameters: Ints) -> Floats:
        """The mean, sd and ends of the 95% interval of some reported parameters, a row each."""
        if len(parameters) > _FEW:
            sd = group.centred_sd[parameters]
        else:
            moved, averages = group.centring
            matrix = group.picking(parameters) - moved[parameters] @ averages
            sd = group.estimate.transformed(matrix).sd
        mean, reach = self._reported(group)[parameters], NormalDist().inv_cdf(0.975) * sd
        return np.array([mean, sd, mean - reach, mean + reach])

    def _only(self, term: str) -> float:
        if len(self.groups) > 1:
            raise SettingError("Unrelated leagues were fitted apart. See effects() for each one's.")
        group = self.groups[0]
        return float(self._reported(group)[group.layout[term].start])

    @cached_property
    def _home(self) -> dict[str, int]:
        """The group of each team's latest match."""
        seen = sorted(
            (day, g, team)
            for g, group in enumerate(self.groups)
            for team, day in zip(group.teams, group.last_day.tolist(), strict=True)
        )
        return {team: g for _, g, team in seen}

    def _group_of(self, teams: list[str], competition: str | None) -> int:
        """The group that holds the league; failing that, the one that most of the teams are in."""
        homes = [self._home[team] for team in teams if team in self._home]
        hosts = [g for g, group in enumerate(self.groups) if competition in group.leagues]
        return max(hosts or homes or [0], key=homes.count)

    def _competitions(self, fixtures: pl.DataFrame) -> list[str | None]:
        if "competition" in fixtures.columns:
            return fixtures["competition"].to_list()
        return [self.roster.listed.get(team) for team in fixtures["home"]]

    def _positions(self, group: Group, teams: list[str]) -> list[int]:
        return [group.position.get(t, group.stand_in(self.roster.listed.get(t))) for t in teams]

    def _forecast_in(self, group: Group, fixtures: pl.DataFrame) -> Forecast:
        sides = [fixtures.get_column(side).to_list() for side in ("home", "away")]
        position = group.position
        try:
            teams = [*map(position.__getitem__, sides[0] + sides[1])]
        except KeyError:
            pairs = zip(sides[0] + sides[1], self._competitions(fixtures) * 2, strict=True)
            teams = [position[t] if t in position else group.stand_in(c) for t, c in pairs]
        at = np.fromiter(teams, np.uint32, len(teams)).reshape(2, -1)
        return group.forecast(fixtures, at, self.model.family, self.context, self.predictive)

    def _rate(self, group: Group, teams: list[str]) -> pl.DataFrame:
        at = np.array(self._positions(group, teams))
        rows = np.array([group.layout[name].start + at for name in ("attack", "defence")])
        intercept, home = self._reported(group)[:2]
        mean, sd, low, high = self._marginals(group, rows.ravel()).reshape(4, 2, -1)
        return ratings_frame(
            teams,
            mean,
            sd,
            intercept + home / 2,
            attack_low=low[0],
            attack_high=high[0],
            defence_low=low[1],
            defence_high=high[1],
            matches=np.append(group.matches, np.zeros(len(group.leagues), dtype=np.int64))[at],
            newcomer=at >= len(group.teams),
        )


_LABELS = {"home": "home advantage", "rho": "ρ"}
