"""The facts of a match that a column may hold, with the words and the cells that show each."""

from collections.abc import Iterator
from typing import NamedTuple

from scoreline.history.schema import SIDES
from scoreline.sources import rounds
from scoreline.sources.sheets.scores import is_score
from scoreline.sources.sheets.shapes import Cells
from scoreline.sources.sheets.words import Words
from scoreline.teams import kinds

STATISTICS = ("xg", "shots", "on_target", "corners", "yellow_cards", "red_cards")
SCORES = ("score", "home_goals", "away_goals")
PAIRED = ("goals", "half_time", "extra_time", "shootout", "awarded", *STATISTICS)
BOTH_SIDES = ("score", "half_time", "extra_time", "shootout")  # each a column of scores
AWAY_FIRST = "_away_first"  # ends the name of such a column that is the other way round
FLAGS = ("finished", "postponed", "cancelled", "abandoned", "awarded")

# Our name, the tags that a header must have, those that it may have, and the shape of its cells.
# `S` is a side, and `a/b` is either tag. An earlier line is preferred. After `!`, the header
# alone decides if no line fits, so that a bad cell is reported by its row.
_COMPETITION = "competition/league/division/tournament"
_GOALS = "goals/score/result"
_RULES = f"""
date | date | time kickoff status local | date !
date | kickoff | time timestamp status local | date
date | time/day | timestamp status local | date
timestamp | timestamp | date time | date
time | time/kickoff | local | clock !
year | year | | year
month | month | | any
day | day | | count
timezone | timezone | | name
S | S | team | name
S | Scode | | name
S | S id | team | name
S | S | team | any !
S | S id | team | number
match | match/team | | pairing
match | name | | pairing
S_goals | S {_GOALS} ninety | team full time | goals !
S_goals | S ninety | team full time | goals
S_goals | S {_GOALS} full | team total | goals !
S_goals | S full | team | goals
S_goals | S goals/score | team number for | goals !
S_goals | S {_GOALS} | team | goals
S_goals | S goals/score total | team | goals
S_goals | S | | goals
score | ninety | goals score result full time | score
score | full | goals score result | score
score | {_GOALS} | status | score
half_time | half | goals score result | period
half_time | partial | goals score result | period
S_half_time | S half | goals score result team | count
extra_time | extra | goals score result | period
S_extra_time | S extra | goals score result team | count
shootout | shootout | goals score result | period
S_shootout | S shootout | goals score result team | count
S_awarded | S awarded | goals score team | count
result | result | full | outcome
winner | winner | team score side | any
status | status | type | status !
status | state/duration/result | status score type | status
score | score/result | full | score !
extra_time_played | extra | | flag
shootout_played | shootout | | flag
finished | finished/result | status type | flag
postponed | postponed | status | flag
cancelled | cancelled | status | flag
abandoned | abandoned | status | flag
awarded | awarded | status | flag
minutes | minutes/duration | finished total status | length
note | note | | any
S_xg | S xg | team full total for | number !
S_on_target | S target | shots team full total | number
S_shots | S shots | team full total | number
S_corners | S corners | team full total | number
S_yellow_cards | S yellow | cards team full total | number
S_red_cards | S red | cards team full total | number
S_country | S country | team | name
competition | competition | | any
competition | league | | any
division | division | league | any
competition | tournament | | any
competition | {_COMPETITION} id | | any
category | category | | kind
country | country | competition league tournament | name
venue_country | venue country | | name
tier | tier | league division | any
season | season | year competition league tournament | years
season | season | year competition league tournament | any
stage | stage | type competition league tournament | any
stage | type | round | stage
round | round | number competition league tournament | any
round | event | | count
leg | leg | number | any
neutral | neutral | venue | flag !
ground | venue/side | | ground
gender | gender | competition league | name
gender | S gender | team | name
referee | referee | | name
"""
_ANYWHERE = frozenset(["match", "name", "short"])
_TIMED = ("date", "time", "timestamp")


class Rule(NamedTuple):
    name: str
    needs: tuple[frozenset[str], ...]
    allows: frozenset[str]
    shape: str
    firm: bool


class Reading(NamedTuple):
    """A column as one of our names. Of two with one name, the lower `rank` is the better."""

    name: str
    rank: tuple[int, ...]


def _rules() -> Iterator[Rule]:
    for line in _RULES.strip().splitlines():
        for side in SIDES if "S" in line else ("",):
            name, needs, may, shape = (part.split() for part in line.replace("S", side).split("|"))
            choices = tuple(frozenset(need.split("/")) for need in needs)
            yield Rule(name[0], choices, _ANYWHERE.union(may, *choices), shape[0], "!" in shape)


RULES = tuple(_rules())
NAMES = tuple(dict.fromkeys(rule.name for rule in RULES))


def tags_of(words: Words) -> frozenset[str] | None:
    """The tags, in which 1 and 2 are sides and 90 is a period. None if another number is left."""
    tags, numbers = set(words.tags), list(words.numbers)
    if "90" in numbers:
        numbers.remove("90")
        tags = (tags - {"statistic"}) | {"ninety"}
    if numbers in (["1"], ["2"]) and not tags.intersection(SIDES):
        tags.add(SIDES[int(numbers.pop()) - 1])
    return None if numbers or words.bookmaker else frozenset(tags)


def reading(ways: tuple[Words, ...], cells: Cells) -> Reading | None:
    """The first reading of a header that its cells fit."""
    firm = None
    for way, words in enumerate(ways):
        if words.unknown or not (tags := tags_of(words)):
            continue
        for place, rule in enumerate(RULES):
            if not tags <= rule.allows or not all(tags & need for need in rule.needs):
                continue
            if words.zone and rule.name not in _TIMED:
                continue
            detail = (
                not words.zone,
                "local" not in tags,
                "short" in tags,
                "name" not in tags,
                way,
                len(tags),
            )
            if _fits(rule, cells):
                return Reading(rule.name, (0, not cells, place, *detail))
            if rule.firm and not way and not (rule.name == "score" and cells.are("goals")):
                firm = firm or Reading(rule.name, (1, 0, place, *detail))
    return firm


def _fits(rule: Rule, cells: Cells) -> bool:
    if rule.shape in ("outcome", "ground", "pairing"):
        return cells.are(rule.shape)
    if rule.shape == "kind":
        return any(kinds.of_title(text) != kinds.MEN for text in cells.counts)
    if rule.shape == "length":
        return bool(cells) and cells.fit("length") and cells.share("count") == 1
    if rule.shape == "stage":
        return any(map(rounds.stage, cells.counts))
    if rule.shape == "period":  # words such as "away goals" may stand among the scores
        return not cells or any(map(is_score, cells.counts))
    if rule.shape == "flag" or (rule.shape == "status" and not rule.firm):
        return cells.are(rule.shape)
    return cells.fit(rule.shape)
