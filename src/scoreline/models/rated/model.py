"""A model whose ratings move after each match."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from scoreline import competitions
from scoreline.arrays import Floats, Ints
from scoreline.forecast import Forecast
from scoreline.history import History, Results
from scoreline.models.base import State, results_of
from scoreline.models.passes import OnePass
from scoreline.models.rated import mapping, walk
from scoreline.models.rated.fit import NO_MATCHES, RatedFit, coded, to_forecast
from scoreline.models.rated.settings import RatedSettings
from scoreline.models.roster import Roster


class _Pass(NamedTuple):
    team: Floats
    table: Floats
    mappings: Floats  # [parameter, competition], at the end
    views: Floats
    parameters: Floats  # [parameter, fixture], each as it stood at the fixture's moment


@dataclass(frozen=True, kw_only=True)
class RatedModel(RatedSettings, OnePass):
    """A subclass states its `rule`. Each country has its own mapping from ratings to rates."""

    def fit(self, history: History) -> RatedFit:
        results = results_of(history)
        done = self._walk(results, NO_MATCHES, np.empty(0, dtype=np.int64))
        seen = np.flatnonzero(done.team[:, walk.MATCHES])
        return RatedFit(
            self,
            Roster(history),
            teams=[results.team_names[t] for t in seen.tolist()],
            competitions=results.competition_names,
            team=done.team[np.append(seen, -1)],
            table=done.table,
            mappings=done.mappings,
        )

    def _pass(self, history: History, fixtures: pl.DataFrame, moments: Ints) -> Iterator[Forecast]:
        results = history.results
        asked = coded(fixtures, results.team_names, results.competition_names)
        done = self._walk(results, asked, results.known_at.searchsorted(moments, "right"))
        yield to_forecast(done.views, done.parameters)

    def restore(self, state: State, roster: Roster) -> RatedFit:
        return RatedFit(self, roster, **state)

    def _walk(self, results: Results, fixtures: walk.Matches, cuts: Ints) -> _Pass:
        rule = self.rule
        national = np.array([c == competitions.INTERNATIONAL for c in results.countries])
        team, table = walk.blank_tables(len(results.team_names), results.tiers, national, rule)
        competition = results.competition.astype(np.int64)
        league = np.where(results.in_stage("league") & ~national[competition], competition, -1)
        matches = walk.Matches(
            results.teams.astype(np.int64, order="C"),
            competition,
            np.array([league, league]),
            results.neutral,
        )
        goals = np.ascontiguousarray(results.goals)
        played = walk.Played(goals, results.day, results.in_stage("friendly"))
        before, views = np.empty((6, len(results))), np.empty((6, len(cuts)))
        walk.walk(rule, team, table, matches, played, before, fixtures, cuts, views)

        names = zip(results.countries, results.competition_names, strict=True)
        _, pool = np.unique(
            [country or f"\n{name}" for country, name in names], return_inverse=True
        )
        # Every value that a mapping has had, after the prior; and which holds for each view.
        values, latest, holds = (
            [mapping.PRIOR.mean],
            np.zeros(len(table), int),
            np.zeros(len(cuts), int),
        )
        pool_of_result, pool_of_view = pool[competition], np.append(pool, -1)[views[3].astype(int)]
        for label in range(pool.max() + 1):
            steps = [*mapping.learn(before, goals, np.flatnonzero(pool_of_result == label))]
            asked = np.flatnonzero(pool_of_view == label)
            places = np.array([0, *range(len(values), len(values) + len(steps))])
            holds[asked] = places[
                np.searchsorted([known for known, _ in steps], cuts[asked], "right")
            ]
            latest[:-1][pool == label] = places[-1]
            values += [value for _, value in steps]
        mappings, parameters = (np.transpose(values).take(at, axis=1) for at in (latest, holds))
        return _Pass(team, table, mappings, views, parameters)
