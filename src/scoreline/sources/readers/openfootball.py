"""openfootball's JSON, and what it shares with the text files that it is made from."""

import re
from calendar import isleap
from typing import Any, NamedTuple

from scoreline.competitions import Competition, identify
from scoreline.countries import in_title
from scoreline.history.schema import SIDES
from scoreline.sources import grounds, rounds
from scoreline.sources.batch import Batch
from scoreline.sources.records import Record, decided, gather, label, pair, stamp, status
from scoreline.sources.sheets import cells
from scoreline.sources.sheets.dates import Clock, parse_clock, parse_date, to_utc

SOURCE = "openfootball"
TRUST = 50
FORM = "json"
STATUSES = {
    "": None,
    "awarded": "awarded",
    **dict.fromkeys(("cancelled", "canceled", "annulled", "void", "replay"), "cancelled"),
    **dict.fromkeys(("postponed", "abandoned", "suspended"), "scheduled"),
}
_READINGS = {
    "date": "date",
    "time": "kick-off",
    "team1": "home team",
    "team2": "away team",
    "status": "status",
    "ground": "who is at home",
    "score": "score: half-time, 90 minutes, extra time and penalties",
    **{f"score{side}{period}": "score" for side in "12" for period in ("", "i", "et", "p")},
    **dict.fromkeys(("round", "stage", "group"), "round and stage"),
    **dict.fromkeys(("goals1", "goals2"), "not used: the scorers"),
}
_PERIODS = {"ht": "i", "ft": "", "et": "et", "p": "p"}  # and their suffixes in older files
_PLACEHOLDER = re.compile(r"[WL]\d+|\d[A-L](/[A-L])*|N\.N\.|.*\b(winner|loser)\b.*", re.IGNORECASE)
_CLUB = re.compile(r"(.+) \(([A-Z]{3})\)")
# A competition that spans time zones is listed on one clock.
_CLOCKS = {
    r"UEFA .*League( qualification)?": "Europe/Paris",
    r"Copa (Libertadores|Sudamericana|do Brasil)|Brazil .*": "America/Sao_Paulo",
    r"MLS": "America/New_York",
    r"Russia Premier League": "Europe/Moscow",
}


class Title(NamedTuple):
    competition: Competition
    season: str | None
    clock: str | None

    @classmethod
    def of(cls, text: str) -> "Title":
        """Read a name such as "Denmark Superligaen 2024/25"."""
        years = re.search(r"\b(18|19|20)\d\d([/-](\d\d)?\d\d)?\b", text)
        name = label(text.replace(years[0], "") if years else text) or ""
        known = identify(name)
        if not known.codes:
            known = known._replace(country=in_title(name))
        clock = next((z for names, z in _CLOCKS.items() if re.fullmatch(names, known.name)), None)
        return cls(known, cells.season(years[0]) if years else None, clock)


def recognises(item: Record) -> bool:
    return "team1" in item and "team2" in item and not isinstance(item.get("score"), str)


def parse(items: list[Any], document: Record, name: str) -> Batch:
    title = Title.of(str(document.get("name") or ""))
    return gather(name, SOURCE, items, lambda item: _match(item, title), _READINGS)


def _match(item: Record, title: Title) -> Record | None:
    home, away = (t["name"] if isinstance(t, dict) else t for t in (item["team1"], item["team2"]))
    score = item.get("score") or {
        period: [item.get(f"score{side}{suffix}") for side in "12"]
        for period, suffix in _PERIODS.items()
    }
    periods = {"ft": score} if isinstance(score, list) else score
    if unknown := set(periods) - {*_PERIODS, "agg"}:
        raise ValueError(f"which is a score for the unknown period {min(unknown)!r:.40}")
    match = {"home": home, "away": away, "date": stamp(item["date"])[0]} | result(
        {period: goals for period, goals in periods.items() if goals and goals != [None, None]},
        str(item.get("status") or ""),
    )
    names = [label(item.get(key)) for key in ("stage", "group", "round")]
    match["round"] = names[1] or names[2]
    heading = ", ".join(filter(None, names))
    clock = parse_clock(item.get("time") or "")
    return placed(match, title, heading, clock, label(item.get("ground")))


def result(score: Record, said: str) -> Record:
    """The outcome, from the scores of the periods "ht", "ft", "et" and "p", and a status."""
    match = decided(score.get("ft"), score.get("et"), score.get("p"))
    if "ht" in score:
        match |= pair("half_time", *score["ht"])
    return match | {"status": status(said.lower(), STATUSES) or match.get("status")}


def placed(
    match: Record, title: Title, heading: str, clock: Clock | None, ground: str | None
) -> Record | None:
    """The match in its competition, stage and time zone; None if its teams are undecided."""
    known = title.competition
    for side in SIDES:
        if _PLACEHOLDER.fullmatch(match[side]):
            return None
        if club := _CLUB.fullmatch(match[side]):
            match[side], match[f"{side}_country"] = club.groups()
    match |= {"competition": known.name or None, "country": known.country, "season": title.season}
    match["stage"] = rounds.stage_in(known, heading)
    if title.season and "/" in title.season and _ran_late(match, int(title.season[:4])):
        match["date"] += 365 + isleap(int(title.season[:4]) + 1)
    if clock and clock[1] is not None:
        match["kickoff"] = to_utc(match["date"], clock, "UTC")
    else:
        # 00:00 stands for a time that is not set.
        match |= {"local_minute": clock and (int(clock[0]) or None), "timezone": title.clock}
    if match["stage"] == "playoff" and known.country == "England":
        match["neutral"] = bool(re.search(r"(?i)\bfinal$", match["round"] or ""))
    elif known.name == "FA Cup" and re.match(r"(?i)semi", match["round"] or ""):
        match["neutral"] = True
    return grounds.hosted(match, known, ground)


def _ran_late(match: Record, first_year: int) -> bool:
    """The matches of summer 2020 are dated a year early: before their own season began."""
    number = re.search(r"\d+", match["round"] or "")
    late = match["stage"] == "playoff" or (
        match["stage"] in (None, "league") and number is not None and int(number[0]) > 25
    )
    day: int = match["date"]
    return late and day < parse_date(f"{first_year}-09-01")[0]
