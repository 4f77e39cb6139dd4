"""The table of each club's spellings, with the reason for each merge."""

import polars as pl

from scoreline.sources.joining.clubs import Clubs


def spellings(clubs: Clubs, names: list[str], sources: pl.Series) -> pl.DataFrame:
    """team, country, spelling, source, matches, merged_by. `sources` has an entry for each row."""
    sides = clubs.sides.all
    used = pl.concat(pl.DataFrame({"side": at, "source": sources}) for at in clubs.sides.of_rows)
    counts = used.group_by("side", "source").len("matches")
    leaders = sorted(set(clubs.groups.leader))
    country = {club: clubs.country(club) for club in leaders}
    described = pl.DataFrame(
        [
            (names[n], country[club], side.spelling, _reason(clubs, n, names[n]))
            for n, (side, club) in enumerate(zip(sides, clubs.groups.leader, strict=True))
        ],
        dict.fromkeys(("team", "country", "spelling", "merged_by"), pl.String),
        orient="row",
    )
    listed = described[counts["side"]].hstack(counts.drop("side"))
    return (
        listed.group_by("team", "country", "spelling", "source")
        .agg(pl.col("matches").sum(), pl.col("merged_by").min())
        .sort("team", "spelling", "source")
    )


def _reason(clubs: Clubs, number: int, printed: str) -> str | None:
    name = clubs.sides.all[number].name
    if name == printed or printed.startswith(f"{name} ("):
        return None
    return clubs.reasons.get(number, "your merge")
