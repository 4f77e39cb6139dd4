"""When each pairing became known. A fixture list can reveal the results that decided it."""

from collections import defaultdict

import numpy as np
import polars as pl

from scoreline.arrays import Bools, Ints
from scoreline.competitions import INTERNATIONAL
from scoreline.groups import distinct, largest
from scoreline.history.moments import DAY
from scoreline.history.schema import MOMENT, STAGE
from scoreline.sources.joining.expressions import CLUBS, IS_TIE, appearances, arrays, stable_order

_SEASON = "_season"
_MOST_VISITS = 4
_NO_MOMENT = np.iinfo(np.int64).min  # which NumPy and Polars read as null
_START_OF_DAY = pl.col("date").cast(MOMENT)


def add_listed_at(matches: pl.DataFrame) -> pl.DataFrame:
    """Matches in order of date, with `listed_at`, and with unmarked play-offs marked."""
    matches = _mark_extra_meetings(matches.with_columns(pl.col("stage").fill_null("league")))
    listed = [_after_last_season(matches)]
    regular = pl.col("stage").is_in(["league", "group"]) & ~pl.col("_extra")
    if matches["_extra"].any() or (matches["stage"] != "league").any():
        first_late = pl.col("date").filter(~regular).min()
        decided = pl.col("known_at").filter(regular & (pl.col("date") < first_late)).max()
        late = pl.col("_extra") | pl.col("stage").is_in(["playoff", "knockout"])
        listed += [pl.when(late).then(decided.over(_SEASON)), _after_last_round(matches)]
    latest = pl.max_horizontal(listed)
    start = pl.min_horizontal(_START_OF_DAY, "kickoff")
    return matches.with_columns(listed_at=pl.when(latest > start).then(start).otherwise(latest))


def _mark_extra_meetings(matches: pl.DataFrame) -> pl.DataFrame:
    """After a split, or in a play-off, two teams meet more often than every pair does."""
    season, home, away = arrays(matches, _SEASON, *CLUBS)
    league = np.flatnonzero((matches["stage"] == "league").to_numpy())
    league = league[stable_order(season[league])]
    pair = (np.minimum(home, away).astype(np.int64) << 32) + np.maximum(home, away)
    extra, playoff = np.zeros((2, matches.height), dtype=bool)
    for at in np.split(league, np.flatnonzero(np.diff(season[league])) + 1):
        if (visits := _visits(home[at], away[at])) is not None:
            playoff[at[visits]] = True
            at = at[~visits]
        teams = len(distinct(np.concatenate([home[at], away[at]])))
        if len(at) <= teams * (teams - 1):
            continue
        at = at[np.argsort(pair[at], kind="stable")]
        firsts = np.flatnonzero(np.diff(pair[at], prepend=-1))
        met = np.diff(firsts, append=len(at))
        if len(met) * 2 == teams * (teams - 1) and met.min() >= 2:
            late = at[np.arange(len(at)) - firsts.repeat(met) >= met.min()]
            extra[late] = True
            few = len({*home[late], *away[late]}) * 3 <= teams and len(late) <= 8
            playoff[late] = few and teams >= 14
    stage = pl.when(pl.Series(playoff)).then(pl.lit("playoff", STAGE)).otherwise("stage")
    return matches.with_columns(_extra=extra, stage=stage)


def _visits(home: Ints, away: Ints) -> Bools | None:
    """Ties with sides from another division, after all the league's own have played alike."""
    played = np.bincount(np.concatenate([home, away]), minlength=1)
    visitor = played <= _MOST_VISITS
    if played.max() <= 3 * _MOST_VISITS or not (visitor[home[-1]] or visitor[away[-1]]):
        return None
    visits = visitor[home] | visitor[away]
    own = np.bincount(np.concatenate([home[~visits], away[~visits]]))
    return visits if visits[visits.argmax() :].all() and len(set(own) - {0}) == 1 else None


def _after_last_season(matches: pl.DataFrame) -> pl.Expr:
    """A season's members are known once the seasons before it, in all tiers, have ended."""
    season = matches[_SEASON].to_numpy()
    starts = -largest(-matches["date"].to_physical().to_numpy(), season) * DAY
    ends = largest(matches["known_at"].to_physical().fill_null(_NO_MOMENT).to_numpy(), season)
    examples = largest(np.arange(matches.height), season)
    present = np.flatnonzero(examples >= 0)
    # Qualifiers decide a tournament's members. Without a country, any earlier season may.
    scopes = defaultdict(list)
    labels = matches.select("country", "competition")[examples[present]].rows()
    for number, (country, name) in zip(present.tolist(), labels, strict=True):
        scope = name.removesuffix(" qualification") if country == INTERNATIONAL else country
        scopes[scope].append(number)
    listed = np.full(len(ends), _NO_MOMENT)
    for numbers in scopes.values():
        ended = np.sort([_NO_MOMENT, *ends[numbers]])
        listed[numbers] = ended[ended.searchsorted(starts[numbers], "right") - 1]
    moments = pl.Series(listed.view("datetime64[us]")).cast(MOMENT).gather(season)
    return pl.when(pl.col("stage") != "friendly").then(moments)


def _after_last_round(matches: pl.DataFrame) -> pl.Expr:
    """In a cup, a pairing is known once both teams' previous matches in it have ended."""
    numbered = matches.select(
        "_competition", _SEASON, "known_at", "_home", "_away", "stage", "round", "date"
    ).with_row_index()
    cups = numbered.filter(IS_TIE.any().over("_competition"))
    sides = appearances(cups, "index", "_competition", _SEASON, "known_at").sort("index")
    both = sides.select(pl.col("known_at").forward_fill().shift().over("_competition", "club"))
    latest = pl.max_horizontal(both["known_at"].gather_every(2, offset=side) for side in (0, 1))
    drawn = pl.max_horizontal(latest, _after_draw(cups, sides))
    listed = matches["known_at"].clear(matches.height)
    return pl.when(IS_TIE).then(listed.scatter(cups["index"], pl.select(drawn).to_series()))


def _after_draw(cups: pl.DataFrame, sides: pl.DataFrame) -> pl.Series:
    """A team that enters at a later round is drawn after the matches that came before it."""
    if not cups["round"].count():
        return cups["known_at"].clear(cups.height)
    new = sides.select(pl.struct(_SEASON, "club").is_first_distinct()).to_series()
    opens = pl.when(pl.col("round").is_not_null()).then(pl.col("date").min().over(_SEASON, "round"))
    ends = pl.col("known_at").cum_max().forward_fill().over(_SEASON)
    before = cups.select(_SEASON, "date", known_at=ends).unique((_SEASON, "date"), keep="last")
    entries = cups.select("index", _SEASON, date=opens).filter(
        new.gather_every(2) | new.gather_every(2, 1)
    )
    found = (
        entries.drop_nulls()
        .sort("date")
        .join_asof(
            before.sort("date"),
            on="date",
            by=_SEASON,
            allow_exact_matches=False,
            check_sortedness=False,
        )
    )
    return cups.select("index").join(found, "index", "left", maintain_order="left")["known_at"]
