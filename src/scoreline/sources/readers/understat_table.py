"""Understat's matches as a table: from soccerdata, from worldfootballR, or its JSON flattened."""

from scoreline.competitions import identify
from scoreline.history.schema import LISTING, SIDES
from scoreline.sources.batch import Batch, Options
from scoreline.sources.exports import Export
from scoreline.sources.published import Fields
from scoreline.sources.readers import understat
from scoreline.sources.records import in_competition, in_utc
from scoreline.sources.sheets import cells
from scoreline.sources.sheets.table import Table

SOURCE = understat.SOURCE
TRUST = understat.TRUST

_FIELDS: Fields = {
    "date": ("datetime|date", str),
    "home": ("home_team|h_title|team_h", cells.name),
    "away": ("away_team|a_title|team_a", cells.name),
    "home_goals": ("home_goals|goals_h|h_goals", cells.count),
    "away_goals": ("away_goals|goals_a|a_goals", cells.count),
    "home_xg": ("home_xg|xG_h|h_xg", cells.expected_goals),
    "away_xg": ("away_xg|xG_a|a_xg", cells.expected_goals),
    "home_shots": ("h_shot", cells.count),
    "away_shots": ("a_shot", cells.count),
    "home_on_target": ("h_shotOnTarget", cells.count),
    "away_on_target": ("a_shotOnTarget", cells.count),
    "competition": ("league", cells.name),
    "played": ("isResult", cells.flag),
    "has_xg": ("has_data", cells.flag),
}
_FORECASTS = "forecast_win|forecast_draw|forecast_loss|forecast_w|forecast_d|forecast_l|h_w|h_d|h_l"
_AFTERWARDS = "points|expected_points|np_xg|np_xg_difference|ppda|deep_completions|deep"
_UNUSED = {
    _FORECASTS: understat.LEAK,
    "|".join(f"{side}_{n}" for side in (*SIDES, "h", "a") for n in _AFTERWARDS.split("|")): (
        "it is known only after the match"
    ),
    "season|season_id": "seasons follow from the dates",
    "id|fid|h|a|game|game_id|match_id|league_id|url|home_id|away_id|h_id|a_id|home_team_id"
    "|away_team_id|home_abbr|away_abbr|home_team_code|away_team_code|h_short_title"
    "|a_short_title": "a label",
}
_SIGNS = "isResult|home_team_code|forecast_win|h_title|h_shotOnTarget"


def recognises(table: Table) -> bool:
    needed = (*LISTING, "home_goals", "away_goals", "home_xg", "away_xg")
    return table.has(_SIGNS, *(_FIELDS[name][0] for name in needed))


def parse(table: Table, options: Options) -> Batch:
    export = Export.read(table, _FIELDS, options)
    matches = []
    for row in export.rows:
        if row.get("played") is False:
            row["home_goals"] = row["away_goals"] = None
        if row["home_goals"] is None or row.get("has_xg") is False:
            row["home_xg"] = row["away_xg"] = None
        if any(row["clock"] or ()):  # its leagues are in Europe, where midnight is no time
            row |= in_utc(row["date"], row["clock"])
        matches.append(in_competition(row, identify(row.get("competition") or "")))
    return export.to_batch(SOURCE, matches, _UNUSED, options)
