"""Which league each team is in, and how it is rated now."""

from collections import Counter
from datetime import timedelta
from typing import TYPE_CHECKING

import polars as pl

from scoreline.analysis.ranking import active
from scoreline.history import History
from scoreline.models.base import Fit

if TYPE_CHECKING:
    from scoreline.rules.season import Season

_FIGURES = ("attack", "defence", "attack_sd", "defence_sd", "goals_for", "goals_against", "overall")


def memberships(matches: pl.DataFrame) -> pl.DataFrame:
    """Each team's latest competition and season: its league, unless a cup is a year later."""
    rank = pl.col("date") + pl.when(stage="league").then(timedelta(365)).otherwise(timedelta(0))
    ranked = matches.sort(rank, maintain_order=True).with_row_index()
    sides = ranked.unpivot(["home", "away"], index=["index", "competition", "season"])
    latest = sides.sort("index").unique("value", keep="last").sort("value")
    return latest.select(pl.col("value").alias("team"), "competition", "season")


def current_ratings(
    fit: Fit, history: History | None = None, competition: str | None = None, former: bool = False
) -> pl.DataFrame:
    """The teams that still play, with their leagues; or one competition's latest season.

    With `former`, those that have left are kept. Teams that too few results link cannot be ranked
    together: each linked set then has its `group`, the largest first.
    """
    ratings = fit.ratings()
    if history is not None:
        matches = history.matches
        if competition:
            matches = matches.filter(competition=competition)
            matches = matches.filter(pl.col("season") == pl.col("season").last())
        ratings = ratings.join(
            memberships(matches), "team", "inner" if competition else "left", maintain_order="left"
        )
        if not (former or competition):
            linked = pl.Series([fit.roster.component_of(team) for team in ratings["team"]])
            ratings = ratings.filter(active(ratings.with_columns(component=linked), matches))
    labels = fit.rating_groups(ratings["team"].to_list())
    numbers = {label: n for n, (label, _) in enumerate(Counter(labels).most_common(), 1)}
    if len(numbers) < 2:
        return ratings
    group = pl.Series([numbers[label] for label in labels])
    return ratings.with_columns(group=group).sort("group", maintain_order=True)


def all_ratings(fit: Fit) -> pl.DataFrame:
    """`fit.ratings()`, or no rows for a model that has none."""
    if type(fit).ratings is Fit.ratings:
        return pl.DataFrame(schema={"team": pl.String} | dict.fromkeys(_FIGURES, pl.Float64))
    return fit.ratings()


def league_ratings(ratings: pl.DataFrame, season: "Season") -> pl.DataFrame:
    """A season's teams, rated against their own average side."""
    attack, defence = pl.col("attack"), pl.col("defence")
    scored = pl.col("goals_for") * defence.mean().exp()
    conceded = pl.col("goals_against") * attack.mean().exp()
    return (
        ratings.filter(pl.col("team").is_in(season.teams))
        .select(
            "team",
            attack - attack.mean(),
            defence - defence.mean(),
            "attack_sd",
            "defence_sd",
            scored,
            conceded,
            overall=scored - conceded,
        )
        .sort("overall", descending=True, maintain_order=True)
    )
