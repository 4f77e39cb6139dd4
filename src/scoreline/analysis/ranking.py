"""Which teams belong in a ranking today, their positions, and the ranking of their leagues."""

from datetime import timedelta

import polars as pl

from scoreline.errors import DataError

_Z = 1.959963984540054
# How long a club, or a national team, may go without a match and still be ranked.
_CLUB_IDLE, _NATION_IDLE = timedelta(days=550), timedelta(days=4 * 365)


def ranking(ratings: pl.DataFrame) -> pl.DataFrame:
    """Teams or leagues with their `position` among the `of` in their linked `group`."""
    grouped = ratings if "group" in ratings else ratings.with_columns(group=1)
    ranked = grouped.sort("group", -pl.col("overall"), maintain_order=True)
    place = (pl.int_range(pl.len()).over("group") + 1).alias("position")
    return ranked.select(place, pl.all(), of=pl.len().over("group"))


def active(ratings: pl.DataFrame, matches: pl.DataFrame) -> pl.Series:
    """For teams with their `competition`, `season` and `component`: whether each still plays.

    A league's team must be in its latest season, or in the one before while under three quarters
    of the new season's teams are listed.
    """
    columns = "competition", "season", "stage", "date"
    sides = pl.concat(
        matches.select(*columns, team=side, club=pl.col(f"{side}_country").is_not_null())
        for side in ("home", "away")
    )
    teams = pl.col("team").n_unique()
    sizes = sides.filter(stage="league").group_by("competition", "season").agg(teams=teams)
    newest = sizes.sort("season", descending=True).select(
        "competition",
        "season",
        place=pl.int_range(pl.len()).over("competition"),
        filled=(pl.first("teams") >= 0.75 * pl.col("teams")).over("competition"),
    )
    last = sides.group_by("team").agg(pl.max("date"), pl.col("club").any())
    found = ratings.select("team", "competition", "season", "component").join(
        last, "team", "left", maintain_order="left"
    )
    found = found.join(newest, ["competition", "season"], "left", maintain_order="left")
    member = (pl.col("place") == 0) | ((pl.col("place") == 1) & ~pl.col("filled"))
    is_club = pl.col("club") | pl.col("place").is_not_null()
    idle = pl.max("date").over("component") - pl.col("date")
    recent = idle <= pl.when(is_club).then(_CLUB_IDLE).otherwise(_NATION_IDLE)
    return found.select(member.fill_null(True) & recent.fill_null(True)).to_series()


def league_strengths(ratings: pl.DataFrame, matches: pl.DataFrame) -> pl.DataFrame:
    """Each league by the mean of its teams in `current_ratings`, best first within each group.

    Where ties link countries, the 95% interval is that of the country's level. The country
    that sets the zero has none.
    """
    leagues = matches.filter(stage="league").select("competition", "country", "tier")
    members = ratings.drop("country", strict=False).join(
        leagues.unique("competition", keep="last"), "competition", maintain_order="left"
    )
    if not members.height:
        raise DataError("There is no league to rank. Add a league's results.")
    figures = [pl.len().alias("teams"), pl.mean("overall")]
    if "country_sd" in ratings:
        for name, sign in (("overall_low", -1), ("overall_high", 1)):
            factor = (sign * _Z * pl.col("country_sd")).exp()
            overall = pl.col("goals_for") * factor - pl.col("goals_against") / factor
            figures.append(pl.when(pl.max("country_sd") > 1e-6).then(overall.mean()).alias(name))
    group = ["group"] if "group" in ratings else []
    means = members.group_by("competition", "country", "tier", *group).agg(
        *figures, pl.mean("goals_for", "goals_against", "attack", "defence")
    )
    return means.sort(*group, -pl.col("overall"), "competition").select(pl.exclude(group), *group)
