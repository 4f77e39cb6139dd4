"""Which tournaments a history holds, and which is meant where none is named."""

from datetime import timedelta

import polars as pl

from scoreline.competitions import INTERNATIONAL
from scoreline.errors import ScorelineError, SettingError
from scoreline.history import History
from scoreline.rules.edition import edition_of, next_edition, today_in
from scoreline.rules.tournament import Tournament
from scoreline.rules.tournament_files import format_of, shipped_editions

_SOON = timedelta(days=14)
_RECENT = timedelta(days=120)


def tournaments_in(history: History) -> list[Tournament]:
    """The shipped tournaments that are under way, next or just over, and can be played out.

    Those with the most teams come first.
    """
    if not history.matches.height:
        return []
    today, found = today_in(history), _national(history)
    recent = history.matches.filter(pl.col("date") > today - _RECENT, pl.col("tier").is_null())
    for name in recent["competition"].unique().sort():
        rules = format_of(name)
        if rules and all(rules.competition != other.competition for other in found):
            try:
                edition = edition_of(history, rules)
            except ScorelineError:  # its draw is yet to be made, or its format is unknown
                continue
            found.append(edition.rules)
    return sorted(found, key=lambda rules: (not rules.start, -sum(rules.sizes.values())))


def current_tournament(history: History, competition: str | None = None) -> Tournament:
    """That of the competition named; else the first of those in the data."""
    if competition and (rules := format_of(competition)):
        return rules
    if not competition and (found := tournaments_in(history)):
        return found[0]
    cups = history.matches.filter(pl.col("tier").is_null())["competition"].unique().sort()
    if not competition and (rules := next(filter(None, map(format_of, cups)), None)):
        return rules
    raise SettingError(
        f"No shipped tournament matches {competition or 'the data'}. Name one with --rules, or "
        "describe it in a TOML file."
    )


def _national(history: History) -> list[Tournament]:
    """The editions under way or about to start; else the next World Cup, or the last."""
    if INTERNATIONAL not in history.results.countries:
        return []
    today, present = today_in(history), set(history.matches["competition"].unique())
    editions = [one for one in shipped_editions() if one.competition in present]
    now = [
        one for one in editions if one.start and one.end and one.start - _SOON <= today <= one.end
    ]
    if now:
        return now
    if not editions or len(present) > 1:
        editions = [one for one in shipped_editions() if one.competition == "FIFA World Cup"]
    return [next_edition(editions, today)]
