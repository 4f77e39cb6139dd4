"""What is left of a season: the fixtures that are listed, and those that its format implies."""

from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from scoreline.arrays import Ints
from scoreline.errors import DataError
from scoreline.history import History, as_fixtures
from scoreline.history.schema import MATCHES
from scoreline.rules.inferred import last_season, unknown_format, usual_meetings
from scoreline.rules.matches import home_matches
from scoreline.rules.season import Season
from scoreline.teams import suggest

_SEASON_DAYS = 280
_KEPT = ("country", "competition", "tier", "season", "stage")


class Remaining(NamedTuple):
    frames: list[pl.DataFrame]  # the listed fixtures, then the derived ones
    pairs: Ints  # (2, n): the frames' teams, end to end
    certain: int  # how many are sure to be played; the rest depend on the sections of a split
    regular: Ints  # which of them come before any split
    notes: list[str]


def remaining(season: Season, history: History) -> Remaining:
    waiting = ~season.played & (season.matches["status"] != "cancelled").to_numpy()
    if season.ended:
        return Remaining([], as_pairs([]), 0, np.zeros(0, np.int64), [])
    if season.rules.unknown:
        raise unknown_format(season, season.rules.unknown)
    if season.rules.matches:
        check_listed(season.name, season.teams, season.sides, season.rules.matches)
    count, split, notes = len(season.teams), season.rules.split, _check_members(season, history)
    hosted = home_matches(season.sides, count)
    meetings = season.rules.meetings
    if meetings is None:
        meetings = usual_meetings(season, history)
        notes.append(f"Assumed: {count} teams, and each pair meets {_times(meetings)}.")
    regular = home_matches(season.sides[:, ~season.late], count)
    derived = unplayed(regular, np.full((count, count), meetings)) if meetings else []
    if meetings and (regular + regular.T).max() > meetings:
        i, j = np.unravel_index((regular + regular.T).argmax(), regular.shape)
        raise DataError(
            f"{season.teams[i]} and {season.teams[j]} meet more than {_times(meetings)} in "
            f"{season.name}. Remove the extra match, or give `meetings` in a rules file."
        )
    possible, early = [], np.append(~season.late[waiting], np.ones(len(derived), dtype=bool))
    if split and meetings:
        if sum(split.sizes) != count:
            raise DataError(f"{season.name} has {count} teams, but splits as {list(split.sizes)}.")
        sections, further = season.sections, np.full((count, count), max(split.meetings))
        if sections is not None:
            further = np.array(split.meetings)[sections] * (sections == sections[:, None])
        so_far = hosted + home_matches(as_pairs(derived), count)
        possible = unplayed(so_far, meetings + further)
        if sections is not None:
            derived, possible = derived + possible, []
    listed = as_fixtures(season.matches.filter(waiting))
    if lost := int((season.matches["status"] == "missing").sum()):
        notes.append(f"Past matches with no score, which are simulated: {lost}.")
    if derived:
        verbs = "fixture is not listed, and was", "fixtures are not listed, and were"
        notes.append(
            f"{len(derived)} {verbs[len(derived) > 1]} derived from the format: "
            f"{count} teams, each pair {_times(meetings)}."
        )
    if possible and split and split.halves:
        notes.append("Final points are after the halving at the split.")
    if possible:
        notes.append("After the split, the side that has hosted its opponent less is at home.")
    implied = _dated(season, derived, possible, listed) if derived or possible else listed[:0]
    pairs = np.hstack([season.sides[:, waiting], as_pairs(derived + possible)])
    certain = listed.height + len(derived)
    return Remaining([listed, implied], pairs, certain, np.flatnonzero(early), notes)


def check_listed(name: str, teams: list[str], sides: Ints, matches: int) -> None:
    """Where a draw or the organiser picks the opponents, every fixture must be in the data."""
    listed = np.bincount(sides.ravel(), minlength=len(teams))
    if listed.min() < matches:
        raise DataError(
            f"Each team plays {matches} matches in {name}, but the data lists {listed.min()} for "
            f"{teams[listed.argmin()]}. Not every pair meets equally often, so the rest cannot be "
            "derived. Add a file with the remaining fixtures."
        )


def unplayed(hosted: Ints, meetings: Ints) -> list[tuple[int, int]]:
    """The matches that bring each pair to its meetings. Whoever has hosted less is at home."""
    counts, pairs = hosted.tolist(), []
    short = np.triu(meetings - hosted - hosted.T, 1)
    for i, j in np.argwhere(short > 0).tolist():
        for _ in range(short[i, j]):
            home, away = (i, j) if (counts[i][j], (i + j) % 2) < (counts[j][i], 1) else (j, i)
            counts[home][away] += 1
            pairs.append((home, away))
    return pairs


def fixtures_between(
    like: pl.DataFrame, teams: list[str], pairs: Ints, dates: pl.Series | date
) -> pl.DataFrame:
    """Fixtures of the competition and season of `like`, with only teams and dates known."""
    known = like.head(1).select(_KEPT).hstack(_blank_fixture())
    home, away = (pl.Series(teams).gather(side) for side in pairs)
    rows = known[np.zeros(len(home), dtype=np.int64)]
    return rows.with_columns(home=home, away=away, date=dates)


def every_pairing(like: pl.DataFrame, teams: list[str], day: date) -> pl.DataFrame:
    """Each team at home to each other; then the same on neutral ground."""
    neutral, *pairs = np.nonzero(np.tile(~np.eye(len(teams), dtype=bool), (2, 1, 1)))
    return fixtures_between(like, teams, np.array(pairs), day).with_columns(neutral=neutral > 0)


@cache
def _blank_fixture() -> pl.DataFrame:
    scheduled = pl.lit("scheduled", MATCHES["status"])
    return MATCHES.to_frame().drop(_KEPT).clear(1).with_columns(status=scheduled, neutral=False)


def as_pairs(pairs: list[tuple[int, int]]) -> Ints:
    return np.array(pairs, dtype=np.int64).reshape(-1, 2).T


def _dated(
    season: Season,
    derived: list[tuple[int, int]],
    late: list[tuple[int, int]],
    listed: pl.DataFrame,
) -> pl.DataFrame:
    """Give derived fixtures dates at the league's usual pace, for the drift in strengths only."""
    count, dates = len(season.teams), season.matches["date"]
    start: date = max([dates[0], *dates.filter(season.played).tail(1), *listed["date"].head(1)])
    if season.moment:
        start = max(start, season.moment.date())
    busy: list[set[int]] = [set() for _ in range(count)]
    rounds = np.zeros(len(derived) + len(late), dtype=np.int64)
    for k in np.random.default_rng(0).permutation(len(derived)).tolist():
        home, away = (busy[team] for team in derived[k])
        rounds[k] = free = next(
            r for r in range(1, len(derived) + 2) if r not in home and r not in away
        )
        home.add(free)
        away.add(free)
    rounds[len(derived) :] = rounds.max(initial=0) + 3
    whole = 2 * (season.matches.height + len(derived)) / count
    pace = min(_SEASON_DAYS / whole, 14)
    days = pl.Series([start + timedelta(round(r * pace)) for r in rounds.tolist()], dtype=pl.Date)
    return fixtures_between(season.matches, season.teams, as_pairs(derived + late), days)


def _times(meetings: int) -> str:
    return {1: "once", 2: "twice"}.get(meetings, f"{meetings} times")


def _check_members(season: Season, history: History) -> list[str]:
    """Refuse a list of teams that is short of some, or that spells one in two ways."""
    count, expected = len(season.teams), season.rules.teams
    if count == expected or season.rules.meetings == 0:
        return []
    matches = np.bincount(season.sides.ravel(), minlength=count)
    if matches.max() >= 5 and matches.min() * 5 <= matches.max() * 2:
        odd, few = season.teams[matches.argmin()], matches.min()
        close = suggest(odd, [team for team in season.teams if team != odd], limit=1, least=80)
        raise DataError(
            f"{odd} has {few} match{'es' * int(few != 1)} in {season.name}, where others have "
            f"{matches.max()}. {f'Is it {close[0]}? ' if close else ''}"
            "Correct the name if it is misspelt; if it is right, "
            f"put teams = {count} in a rules file."
        )
    if matches.max() < 3 and count < (expected or len(last_season(season, history))):
        raise DataError(
            f"The matches of {season.name} name only {count} teams so far. Add a fixtures file, "
            "or list all the `members` in a rules file."
        )
    if expected and count > expected and matches.max() < 5:
        raise DataError(
            f"{season.name} has {count} teams, not {expected}. Correct any misspelt name, or put "
            f"teams = {count} in a rules file."
        )
    return [f"The rules expect {expected} teams, but the data has {count}."] if expected else []
