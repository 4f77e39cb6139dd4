"""Expected points from xG and from prices, beside the real points."""

import numpy as np
import polars as pl

from scoreline.arrays import Floats
from scoreline.errors import DataError
from scoreline.families.base import MAX_RATE
from scoreline.forecast import Forecast
from scoreline.history import History
from scoreline.odds import sharp_books
from scoreline.rules import Rules, RulesFiles
from scoreline.rules.ranking import POINTS
from scoreline.rules.season import Season, season_of
from scoreline.rules.table import standings
from scoreline.scoring import outcome


def expected_table(
    history: History,
    competition: str | None = None,
    season: str | None = None,
    *,
    rules: Rules | RulesFiles = (),
) -> pl.DataFrame:
    """A league's table, with the points that each side could expect from its xG and its prices.

    A match's xG are taken as the rates of two Poisson counts. Its prices are the closing ones, or
    else early ones, without their margin. A match that lacks them counts at its real points, and a
    source that covers under half of the matches is left out. Points are not halved at a split.

    Parameters
    ----------
    history
        Results with xG, prices or both.
    competition, season, rules
        As for `league_table`.

    Returns
    -------
    polars.DataFrame
        `position`, `team`, `played` and `points`; then for each source, `xg` or `price`: the
        expected points (`xg_points`), the real points above them (`xg_surplus`), the position
        that they give (`xg_position`), and how many matches have the source (`xg_matches`).

    Examples
    --------
    >>> import scoreline as sl
    >>> table = sl.expected_table(sl.synth(seasons=1, teams=6).history)
    >>> table.select("team", "points", "xg_points", "price_points").shape
    (6, 4)
    """
    found = season_of(history, competition, season, rules)
    table = expected_points(history, found)
    if table is None:
        raise DataError(
            f"Under half of the results of {found.name} have xG or prices. Add a file with either."
        )
    return table


def expected_points(history: History, season: Season) -> pl.DataFrame | None:
    table = standings(season).select("^conference$", "position", "team", "played")
    rows = season.played & season.matches["home_awarded"].is_null().to_numpy()
    matches, sides = season.matches.filter(rows), season.sides[:, rows]
    if matches.is_empty():
        return None
    worth = np.array(season.rules.scoring.points, dtype=np.float64)
    happened = np.eye(3)[outcome(*season.goals[:, rows])]
    order, count = [season.teams.index(team) for team in table["team"]], len(season.teams)
    table = plain = table.with_columns(
        points=season.tally(carried=False).record[POINTS, order].astype(np.int64)
    )
    within = "conference" if "conference" in table else pl.lit(0)
    for source, chances in {"xg": _by_xg(matches), "price": _by_price(history, matches)}.items():
        known = ~np.isnan(chances[:, 0])
        if known.mean() < 0.5:
            continue
        above, teams = (happened - chances)[known], sides[:, known].ravel()
        surplus = np.bincount(teams, np.append(above @ worth, above @ worth[::-1]), count)[order]
        points = pl.col(f"{source}_points")
        table = table.with_columns((table["points"] - surplus).alias(f"{source}_points"))
        table = table.with_columns(
            pl.Series(f"{source}_surplus", surplus),
            points.rank("min", descending=True).over(within).alias(f"{source}_position"),
            pl.Series(f"{source}_matches", np.bincount(teams, minlength=count)[order]),
        )
    return table if table is not plain else None


def _by_xg(matches: pl.DataFrame) -> Floats:
    xg = matches["home_xg", "away_xg"].to_numpy()
    known, chances = ~np.isnan(xg).any(axis=1), np.full((len(xg), 3), np.nan)
    if known.any():
        chances[known] = Forecast.from_rates(*xg[known].T.clip(1e-9, MAX_RATE)).outcomes()
    return chances


def _by_price(history: History, matches: pl.DataFrame) -> Floats:
    own = pl.col("match_id").is_in(matches["match_id"].implode())
    priced = History(matches, history.prices.filter(own, market="1x2"))
    books = pl.concat(sharp_books(priced, closing=when, others=True) for when in (True, False))
    books = books.drop_nulls("p_1").unique("match_id", keep="first")
    lines = matches.select("match_id").join(books, "match_id", "left", maintain_order="left")
    return np.asarray(lines["p_1", "p_x", "p_2"].to_numpy(), dtype=np.float64)
