"""The blend's settings and its fit."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from scoreline.arrays import Floats, Ints
from scoreline.errors import SettingError, check_range
from scoreline.forecast import Forecast
from scoreline.history import History
from scoreline.history.counts import need_goals
from scoreline.history.moments import DAY, from_micros, to_micros
from scoreline.models.base import Fit, Model, State
from scoreline.models.blend.quotes import (
    QUOTED,
    books_known,
    channels_of,
    completed,
    quotes_in,
    shaped,
    with_other_lines,
)
from scoreline.models.blend.weights import learned, learned_move
from scoreline.models.dynamic import Dynamic
from scoreline.models.passes import between_corrections
from scoreline.models.registry import build_model
from scoreline.models.roster import Roster
from scoreline.models.uncertainty import Uncertainty
from scoreline.odds.agreement import Quotes, logit, moved
from scoreline.process.parameters import checksum

_FOREVER = 200_000 * DAY


@dataclass(frozen=True, kw_only=True)
class Blend(Model):
    """A model, pooled with the sharp price that is known at the forecast's moment.

    Each quoted market gets the price's fair probability, moved part of the way towards the model. A
    match with no price gets the model's own 1X2 and over 2.5. Grids have the match process's shape.

    Parameters
    ----------
    model : Model or str, default "dynamic"
        Any model, or its name.
    weight : float, optional
        The model's share, from 0 to 1. By default it is learned, country by country.
    tuned_until : date, default the model's
        The settings were chosen on matches before this day. A backtest that starts earlier says so.

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.synth(1, teams=8, unplayed=1).history
    >>> fit = sl.Blend(weight=0.2).fit(history)
    >>> fit.predict(history.fixtures).outcomes().shape
    (4, 3)
    """

    name = "blend"

    model: Model = field(default_factory=Dynamic)
    weight: float | None = None

    def __post_init__(self) -> None:
        if isinstance(self.model, str):
            object.__setattr__(self, "model", build_model(self.model, {}))
        if not isinstance(self.model, Model):
            raise SettingError(f"A blend needs a model or a model's name, not {self.model!r}.")
        need_goals(self.model, "A blend")
        if self.weight is not None:
            check_range("weight", self.weight, 0, 1)
        dates = [day for day in (self.tuned_until, self.model.tuned_until) if day]
        object.__setattr__(self, "tuned_until", max(dates, default=None))

    @property
    def by_country(self) -> bool:  # type: ignore[override]
        """Whether unlinked countries leave each other's forecasts alone."""
        return self.model.by_country

    @property
    def revision(self) -> str:
        return f"3.{checksum()}+{self.model.revision}"

    def tuned_for(self, history: History, matches: pl.DataFrame) -> date | None:
        days = self.tuned_until, self.model.tuned_for(history, matches)
        return max(filter(None, days), default=None)

    def fit(self, history: History) -> "BlendFit":
        inner, fixtures = self.model.fit(history), history.fixtures
        now = np.full(fixtures.height, to_micros(history.moment) if history.moment else _FOREVER)
        books = with_other_lines(history, books_known(history, fixtures, now))
        at, row = np.unique(books["row"].to_numpy(), return_inverse=True)
        books = books.with_columns(row=pl.Series(row, dtype=pl.UInt32))
        price, _ = quotes_in(books.filter("main"), len(at))
        latest = np.full(len(at), to_micros(inner.roster.learned_until))
        weights = self._weights(history, fixtures[at], latest)
        keys = fixtures.select("home", "away", "neutral", pl.col("date").to_physical())[at].rows()
        return BlendFit(self, inner, keys, price, weights, books)

    def replay(
        self,
        history: History,
        fixtures: pl.DataFrame,
        moments: Ints,
        progress: Callable[[int], object] | None = None,
    ) -> Forecast:
        forecast = self.model.replay(history, fixtures, moments, progress)
        weights, parts = np.empty((len(moments), 4)), [QUOTED.to_frame()]
        for known, rows in between_corrections(history, moments):
            books = with_other_lines(known, books_known(known, fixtures[rows], moments[rows]))
            parts.append(books.with_columns(pl.col("row") + rows.start))
            weights[rows] = self._weights(known, fixtures[rows], moments[rows])
        books = pl.concat(parts)
        price, _ = quotes_in(books.filter("main"), len(moments))
        return self._pooled(forecast, price, weights, books)

    def learn(self, history: History, until: date) -> "Blend":
        """Learn the inner model's parameters again. `tune` calls this.

        Parameters
        ----------
        history : History
            It needs 200 results before `until`, after its first 60 days.
        until : date
            Only earlier facts are used.

        Returns
        -------
        Blend
            The same blend, of the new model.

        Examples
        --------
        >>> import scoreline as sl
        >>> history = sl.synth(1, seasons=3, teams=10).history
        >>> until = history.matches["date"].max()
        >>> sl.Blend().learn(history, until).tuned_until == until
        True
        """
        learn = getattr(self.model, "learn", None)
        if learn is None:
            raise SettingError(f"Tune the {self.model.name} model first, then blend it.")
        return replace(self, model=learn(history, until))

    def restore(self, state: State, roster: Roster) -> "BlendFit":
        inner = self.model.restore(state["model"], roster)
        keys = [tuple(key) for key in state["fixtures"]]
        books = pl.DataFrame(state.get("books"), schema=QUOTED)  # 0.1.0 saved none
        return BlendFit(self, inner, keys, state["prices"], state["weights"], books)

    def _pooled(
        self, forecast: Forecast, quotes: Floats, weights: Floats, books: pl.DataFrame
    ) -> Forecast:
        own = channels_of(forecast)
        price = completed(quotes, own)
        move = (
            learned_move(price, own, weights)
            if self.weight is None
            else self.weight * (own - price)
        )
        price, move = np.where(np.isnan(price), own, price), np.nan_to_num(move)
        # Three channels cannot reproduce every book. What they miss is kept in full, less the
        # share that a fixed weight gives to the model.
        kept = 1 - (self.weight or 0.0)
        nearest, _ = quotes_in(books.filter("main"), len(own), nearest=True)
        missed = np.where(nearest[:, 3:] == 1, nearest[:, :3] - price, 0.0)
        before = shaped(price + missed)
        after = shaped(price + move + kept * missed, forecast)
        quoted = Quotes.of(books, books["row"].to_numpy(), len(own))
        residual = logit(quoted.chances) - logit(quoted.chances_in(before))
        chances = moved(quoted.chances_in(after), kept * residual)
        return replace(quoted, chances=chances).imposed_on(after)

    def _weights(self, history: History, fixtures: pl.DataFrame, moments: Ints) -> Floats:
        if self.weight is None and len(moments):
            return learned(self.model, history.as_of(from_micros(moments[-1])), fixtures, moments)
        return np.tile([*[self.weight or 0.0] * 3, 0.0], (len(moments), 1))


class BlendFit(Fit):
    """Ratings and their uncertainty are the model's own."""

    model: Blend

    def __init__(
        self,
        model: Blend,
        inner: Fit,
        fixtures: list[Any],
        prices: Floats,
        weights: Floats,
        books: pl.DataFrame,
    ) -> None:
        super().__init__(model, inner.roster)
        self.inner = inner
        self._fixtures, self._prices, self._weights = fixtures, prices, weights
        self._books = books  # `row` is a place in `fixtures`

    def forecast(self, fixtures: pl.DataFrame) -> Forecast:
        # With no date, a pairing means its next meeting.
        rows = {(*key[:3], None): n for n, key in reversed(list(enumerate(self._fixtures)))}
        rows |= {key: n for n, key in enumerate(self._fixtures)}
        day = pl.col("date").to_physical() if "date" in fixtures.columns else pl.lit(None)
        keys = fixtures.select("home", "away", "neutral", day=day).rows()
        at = np.array([rows.get(key, -1) for key in keys], dtype=np.intp)
        none = np.full(4, np.nan)
        price, weights = (np.vstack([part, none])[at] for part in (self._prices, self._weights))
        asked = pl.DataFrame({"held": at}).with_row_index("row")
        held = self._books.rename({"row": "held"}).cast({"held": pl.Int64})
        books = asked.join(held, on="held", maintain_order="left_right")
        return self.model._pooled(self.inner.forecast(fixtures), price, weights, books)

    def log_rate_parts(self, fixtures: pl.DataFrame) -> dict[str, Floats]:
        market = np.log(self.forecast(fixtures).rates / self.inner.forecast(fixtures).rates)
        return self.inner.log_rate_parts(fixtures) | {"market": market}

    def ratings(self) -> pl.DataFrame:
        return self.inner.ratings()

    def rating_groups(self, teams: list[str]) -> list[object]:
        return self.inner.rating_groups(teams)

    def uncertainty(self, teams: list[str]) -> Uncertainty:
        return self.inner.uncertainty(teams)

    def notes(self) -> list[str]:
        if not self._fixtures:
            return [
                "blend: no fixture has a price yet, so the model stands alone",
                *self.inner.notes(),
            ]
        result, total = self._weights.mean(axis=0)[:2]
        summary = (
            f"blend: {len(self._fixtures):,} fixtures have a price. Beside it, the model weighs "
            f"{result:.2f} on the result and {total:.2f} on the total; elsewhere it stands alone"
        )
        return [summary, *self.inner.notes()]

    def state(self) -> State:
        own = {"fixtures": self._fixtures, "prices": self._prices, "weights": self._weights}
        books = self._books.with_columns(pl.col("known_at").to_physical()).to_dict(as_series=False)
        return {"model": self.inner.state(), **own, "books": books}
