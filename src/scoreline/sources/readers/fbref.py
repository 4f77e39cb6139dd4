"""FBref's "Scores & Fixtures" table: saved from the site, by soccerdata or by worldfootballR."""

import re

from scoreline.competitions import identify
from scoreline.countries import country
from scoreline.history.schema import SIDES
from scoreline.sources import grounds, rounds
from scoreline.sources.batch import Batch, Options
from scoreline.sources.exports import Export
from scoreline.sources.published import NOT_NEEDED, Fields
from scoreline.sources.records import Record, decided, in_competition, pair
from scoreline.sources.sheets import cells, scores
from scoreline.sources.sheets.dates import parse_clock
from scoreline.sources.sheets.scores import Pair
from scoreline.sources.sheets.statuses import SHOOTOUT
from scoreline.sources.sheets.table import Table

SOURCE = "fbref"
TRUST = 60

_STATUSES = {
    "awarded": r"award|forfeit|walkover",
    "cancelled": r"cancel|annul|void",
    "scheduled": r"postponed|suspended|abandoned",
}
_UNUSED = {
    "Day|game|game_id|Match Report|MatchURL|Attendance|Venue": NOT_NEEDED,
    "season|Season_End_Year": "seasons follow from the dates",
    "Tier": "tiers follow from the competitions",
}


def _score(text: str) -> tuple[Pair, Pair | None]:
    """`(5) 2–2 (4)` is a score and its shoot-out."""
    said = scores.written(text)
    if not said.main or said.marks != ({SHOOTOUT} if said.kicks else set()):
        raise ValueError("which is not a score such as 2–1 or (5) 2–2 (4)")
    return said.main, said.kicks


def _is_women(text: str) -> bool:
    if text.upper() not in ("M", "F", "FALSE"):  # R reads a column of F as FALSE
        raise ValueError("which is neither M nor F")
    return text.upper() != "M"


_FIELDS: Fields = {
    "date": ("Date", str),
    "time": ("Time", parse_clock),  # the ground's; one in brackets is the reader's
    "home": ("Home|home_team", cells.name),
    "away": ("Away|away_team", cells.name),
    "score": ("Score", _score),
    "home_goals": ("HomeGoals", cells.count),
    "away_goals": ("AwayGoals", cells.count),
    "home_xg": ("home_xg|xG", cells.expected_goals),
    "away_xg": ("away_xg|xG.1", cells.expected_goals),
    "competition": ("league|Competition_Name", cells.name),
    "country": ("Country", cells.name),
    "gender": ("Gender", _is_women),
    "week": ("Wk|week", cells.round_name),
    "round": ("Round", cells.round_name),
    "referee": ("Referee", cells.name),
    "notes": ("Notes", str),
}


def recognises(table: Table) -> bool:
    site = table.has("Score") and (table.has("Match Report") or table.has("xG.1", "Wk"))
    r = table.has("HomeGoals", "AwayGoals", "Season_End_Year|MatchURL")
    return table.has("Date", "Home|home_team", "Away|away_team") and (site or r)


def parse(table: Table, options: Options) -> Batch:
    export = Export.read(table, _FIELDS, options)
    rows, headers = export.rows, export.headers
    # Two columns are headed xG: the home side's is the one on its side of the score.
    away_first = export.columns.index(headers["home"]) > export.columns.index(headers["away"])
    if away_first and headers.get("away_xg") == "xG.1":
        for row in rows:
            row["home_xg"], row["away_xg"] = row["away_xg"], row["home_xg"]
    _drop_unplayed_zeros(rows)
    _take_flags(rows)
    latest: dict[tuple[str, str], Record] = {}
    matches = []
    for row in sorted(rows, key=lambda row: row["date"]):
        known = identify(
            row.get("competition") or "", row.get("country"), women=bool(row.get("gender"))
        )
        match = in_competition(row, known) | _outcome(row, latest.get((row["away"], row["home"])))
        latest[row["home"], row["away"]] = row
        week = row.get("week") and f"Matchday {row['week']}"
        match["stage"] = rounds.stage_in(known, ", ".join(filter(None, (row.get("round"), week))))
        match["round"] = row.get("week") or row.get("round")
        match["local_minute"] = int(row["time"][0]) if row.get("time") else None
        match["timezone"] = options.timezone
        if row.get("gender"):
            match["home_kind"] = match["away_kind"] = "women"
        matches.append(grounds.hosted(match, known))
    return export.to_batch(SOURCE, sorted(matches, key=lambda m: m["row"]), _UNUSED, options)


def _drop_unplayed_zeros(rows: list[Record]) -> None:
    """Older versions of worldfootballR write 0-0 for a match that is still to come."""
    played = [
        row["date"]
        for row in rows
        if row.get("home_goals")
        or row.get("away_goals")
        or row.get("home_xg")
        or row.get("referee")
    ]
    last = max(played, default=0)
    for row in rows:
        if row.get("home_goals") == 0 and row["date"] > last:
            row["home_goals"] = row["away_goals"] = None


def _take_flags(rows: list[Record]) -> None:
    """Between countries, a flag's code stands on the score's side of a name: "Arsenal eng"."""
    names = [
        (
            re.fullmatch(r"(?P<name>.+) (?P<flag>[a-z]{2,3})", row["home"]),
            re.fullmatch(r"(?P<flag>[a-z]{2,3}) (?P<name>.+)", row["away"]),
        )
        for row in rows
    ]
    if 2 * sum(map(all, names)) <= len(rows):
        return
    for row, sides in zip(rows, names, strict=True):
        for side, found in zip(SIDES, sides, strict=True):
            if found:
                row[side] = found["name"]
                flag = {"sct": "SCO", "wls": "WAL"}.get(found["flag"], found["flag"].upper())
                row[f"{side}_country"] = country(flag)


def _outcome(row: Record, first_leg: Record | None) -> Record:
    """The score counts extra time, which only the notes mention."""
    notes = (row.get("notes") or "").lower()
    said = next((name for name, words in _STATUSES.items() if re.search(words, notes)), None)
    final, kicks = _final(row)
    if final is None or said or not (kicks or re.search("extra time|penalt", notes)):
        goals = final or (row.get("home_goals"), row.get("away_goals"))
        return pair("goals", *goals) | {"status": said}
    deficit = 0
    if "leg 2" in notes:
        before = _final(first_leg)[0] if first_leg else None
        if before is None and "extra time" in notes:
            return {"home_goals": None, "away_goals": None, "status": "missing"}
        deficit = before[0] - before[1] if before else 0
    extra = final if "extra time" in notes else None
    match = decided(None if extra else final, extra, kicks, deficit=deficit)
    named = (side for side in SIDES if f"{row[side].lower()} won" in notes)
    winner = match.get("winner") if kicks else next(named, match.get("winner"))
    return {"home_goals": None, "away_goals": None} | match | {"winner": winner}


def _final(row: Record) -> tuple[Pair | None, Pair | None]:
    goals = row.get("home_goals"), row.get("away_goals")
    if row.get("score"):
        return row["score"][0], row["score"][1]
    return (None if goals[0] is None or goals[1] is None else (goals[0], goals[1])), None
