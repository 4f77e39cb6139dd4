"""Each column's label and format, by the column's name."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from scoreline.display.figures import (
    Format,
    formatted,
    handicap,
    heading,
    odds,
    percent,
    signed,
    signed_points,
)


class Column(NamedTuple):
    label: str | None = None  # None: the name, in words
    format: Format = ""  # a specification such as "+.2f", or a function. Text ignores it
    meaning: str = ""  # of a label that is an abbreviation


def _each(names: str, format: Format, label: str | None = None) -> dict[str, Column]:
    return dict.fromkeys(names.split(), Column(label, format))


COLUMNS: dict[str, Column] = {
    # Matches and prices
    "home_xg": Column("Home xG"),
    "away_xg": Column("Away xG"),
    "odds_1": Column("1/Over"),
    "odds_x": Column("X"),
    "odds_2": Column("2/Under"),
    "known_at": Column("Known (UTC)", "%Y-%m-%d %H:%M"),
    "at": Column("At (UTC)", "%Y-%m-%d %H:%M"),
    "undone_at": Column(None, "%Y-%m-%d %H:%M"),
    # Forecasts
    **_each("probability win draw lose", percent),
    **_each("odds fair_odds", odds),
    "draw_odds": Column("Odds", odds),
    "line": Column(None, handicap),
    "total": Column(None, "g"),
    "home_rate": Column("Home goals", ".2f"),
    "away_rate": Column("Away goals", ".2f"),
    "p_home": Column("Home win", percent),
    "p_away": Column("Away win", percent),
    # Standings
    "position": Column("#", "", "Position"),
    "played": Column("P", "", "Played"),
    "won": Column("W", "", "Won"),
    "drawn": Column("D", "", "Drawn"),
    "lost": Column("L", "", "Lost"),
    "goals_for": Column("For", "", "Goals for"),
    "goals_against": Column("Against", "", "Goals against"),
    **_each("corners_for yellow_cards_for", ".2f", "For"),
    **_each("corners_against yellow_cards_against", ".2f", "Against"),
    "goal_difference": Column("GD", handicap, "Goal difference"),
    "deducted": Column(None, lambda points: str(points or "")),
    # Ratings
    **_each("overall attack defence", "+.2f"),
    **dict.fromkeys(("attack_sd", "defence_sd"), Column("±", "", "Standard error")),
    "overall_low": Column("Low", "+.2f", "The low end of a 95% interval"),
    "overall_high": Column("High", "+.2f", "The high end of a 95% interval"),
    # Outlooks
    "expected_points": Column("Expected", ".1f", "Expected points"),
    "points_range": Column("95%", "d", "95% range of final points"),
    "chance": Column(None, percent),
    "error": Column("±", ".2%", "Standard error"),
    "if_home": Column("Home win", percent),
    "if_draw": Column("Draw", percent),
    "if_away": Column("Away win", percent),
    # Readers' questions
    **_each("before now", percent),
    "change": Column(None, signed_points, "In percentage points"),
    "by_results": Column("Results", signed_points, "From the points won and lost by all sides"),
    "by_ratings": Column("Ratings", signed_points, "From new ratings, and all else"),
    "result": Column("Main result"),
    "effect": Column(None, signed_points, "In percentage points"),
    "importance": Column(None, ".0f", "From 0 to 100"),
    "home_stake": Column("At stake, home"),
    "away_stake": Column("At stake, away"),
    "xg_points": Column("By xG", ".1f", "Points expected from xG"),
    "price_points": Column("By prices", ".1f", "Points expected from prices"),
    "xg_surplus": Column("Surplus", signed(1), "Points above those expected from xG"),
    "price_surplus": Column("Surplus", signed(1), "Points above those expected from prices"),
    "xg_position": Column("Rank", "", "Position by xG"),
    "price_position": Column("Rank", "", "Position by prices"),
    "xg_matches": Column("With xG"),
    "price_matches": Column("Priced"),
    "par": Column(None, ".2f", "Points a match that an average side would take"),
    "advantage": Column(
        None, signed(1), "Points in all, above the same number of average fixtures"
    ),
    # Backtests
    **_each("matches priced", ","),
    **_each("log_loss brier score other running_log_loss", ".4f"),
    **_each("gap difference low high running_gap", "+.4f"),
    **_each("accuracy forecast observed", percent),
    **_each("band_from band_to", ".0%"),
    "total_rps": Column("Total", ".4f", "Ranked probability score of the total"),
    "rps": Column("RPS", ".4f", "Ranked probability score"),
    "total_log_loss": Column("O/U 2.5", ".4f", "Log loss of over and under 2.5 goals"),
    "btts_log_loss": Column("BTTS", ".4f", "Log loss of both teams to score"),
    "score_log_loss": Column("Exact", ".4f", "Log loss of the exact score"),
    "margin_rps": Column("Margin", ".4f", "Ranked probability score of the winning margin"),
    "closing_log_loss": Column("Closing", ".4f", "Log loss of the closing line"),
    "base_log_loss": Column("Base rates", ".4f", "Log loss of base rates"),
    "clock_log_loss": Column("Clock", ".4f", "Log loss of Poisson goals scaled by the time left"),
    "gap_low": Column("Low", "+.4f"),
    "gap_high": Column("High", "+.4f"),
    "observed_low": Column("Low", percent),
    "observed_high": Column("High", percent),
    # Bets
    "id": Column("No."),
    "priced_at": Column("Priced (UTC)", "%Y-%m-%d %H:%M"),
    **_each("edge return", "+.1%"),
    **_each("return_low clv_low", "+.1%", "Low"),
    **_each("return_high clv_high", "+.1%", "High"),
    "clv": Column("CLV", "+.1%", "Closing-line value"),
    "edge_error": Column("±", ".1%", "Standard error of the simulation"),
    "lowest_odds": Column(
        "Take from", lambda price: odds(float(np.ceil(price * 100 - 1e-9)) / 100)
    ),
    "highest_odds": Column(
        "Lay up to", lambda price: odds(float(np.floor(price * 100 + 1e-9)) / 100)
    ),
}
# Text such as champions_league, which is shown in words.
_CODES = ("zone", "outcome", "home_stake", "away_stake", "part")


class Cells(NamedTuple):
    """A column, ready to be laid out."""

    name: str
    label: str
    meaning: str
    texts: list[str]
    right: bool  # figures align to the right


def cells(frame: pl.DataFrame, formats: Mapping[str, Format] | None = None) -> list[Cells]:
    """A frame's columns as text. `formats` is for those that only one table has."""
    return [_cells(column, (formats or {}).get(column.name)) for column in frame]


def as_column(value: Any, name: str) -> str:
    """One figure, as a table shows it in the column of that name."""
    return formatted(value, COLUMNS[name].format or ".2f")


def _cells(column: pl.Series, own: Format | None) -> Cells:
    name, text = column.name, column.dtype in (pl.String, pl.Enum)
    chance = Column(heading(name[2:]), percent) if name.startswith("p_") else Column()
    label, how, meaning = COLUMNS.get(name, chance)
    right = column.dtype.is_numeric() or (text and bool(how))
    if text:
        how = heading if name in _CODES else ""
    how = own or how or (".2f" if column.dtype.is_float() else "")
    values = column.to_list()
    shown = {value: formatted(value, how) for value in set(values)}
    label = heading(name) if label is None else label
    return Cells(name, label, meaning, [shown[value] for value in values], right)
