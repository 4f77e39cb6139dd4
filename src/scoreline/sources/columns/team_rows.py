"""Tables in which each row follows one team, at home or away."""

from contextlib import suppress

import polars as pl

from scoreline.history.schema import SIDES
from scoreline.sources.batch import Options
from scoreline.sources.columns.columns import Columns
from scoreline.sources.home_away import other_side, swap_matches
from scoreline.sources.sheets import cells
from scoreline.sources.sheets.shapes import Cells, says
from scoreline.sources.sheets.table import Table
from scoreline.sources.sheets.words import Words, readings


def is_ground(words: Words, sample: Cells) -> bool:
    """Whether a column says where the row's team played: by H and A, or as a flag for home."""
    at_home = set(words.tags) - {"team", "match"} == {"home"} and not words.unknown
    return sample.are("ground") or (at_home and sample.are("flag"))


def read_ground(table: Table, header: str) -> pl.Series:
    flagged = readings(header)[0].has("home")

    def ground(text: str) -> str:
        with suppress(ValueError):
            if flagged and text.upper() != "N":
                return SIDES[not cells.flag(text)]
        if text.upper() == "N":
            return "away" if flagged and "Y" in table.distinct(header)[0] else "neutral"
        if found := says(text, *SIDES, "neutral"):
            return found
        raise ValueError("which is not home, away or neutral")

    return table.convert(header, ground, pl.String)


def one_row_a_match(table: Table, options: Options) -> Table:
    """Where each match has a row for each team and no opponent, put the two side by side.

    Any other table is left as it is.
    """
    words = {header: readings(header)[0] for header in table.frame.columns}
    known = {header: set(said.tags) - {"name"} for header, said in words.items()}
    teams = [h for h, tags in known.items() if tags == {"team"} and not words[h].numbers]
    keys = [h for h, tags in known.items() if "match" in tags and tags <= {"match", "id", "number"}]
    if not teams or not keys or options.columns or any(w.has("opponent") for w in words.values()):
        return table
    grounds = [header for header in words if is_ground(words[header], Cells(table, header))]
    if len(grounds) != 1 or table[keys[0]].has_nulls():
        return table
    ground = read_ground(table, grounds[0])
    order = table[keys[0]].arg_sort()
    home, away = (order.filter(ground[order] == side) for side in SIDES)
    ours, theirs = table.frame[home], table.frame[away]
    paired = 2 * len(home) == len(ground) and ours[keys[0]].equals(theirs[keys[0]])
    if not paired or ours[keys[0]].is_duplicated().any():
        return table
    both: list[pl.Series] = []
    for header, said in words.items():
        counted = said.has("goals", "score", "xg", "shots", "target", "corners", "yellow", "red")
        if ours[header].equals(theirs[header]) and not (counted and Cells(table, header).whole):
            both.append(ours[header])
        else:
            both += [ours[header].alias(f"home {header}"), theirs[header].alias(f"away {header}")]
    both = [column for column in both if column.name[5:] != grounds[0]]
    if len({column.name for column in both}) < len(both):
        return table
    in_file = home.arg_sort()
    return Table(table.name, pl.DataFrame(both)[in_file], table.rows[home[in_file]], table.overflow)


def from_the_home_side(
    matches: pl.DataFrame, columns: Columns, table: Table, *, priced: bool
) -> pl.DataFrame:
    """Swap the sides of the rows in which the table's team played away."""
    header = columns["ground"]
    ground = read_ground(table, header)
    if ground.has_nulls():
        table.refuse(int(ground.is_null().arg_true()[0]), f"{header} is missing")
    away = ground == "away"
    one_cell = "score" in columns and "home_goals" not in columns
    own_first = _own_goals_first(matches.filter(away), table.filter(away)) if one_cell else True
    unclear = own_first is None or (not own_first and (ground == "neutral").any())
    if away.any() and (priced or unclear):
        columns.stop(
            f"each row follows {columns['home']}, at home or away, and does not say whose "
            f"{'price' if priced else 'score'} comes first. Give it columns for the home and away "
            "teams, or for the goals for and against."
        )
    for name in matches.columns:
        if other_side(name) not in matches:
            matches = matches.with_columns(
                pl.lit(None, matches.schema[name]).alias(other_side(name))
            )
    # On neutral ground each team's row has itself first, and they must become one match.
    listed, mirrored = (pl.struct("date", a=one, b=other) for one, other in (SIDES, SIDES[::-1]))
    second = mirrored.is_in(listed.implode()) & (pl.col("home") > pl.col("away"))
    turn = pl.lit(away) | (pl.lit((ground == "neutral") & (not priced)) & second)
    scores = [f"{side}_{name}" for side in SIDES for name in ("goals", "half_time")]
    matches = swap_matches(matches, turn, keep=() if own_first else (*scores, "winner"))
    return matches.with_columns(neutral=ground == "neutral")


def _own_goals_first(matches: pl.DataFrame, table: Table) -> bool | None:
    """In away matches, as a column of W, D and L shows. None if nothing does."""
    lead = matches["home_goals"] - matches["away_goals"]
    for column in table.frame:
        if set(column.drop_nulls().unique()) <= {"W", "D", "L"}:
            agrees = ((column == "W") == (lead > 0)).filter((lead != 0) & (column != "D"))
            if len(said := agrees.drop_nulls().unique()) == 1:
                return bool(said[0])
    return None if lead.fill_null(0).abs().sum() else True
