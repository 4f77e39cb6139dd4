"""One pass over results that updates ratings, and reads them for fixtures on the way."""

from math import exp
from typing import NamedTuple

import numpy as np

from scoreline.arrays import Bools, Floats, Ints
from scoreline.compiled import inlined, inner, kernel
from scoreline.models.rated.rules import Rule, change, strength

# Columns of the teams' table. The first two are the ratings at home and away.
MATCHES, LAST, LAST_DAY, LEAGUE, LEAGUE_DAY, LEAGUE_COUNT, ORIGIN, SINCE_ENTRY = range(2, 10)
# Columns of the competitions' table. The first two are its sides' mean ratings, home and away.
COUNT, DAY, MEMBERS, IS_LEAGUE, TIER, INTERNATIONAL, LEVEL, HOME, GAP = range(2, 11)
ENTRANTS = GAP + 3  # like GAP, one column for each origin
OUTSIDE, BELOW, ABOVE, SETTLED = range(4)

_SETTLING = 25  # matches after which an entrant's rating shows what entrants are worth
_CARRIED = 0.9  # the weight of a team's own rating when it changes division
_LONGEST_LEAD = 2.0


class Matches(NamedTuple):
    """Results or fixtures. A competition of −1 is unknown."""

    teams: Ints  # (2, n)
    competition: Ints
    league: Ints  # (2, n): the league in which each side plays this match, or −1
    neutral: Bools


class Played(NamedTuple):
    goals: Floats
    day: Floats
    friendly: Bools


def blank_tables(teams: int, tiers: Floats, international: Bools, rule: Rule) -> tuple[Floats, ...]:
    """Each table has a last row that stays blank, for a name that is unknown."""
    team = np.zeros((teams + 1, SINCE_ENTRY + 1))
    team[:, [LAST, LEAGUE, ORIGIN]] = -1, -1, SETTLED
    table = np.zeros((len(tiers) + 1, ENTRANTS + 3))
    table[:, TIER] = np.append(np.nan_to_num(tiers, nan=1.0), 1.0)
    table[:-1, INTERNATIONAL] = international
    table[:, :2] = -rule.tier_gap * (table[:, TIER, None] - 1)
    table[:, [LEVEL, HOME]] = 0.25, 0.13
    table[:, GAP : GAP + 3] = rule.entry_gap * np.array([-1.0, -0.8, 0.8])
    # Outsiders reach a lower division from both directions, or from one that is nearer to it.
    table[table[:, TIER] > 1, GAP : GAP + 2] /= 2
    return team, table


@kernel
def walk(
    rule: Rule,
    team: Floats,
    table: Floats,
    results: Matches,
    played: Played,
    before: Floats,
    fixtures: Matches,
    cuts: Ints,
    views: Floats,
) -> None:
    """Fill `before` for each result, and `views` for each fixture once `cuts` results are in.

    Their rows are the two rough log rates, the lead, the competition, and each side's matches.
    """
    asked = 0
    for i in range(len(played.day) + 1):
        while asked < len(cuts) and cuts[asked] <= i:
            _view(rule, team, table, fixtures, asked, views)
            asked += 1
        if i == len(played.day):
            break
        c = results.competition[i]
        for side in range(2):
            _enter(team, table, results.teams[side, i], results.league[side, i], c)
        lead = _view(rule, team, table, results, i, before)
        neutral, home_goals, away_goals = results.neutral[i], played.goals[0, i], played.goals[1, i]
        _follow_level(table, c, before[0, i], before[1, i], home_goals, away_goals, neutral)
        gain = change(rule, lead, home_goals - away_goals, neutral)
        gain *= rule.friendly_weight if played.friendly[i] else 1.0
        gain *= rule.international_weight if table[c, INTERNATIONAL] else 1.0
        own = (1 + rule.carry) / 2 if neutral else 1.0
        table[c, COUNT] += 1
        table[c, DAY] = played.day[i]
        for side in range(2):
            t = results.teams[side, i]
            team[t, side] += (1 - 2 * side) * gain * own
            team[t, 1 - side] += (1 - 2 * side) * gain * (1 + rule.carry - own)
            _record(team, table, t, c, results.league[side, i] >= 0)


@inner
def standing(team: Floats, table: Floats, t: int, league: int, c: int) -> tuple[float, float, int]:
    """A team's two ratings, allowing for its arrival in a league, and where it came from."""
    former, origin = int(team[t, LEAGUE]), SETTLED
    at = league if league >= 0 and table[league, COUNT] > 0 else c
    if team[t, MATCHES] == 0:
        if table[at, COUNT] <= 3 * table[at, MEMBERS]:  # its first rounds: every side is new
            return table[at, 0], table[at, 1], SETTLED
        origin = OUTSIDE
    elif at == league and former >= 0 and table[at, IS_LEAGUE]:
        missed = table[former, COUNT] - team[t, LEAGUE_COUNT]
        if missed > 60 and table[former, DAY] - team[t, LEAGUE_DAY] > 300:
            origin = OUTSIDE
        elif table[former, TIER] != table[at, TIER]:
            origin = BELOW if table[former, TIER] > table[at, TIER] else ABOVE
    if origin == SETTLED:
        return team[t, 0], team[t, 1], SETTLED
    own, gap = 0.0 if origin == OUTSIDE else _CARRIED, table[at, GAP + origin]
    home = own * team[t, 0] + (1 - own) * (table[at, 0] + gap)
    return home, own * team[t, 1] + (1 - own) * (table[at, 1] + gap), origin


@inlined
def _view(rule: Rule, team: Floats, table: Floats, matches: Matches, i: int, out: Floats) -> float:
    home, away, c = matches.teams[0, i], matches.teams[1, i], matches.competition[i]
    if table[c, COUNT] == 0:
        # Take the busier of the sides' own competitions, whichever side is at home.
        one, other = _own_competition(team, home), _own_competition(team, away)
        c = one if (table[one, COUNT], one) > (table[other, COUNT], other) else other
    h = standing(team, table, home, matches.league[0, i], c)
    a = standing(team, table, away, matches.league[1, i], c)
    if matches.neutral[i]:
        lead = strength(rule, (h[0] + h[1]) / 2) - strength(rule, (a[0] + a[1]) / 2)
    else:
        lead = strength(rule, h[0]) - strength(rule, a[1])
    scaled = min(max(lead * rule.scale, -_LONGEST_LEAD), _LONGEST_LEAD)
    tilt = scaled + (0.0 if matches.neutral[i] else table[c, HOME])
    out[0, i], out[1, i] = table[c, LEVEL] + tilt, table[c, LEVEL] - tilt
    out[2, i], out[3, i], out[4, i], out[5, i] = scaled, c, team[home, MATCHES], team[away, MATCHES]
    return lead


@inner
def _own_competition(team: Floats, t: int) -> int:
    return int(team[t, LEAGUE] if team[t, LEAGUE] >= 0 else team[t, LAST])


@inlined
def _enter(team: Floats, table: Floats, t: int, league: int, c: int) -> None:
    if team[t, LAST] != c and team[t, LEAGUE] != c and table[c, COUNT] <= 3 * table[c, MEMBERS]:
        table[c, MEMBERS] += 1
    team[t, 0], team[t, 1], origin = standing(team, table, t, league, c)
    if origin != SETTLED:
        team[t, ORIGIN], team[t, SINCE_ENTRY] = origin, 0
    team[t, MATCHES] += 1
    team[t, LAST] = c
    if league >= 0:
        team[t, LEAGUE], table[c, IS_LEAGUE] = c, 1
        team[t, LEAGUE_DAY], team[t, LEAGUE_COUNT] = table[c, DAY], table[c, COUNT]


@inlined
def _follow_level(
    table: Floats, c: int, log_home: float, log_away: float, x: float, y: float, neutral: bool
) -> None:
    """Running estimates of a competition's goal level and home advantage."""
    home, away = exp(log_home), exp(log_away)
    information = 1 / max(home + away, 2.7)
    table[c, LEVEL] += (x + y - home - away) * information / min(table[c, COUNT] + 60, 400)
    if not neutral:
        table[c, HOME] += (x - y - home + away) * information / min(table[c, COUNT] + 150, 600)


@inlined
def _record(team: Floats, table: Floats, t: int, c: int, league: bool) -> None:
    team[t, LAST_DAY] = table[c, DAY]
    for venue in range(2):
        table[c, venue] += (team[t, venue] - table[c, venue]) / 200
    if not league:
        return
    team[t, LEAGUE_DAY] = table[c, DAY]
    team[t, SINCE_ENTRY] += 1
    origin = int(team[t, ORIGIN])
    if origin != SETTLED and team[t, SINCE_ENTRY] == _SETTLING:
        gap = (team[t, 0] + team[t, 1] - table[c, 0] - table[c, 1]) / 2
        table[c, ENTRANTS + origin] += 1
        weight = 1 / min(table[c, ENTRANTS + origin] + 4, 12)
        table[c, GAP + origin] += weight * (gap - table[c, GAP + origin])
