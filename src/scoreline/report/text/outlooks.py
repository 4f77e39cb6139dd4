"""Laying out the chances of a season or a tournament."""

from functools import partial

import polars as pl

from scoreline.display.figures import chance_columns, chance_texts, printable, worded
from scoreline.report.shown import KEYS, points_shown, positions_shown
from scoreline.report.text.tables import render
from scoreline.simulation.outlook import Outlook
from scoreline.simulation.tournament_outlook import TournamentOutlook

_NOTICEABLE = 0.005


def shown_outlook(outlook: Outlook | TournamentOutlook, show: str) -> tuple[pl.DataFrame, str]:
    """One of an outlook's frames, by its name in `--show`, and its text for people."""
    name, runs = outlook.name, outlook.runs
    if show == "odds":
        return (chances := outlook.chances()), _odds_table(chances, name, runs)
    if show == "stakes":
        return (stakes := outlook.stakes()), _stakes_table(stakes, name, runs)
    frame = outlook.to_frame()
    if isinstance(outlook, Outlook):
        if show == "positions":
            return frame, _positions_table(outlook)
        teams = points_shown(frame)
    elif show == "tables":
        return (tables := outlook.tables()), render(tables, title=name)
    elif show == "bracket":
        bracket = outlook.bracket()
        seats = bracket.drop("probability", "settled").with_columns(chance_texts(bracket, runs, 1))
        return bracket, render(seats, title=name, group=2)
    else:
        teams = frame.select("team", "group")
    table = render(teams.hstack(chance_columns(outlook.chances(), runs, 1)), title=name)
    error = f"each chance has a standard error of at most {50 / runs**0.5:.2g} points"
    return frame, f"{table}\n\n{runs:,} runs: {error}. {KEYS['settled']}"


def title_race_table(outlook: Outlook) -> str:
    chances = outlook.chances().filter(pl.col("outcome").is_in(["title", "champions_league"]))
    frame = outlook.to_frame().select(
        "team", "played", "points", "expected_points", *chance_columns(chances, outlook.runs, 1)
    )
    title = f"The title race, from {outlook.runs:,} runs of the rest of the season"
    return render(frame.head(6), title=title)


def _positions_table(outlook: Outlook) -> str:
    """Whole percentages, so that the matrix fits a terminal."""
    shown = positions_shown(outlook)
    places = shown.columns[1:]
    padded = shown.with_columns(pl.col(places).str.pad_start(3))
    table = render(padded, title=outlook.name, headers={name: name.rjust(3) for name in places})
    return f"{table}\n\nPer cent. {KEYS['positions']}"


def _odds_table(chances: pl.DataFrame, title: str, runs: int) -> str:
    order = pl.col("outcome").cast(pl.Enum(chances["outcome"].unique(maintain_order=True)))
    live = chances.filter(~pl.col("settled") | (pl.col("probability") > 0))
    live = live.sort(order, -pl.col("probability"), maintain_order=True)
    chance = chance_texts(live, runs, 1)
    return render(live.select("outcome", "team", chance, "error", "fair_odds"), title=title)


def _stakes_table(stakes: pl.DataFrame, title: str, runs: int) -> str:
    """For each side of each match, the outcomes that its result moves."""
    shown = stakes.filter(pl.col("swing") >= _NOTICEABLE, pl.col("swing") >= 3 * pl.col("error"))
    if shown.is_empty():
        return f"{printable(title)}: no coming match moves a chance by half a point."
    match = pl.format("{} v {}", "home", "away")
    first = (match != match.shift()).fill_null(True)
    shown = shown.select(
        pl.when(first).then("date").alias("date"),
        pl.when(first).then(match).alias("match"),
        "team",
        "outcome",
        pl.col("probability").alias("now"),
        "if_home",
        "if_draw",
        "if_away",
    )
    formats = dict.fromkeys(shown.columns[4:], partial(worded, runs=runs))
    key = "Chances that no result moves by half a point are left out."
    return render(shown, formats, title=title, key=key)
