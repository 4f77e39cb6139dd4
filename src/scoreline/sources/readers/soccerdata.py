"""soccerdata's schedules from Sofascore, FotMob, WhoScored and ESPN."""

from scoreline.competitions import identify
from scoreline.sources import grounds, rounds
from scoreline.sources.batch import Batch, Options
from scoreline.sources.exports import Export
from scoreline.sources.published import Fields
from scoreline.sources.records import Record, decided, in_competition, status
from scoreline.sources.sheets import cells
from scoreline.sources.sheets.dates import to_utc
from scoreline.sources.sheets.table import Table

SOURCE = "soccerdata"
TRUST = 85  # after the readers of its FBref, Understat and football-data tables

_LONGER = ("AET", "PEN")
_STATUSES = {
    **dict.fromkeys(("FT", *_LONGER)),
    **dict.fromkeys(("HT", "PP", "POST", "AB", "ABD", "SUSP", "INT"), "scheduled"),
    **dict.fromkeys(("CAN", "CANC"), "cancelled"),
    **dict.fromkeys(("AW", "AWD"), "awarded"),
}


def _ending(text: str) -> str:
    """How the match ended. A number of minutes is a match in play."""
    code = "HT" if text.rstrip("'").replace("+", "").isdigit() else text.upper()
    status(code, _STATUSES)
    return code


_FIELDS: Fields = {
    "date": ("date", str),
    "home": ("home_team", cells.name),
    "away": ("away_team", cells.name),
    "home_goals": ("home_score", cells.count),
    "away_goals": ("away_score", cells.count),
    "home_penalties": ("home_penalty_score", cells.count),
    "away_penalties": ("away_penalty_score", cells.count),
    "competition": ("league", cells.name),
    "status": ("elapsed|status", _ending),  # WhoScored's `status` is a number of its own
    "round": ("round|stage", cells.name),
}


def recognises(table: Table) -> bool:
    return table.has("league", "season", "game", "game_id", "date", "home_team", "away_team")


def parse(table: Table, options: Options) -> Batch:
    export = Export.read(table, _FIELDS, options)
    unused = {
        "season": "seasons follow from the dates",
        "game|game_id|league_id|week|url": "a label",
    }
    if table.find("elapsed"):
        unused["|".join(table.frame.columns)] = "a detail of WhoScored's page"
    matches = [_match(row, marked="status" in export.headers) for row in export.rows]
    return export.to_batch(SOURCE, matches, unused, options)


def _match(row: Record, *, marked: bool) -> Record:
    known = identify(row["competition"] or "")
    match = in_competition(row, known) | {"stage": rounds.stage_in(known, row.get("round") or "")}
    if row["clock"]:
        match["kickoff"] = to_utc(row["date"], row["clock"], "UTC")
    ending = row.get("status")
    match["status"] = _STATUSES.get(ending or "")
    if marked and (ending is None or ending in _LONGER):
        match["home_goals"] = match["away_goals"] = None
    if ending in _LONGER and row.get("home_goals") is not None:
        kicks = row.get("home_penalties") or 0, row.get("away_penalties") or 0
        match |= decided(None, (row["home_goals"], row["away_goals"]), kicks)
    return grounds.hosted(match, known)
