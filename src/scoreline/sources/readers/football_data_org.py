"""Replies of football-data.org's v4 match lists."""

from typing import Any

from scoreline.competitions import identify
from scoreline.history.schema import AVERAGE
from scoreline.sources import grounds, rounds
from scoreline.sources.batch import Batch
from scoreline.sources.records import Record, decided, gather, goals_of, label, pair, status, when
from scoreline.sources.sheets.scores import ahead, less

SOURCE = "football-data.org"
TRUST = 30
FORM = "json"
_IN_PLAY = ("IN_PLAY", "LIVE", "PAUSED", "EXTRA_TIME", "PENALTY_SHOOTOUT")
_STATUSES = {
    **dict.fromkeys(("SCHEDULED", "TIMED", "FINISHED")),
    **dict.fromkeys((*_IN_PLAY, "POSTPONED", "SUSPENDED"), "scheduled"),
    **dict.fromkeys(("CANCELLED", "CANCELED"), "cancelled"),
    "AWARDED": "awarded",
}
_DURATIONS = dict.fromkeys(("REGULAR", "EXTRA_TIME", "PENALTY_SHOOTOUT"))
_READINGS = {
    "utcDate": "date and kick-off",
    "area": "country",
    "competition": "competition",
    "homeTeam": "home team",
    "awayTeam": "away team",
    "status": "status",
    "score": "score: half-time, 90 minutes, extra time and penalties",
    "odds": "1X2 prices: the market's average, undated",
    "referees": "referee",
    "venue": "who is at home",
    **dict.fromkeys(("stage", "group", "matchday"), "round and stage"),
    **dict.fromkeys(("goals", "penalties"), "not used: the scorers"),
}


def recognises(item: Record) -> bool:
    return "utcDate" in item and isinstance(item.get("homeTeam"), dict)


def parse(items: list[Any], document: Record, name: str) -> Batch:
    return gather(name, SOURCE, items, lambda item: _match(document | item), _READINGS)


def _match(item: Record) -> Record | None:
    home, away = item["homeTeam"].get("name"), item["awayTeam"].get("name")
    if not home or not away:
        return None
    country = label((item.get("area") or {}).get("name"))
    competition = label((item.get("competition") or {}).get("name"))
    known = identify(competition or "", country)
    stage, group = ((label(item.get(key)) or "").replace("_", " ") for key in ("stage", "group"))
    stated = rounds.stage_in(known, stage)
    tie = stage.capitalize() if stated in ("knockout", "playoff") else None
    officials = item.get("referees") or ()
    match = {
        "home": home,
        "away": away,
        "country": country,
        "competition": competition,
        "stage": stated,
        "round": group.title() or tie or label(item.get("matchday")),
        "status": status(item["status"], _STATUSES),
        "referee": next((label(o["name"]) for o in officials if o.get("type") == "REFEREE"), None),
        # A match is SCHEDULED until its time is set, and then TIMED.
        **when(
            item["utcDate"], timed=item["status"] != "SCHEDULED" or "T00:00" not in item["utcDate"]
        ),
    }
    # While a match is in play, fullTime holds the running score.
    if item["status"] in ("FINISHED", "AWARDED"):
        match |= _score(item["score"])
    placed = grounds.hosted(match, known, label(item.get("venue")))
    odds = [(item.get("odds") or {}).get(key) for key in ("homeWin", "draw", "awayWin")]
    if any(odds):
        odds = odds if placed["home"] == home else odds[::-1]
        book = {f"odds_{n}": float(o) if o else None for n, o in zip("1x2", odds, strict=True)}
        placed["prices"] = [book | {"bookmaker": AVERAGE, "market": "1x2", "closing": False}]
    return placed


def _score(score: Record) -> Record:
    """fullTime counts extra time and penalties too."""
    final, half, ninety, extra, kicks = (
        goals_of(score.get(period))
        for period in ("fullTime", "halfTime", "regularTime", "extraTime", "penalties")
    )
    duration = score.get("duration") or "REGULAR"
    status(duration, _DURATIONS)
    if final is None:
        return {}
    half_time = pair("half_time", *half) if half else {}
    if duration == "REGULAR":
        return half_time | pair("goals", *final)
    through = {"HOME_TEAM": "home", "AWAY_TEAM": "away"}.get(score.get("winner") or "")
    if duration == "EXTRA_TIME":
        return half_time | decided(ninety or (extra and less(final, extra)), final)
    if kicks and min(less(final, kicks)) >= 0:
        final = less(final, kicks)
    elif final[0] != final[1] and not ninety:
        # The kicks cannot be told from the goals.
        return half_time | {"status": "drawn", "winner": through or ahead(*final)}
    ninety = ninety or less(final, extra or (0, 0))
    winner = (ahead(*kicks) if kicks else None) or through
    return half_time | pair("goals", *ninety) | {"winner": winner}
