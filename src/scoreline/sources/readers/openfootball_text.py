"""openfootball's text format, Football.TXT: a title, then rounds, dates and one line a match."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

from scoreline.errors import DataError
from scoreline.history.moments import to_day
from scoreline.history.schema import SIDES
from scoreline.sources import rounds
from scoreline.sources.batch import Batch, NoMatchesError
from scoreline.sources.limits import check_rows
from scoreline.sources.readers.openfootball import Title, placed, result
from scoreline.sources.records import Record, to_batch
from scoreline.sources.sheets import cells
from scoreline.sources.sheets.dates import Clock, parse_clock

SOURCE = "openfootball"
TRUST = 50
FORM = "text"

_LONGEST_LINE = 500
_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_DATE = re.compile(
    rf"\[?(?:(?P<weekday>{'|'.join(_DAYS)})[a-z]*,? +)?"
    rf"(?:(?P<month>{_MONTH})[ /](?P<day>\d\d?)|(?P<day2>\d\d?)[ /](?P<month2>{_MONTH})"
    r"|(?P<day3>\d\d?)\.(?P<month3>\d\d?)\.)(?:,? ?(?P<year>(?:18|19|20)\d\d))?\]?(?: +|$)",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\(\d+\) +")
_TIME = re.compile(r"(\d\d?)[.:h](\d\d)(?: *\(?(UTC[+-]\d\d?(?::\d\d)?)\)?)?(?: +|$)")
_GOALS = r"\d\d?-\d\d?"
_SCORE = (
    rf"(?=\d\d?-\d)(?:(?P<p>{_GOALS}) *pen\.? *)?"
    rf"(?:(?P<et>{_GOALS}) *a\.?e\.?t\.?(?:/[gs]\.?g\.?)? *)?"
    rf"(?P<ft>{_GOALS})? *(?:\( *(?P<first>{_GOALS}) *(?:, *(?P<second>{_GOALS})? *)?\))?"
    rf"(?:,? *(?P<kicks>{_GOALS}) *pen\.?)?"
)
_STATUS = re.compile(r" +\[([^\]]*)\]$")
_LAYOUTS = (
    re.compile(rf"(?P<home>\S.*?) +(?:v|vs\.?|-) +(?P<away>\S.*?)(?: +{_SCORE})?"),
    re.compile(rf"(?P<home>\S.*?) +{_SCORE} +(?P<away>\S.*)"),
)
_NO_NAME = re.compile(r"\d ?[-–:] ?\d|[\[\]|;,:]|  |\b(pen\.|a\.?e\.?t\b)| v |^\W*$")
_SCORERS = re.compile(r"[(\[].*(\d'|;)|[(\[][^)\]]*$")
_DETAILS = (
    "penalties",
    "referee",
    "ref",
    "att",
    "attendance",
    "sent off",
    "yellow cards",
    "red cards",
)
_ROUND = re.compile(r"(?i)(\d+\.? *)?(round|runde|matchday|week|spieltag|jornada|giornata)\b.*")
_READINGS = {
    "title": "competition and season",
    "rounds": "round and stage",
    "dates": "date and kick-off",
    "matches": "teams, their countries, status, and the score of each period",
}


def recognises(text: str) -> bool:
    """Its first line that is no comment is a title, such as "= English FA Cup 2024/25"."""
    return bool(re.match(r"\s*(?:#[^\n]*\n\s*)*=+ *[^\W_]", text[:4096]))


def parse(text: str, name: str) -> Batch:
    check_rows(name, text.count("\n"))
    schedule = _Schedule()
    for number, line in enumerate(text.splitlines(), 1):
        try:
            schedule.read(line, number)
        except ValueError as error:
            if not re.search(rf" (v|{_GOALS}) ", text.expandtabs()):
                raise NoMatchesError(f"{name} has no matches.") from None
            raise DataError(
                f"{name}, line {number} is {line.strip()[:80]!r}, {error}. "
                "Correct it, or put # before it."
            ) from None
    return to_batch(name, SOURCE, schedule.matches, schedule.set_aside, tuple(_READINGS), _READINGS)


@dataclass
class _Schedule:
    """The matches so far, and what the lines above say of the next."""

    matches: list[Record] = field(default_factory=list)
    set_aside: Counter[str] = field(default_factory=Counter)
    title: Title = field(default_factory=lambda: Title.of(""))
    groups: dict[str, str] = field(default_factory=dict)  # by team
    stage: str = ""
    round: str = ""
    day: date | None = None
    dated: bool = False  # whether this round has had a date
    clock: Clock | None = None
    open_brackets: int = 0  # of a list of scorers that runs over several lines
    details: int | None = None  # the indent of a line-up, which the lines below it may continue

    def read(self, line: str, number: int) -> None:
        line = line.partition("#")[0].expandtabs().replace("\xa0", " ").rstrip()
        indent, line = len(line) - len(line.lstrip()), line.lstrip()
        if self.details is not None and indent > self.details and not re.search(_GOALS, line):
            return
        self.details = None
        if len(line) > _LONGEST_LINE:
            raise ValueError(f"which is longer than {_LONGEST_LINE} characters")
        if not line:
            self.open_brackets = 0
        elif self.open_brackets or _SCORERS.match(line):
            if re.search(rf" (v|{_GOALS}) ", line) and self.open_brackets:
                raise ValueError("which follows a bracket that is not closed")
            self.open_brackets += sum(map(line.count, "([")) - sum(map(line.count, ")]"))
        elif ":" in line and self._is_detail(line.partition(":")[0]):
            self.details = indent
        elif line.startswith("=="):
            self.stage, self.round = line.strip("= "), ""
        elif line.startswith("="):
            self.title, self.day = Title.of(line.strip("= ")), None
            self.stage, self.round, self.groups = "", "", {}
        elif "|" in line:  # a group's teams, or a round's dates
            heading, _, members = line.lstrip("»▪ ").partition("|")
            self.groups |= dict.fromkeys(re.split(r",| {2,}", members.strip()), heading.strip())
        elif line[0] in "»▪":
            self._begin(line.lstrip("»▪ "))
        else:
            self._fixture(line, number)

    def _is_detail(self, word: str) -> bool:
        teams = [match[side] for match in self.matches[-1:] for side in SIDES]
        return word in teams or word.lower() in _DETAILS

    def _begin(self, heading: str) -> None:
        self.round, self.dated, self.clock = cells.name(heading), False, None

    def _fixture(self, line: str, number: int) -> None:
        """A line may hold a date, a time and a match, or only some of them."""
        rest = line[found.end() :] if (found := _NUMBER.match(line)) else line
        if found := _DATE.match(rest):
            self.day, self.dated, self.clock = self._date(found), True, None
            rest = rest[found.end() :]
        if found := _TIME.match(rest):
            self.clock = parse_clock(f"{found[1]}:{found[2]} {found[3] or ''}")
            rest = rest[found.end() :]
        if not rest:
            return
        if said := _STATUS.search(rest):
            rest = rest[: said.start()]
        rest, _, ground = rest.partition(" @ ")
        for layout in _LAYOUTS:
            found = layout.fullmatch(rest.strip())
            if found and not (_NO_NAME.search(found["home"]) or _NO_NAME.search(found["away"])):
                self._add(found, said[1] if said else "", ground, number)
                return
        heading = rest == line and not re.search(rf"{_GOALS}|[\[\]]|  | v ", line)
        if not heading or not (_ROUND.fullmatch(line) or rounds.stage(line)):
            raise ValueError("which is not a round, a date or a match")
        self._begin(line.removesuffix(":"))

    def _add(self, found: re.Match[str], said: str, ground: str, number: int) -> None:
        home, away = cells.name(found["home"]), cells.name(found["away"])
        score = _periods(found)
        if not self.dated or self.day is None:
            if score:
                raise ValueError("which has no date above it")
            self.set_aside["fixtures with no date"] += 1
            return
        heading = ", ".join(filter(None, (self.stage, self.round)))
        match = {"row": number, "date": to_day(self.day), "home": home, "away": away}
        match["round"] = self.round.replace("Gruppe ", "Group ") or None
        if home in self.groups and rounds.stage(heading) is None:
            heading = match["round"] = self.groups[home]
        match |= result(score, said.strip())
        if record := placed(match, self.title, heading, self.clock, ground or None):
            self.matches.append(record)
        else:
            self.set_aside["matches whose teams are undecided"] += 1

    def _date(self, found: re.Match[str]) -> date:
        """Most dates have no year: the season and the day of the week settle it."""
        day = int(found["day"] or found["day2"] or found["day3"])
        named = (found["month"] or found["month2"] or "")[:3].lower()
        month = _MONTHS.index(named) + 1 if named else int(found["month3"])
        season = self.title.season or ""
        if found["year"]:
            years = [int(found["year"])]
        elif season or self.day:
            first = int(season[:4]) if season else (self.day or date.min).year
            years = [first, first + 1]
        else:
            raise ValueError("which has no year, and the title names no season")
        dates = []
        for year in years:
            with suppress(ValueError):
                dates.append(date(year, month, day))
        if found["weekday"]:
            dates = [d for d in dates if _DAYS[d.weekday()] == found["weekday"].lower()]
        if not dates:
            raise ValueError(f"which is no day of {' or '.join(map(str, years))}")
        # With no weekday, a date is in the year that brings it nearest to the one above.
        near = self.day or date(years[0], 11 if "/" in season else 7, 1)
        if season and "/" not in season:
            near = date(years[0], 7, 1)
        elif season and not 6 <= month <= 8:
            near = date(years[0], 12, 31)
        return min(dates, key=lambda one: abs(one - near))


def _periods(found: re.Match[str]) -> Record:
    """`1-4 pen. 0-1 a.e.t. (0-1, 0-0)` is the shoot-out, then 120, 90 and 45 minutes."""
    score = {"p": found["p"] or found["kicks"], "et": found["et"], "ft": found["ft"]}
    if found["ft"] and (found["et"] or found["second"]):
        raise ValueError("which has more scores than periods")
    if found["ft"]:
        score["ht"] = found["first"]
    else:
        score |= {"ft": found["first"], "ht": found["second"]}
    return {period: tuple(map(int, goals.split("-"))) for period, goals in score.items() if goals}
