"""Replies of OpenLigaDB's `getmatchdata`."""

import re
from collections.abc import Sequence
from typing import Any

from scoreline.competitions import identify, lookup
from scoreline.history.moments import LAST_ADDED_MINUTE
from scoreline.sources import grounds, rounds
from scoreline.sources.batch import Batch
from scoreline.sources.records import Record, decided, gather, in_competition, label, pair, when
from scoreline.sources.sheets.scores import Pair

SOURCE = "openligadb"
TRUST = 45
FORM = "json"
# Each league's keeper names its results, and only the first two type numbers are fixed.
_PERIODS = {
    "half": r"halbzeit|pause",
    "kicks": r"elfmeter",
    "extra": r"verl(ä|ae)ngerung|nachspielzeit|120",
    "ninety": r"\b90\b|regul(ä|ae)r",
    "final": r"end(ergebnis|stand)",
}
_NUMBERED = {1: "half", 2: "final"}
_TITLES = {"WM": "FIFA World Cup", "EM": "UEFA Euro"}
_FIELDS = {
    "matchDateTimeUTC": "date and kick-off",
    "leagueName": "competition",
    "group": "round and stage",
    "team1": "home team",
    "team2": "away team",
    "matchIsFinished": "status",
    "matchResults": "score: half-time, 90 minutes, extra time and penalties",
    "goals": "the score after 90 minutes of a tie that lasted longer",
}
# The older service begins each field with a capital.
_READINGS = _FIELDS | {name[0].upper() + name[1:]: read for name, read in _FIELDS.items()}


def recognises(item: Record) -> bool:
    return "matchIsFinished" in item or "MatchIsFinished" in item


def parse(items: list[Any], document: Record, name: str) -> Batch:
    return gather(name, SOURCE, items, _match, _READINGS)


def _lower(item: Record | None) -> Record:
    return {key[:1].lower() + key[1:]: value for key, value in (item or {}).items()}


def _match(item: Record) -> Record | None:
    item = _lower(item)
    home, away = (_lower(item[team]).get("teamName") for team in ("team1", "team2"))
    if any(
        re.search(r"(?i)^$|^(sieger|verlierer|noch offen|n\.n\.)", t or "") for t in (home, away)
    ):
        return None
    title = label(re.sub(r"\b(19|20)\d\d(/\d+)?\b", "", item.get("leagueName") or "")) or ""
    known = lookup(_TITLES.get(title, title)) or identify(title)
    heading = label(_lower(item.get("group")).get("groupName"))
    match = {
        "home": home,
        "away": away,
        "round": heading,
        "stage": rounds.stage_in(known, heading or ""),
        **when(item["matchDateTimeUTC"]),
    }
    if not isinstance(item["matchIsFinished"], bool):
        raise ValueError("which is neither true nor false, for matchIsFinished")
    # The results of a match in play are its running score.
    if item["matchIsFinished"]:
        match |= _score(item, tie=match["stage"] not in ("league", "group"))
    return grounds.hosted(in_competition(match, known), known)


def _score(item: Record, *, tie: bool) -> Record:
    score = {
        _period(result): (result["pointsTeam1"], result["pointsTeam2"])
        for result in map(_lower, item["matchResults"] or ())
    }
    half_time = pair("half_time", *score["half"]) if "half" in score else {}
    final = score.get("ninety") or score.get("final")
    if not tie or final is None:
        return half_time | (decided(final) or {"status": "missing"})
    goals = [
        (goal["matchMinute"], (goal["scoreTeam1"], goal["scoreTeam2"]))
        for goal in map(_lower, item.get("goals") or ())
        if goal.get("matchMinute") and "schie" not in (goal.get("comment") or "")
    ]
    # Keepers cannot delete a result that they entered by mistake: it stays as 0-0.
    extra, kicks = score.get("extra"), score.get("kicks")
    kicks = kicks if kicks and kicks[0] != kicks[1] else None
    if extra == (0, 0) and not kicks:
        extra = None
    if extra is None and any(minute > LAST_ADDED_MINUTE + 5 for minute, _ in goals):
        extra = max((goal for _, goal in goals), key=sum)
    if "ninety" not in score and final in (kicks, extra):
        # The final result may be that after extra time or penalties.
        ninety = _after_ninety(goals) if goals or not extra else None
        return half_time | decided(ninety, extra, kicks)
    return half_time | decided(final, extra, kicks)


def _period(result: Record) -> str:
    name = (result.get("resultName") or "").lower()
    named = next((period for period, words in _PERIODS.items() if re.search(words, name)), None)
    if period := named or _NUMBERED.get(result.get("resultTypeID") or 0):
        return period
    raise ValueError(f"which is a result of the unknown kind {result.get('resultName')!r:.40}")


def _after_ninety(goals: Sequence[tuple[int, Pair]]) -> Pair:
    """Added time is counted on from 90, so an equaliser just after it is not in extra time."""
    score = max([(0, 0), *(goal for minute, goal in goals if minute <= 90)], key=sum)
    added = sorted((goal for minute, goal in goals if 90 < minute <= LAST_ADDED_MINUTE), key=sum)
    return next((goal for goal in (score, *added) if goal[0] == goal[1]), score)
