"""A tournament's rules, from a shipped file or a user's."""

import re
from datetime import timedelta
from functools import cache
from pathlib import Path
from string import ascii_uppercase

from scoreline import competitions
from scoreline.errors import SettingError
from scoreline.rules.brackets import read_placings, read_rounds, read_slots
from scoreline.rules.dated import by_season, check_version, year_of
from scoreline.rules.league import MAX_TEAMS
from scoreline.rules.parts import Decision, Scoring, read_places
from scoreline.rules.section import Section, read_shipped, shipped_files
from scoreline.rules.tournament import Tournament
from scoreline.teams import fold

_LEAGUE = "League"  # the name of a lone group that the data supplies
_FOLDER = Path(__file__).with_name("tournaments")
_EDITION = re.compile(r".*-\d{4}")
_ABOUT = ("version", "format", "name", "competition", "since", "seasons")
_FORMAT = (
    *("start", "end", "days", "hosts", "neutral", "teams", "groups", "meetings", "matches"),
    *("zones", "bracket", "rounds", "placings", "decisions", "draws", "unknown", *Scoring.KEYS),
)


@cache
def shipped_editions() -> list[Tournament]:
    """The shipped files that give an edition's dates and teams, oldest first."""
    paths = (path for path in shipped_files(_FOLDER).values() if _EDITION.fullmatch(path.stem))
    return sorted(map(load_tournament, paths), key=lambda edition: str(edition.start))


@cache
def format_of(competition: str) -> Tournament | None:
    """The shipped format of a competition, which takes its teams from the data."""
    known = competitions.lookup(competition)
    if known is None or not known.is_cup:
        return None
    for path in shipped_files(_FOLDER).values():
        if path.stem[-1].isalpha() and read_shipped(path).text("competition", "") == known.name:
            return load_tournament(path)
    return None


def tournament_path(name: str | Path) -> Path:
    """A user's file, or the shipped one of that name or competition."""
    if Path(name).is_file() or Path(name).suffix.lower() == ".toml":
        return Path(name)
    if path := shipped_files(_FOLDER).get(fold(str(name))):
        return path
    if found := format_of(str(name)):
        return Path(found.file.source)
    names = ", ".join(sorted(path.stem for path in shipped_files(_FOLDER).values()))
    raise SettingError(f"There is no tournament {str(name)!r}. Name a TOML file, or: {names}.")


def load_tournament(name: str | Path) -> Tournament:
    """A shipped format's name may end with a season, as in champions-league-2024/25."""
    dated = re.fullmatch(r"(.+?)[ _-](\d{4}(?:[/-]\d{2,4})?)", str(name))
    if dated and not Path(name).is_file() and fold(str(name)) not in shipped_files(_FOLDER):
        return for_season(_read(tournament_path(dated[1])), dated[2])
    return for_season(_read(tournament_path(name)), None)


def for_season(whole: Section, season: str | None) -> Tournament:
    values = dict(whole.values)
    for section, applies in by_season(whole, season, *_FORMAT):
        values |= section.values if applies else {}
    file = Section(values, whole.source)
    groups, sizes = _groups(file)
    slots = read_slots(file, sizes)
    neutral = file.flag("neutral", "bracket" in values)
    rounds, fields = read_rounds(file, slots, neutral)
    competition = file.text("competition", None)
    start = file.date("start", None) if competition else file.date("start")
    days, zones = file.integer("days", 1, 730, 45), file.table("zones")
    unknown = file.text("unknown", "")
    if year_of(season) < year_of(since := file.text("since", "0000")):
        unknown = f"its rules begin in {since}"
    tournament = Tournament(
        name=file.text("name", Path(file.source).stem),
        competition=competition,
        season=season,
        start=start,
        end=file.date("end", start and start + timedelta(days=days)),
        days=days,
        hosts=file.texts("hosts"),
        neutral=neutral,
        sizes=sizes,
        groups=groups,
        meetings=file.integer("meetings", 1, 4, 1),
        matches=file.integer("matches", 0, MAX_TEAMS, 0) or None,
        scoring=Scoring().updated(file),
        zones={name: read_places(zones, name) for name in zones.values} or {"win_group": (1, 1)},
        slots=slots,
        rounds=rounds,
        fields=fields,
        placings=read_placings(file, slots),
        decisions=tuple(map(Decision.read, file.tables("decisions"))),
        draws=tuple(map(Decision.read, file.tables("draws"))),
        unknown=unknown,
        file=whole,
        shipped=Path(whole.source).parent == _FOLDER,
    )
    _check(tournament, file)
    return tournament


def _read(path: Path, depth: int = 0) -> Section:
    """A file, with whatever it does not say taken from its `format`."""
    file = Section.read(path)
    check_version(file)
    file.allow(*_ABOUT, *_FORMAT)
    if (base := file.text("format", None)) is None:
        return file
    if depth > 3:
        file.refuse("its format leads back to itself.")
    beside = path.parent / base
    inherited = _read(beside if beside.is_file() else tournament_path(base), depth + 1)
    # A key of this file also overrides its format's entries for single seasons.
    seasons = [
        {key: value for key, value in section.values.items() if key not in file.values}
        for section in inherited.tables("seasons")
    ]
    seasons += [section.values for section in file.tables("seasons")]
    return Section(inherited.values | file.values | {"seasons": seasons}, file.source)


def _groups(file: Section) -> tuple[dict[str, tuple[str, ...]], dict[str, int]]:
    """Each group's teams, where the file names them, and its size."""
    if type(file.values.get("groups")) is not int:
        table = file.table("groups")
        groups = {group: table.texts(group) for group in table.values}
        return groups, {name: len(teams) for name, teams in groups.items()}
    count, teams = file.integer("groups", 1, 26), file.integer("teams", 2, MAX_TEAMS)
    if teams % count:
        file.refuse(f"{teams} teams do not make {count} equal groups. List each group's teams.")
    return {}, dict.fromkeys([_LEAGUE] if count == 1 else ascii_uppercase[:count], teams // count)


def _check(tournament: Tournament, file: Section) -> None:
    sizes = tournament.sizes.values()
    if (teams := sum(sizes) + len(tournament.entrants)) > MAX_TEAMS:
        file.refuse(f"it has {teams} teams. The limit is {MAX_TEAMS}.")
    if tournament.start and tournament.end and tournament.end < tournament.start:
        file.refuse("its end is before its start.")
    if any(size < 2 for size in sizes):
        file.refuse("every group needs two teams or more.")
    for name, (first, last) in tournament.zones.items():
        if not 1 <= first <= last <= min(sizes, default=1):
            file.refuse(f"zone {name} must be places of a group, counted from the top.")
    names = [*tournament.zones, *tournament.round_names, "knockouts", "title"]
    if len(set(names)) < len(names):
        file.refuse("each round and zone needs a name of its own.")
    for draw in tournament.draws:
        if len(tournament.slots) % len(draw.order):
            file.refuse("a draw's order names one team from each equal part of the bracket.")
