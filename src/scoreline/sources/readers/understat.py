"""Understat's saved JSON: results with xG. Its `forecast` comes from the match's own shots."""

from typing import Any

from scoreline.sources.batch import Batch
from scoreline.sources.records import Record, gather, pair, when
from scoreline.sources.sheets import cells

SOURCE = "understat"
TRUST = 80  # its dates are the least reliable
FORM = "json"
LEAK = "it is worked out from the match's own shots"
_READINGS = {
    "datetime": "date and kick-off",
    "h": "home team",
    "a": "away team",
    "isResult": "status",
    "goals": "score",
    "xG": "xG",
    "forecast": f"not used: {LEAK}",
    "result": "not used: it follows from the score",
}


def recognises(item: Record) -> bool:
    return isinstance(item.get("h"), dict) and "xG" in item


def parse(items: list[Any], document: Record, name: str) -> Batch:
    return gather(name, SOURCE, items, _match, _READINGS)


def _match(item: Record) -> Record:
    match = {"home": item["h"]["title"], "away": item["a"]["title"]}
    # Its leagues are all in Europe, where midnight stands for a time that is not set.
    match |= when(item["datetime"], timed="00:00:00" not in item["datetime"])
    if item.get("isResult", True) and item["goals"]["h"] is not None:
        match |= pair("goals", item["goals"]["h"], item["goals"]["a"])
        if item["xG"]["h"] is not None:
            match["home_xg"] = cells.expected_goals(str(item["xG"]["h"]))
            match["away_xg"] = cells.expected_goals(str(item["xG"]["a"]))
    return match
