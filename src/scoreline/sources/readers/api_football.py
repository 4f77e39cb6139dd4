"""Replies of API-Football's v3 `/fixtures`."""

import re
from typing import Any

from scoreline.competitions import INTERNATIONAL, identify
from scoreline.history.schema import SIDES
from scoreline.sources import grounds, rounds
from scoreline.sources.batch import Batch
from scoreline.sources.records import Record, decided, gather, goals_of, label, pair, status, when
from scoreline.sources.sheets import cells
from scoreline.sources.sheets.scores import less

SOURCE = "api-football"
TRUST = 35
FORM = "json"
_FINISHED = ("FT", "AET", "PEN")
_IN_PLAY = ("1H", "HT", "2H", "ET", "BT", "P", "SUSP", "INT", "LIVE")
_STATUSES = {
    **dict.fromkeys(("TBD", "NS", *_FINISHED)),
    **dict.fromkeys((*_IN_PLAY, "PST", "ABD"), "scheduled"),
    "CANC": "cancelled",
    **dict.fromkeys(("AWD", "WO"), "awarded"),
}
_COUNTS = {
    "Total Shots": "shots",
    "Shots on Goal": "on_target",
    "Corner Kicks": "corners",
    "Yellow Cards": "yellow_cards",
    "Red Cards": "red_cards",
}
_NATIONAL = {
    r"Friendlies": "Friendly",
    r"World Cup - Qualification (?!.*Women).*": "FIFA World Cup qualification",
    r"CONCACAF Gold Cup": "Gold Cup",
    r"CONCACAF Nations League": "CONCACAF Nations League",
    r"Africa Cup of Nations - Qualification": "African Cup of Nations qualification",
    r"Asian Cup - Qualification": "AFC Asian Cup qualification",
}
_READINGS = {
    "fixture": "date, kick-off, status and referee",
    "league": "competition, country, round and stage",
    "teams": "home and away teams",
    "goals": "score, with any extra time",
    "score": "score: half-time, 90 minutes, extra time and penalties",
    "statistics": "shots, corners, cards and xG",
}


def recognises(item: Record) -> bool:
    return isinstance(item.get("fixture"), dict) and isinstance(item.get("teams"), dict)


def parse(items: list[Any], document: Record, name: str) -> Batch:
    return gather(name, SOURCE, items, _match, _READINGS)


def _match(item: Record) -> Record | None:
    fixture, league = item["fixture"], item.get("league") or {}
    home, away = (item["teams"][side].get("name") for side in SIDES)
    if not home or not away:
        return None
    name, country = label(league.get("name")), label(league.get("country"))
    for pattern, ours in _NATIONAL.items():
        if country == "World" and re.fullmatch(pattern, name or ""):
            name, country = ours, INTERNATIONAL
    known = identify(name or "", country)
    code = fixture["status"]["short"]
    match = {
        "home": home,
        "away": away,
        "competition": name,
        "country": country and country.replace("-", " "),
        "round": label(league.get("round")),
        "stage": rounds.stage_in(known, league.get("round") or ""),
        "status": status(code, _STATUSES),
        # The referee's country may follow a comma.
        "referee": label((fixture.get("referee") or "").partition(",")[0]),
        **when(fixture["date"], timed=code != "TBD"),
    }
    if code in _FINISHED:
        match |= _score(item, code) | (_statistics(item) if code == "FT" else {})
    elif match["status"] == "awarded":
        match |= pair("goals", item["goals"]["home"], item["goals"]["away"])
    return grounds.hosted(match, known, label((fixture.get("venue") or {}).get("city")))


def _score(item: Record, code: str) -> Record:
    """`goals` counts extra time, and `fulltime` does not."""
    periods = item.get("score") or {}
    half, ninety, extra, kicks = (
        goals_of(periods.get(name)) for name in ("halftime", "fulltime", "extratime", "penalty")
    )
    final = goals_of(item.get("goals"))
    half_time = pair("half_time", *half) if half else {}
    if code == "FT" or final is None:
        return half_time | decided(ninety or final, None, kicks)
    if ninety is None or (ninety == final and (code == "AET" or any(extra or ()))):
        # Some older matches repeat `goals` as `fulltime`, or as `extratime`.
        ninety = less(final, extra) if extra and extra != final else None
    match = half_time | decided(ninety, final, kicks)
    through = [side for side in SIDES if item["teams"][side].get("winner")]
    return match | {"winner": match["winner"] or next(iter(through), None)}


def _statistics(item: Record) -> Record:
    """They come with a fixture that is asked for by its id. A count of none is null there."""
    by_team = {
        side["team"]["name"]: {one["type"]: one["value"] for one in side["statistics"]}
        for side in item.get("statistics") or ()
    }
    home, away = (by_team.get(item["teams"][side]["name"], {}) for side in SIDES)
    if not (any(home.values()) and any(away.values())):
        return {}
    found: Record = {}
    for name, quantity in _COUNTS.items():
        given = [side.get(name) for side in (home, away)]
        if any(given) or (quantity.endswith("cards") and name in home):
            found |= pair(quantity, *(count or 0 for count in given))
    for side, counts in (("home", home), ("away", away)):
        if counts.get("expected_goals") is not None:
            found[f"{side}_xg"] = cells.expected_goals(str(counts["expected_goals"]))
    return found
