"""The second stage of reading: batches joined into one history."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from scoreline import competitions
from scoreline.errors import DataError
from scoreline.groups import largest
from scoreline.history import History
from scoreline.history.findings import as_findings, in_order
from scoreline.history.schema import MATCHES, SIDES, conform
from scoreline.sources.batch import RAW_MATCHES, Batch
from scoreline.sources.joining import coverage
from scoreline.sources.joining.clubs import Clubs, Pairs
from scoreline.sources.joining.expressions import CLUBS, arrays
from scoreline.sources.joining.file_checks import check_files, demote_suspects
from scoreline.sources.joining.identity import align_sides, number_matches
from scoreline.sources.joining.internationals import (
    at_ninety_minutes,
    under_listed_names,
    unmarked_extra_time,
)
from scoreline.sources.joining.kinds import add_kinds
from scoreline.sources.joining.listing import add_listed_at
from scoreline.sources.joining.merging import merge, separate_awards
from scoreline.sources.joining.misdated import correct_years, without_future_results
from scoreline.sources.joining.namesakes import namesake_findings
from scoreline.sources.joining.placing import name_competitions, place_unnamed
from scoreline.sources.joining.prices import join_prices, price_facts
from scoreline.sources.joining.seasons import add_seasons
from scoreline.sources.joining.sides import Sides
from scoreline.sources.joining.stages import add_stages
from scoreline.sources.joining.timing import add_moments
from scoreline.sources.joining.uniting import unite
from scoreline.sources.joining.unresolved import unresolved_names
from scoreline.sources.limits import check_rows
from scoreline.sources.readers import trust


@dataclass(frozen=True)
class Linked:
    """A history, and how the batches' rows and spellings went into it."""

    history: History
    rows: pl.DataFrame  # batch, row, match_id
    kinds: frozenset[str]  # of the teams: where there are several, their names say which
    price_facts: pl.DataFrame  # for joining prices apart from the matches
    _names: Callable[[], pl.DataFrame]

    @cached_property
    def names(self) -> pl.DataFrame:
        """team, country, spelling, source, matches, merged_by."""
        return self._names()


def link(
    batches: Sequence[Batch],
    *,
    merges: Pairs = (),
    unmerges: Pairs = (),
    aliases: bool = True,
    notes: Iterable[str] = (),
    strict: bool = True,
    printed: Mapping[str, str] | None = None,
) -> Linked:
    """Join batches. A merge is a pair (name, into); an unmerge is a pair of different clubs.

    Unless `strict`, files that contradict each other or the calendar give a finding, not an error.
    `printed` has the name that a club goes by in a larger join, for each of its spellings.
    """
    if not batches:
        raise DataError("There is nothing to read. Pass files, folders or data frames.")
    findings = list(as_findings(notes))
    batches = at_ninety_minutes(batches)
    rows, context = _stack(batches)
    rows, kinds = add_kinds(name_competitions(rows), batches)
    rows = correct_years(rows, batches, findings)
    clubs = Clubs(Sides(rows, kinds, aliases), unmerges)
    rows = unite(rows, clubs, merges)
    names, sources = clubs.names(printed), rows["_source"]
    rows = under_listed_names(rows, names, findings)
    rows = _name_sides(place_unnamed(rows, clubs, batches), clubs, names)
    rows = separate_awards(add_stages(rows))
    rows = _date_rows(without_future_results(rows, batches, findings, strict))
    rows = align_sides(demote_suspects(rows, clubs, batches, findings))
    rows = rows.with_columns(_match=number_matches(rows))
    findings += check_files(rows, batches, strict)
    matches = _in_order(merge(rows, batches, findings), names)
    if matches.is_empty():
        raise DataError(f"{batches[0].name} holds no results of its own. Read it with results.csv.")
    matches = add_listed_at(matches)
    findings += unmarked_extra_time(matches, batches)
    rows = _identify(rows, matches)
    findings += coverage.set_aside(rows, batches)
    facts = price_facts(rows)
    prices, quotes = join_prices(facts, batches, findings)
    findings += unresolved_names(rows, clubs, names) + namesake_findings(clubs, names)
    findings += coverage.unplayed(matches) + coverage.gaps(matches) + coverage.stale_sources(rows)
    own_columns = [matches[hidden].alias(name) for name, hidden in context.items()]
    history = History(
        matches.select(*MATCHES).hstack(own_columns),
        prices,
        other_quotes=quotes,
        notes=in_order(findings),
    )
    links = rows.select(pl.col("_batch").alias("batch"), "row", "match_id").drop_nulls()
    present = frozenset(str(side.kind) for side in clubs.sides.all)
    return Linked(history, links, present, facts, lambda: clubs.spellings(names, sources))


def _stack(batches: Sequence[Batch]) -> tuple[pl.DataFrame, dict[str, str]]:
    """All rows, and the names under which users' own columns are kept clear of ours."""
    heights = [batch.matches.height for batch in batches]
    check_rows("The input", sum(heights))
    rows = pl.concat([batch.matches for batch in batches], how="diagonal_relaxed", rechunk=True)
    which = pl.Series(np.repeat(np.arange(len(batches), dtype=np.int64), heights))
    context = {name: f"_own{n}" for n, name in enumerate(rows.columns) if name not in RAW_MATCHES}
    rows = conform(rows.rename(context), RAW_MATCHES).with_columns(
        _batch=which,
        _source=pl.Series([batch.source for batch in batches]).gather(which),
        _rank=pl.Series([trust(batch.source) for batch in batches]).gather(which),
    )
    return rows, context


def _name_sides(rows: pl.DataFrame, clubs: Clubs, names: list[str]) -> pl.DataFrame:
    """Give each side its club's name and country. A national team has no country."""
    origins = pl.Series(map(clubs.country, range(len(clubs))), dtype=pl.String)
    table = pl.DataFrame({"": names, "_country": origins})
    national = table["_country"].eq_missing(competitions.INTERNATIONAL)
    rows = rows.with_columns(_national=national[rows["_home"]] & national[rows["_away"]])
    table = table.with_columns(pl.col("_country").replace(competitions.INTERNATIONAL, None))
    return rows.with_columns(
        column.gather(rows[f"_{side}"]).alias(side + column.name)
        for side in SIDES
        for column in table
    )


def _date_rows(rows: pl.DataFrame) -> pl.DataFrame:
    """Add kick-offs from local times, seasons, and whether later results make a row past."""
    rows = add_moments(add_seasons(rows))
    day, competition, season, batch = arrays(rows, "date", "_competition", "_season", "_batch")
    results = np.where(rows["home_goals"].is_null().to_numpy(), day.min(), day)
    last_result = np.maximum(*(largest(results, group)[group] for group in (competition, batch)))
    names = rows["competition"].gather(largest(np.arange(rows.height), competition))
    return rows.with_columns(
        _past=day < last_result,
        _current=largest(day, season)[season] == largest(day, competition)[competition],
        _known=np.array([competitions.lookup(name) is not None for name in names])[competition],
    )


def _identify(rows: pl.DataFrame, matches: pl.DataFrame) -> pl.DataFrame:
    """The rows with their `match_id`, and with the kick-off that another row of that day gave."""
    ids = np.full(rows.height, np.nan)
    ids[matches["_match"].to_numpy()] = np.arange(matches.height)
    match_id = pl.Series(ids[rows["_match"].to_numpy()], nan_to_null=True).cast(pl.UInt32)
    match = matches.select("date", "kickoff", "_doubt", "_day_end", "status")[match_id]
    same_day = pl.col("date") == match["date"]
    unsure = pl.col("kickoff").is_null() | (pl.col("_doubt") > match["_doubt"])
    better = pl.when(same_day & unsure & match["kickoff"].is_not_null())
    return rows.with_columns(
        *(better.then(match[name]).otherwise(name).alias(name) for name in ("kickoff", "_doubt")),
        _day_end=pl.when(same_day).then(match["_day_end"]).otherwise("_day_end"),
        _finished=match["status"] != "scheduled",
        match_id=match_id,
    )


def _in_order(matches: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    """By date, kick-off and home side, so that the order of files and rows does not matter."""
    alphabet = pl.Series(names).rank("dense")
    home, away = (alphabet.gather(matches[side]) for side in CLUBS)
    keys = pl.arg_sort_by("date", "kickoff", home, away, "_match", nulls_last=True)
    order = matches.select(keys).to_series()
    # Most columns are empty in most data, and need no copy.
    ordered = pl.DataFrame([column[order] if column.count() else column for column in matches])
    return ordered.with_row_index("match_id")
