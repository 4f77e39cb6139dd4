"""Playing out a league season."""

from collections.abc import Callable
from math import inf

import numpy as np

from scoreline.errors import check_range
from scoreline.history import History
from scoreline.models.base import Fit
from scoreline.rules import Rules, RulesFiles
from scoreline.rules.season import Season, season_of
from scoreline.simulation.checks import check_fit
from scoreline.simulation.league import SeasonSimulator
from scoreline.simulation.outlook import Outlook, zones_of
from scoreline.simulation.runs import Runs
from scoreline.simulation.sampler import MatchSampler
from scoreline.simulation.what_if import WhatIf


def simulate_season(
    fit: Fit,
    history: History,
    runs: int = 100_000,
    seed: int = 0,
    *,
    competition: str | None = None,
    season: str | None = None,
    rules: Rules | RulesFiles = (),
    what_if: WhatIf = (),
    stakes: float = 7,
    threads: int | None = None,
    progress: Callable[[int], object] | None = None,
) -> Outlook:
    """Play the rest of a season many times, each with its own draw of the teams' strengths.

    Parameters
    ----------
    fit : Fit
        A fit of any model. One that has seen facts after the history's moment is refused.
    history : History
        The season's results so far, and any listed fixtures. The rest are derived from the league's
        format.
    runs : int, default 100_000
        How many seasons to play.
    seed : int, default 0
        A seed gives the same outlook on any number of threads.
    competition : str, optional
        By default the only league, or the top tier of the only country.
    season : str, optional
        Such as "2023/24". By default the current one, or the next if only its fixtures remain.
    rules : Rules, path or sequence of paths, optional
        TOML files that override the shipped rules, or rules that replace them.
    what_if : str, sequence of str or mapping, optional
        Results to fix, as in "Arsenal 2-1 Chelsea", "Arsenal beat Chelsea" or `{("Arsenal",
        "Chelsea"): (2, 1)}`. They change the table, not the strengths.
    stakes : float, default 7
        How many days of fixtures, from the next one, `Outlook.stakes` covers. Only `math.inf`
        covers derived fixtures, which have no dates.
    threads : int, optional
        By default one for each core, up to 16.
    progress : callable, optional
        Called with the number of runs just finished.

    Returns
    -------
    Outlook
        Each team's chances of every position and zone.

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.sample().as_of("2016-04-20")
    >>> outlook = sl.simulate_season(sl.DixonColes().fit(history), history, runs=2_000)
    >>> outlook.teams[:2]
    ['Leicester City', 'Tottenham Hotspur']
    """
    plan = Runs(runs, seed, threads, progress)
    check_range("stakes", stakes, 0, inf)
    found = season_of(history, competition, season, rules, ahead=True)
    return outlook_of(fit, history, found, plan, stakes, what_if)


def outlook_of(
    fit: Fit, history: History, season: Season, runs: Runs, stakes: float = 0, what_if: WhatIf = ()
) -> Outlook:
    check_fit(fit, history.moment)
    simulator = SeasonSimulator(season, history, what_if, stakes)
    return play_season(simulator, simulator.sampler(fit), runs)


def play_season(league: SeasonSimulator, sampler: MatchSampler, runs: Runs) -> Outlook:
    season, rules, count = league.season, league.season.rules, len(league.season.teams)
    kinds = league.flags * count
    shapes = (count, kinds), (count, league.points_span), (len(league.watched.rows), 3, 2, kinds)
    finishes, totals, given, unsure = runs.count_up(sampler, league.play, *shapes, (count + 1,))
    notes = [*league.notes]
    if sampler.newcomers:
        notes.append(f"No results yet, so rated as newcomers: {', '.join(sampler.newcomers)}.")
    order = np.lexsort((finishes @ (np.arange(kinds) % count), league.offset))
    names, (outcomes, inside) = list(rules.conferences), zones_of(rules, finishes.shape, {})
    return Outlook(
        name=season.name,
        competition=rules.competition,
        rules=rules,
        teams=[season.teams[i] for i in order],
        conferences=[names[k] for k in league.sections[order]] if names else [],
        outcomes=outcomes,
        runs=int(runs.count),
        notes=notes,
        standing=league.standing[:, order],
        finishes=finishes[order],
        possible=league.possible(finishes, unsure)[order],
        totals=totals[order],
        fewest=league.fewest,
        coming=league.watched.matches,
        given=given,
        _inside=inside,
    )
