"""StatsBomb's match lists, as in its open data's `matches` folder."""

from typing import Any

from scoreline.competitions import INTERNATIONAL, identify
from scoreline.history.schema import SIDES
from scoreline.sources import grounds, rounds
from scoreline.sources.batch import Batch
from scoreline.sources.records import Record, gather, in_competition, label, pair, stamp, status
from scoreline.sources.sheets import cells

SOURCE = "statsbomb"
TRUST = 65
FORM = "json"
COUNTS_EXTRA_TIME = True
# `match_status` is the state of StatsBomb's collection, and `play_status` that of the match.
_STATUSES = {
    **dict.fromkeys(("available", "scheduled", "collecting", "processing", "unscheduled")),
    **dict.fromkeys(("deleted", "cancelled"), "cancelled"),
    "postponed": "scheduled",
}
_PLAY = {
    "normal": None,
    **dict.fromkeys(("postponed", "abandoned", "suspended"), "scheduled"),
    "cancelled": "cancelled",
    **dict.fromkeys(("awarded", "forfeit"), "awarded"),
}
_READINGS = {
    "match_date": "date",
    "kick_off": "not used: its clock is neither UTC nor the ground's",
    "competition": "competition and country",
    "season": "season",
    "home_team": "home team, its country and its gender",
    "away_team": "away team, its country and its gender",
    "home_score": "home goals, with any extra time",
    "away_score": "away goals, with any extra time",
    "referee": "referee",
    "stadium": "the country of the ground",
    "neutral_ground": "neutral",
    **dict.fromkeys(("match_status", "play_status"), "status"),
    **dict.fromkeys(("match_status_360", "collection_status"), "not used: the state of other data"),
    **dict.fromkeys(("match_week", "competition_stage"), "round and stage"),
}


def recognises(item: Record) -> bool:
    team = item.get("home_team")
    return "match_date" in item and isinstance(team, dict) and "home_team_name" in team


def parse(items: list[Any], document: Record, name: str) -> Batch:
    return gather(name, SOURCE, items, _match, _READINGS)


def _match(item: Record) -> Record:
    about = item.get("competition") or {}
    name, country = label(about.get("competition_name")), label(about.get("country_name"))
    women = item["home_team"].get("home_team_gender") == "female"
    if all(grounds.nation(item[f"{side}_team"][f"{side}_team_name"]) for side in SIDES):
        country = INTERNATIONAL
    known = identify(name or "", country, women=women)
    heading = _name(item.get("competition_stage")) or ""
    stage = rounds.stage_in(known, heading)
    season = label((item.get("season") or {}).get("season_name"))
    collection = item.get("match_status") or "available"
    said = status(collection, _STATUSES)
    match = {
        "date": stamp(item["match_date"])[0],
        "season": season and cells.season(season),
        "stage": stage,
        "round": heading if stage not in (None, "league") else label(item.get("match_week")),
        "status": status((item.get("play_status") or "normal").lower(), _PLAY) or said,
        "referee": _name(item.get("referee")),
        "venue_country": _name((item.get("stadium") or {}).get("country")),
        "neutral": item.get("neutral_ground"),
    }
    for side in SIDES:
        team = item[f"{side}_team"]
        match[side] = team[f"{side}_team_name"]
        match[f"{side}_kind"] = "women" if women else None
        if known.country is None:
            match[f"{side}_country"] = _name(team.get("country"))
    if collection in ("available", "processing"):
        match |= pair("goals", item["home_score"], item["away_score"])
    return grounds.hosted(in_competition(match, known), known)


def _name(part: Record | None) -> str | None:
    name = label((part or {}).get("name"))
    return None if name == "None" else name
