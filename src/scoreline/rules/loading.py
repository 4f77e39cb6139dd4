"""A season's rules: the shipped file of its league, overridden by users' files."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from scoreline import competitions
from scoreline.errors import DataError
from scoreline.rules.dated import by_season, check_version, covers, year_in, year_of
from scoreline.rules.league import MAX_TEAMS, Award, Deduction, Playoff, Rules, Split
from scoreline.rules.parts import Decision, Round, Scoring, read_places
from scoreline.rules.section import Section, read_shipped, shipped_files
from scoreline.rules.tournament_files import for_season, format_of
from scoreline.teams import aliases, fold

RulesFiles: TypeAlias = str | Path | Sequence[str | Path]

_FOLDER = Path(__file__).with_name("leagues")
_FORMAT = (
    *("teams", "members", "meetings", "matches", "zones", "split", "conferences", "final"),
    *("playoffs", "ended", "unknown", *Scoring.KEYS),
)
_AT_SPLIT = ("kept", "halved_down", "halved_up")
_RULINGS = ("deductions", "awards", "decisions")
_FILE = ("version", "competition", "season", "since", "deductions_since", "seasons")


def rules_for(
    competition: str, season: str, files: RulesFiles = (), teams: Collection[str] = ()
) -> Rules:
    """The rules of one season of a league: those shipped, overridden by any files of yours.

    Parameters
    ----------
    competition : str
        The league's name, or a source's code for it.
    season : str
        Such as "2023/24".
    files : path or sequence of paths, optional
        TOML rules files. Later ones override earlier ones.
    teams : collection of str, optional
        The season's teams. They tell a local "Premier League" from the shipped one.

    Returns
    -------
    Rules
        For an unknown league, the usual points and tie-breaks, with `assumed` set.

    Examples
    --------
    >>> import scoreline as sl
    >>> print(sl.rules_for("Premier League", "2015/16").scoring)
    3 points for a win and 1 for a draw; ties by goal difference, goals for
    """
    rules = _shipped(competition, season)
    if teams and rules.teams not in (None, len(teams)) and _only_a_namesake(competition, teams):
        caveat = f"These are not the real {competition}'s clubs, so its rules are not used."
        rules = Rules(competition=competition, season=season, namesake=True, caveats=(caveat,))
    sections = [
        Section.read(Path(f)) for f in ([files] if isinstance(files, str | Path) else files)
    ]
    names = [section.text("competition", competition) for section in sections]
    own = [s for s, name in zip(sections, names, strict=True) if _key(name) == _key(competition)]
    if sections and not own:
        raise DataError(
            f"{sections[0].source} holds the rules of {names[0]}, not of {competition}. "
            "Change its competition, or leave that line out."
        )
    for section in own:
        rules = _overridden(rules, section, shipped=False)
        if rules.conferences and rules.split:
            section.refuse("a league may have conferences or a split, not both.")
    return rules


def _only_a_namesake(competition: str, teams: Collection[str]) -> bool:
    """Whether under a quarter of the teams are known clubs of the real league's country."""
    known = competitions.lookup(competition)
    if known is None or known.country not in ("England", "Scotland"):
        return False
    return 4 * sum(fold(team) in aliases(known.country) for team in teams) < len(teams)


def _key(competition: str) -> str:
    known = competitions.lookup(competition)
    return fold(known.name if known else competition)


@cache
def _shipped(competition: str, season: str) -> Rules:
    rules = Rules(competition=competition, season=season)
    if (path := shipped_files(_FOLDER).get(_key(competition))) is None:
        return _league_phase(rules) or replace(rules, unknown=_unknown_format(rules))
    section = read_shipped(path)
    rules = _overridden(rules, section, shipped=True)
    caveats = []
    if year_of(season) < year_of(since := section.text("since")):
        caveats.append(f"The shipped rules begin in {since}. Assumed: {rules.scoring}.")
        rules = replace(
            rules, teams=None, meetings=None, zones={"title": (1, 1)}, split=None, playoffs=()
        )
    if year_of(season) < year_of(section.text("deductions_since", "9999")):
        caveats.append("The shipped deductions may lack some of this season's.")
    return replace(rules, caveats=tuple(caveats))


def _unknown_format(rules: Rules) -> str:
    file = read_shipped(_FOLDER.with_name("unknown_formats.toml"))
    names = (name for name in file.values if fold(name) == _key(rules.competition))
    return next((s.text("unknown") for s in map(file.table, names) if covers(s, rules.season)), "")


def _league_phase(rules: Rules) -> Rules | None:
    """The table of a cup. Its zones are the rounds to which its places lead."""
    cup = format_of(rules.competition)
    cup = cup and for_season(cup.file, rules.season)
    if not cup or cup.unknown or not cup.matches:
        return None
    places: dict[str, list[int]] = {}
    for slot, entry in zip(cup.slots, cup.entries, strict=True):
        if slot.groups:
            places.setdefault(cup.round_names[entry], []).append(slot.place + 1)
    zones = {name: (min(own), max(own)) for name, own in places.items()}
    return replace(
        rules,
        teams=sum(cup.sizes.values()),
        meetings=0,
        matches=cup.matches,
        scoring=cup.scoring,
        zones=zones | {"eliminated": (sum(map(len, places.values())) + 1, -1)},
        assumed=False,
        caveats=("This is the league phase of a cup. `tournament` also plays its knockout.",),
    )


def _overridden(rules: Rules, file: Section, shipped: bool) -> Rules:
    check_version(file)
    file.allow(*_FILE, *_FORMAT, *_RULINGS)
    year = year_of(rules.season)
    only = year_in(file, "season")
    if only not in (None, year):
        return replace(rules, caveats=(*rules.caveats, f"{file.source} is for another season."))
    rules = _with_format(rules, file)
    for section, applies in by_season(file, rules.season, *_FORMAT):
        changed = _with_format(rules, section)
        # A league that changes its calendar may have both a 2026 and a 2026/27.
        one = str(section.values.get("season", rules.season))
        if applies and not (shipped and "/" in rules.season and "/" not in one):
            rules = changed

    def dated(key: str) -> Iterator[Section]:
        for section in file.tables(key):
            day = section.date("date")
            by_date = day.year - ("/" in rules.season and day.month < 7)
            if (year_in(section, "season") or only or by_date) == year:
                yield section

    return replace(
        rules,
        deductions=(*rules.deductions, *(_deduction(s, shipped) for s in dated("deductions"))),
        awards=(*rules.awards, *(_award(s, shipped) for s in dated("awards"))),
        decisions=(*rules.decisions, *map(Decision.read, dated("decisions"))),
    )


def _with_format(rules: Rules, section: Section) -> Rules:
    given = section.values.keys() & _FORMAT
    changes: dict[str, Any] = {}
    if "members" in given:
        changes["members"] = section.texts("members")
        changes["teams"] = len(changes["members"])
    if "teams" in given:
        changes["teams"] = section.integer("teams", 2, MAX_TEAMS)
    if "meetings" in given:
        listed = section.values["meetings"] == "listed"
        changes["meetings"] = 0 if listed else section.integer("meetings", 1, 12)
    if "matches" in given:
        changes["matches"] = section.integer("matches", 0, MAX_TEAMS) or None
        if changes["matches"]:
            changes["meetings"] = 0
    elif "meetings" in given:
        changes["matches"] = None
    if given & {"meetings", "matches", "unknown"}:
        changes["unknown"] = section.text("unknown", "")
    if "conferences" in given:
        changes["conferences"] = _conferences(section.table("conferences"))
    if "final" in given:
        changes["final"] = Round.read(section.table("final"))
    if "split" in given:
        changes["split"] = _split(section.table("split"))
    if "playoffs" in given:
        changes["playoffs"] = tuple(map(_playoff, section.tables("playoffs")))
    zones, table = dict(rules.zones), section.table("zones")
    for name, value in table.values.items():
        if value == []:
            zones.pop(name, None)
        else:
            zones[name] = read_places(table, name)
    return replace(
        rules,
        scoring=rules.scoring.updated(section),
        zones=zones,
        ended=section.date("ended", rules.ended),
        assumed=rules.assumed and not given & {"points", "tiebreaks"},
        **changes,
    )


def _split(section: Section) -> Split | None:
    section.allow("sizes", "meetings", "points")
    if not (sizes := section.integers("sizes")):
        return None
    if not (2 <= len(sizes) <= 4 and min(sizes) >= 1):
        section.refuse("sizes lists the teams in each of two to four sections, as in [6, 6].")
    given = {"meetings": 1, "points": "kept"} | section.values
    lists = {key: v if type(v) is list else [v] * len(sizes) for key, v in given.items()}
    each = Section(lists, section.source)
    split = Split(sizes, each.integers("meetings"), each.texts("points", _AT_SPLIT))
    if set(map(len, split)) != {len(sizes)}:
        section.refuse("meetings and points are one value, or one for each section.")
    playing = any(times and size > 1 for times, size in zip(split.meetings, sizes, strict=True))
    if not playing or not 0 <= min(split.meetings) <= max(split.meetings) <= 4:
        section.refuse("meetings must be from 0 to 4, and some section must play.")
    return split


def _conferences(section: Section) -> dict[str, tuple[str, ...]]:
    found = {name: section.texts(name) for name in section.values}
    teams = [team for members in found.values() for team in members]
    if len(found) not in (0, 2, 3, 4) or len(set(teams)) < len(teams):
        section.refuse("list the teams of two to four conferences, each team once.")
    return found


def _playoff(section: Section) -> Playoff:
    section.allow("zone", "places", "rounds", "takes", "within")
    first, last = read_places(section, "places")
    if first * last < 0 or last <= first:
        section.refuse("places are the first and last in the play-off, as in [3, 6].")
    needed = (last - first).bit_length()
    rounds = tuple(map(Round.read, section.tables("rounds"))) or (Round(),) * needed
    if len(rounds) != needed:
        section.refuse(f"{last - first + 1} teams need {needed} rounds, not {len(rounds)}.")
    takes = section.text("takes", "winner", ("winner", "loser"))
    if takes == "loser" and needed > 1:
        section.refuse("only a play-off between two teams can take its loser.")
    within = section.integer("within", 0, 999, None)
    return Playoff(section.text("zone"), (first, last), rounds, takes, within)


def _deduction(section: Section, shipped: bool) -> Deduction:
    section.allow("date", "season", "team", "points", "restored", "reason")
    back = "restored" in section.values
    points = section.integer("restored" if back else "points", -200, 200)
    # People write a deduction with a minus sign as often as without.
    points = -abs(points) if back else abs(points)
    return Deduction(section.date("date"), section.text("team"), points, shipped)


def _award(section: Section, shipped: bool) -> Award:
    section.allow("date", "season", "home", "away", "score", "reason")
    if len(score := section.integers("score")) != 2 or not 0 <= min(score) <= max(score) <= 99:
        section.refuse("score is the home and away goals, as in [3, 0].")
    return Award(section.date("date"), section.text("home"), section.text("away"), score, shipped)
