"""Playing out a tournament, from whatever stage the history has reached."""

from collections.abc import Callable
from math import inf
from pathlib import Path

import numpy as np

from scoreline.errors import check_range
from scoreline.history import History
from scoreline.history.lookup import check_history
from scoreline.models.base import Fit
from scoreline.rules.edition import edition_of
from scoreline.rules.tournament import BYE, Tournament
from scoreline.simulation.checks import check_fit
from scoreline.simulation.cup import CupSimulator
from scoreline.simulation.runs import Runs
from scoreline.simulation.tournament_outlook import TournamentOutlook
from scoreline.simulation.what_if import WhatIf


def simulate_tournament(
    fit: Fit,
    history: History,
    tournament: Tournament | str | Path,
    runs: int = 100_000,
    seed: int = 0,
    *,
    season: str | None = None,
    competition: str | None = None,
    what_if: WhatIf = (),
    stakes: float = 7,
    threads: int | None = None,
    progress: Callable[[int], object] | None = None,
) -> TournamentOutlook:
    """Play a tournament many times, from whatever stage the history has reached.

    Parameters
    ----------
    fit : Fit
        A fit of any model. One that has seen facts after the history's moment is refused.
    history : History
        It names the teams, and holds any matches of the tournament already played.
    tournament : str or path
        A shipped tournament, such as "champions-league" or "world-cup-2026", or a TOML file.
    runs : int, default 100_000
        How many tournaments to play.
    seed : int, default 0
        A seed gives the same outlook on any number of threads.
    season : str, optional
        Such as "2024/25". By default the edition under way or next, or else the last.
    competition : str, optional
        The data's name for the tournament, where that is not the one in its rules.
    what_if : str, sequence of str or mapping, optional
        Results to fix, as in "Morocco beat France". One that is not a coming group match, or the
        score of a coming leg, sends its winner through whenever the two meet in a knockout round.
    stakes : float, default 7
        How many days of group fixtures, from the next one, `TournamentOutlook.stakes` covers.
    threads : int, optional
        By default one for each core, up to 16.
    progress : callable, optional
        Called with the number of runs just finished.

    Returns
    -------
    TournamentOutlook
        Each team's chances of reaching every round.

    Examples
    --------
    >>> import scoreline as sl
    >>> from pathlib import Path
    >>> _ = Path("cup.toml").write_text('''
    ...     start = 2017-07-01
    ...     bracket = ["Chelsea", "Watford", "Arsenal", "Everton"]
    ... ''')
    >>> fit = sl.DixonColes().fit(sl.sample())
    >>> outlook = sl.simulate_tournament(fit, sl.sample(), "cup.toml", runs=2_000)
    >>> outlook.outcomes
    ['semi_final', 'final', 'title']
    """
    plan = Runs(runs, seed, threads, progress)
    check_history(history)
    check_fit(fit, history.moment)
    check_range("stakes", stakes, 0, inf)
    edition = edition_of(history, tournament, season, competition)
    cup, rules = CupSimulator(edition, history, what_if, stakes), edition.rules
    count, levels, codes = len(edition.teams), cup.levels, cup.places * cup.levels
    shapes = [(count, codes), (len(cup.watched.rows), 3, 2, codes), (len(rules.rounds), count)]
    shapes += [(2 * max(count, len(rules.slots)), count)] * len(rules.rounds)
    finishes, given, unsure, *seats = plan.count_up(cup.sampler(fit, history), cup.play, *shapes)
    cup.bracket.check(seats)
    turned = cup.groups.turned[cup.watched.rows]
    given[turned] = given[turned, ::-1, ::-1]

    # A finish is a place in a group, and a level: 0 outside the knockout, then one for each round.
    place, level = np.divmod(np.arange(codes), levels)
    places = finishes.reshape(count, -1, levels).sum(axis=2)
    best, worst = cup.groups.place_range(places)
    names = rules.round_names
    opening = "knockouts" if rules.sizes and BYE in rules.slots else names[0]
    reaching = [opening, *names[1:], "title"]
    zones = rules.zones if rules.sizes else {}
    grouped = edition.group < len(rules.sizes)
    inside = [(first <= place + 1) & (place < last) for first, last in zones.values()]
    inside += [level > k for k in range(len(reaching))]
    within = np.array(inside, dtype=np.int64).T
    counts = finishes @ within
    settled = [
        (worst + 1 < first) | (best >= last) | ((best + 1 >= first) & (worst < last))
        for first, last in zones.values()
    ]
    settled += cup.settled(counts[:, len(zones) :].T, int(runs), unsure, best, worst)
    order = np.lexsort(-counts.T)
    return TournamentOutlook(
        name=edition.name,
        competition=edition.competition,
        teams=[edition.teams[i] for i in order],
        groups=[edition.labels[edition.group[i]] if grouped[i] else None for i in order],
        outcomes=[*zones, *reaching],
        runs=int(runs),
        notes=cup.notes,
        counts=counts[order],
        settled=np.array(settled).T[order],
        seats={name: cup.bracket.shown(k, seats[k])[:, order] for k, name in enumerate(names)},
        _tables=cup.groups.tables(places),
        coming=cup.watched.matches,
        given=given,
        _inside=within,
    )
