"""How hard each side's remaining fixtures are."""

import numpy as np
import polars as pl

from scoreline.errors import DataError
from scoreline.history import History
from scoreline.models.base import Fit
from scoreline.rules import Rules, RulesFiles
from scoreline.rules.season import Season, season_of
from scoreline.simulation.checks import check_fit
from scoreline.simulation.fixtures import fixtures_between, remaining


def schedule_strength(
    fit: Fit,
    history: History,
    competition: str | None = None,
    season: str | None = None,
    *,
    rules: Rules | RulesFiles = (),
) -> pl.DataFrame:
    """How hard each side's remaining fixtures are, whatever its own strength.

    A fixture is worth the points that the league's other sides would expect from it, on average,
    against that opponent at that ground. Matches after a split count once they are known.

    Parameters
    ----------
    fit
        The fit to forecast with.
    history
        What is known today.
    competition, season, rules
        As for `simulate_season`.

    Returns
    -------
    polars.DataFrame
        A row a team, the hardest fixtures first: the matches `left` and `at_home`; `par`, the
        points a match that an average side would take from them; and `advantage`, the points
        that they are worth in all, above the same number of average fixtures.

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.sample().as_of("2016-02-06")
    >>> table = sl.schedule_strength(sl.Elo().fit(history), history)
    >>> table.filter(team="Leicester City")["left", "at_home"].row(0)
    (14, 7)
    """
    found = season_of(history, competition, season, rules, ahead=True)
    check_fit(fit, history.moment)
    return schedule_of(fit, history, found)


def schedule_of(fit: Fit, history: History, season: Season) -> pl.DataFrame:
    left, count = remaining(season, history), len(season.teams)
    if not left.certain:
        raise DataError(f"{season.name} has no fixtures left.")
    fixtures = pl.concat([frame["date", "neutral"] for frame in left.frames]).head(left.certain)
    home, away = pairs = np.array(np.nonzero(~np.eye(count, dtype=bool)))
    middle = fixtures["date"].sort()[fixtures.height // 2]
    pairings = fixtures_between(season.matches, season.teams, pairs, middle)
    chances = fit.predict(pairings).outcomes()
    worth = np.array(season.rules.scoring.points, dtype=np.float64)
    # [at home or away, opponent]: the mean points of all the other sides
    par = np.array([np.bincount(away, chances @ worth), np.bincount(home, chances @ worth[::-1])])
    par = par / (count - 1)
    sides, neutral = left.pairs[:, : left.certain], fixtures["neutral"].to_numpy()
    each = np.where(neutral, par.mean(axis=0)[sides[::-1]], par[[[0], [1]], sides[::-1]])
    matches = np.bincount(sides.ravel(), minlength=count)
    total = np.bincount(sides.ravel(), each.ravel(), count)
    table = {
        "team": season.teams,
        "left": matches,
        "at_home": np.bincount(sides[0, ~neutral], minlength=count),
        "par": total / np.maximum(matches, 1),
        "advantage": total - matches * par.mean(),
    }
    return pl.DataFrame(table).filter(pl.col("left") > 0).sort("par", maintain_order=True)
