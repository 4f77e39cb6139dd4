"""Matches and prices, each fact with the moment at which it became known."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cached_property, partial
from typing import Any

import numpy as np
import polars as pl

from scoreline.arrays import Ints
from scoreline.errors import DataError, SettingError
from scoreline.history.facts import NEVER, Facts, Prices
from scoreline.history.findings import Finding, as_findings, as_notes
from scoreline.history.moments import When, is_day, to_micros, to_moment
from scoreline.history.quotes import as_quotes
from scoreline.history.results import Results
from scoreline.history.schema import MATCHES, MOMENT, OUTCOME, STATUS, conform

_BLANKED = pl.col([name for name in OUTCOME if name != "status"])
_MATCH_DAY = pl.min_horizontal(pl.col("date").cast(MOMENT), "kickoff")


class History:
    """Everything known about some matches. `scoreline.read` makes one; `as_of` cuts it in time.

    Parameters
    ----------
    matches : DataFrame
        One row a match, in the columns of `History.matches`.
    prices : DataFrame or function, optional
        One row a book. A function that gives them is called only when they are needed.
    other_quotes : DataFrame or function, optional
        One row a selection's price, for what `prices` cannot hold.
    superseded : DataFrame, optional
        The outcomes and books that corrections replaced, each with `replaced_at`.
    notes : iterable of str or findings
        What was set aside or looks wrong.
    moment : datetime, optional
        The moment at which the history is cut.

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.sample()
    >>> "Leicester City" in history.teams
    True
    """

    def __init__(
        self,
        matches: pl.DataFrame,
        prices: Prices = None,
        *,
        other_quotes: Prices = None,
        superseded: pl.DataFrame | None = None,
        notes: Iterable[str | Finding] = (),
        moment: datetime | None = None,
    ) -> None:
        self._facts = Facts(_checked(matches), prices, other_quotes, superseded)
        self._findings = as_findings(notes)
        self.moment = moment

    def as_of(self, when: When) -> "History":
        """Hide every fact that became known after a moment; keep the fixtures known by then.

        Parameters
        ----------
        when : str, date or datetime
            A time with no zone is UTC. A date is the start of that day, and includes the results
            of the day before whose time or zone is unknown.

        Returns
        -------
        History

        Examples
        --------
        >>> import scoreline as sl
        >>> earlier = sl.sample().as_of("2016-01-01")
        >>> earlier.results.frame["date"].max().year
        2015
        """
        moment = to_moment(when)
        view = object.__new__(History)
        view.moment = moment if self.moment is None else min(moment, self.moment)
        view._facts = self._facts.before_corrections(view.moment)
        if is_day(when) and view.moment == moment:
            view._facts = view._facts.with_day_before(moment, self.moment)
        view._findings = self._findings
        return view

    @cached_property
    def matches(self) -> pl.DataFrame:
        """One row a match, by date. A result not yet known is a scheduled match."""
        matches = self._facts.matches
        if self.moment is None:
            return matches
        listed = pl.col("listed_at").is_null() | (pl.col("listed_at") <= self.moment)
        known = (pl.col("known_at") <= self.moment).fill_null(False)
        visible = matches.filter(listed | known).with_columns(
            pl.when((self.moment >= _MATCH_DAY) | known).then("referee").alias("referee"),
        )
        return _hide(visible, unless=known)

    @cached_property
    def prices(self) -> pl.DataFrame:
        """One row a book: a bookmaker's odds on one market of one match at one moment."""
        return self._known(self._facts.prices)

    @cached_property
    def other_quotes(self) -> pl.DataFrame:
        """One row a selection's price, for all that `prices` lacks: other markets, and lays."""
        return self._known(self._facts.other_quotes)

    @cached_property
    def quotes(self) -> pl.DataFrame:
        """One row a selection's price, in every market: `prices`, then `other_quotes`."""
        return pl.concat([as_quotes(self.prices), self.other_quotes])

    def _known(self, prices: pl.DataFrame) -> pl.DataFrame:
        if self.moment is None:
            return prices
        listed = pl.col("match_id").is_in(self.matches["match_id"].implode())
        return prices.filter(pl.col("known_at") <= self.moment, listed)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """What was set aside or looks wrong, each with its kind, competitions, teams and dates."""
        if self.moment is None:
            return self._findings
        today = self.moment.date()
        return tuple(found for found in self._findings if not found.first or found.first < today)

    @property
    def notes(self) -> tuple[str, ...]:
        """The findings, as a sentence for each kind."""
        return tuple(as_notes(self.findings))

    @cached_property
    def results(self) -> Results:
        """The played matches as arrays. Cutting these costs microseconds, whatever the size."""
        results = self._facts.results
        return results if self.moment is None else results.until(to_micros(self.moment))

    @property
    def fixtures(self) -> pl.DataFrame:
        """The matches still to be played."""
        return self.matches.filter(pl.col("status") == "scheduled")

    @property
    def pairings_to_come(self) -> pl.DataFrame:
        """Who meets when in `fixtures`. With no outcome to hide, it is cheap at every moment."""
        listed, settled, pairings = self._facts.timetable
        now = NEVER - 1 if self.moment is None else to_micros(self.moment)
        return pairings[np.flatnonzero((listed <= now) & (settled > now))]

    @cached_property
    def teams(self) -> list[str]:
        """The names of the teams, sorted."""
        return pl.concat([self.matches["home"], self.matches["away"]]).unique().sort().to_list()

    @property
    def context(self) -> list[str]:
        """The names of the user's own columns."""
        return self._facts.matches.columns[len(MATCHES) :]

    @property
    def corrections(self) -> Sequence[datetime]:
        """The moments at which an outcome or a price was replaced by another."""
        return [at for at in self._facts.corrections if self.moment is None or at <= self.moment]

    def filter(self, *conditions: pl.Expr) -> "History":
        """Keep the matches that meet Polars conditions, with their prices.

        Parameters
        ----------
        *conditions : Polars expressions
            On the columns of `matches`. A match must meet them all.

        Returns
        -------
        History

        Examples
        --------
        >>> import scoreline as sl
        >>> import polars as pl
        >>> history = sl.sample()
        >>> len(history.filter(pl.col("season") == "2015/16", pl.col("home") == "Leicester City"))
        19
        """
        try:
            kept = pl.col("match_id").is_in(self.matches.filter(*conditions)["match_id"].implode())
        except (TypeError, pl.exceptions.PolarsError) as error:
            raise SettingError(
                f"Cannot filter the matches: {str(error).splitlines()[0]}. Conditions read like "
                'pl.col("season") == "2023/24", or pl.col("date") >= pl.date(2024, 1, 1).'
            ) from None
        return History(
            self.matches.filter(kept),
            lambda: self.prices.filter(kept),
            other_quotes=lambda: self.other_quotes.filter(kept),
            superseded=self._superseded(kept),
            notes=self.findings,
            moment=self.moment,
        )

    def _superseded(self, *conditions: pl.Expr) -> pl.DataFrame | None:
        if (superseded := self._facts.superseded) is None:
            return None
        made = True if self.moment is None else pl.col("replaced_at") <= self.moment
        return superseded.filter(made, *conditions)

    def __reduce__(self) -> tuple[Any, ...]:
        # Facts after the moment are not pickled.
        parts = {
            "other_quotes": self.other_quotes,
            "superseded": self._superseded(),
            "notes": self.findings,
            "moment": self.moment,
        }
        return partial(History, **parts), (self.matches, self.prices)  # type: ignore[arg-type]

    def __len__(self) -> int:
        return self.matches.height

    def __repr__(self) -> str:
        cut = f", as of {self.moment:%Y-%m-%d %H:%M} UTC" if self.moment else ""
        return (
            f"History({len(self.results):,} results, {self.fixtures.height:,} fixtures, "
            f"{len(self.teams):,} teams{cut})"
        )


def as_fixtures(matches: pl.DataFrame, moments: Ints | None = None) -> pl.DataFrame:
    """Matches as they stood before kick-off, or at a moment for each in microseconds."""
    if moments is not None:
        named = _MATCH_DAY.to_physical() <= pl.Series(moments)
        matches = matches.with_columns(referee=pl.when(named).then("referee"))
    return _hide(matches, unless=pl.lit(False))


def _hide(matches: pl.DataFrame, unless: pl.Expr) -> pl.DataFrame:
    status = pl.when(unless).then("status").otherwise(pl.lit("scheduled", STATUS))
    return matches.with_columns(pl.when(unless).then(_BLANKED), status)


def _checked(matches: pl.DataFrame) -> pl.DataFrame:
    matches = conform(matches, MATCHES)
    required = ("match_id", "date", "competition", "season", "stage", "home", "away", "neutral")
    empty = [name for name in (*required, "status") if matches[name].has_nulls()]
    known_at = matches["known_at"]
    if known_at.has_nulls() and (known_at.is_null() & (matches["status"] != "scheduled")).any():
        empty.append("known_at")
    if empty:
        raise DataError(
            f"A history needs {', '.join(empty)} for every match. "
            "Pass the table to scoreline.read, which fills them in."
        )
    return matches if matches["date"].is_sorted() else matches.sort("date", maintain_order=True)
