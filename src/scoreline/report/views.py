"""A league's and a tournament's figures, arranged for their templates."""

from typing import Any

import polars as pl

from scoreline.analysis.cup import Cup
from scoreline.analysis.fixtures import MATCH
from scoreline.analysis.league import League
from scoreline.analysis.matches import Previews
from scoreline.analysis.timeline import PAST_RUNS
from scoreline.display.figures import chance_columns, chance_texts, heading, whole_percent
from scoreline.report.shown import parts_shown, positions_shown, scores_shown, shades

View = dict[str, Any]

_RACES = ("title", "automatic_promotion", "promotion", "relegation", "last_place")
_MOST_POSITIONS = 40  # beyond this, a heat map is neither legible nor small


def _cards(previews: Previews | None) -> list[View]:
    """What a page says of each coming match."""
    if previews is None:
        return []
    prices, parts = (f.partition_by(MATCH, as_dict=True) for f in (previews.prices, previews.parts))
    views = []
    for match, grid in zip(previews.summary.to_dicts(), previews.grids, strict=True):
        key = tuple(match[name] for name in MATCH)
        own = parts[key].unique("part", keep="first", maintain_order=True)
        scores = [*map(list, map(zip, shades(grid, grid.max()).tolist(), scores_shown(grid)))]
        more = {"scores": scores, "prices": _prices(prices[key]), "key": key}
        views.append({"importance": None} | match | more | {"parts": parts_shown(own)})
    return views


def _prices(prices: pl.DataFrame) -> list[tuple[str, list[View]]]:
    """A row for each market, or for each of its lines."""
    pair = pl.when(pl.col("line").is_not_null()).then(pl.int_range(pl.len()).over("market") // 2)
    rows = prices.with_columns(pair=pair).partition_by("market", "pair", maintain_order=True)
    return [(row["market"][0], row.to_dicts()) for row in rows]


def season(league: League) -> View:
    outlook, started = league.outlook, bool(league.season.played.any())
    view: View = {
        "league": league,
        "origin": league.origin,
        "subject": league.season.rules.competition,
        "notes": league.notes,
        "cards": _cards(league.previews),
        "started": started,
        "over": bool(outlook and not league.running),
    }
    view |= {"forecast": None, "positions": None, "leads": [], "races": [], "summary": ""}
    if outlook is None:
        return view | {"summary": "There is no forecast of the season."}
    chances = outlook.chances()
    today = league.timeline.race.filter(pl.col("date") == pl.col("date").max())
    races = [outcome for outcome in _RACES if outcome in today["outcome"]]
    leads = [_lead(today, outcome, outlook.runs) for outcome in races if "automatic" not in outcome]
    if league.running or not chances["settled"].all():
        frame = outlook.to_frame().select(
            "team", "^conference$", *["points"] * started, "expected_points"
        )
        view["forecast"] = _chance_table(frame, chances, outlook.runs)
        view["leads"] = [one for one in leads if one["teams"]]
    if league.running and len(outlook.teams) <= _MOST_POSITIONS:
        depths = shades(outlook.positions.T, 0.5) * (outlook.positions.T > 0.005)
        view["positions"] = positions_shown(outlook), {str(k): d for k, d in enumerate(depths, 1)}
    return view | {
        "past_runs": min(outlook.runs, PAST_RUNS),
        "races": races if league.timeline.race["date"].n_unique() > 1 and started else [],
        "summary": _summary(league, leads[0], started) if "title" in races else "",
    }


def tournament(cup: Cup) -> View:
    outlook = cup.outlook
    chances, teams = outlook.chances(), outlook.to_frame()["team", "group"]
    title = _lead(chances, "title", outlook.runs, 6)
    team, _, worded = title["teams"][0]
    said = "are champions." if worded == "100%" else f"are favourites, at {worded}."
    early, groups = chances.filter(pl.col("outcome").is_in(outlook.outcomes[:2])), {}
    tables = outlook.tables().partition_by("group", as_dict=True, include_key=False)
    for (name,), table in tables.items():
        record = ["won", "drawn", "lost"] * (len(tables) == 1)
        shown = table.select("position", "team", "played", *record, "goal_difference", "points")
        if not table["played"].sum():
            shown = teams.filter(group=name).select("team")
        groups[name] = *_chance_table(shown, early, outlook.runs), table
    seats = outlook.bracket().with_columns(
        pl.col("probability")
        .map_elements(lambda p: whole_percent(p, runs=outlook.runs) if p < 1 else "", pl.String)
        .alias("chance")
    )
    rounds = {
        name: [tie.to_dicts() for tie in ties.partition_by("tie")]
        for (name,), ties in seats.partition_by("round", as_dict=True).items()
    }
    return {
        "cup": cup,
        "origin": cup.origin,
        "subject": outlook.competition,
        "notes": outlook.notes,
        "cards": _cards(cup.previews),
        "summary": f"{team} {said}",
        "leads": [
            title,
            _lead(chances, outlook.outcomes[-2], outlook.runs, 6) | {"name": "Reaching the final"},
        ],
        "forecast": _chance_table(teams.select("team"), chances, outlook.runs),
        "groups": groups,
        "rounds": rounds,
    }


def _chance_table(
    frame: pl.DataFrame, chances: pl.DataFrame, runs: int
) -> tuple[pl.DataFrame, dict[str, list[float]]]:
    """The frame's teams with a column for each outcome, and those columns' shades."""
    own = frame.select("team").join(chances, "team", maintain_order="left_right")
    columns = own.partition_by("outcome", as_dict=True)
    depths = {f"p_{outcome}": rows["probability"].to_list() for (outcome,), rows in columns.items()}
    return frame.with_columns(chance_columns(own, runs)), depths


def _lead(chances: pl.DataFrame, outcome: str, runs: int, most: int = 4) -> View:
    """The likeliest teams for an outcome."""
    live = chances.filter(pl.col("probability") > 0, outcome=outcome)
    live = live.sort("probability", descending=True, maintain_order=True).head(most)
    teams = live.select("team", "probability", chance_texts(live, runs)).rows()
    return {"outcome": outcome, "name": heading(outcome), "teams": teams}


def _summary(league: League, title: View, started: bool) -> str:
    team, chance, worded = title["teams"][0]
    if worded == "100%":
        points = league.table.filter(team=team)["points"].item()
        return f"{team} are champions" + ("." if league.running else f", with {points} points.")
    if chance >= 0.995:
        favourites = f"{team} are all but sure of the title."
    else:
        favourites = f"{team} are favourites for the title, at {worded}."
    if not started:
        return f"Before a ball is kicked, {favourites}"
    if "conference" in league.table:
        return favourites
    first, second = league.table.head(2).to_dicts()
    gap = first["points"] - second["points"]
    ahead = f"lead by {gap} point{'s' * (gap > 1)}" if gap > 0 else "are joint top on points"
    if first["team"] == team:
        return favourites.replace(f"{team} are", f"{team} {ahead} and are", 1)
    return f"{first['team']} {ahead}, but {favourites}"
