"""One pass through results and fixtures in the order of time: a Kalman filter on each channel."""

from math import isnan

from scoreline.arrays import Floats, Ints
from scoreline.compiled import inlined, inner, kernel
from scoreline.models.dynamic.innovation import add_counts
from scoreline.models.dynamic.measurement import base_of, expect
from scoreline.models.dynamic.motivation import open_season, tally, weigh_motives
from scoreline.models.dynamic.records import (
    AFTER_TIE,
    BASE,
    FORM,
    GOALS,
    LATE,
    LEVEL,
    MOTIVE_COUNT,
    NO_LEAGUE,
    PART_COUNT,
    SUPREMACY,
    TOTAL,
    UNPRICED,
    VARIANCE,
    VENUE,
    Records,
)
from scoreline.models.dynamic.transition import ABSENCE, move_pool, move_team, plan_transition
from scoreline.models.dynamic.update import update

_LARGEST_MISS = 0.5


@kernel
def run_filter(
    order: Ints,
    fixtures: Records,
    sides: Records,
    evidence: Records,
    zones: Records,
    teams: Records,
    pools: Records,
    seated: Ints,
    cov: Floats,
    table: Records,
    transitions: Records,
    work: Floats,
    expected: Floats,
    trail: Floats,
    domestic: Records,
) -> None:
    """Forecast each row in turn into `expected`, and learn from those that have evidence.

    Results come first among the rows. `trail`, unless empty, gets the strengths after each.
    A tie between countries changes nothing here: its sides are only described, in `domestic`.
    """
    for row in order:
        fixture, pair, out = fixtures[row], sides[row], expected[row]
        played, steps = (
            row < len(evidence) and not fixture.abroad,
            transitions[row % len(transitions)],
        )
        for side in range(2):
            pool = _pool_of(pair, side, fixture, played, teams, pools)
            step, who = steps[side], pair[side].team
            plan_transition(
                step, pair[side], pool, zones[fixture.zones], teams, pools, seated, table
            )
            for j in range(MOTIVE_COUNT):
                step.motives[j] = j >= AFTER_TIE and pair[side].ties[j - AFTER_TIE]
            same_table = pair[0].pool == pair[1].pool == pool and not (step.moved or step.summer)
            if fixture.imminent and same_table:
                given = table[step.regime, SUPREMACY]
                weigh_motives(step.motives, who, teams, pools[pool], seated, given, work[0])
            if fixture.slot:
                _describe(domestic[fixture.slot, side], step, pair[side], teams[who], pools, table)
        expect(fixture, pair, steps, pools, table, out)
        if played:
            _advance(pair, steps, zones[fixture.zones], teams, pools, seated, cov, table)
            add_counts(pools[steps[0].pool], evidence[row])
            update(fixture, pair, evidence[row], teams, pools, seated, cov, table, steps, work, out)
            _record(pair, evidence[row], out, steps, teams, pools)
            for side in range(2 if len(trail) else 0):
                team = teams[pair[side].team]
                for c in range(2):
                    trail[row, side, c] = pools[team.pool].value[c, LEVEL]
                    for k in range(PART_COUNT):
                        trail[row, side, c] += team.value[c, k] * (k != VENUE)
        given = table[max(steps[0].regime, steps[1].regime), SUPREMACY]
        out[SUPREMACY] *= given.scale
        out[VARIANCE] = 0.0


@inner
def _pool_of(
    pair: Records, side: int, fixture: Records, played: bool, teams: Records, pools: Records
) -> int:
    """The pool that a side plays from: the league's, its own, its opponent's, or the fallback."""
    pool: int = pair[side].pool
    if pool < 0 or not (played or pools[pool].matches):
        pool = teams[pair[side].team].pool
    if pool < 0 and not (played or pools[fixture.fallback].matches):
        pool = teams[pair[1 - side].team].pool
    return pool if pool >= 0 else fixture.fallback


@inner
def _describe(
    out: Records, step: Records, side: Records, team: Records, pools: Records, table: Records
) -> None:
    """Fill in a side as its transition will leave it."""
    pool = pools[step.pool]
    out.rated = pool.league and (team.matches > 0 or side.pool == step.pool)
    current = out.rated and (side.pool == step.pool or side.day - team.day < ABSENCE)
    out.kind, out.matches = step.regime if current else NO_LEAGUE, team.matches * out.rated
    for c in range(2):
        out.strength[c] = pool.value[c, LEVEL]
        for k in range(PART_COUNT):
            out.strength[c] += step.value[c, k] * (k != VENUE)
    given, usual = table[step.regime], table[UNPRICED]
    home = base_of(pool, SUPREMACY, side.day, given[SUPREMACY]) + step.value[SUPREMACY, VENUE]
    out.home = out.rated * (home - usual[SUPREMACY].shared_mean[BASE])
    goals = base_of(pool, TOTAL, side.day, given[TOTAL])
    out.goals = out.rated * (goals - usual[TOTAL].shared_mean[BASE])
    for j in range(MOTIVE_COUNT):
        out.motives[j] = step.motives[j]


@inlined
def _advance(
    pair: Records,
    steps: Records,
    zones: Records,
    teams: Records,
    pools: Records,
    seated: Ints,
    cov: Floats,
    table: Records,
) -> None:
    """Apply the planned transitions of both sides and of their pools."""
    for side in range(2):
        step, pool = steps[side], pools[steps[side].pool]
        if pair[side].pool >= 0 and (pair[side].season != pool.season or not pool.seasons):
            open_season(pool, pair[side].season, zones, teams, seated)
        # Form varies more in a season's last rounds, and after a surprising price.
        miss = teams[pair[side].team].miss
        step.noise[SUPREMACY, FORM] += table[step.regime, SUPREMACY].volatility * miss * miss
        for c in range(2):
            step.noise[c, FORM] += table[step.regime, c].late_variance * step.motives[LATE]
        move_pool(pool, pair[side].day, step.regime, table, cov)
        move_team(step, pair[side], pair[1 - side].team, teams, pools, seated, cov)


@inlined
def _record(
    pair: Records,
    evidence: Records,
    expected: Floats,
    steps: Records,
    teams: Records,
    pools: Records,
) -> None:
    """Count a played match for its teams, its pools and its table."""
    for side in range(2):
        team, pool = teams[pair[side].team], pools[steps[side].pool]
        team.matches += 1
        pool.matches += side == 0 or steps[0].pool != steps[1].pool
        team.miss = 0.0
        if not isnan(evidence.market[SUPREMACY]):
            team.priced_day = pool.priced_day = team.day
            team.miss = min(abs(evidence.market[SUPREMACY] - expected[SUPREMACY]), _LARGEST_MISS)
    if pair[0].pool >= 0:
        tally(pair, evidence.counts[GOALS], teams)
