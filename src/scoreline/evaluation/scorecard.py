"""A backtest's forecasts, and every table that is made from them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations, product
from typing import Any, ClassVar

import numpy as np
import polars as pl

from scoreline import scoring
from scoreline.arrays import Floats, Ints
from scoreline.display.notebook import notebook_table
from scoreline.errors import SettingError
from scoreline.evaluation import baselines
from scoreline.evaluation.adapters import PROBABILITIES, OutcomesOnly
from scoreline.evaluation.baselines import BASE_RATES, CLOSING, UNIFORM
from scoreline.evaluation.differences import difference
from scoreline.evaluation.losses import (
    AT_CLOSE,
    GOAL_MARKETS,
    SCORES,
    chances_of,
    closing_markets,
    losses,
)
from scoreline.evaluation.schedule import micros
from scoreline.forecast import Forecast
from scoreline.history import History
from scoreline.history.counts import count_of
from scoreline.history.results import figures_frame, pair
from scoreline.markets import OUTCOMES, Market, Result

By = str | Sequence[str] | None
Events = dict[str, tuple[str, Market]]  # by the column of its chance: a label, and the selection
Close = tuple[
    str, dict[str, Floats], pl.Series
]  # a market, everyone's log loss, and the bookmakers

_SHOWN = ("date", "competition", "season", "home", "away")
_MINUTES = (15, 30, 45, 60, 75, 85)


class Backtest:
    """The forecasts of a `backtest`, and the tables made from them. Lower scores are better.

    Attributes
    ----------
    models : dict of str to Model
        The models, by label.
    predictions : dict of str to Forecast
        Each model's forecasts, in the order of `matches`.
    played : polars.DataFrame
        `matches` without the closing lines.
    of : str
        What is forecast: "goals", "corners" or "yellow_cards".
    notes : tuple of str
        What was forecast, and what was left out.
    warnings : tuple of str
        Models whose settings were chosen on matches of the test period.

    Examples
    --------
    >>> import scoreline as sl
    >>> result = sl.backtest(["elo", "pi"], sl.sample(), start="2016-08-01")
    >>> result.matches.height, list(result.predictions)
    (380, ['elo', 'pi'])
    """

    baseline: ClassVar[str] = BASE_RATES
    _scores: ClassVar[tuple[str, ...]] = SCORES
    _brief: ClassVar[tuple[str, ...]] = ("log_loss", "rps", "accuracy")

    def __init__(
        self,
        history: History,
        matches: pl.DataFrame,
        models: Mapping[str, Any],
        predictions: Mapping[str, Forecast],
        notes: Sequence[str] = (),
        warnings: Sequence[str] = (),
    ) -> None:
        self._history = history
        self.played = matches
        self.models = dict(models)
        self.predictions = dict(predictions)
        self.of = count_of(next(iter(self.models.values())))
        self.notes = tuple(notes)
        self.warnings = tuple(warnings)

    @cached_property
    def matches(self) -> pl.DataFrame:
        """The matches forecast, each with the `moment` of its forecast and its closing lines."""
        return self.played.with_columns(baselines.closing_lines(self._history, self.played))

    @cached_property
    def forecasts(self) -> pl.DataFrame:
        """A row for each model and match, with its goal rates and main probabilities."""
        frames, shown = [], [*_SHOWN, f"home_{self.of}", f"away_{self.of}", "moment", "match_id"]
        for name, forecast in self.predictions.items():
            figures = {"home_rate": forecast.home_rate, "away_rate": forecast.away_rate}
            figures |= self._chances(forecast)
            if isinstance(forecast.family, OutcomesOnly):
                figures = {k: v * (1 if k in PROBABILITIES else np.nan) for k, v in figures.items()}
            frame = self.played.select(pl.lit(name).alias("model"), *shown)
            frames.append(frame.with_columns(figures_frame(figures)))
        return pl.concat(frames)

    @cached_property
    def losses(self) -> dict[str, pl.DataFrame]:
        """For each model and baseline, its chances and scores in the order of `matches`."""
        matches = self.matches
        chances = {name: chances_of(given, matches) for name, given in self.predictions.items()}
        chances[UNIFORM] = baselines.uniform(matches.height)
        chances[BASE_RATES] = baselines.base_rates(
            self._history, matches, micros(matches["moment"])
        )
        chances[CLOSING] = baselines.closing_chances(matches)
        goals, lines = self._counts, closing_markets(matches)
        return {name: losses(given, goals, lines) for name, given in chances.items()}

    def filter(self, *conditions: pl.Expr) -> "Backtest":
        """The same backtest on some of its matches.

        Parameters
        ----------
        *conditions : polars.Expr
            Conditions on the columns of `matches`. A match must meet them all.

        Returns
        -------
        Backtest
            Nothing is fitted again.

        Examples
        --------
        >>> import scoreline as sl
        >>> import polars as pl
        >>> result = sl.backtest(["elo", "pi"], sl.sample(), start="2016-08-01")
        >>> result.filter(pl.col("home") == "Arsenal").matches.height
        19
        """
        kept = self.matches.select(pl.all_horizontal(conditions).fill_null(False)).to_series()
        if not kept.any():
            raise SettingError("No match of this backtest meets the conditions.")
        predictions = {name: given[kept.to_numpy()] for name, given in self.predictions.items()}
        matches = self.played.filter(kept)
        return type(self)(
            self._history, matches, self.models, predictions, self.notes, self.warnings
        )

    def priced(self) -> "Backtest":
        """The same backtest on the matches that have closing 1X2 odds.

        Returns
        -------
        Backtest
            Models and the closing line are then scored on the same matches.

        Examples
        --------
        >>> import scoreline as sl
        >>> result = sl.backtest("elo", sl.synth(seasons=2, teams=10).history)
        >>> result.priced().matches["bookmaker"].unique().to_list()
        ['pinnacle']
        """
        return self.filter(pl.col("bookmaker").is_not_null())

    def scores(self, by: By = None) -> pl.DataFrame:
        """The mean scores of each model and baseline.

        Parameters
        ----------
        by : str or sequence of str, optional
            "season", "competition", both, or other columns of `matches`: one set of rows for each
            value.

        Returns
        -------
        polars.DataFrame
            `model`, `matches` and each score. `gap` is the log loss above the closing line's on the
            `priced` matches, with its 95% interval (`gap_low`, `gap_high`); `bookmaker` says whose
            line that is.

        Examples
        --------
        >>> import scoreline as sl
        >>> result = sl.backtest(["elo", "pi"], sl.sample(), start="2016-08-01")
        >>> round(result.scores().filter(model="uniform")["log_loss"].item(), 4)
        1.0986
        """
        rows = []
        close = self._column(CLOSING, "log_loss")
        for key, at in self._groups(by):
            books = _listed(self.matches["bookmaker"][at])
            for name, frame in self.losses.items():
                given = frame[at].drop_nulls("log_loss")
                if not given.height:
                    continue
                # A mean over fewer matches than its row claims would mislead.
                means = {s: None if given[s].has_nulls() else given[s].mean() for s in self._scores}
                gap = scoring.clustered_mean(
                    (self._column(name, "log_loss") - close)[at], self._days[at]
                )
                gaps = {"gap": gap.mean, "gap_low": gap.low, "gap_high": gap.high}
                counts = {"model": name, **key, "matches": given.height}
                rows.append(counts | means | {"priced": gap.count} | gaps | {"bookmaker": books})
        types = dict.fromkeys(self._scores, pl.Float64) | {"bookmaker": pl.String}
        return pl.DataFrame(rows, schema_overrides=types, infer_schema_length=None).fill_nan(None)

    def against_close(self, by: By = None) -> pl.DataFrame:
        """Each model's log loss beside the closing line's, for 1X2, the total and the handicap.

        Parameters
        ----------
        by : str or sequence of str, optional
            "season", "competition", both, or other columns of `matches`: one set of rows for each
            value.

        Returns
        -------
        polars.DataFrame
            A row for each `model` and `market`: `log_loss`, `closing_log_loss`, their `gap`, its
            interval (`low`, `high`) and a `verdict`. The intervals of one market are widened so
            that they hold together at 95%. It is empty without closing odds.

        Examples
        --------
        >>> import scoreline as sl
        >>> result = sl.backtest("elo", sl.synth(seasons=2, teams=10).history)
        >>> result.against_close()["market"].to_list()
        ['1x2', 'total', 'handicap']
        """
        rows, groups, closes = [], [*self._groups(by)], [*self._closes()]
        level = 1 - 0.05 / (len(groups) * self._comparisons)
        for (key, at), (market, loss, bookmakers), name in product(groups, closes, self.models):
            if found := difference(loss[name][at], loss[CLOSING][at], self._days[at], level):
                found["bookmaker"] = _listed(bookmakers[at])
                rows.append({"model": name, **key, "market": market} | found)
        names = {"score": "log_loss", "other": "closing_log_loss", "difference": "gap"}
        return pl.DataFrame(rows, infer_schema_length=None).rename(names, strict=False)

    def compare(self, score: str = "log_loss", level: float = 0.95) -> pl.DataFrame:
        """Compare each pair of models, then each model with base rates and the closing line.

        Differences are paired by match and clustered by match day.

        Parameters
        ----------
        score : str, default "log_loss"
            Any score column of `scores`, such as "rps" or "total_log_loss".
        level : float, default 0.95
            The confidence level. Intervals widen with the number of comparisons of their kind
            (Bonferroni), so that it holds for all of them at once.

        Returns
        -------
        polars.DataFrame
            `model`, `against`, `matches`, the two means (`score`, `other`), their `difference`, its
            interval (`low`, `high`), and a `verdict`: "better", "worse", "no clear difference" or
            "too few match days".

        Examples
        --------
        >>> import scoreline as sl
        >>> result = sl.backtest(["elo", "pi"], sl.sample(), start="2016-08-01")
        >>> result.compare().select("model", "against", "verdict").row(1)
        ('elo', 'base rates', 'better')
        """
        check_score(score, self._scores)
        if not 0 < level < 1:
            raise SettingError(f"level lies between 0 and 1, such as 0.95, not {level!r}.")
        kinds = [[*combinations(self.models, 2)]]
        kinds += [[(name, other) for name in self.models] for other in (self.baseline, CLOSING)]
        rows = [
            {"model": name, "against": other} | found
            for pairs in kinds
            for name, other in pairs
            if (found := self._difference(name, other, score, ..., 1 - (1 - level) / len(pairs)))
        ]
        return pl.DataFrame(rows, infer_schema_length=None)

    def calibration(self, bins: int = 10) -> pl.DataFrame:
        """Forecast against observed rates of home, draw, away, over 2.5 and both to score.

        Parameters
        ----------
        bins : int, default 10
            The number of equal bands of probability.

        Returns
        -------
        polars.DataFrame
            A row for each `model`, `event` and band that holds a forecast: `matches`, the mean
            `forecast`, the rate `observed`, and its 95% Wilson interval (`low`, `high`).

        Examples
        --------
        >>> import scoreline as sl
        >>> result = sl.backtest(["elo", "pi"], sl.sample(), start="2016-08-01")
        >>> result.calibration(5).filter(model="elo", event="home")["matches"].sum()
        380
        """
        tables = []
        for name in [*self.models, CLOSING]:
            for column, (event, market) in self._events.items():
                chance = self._column(name, column)
                given = ~np.isnan(chance)
                happened = market.payoff(*self._counts)[0][given]
                table = scoring.calibration(np.minimum(chance[given], 1), happened, bins)
                labels = pl.lit(name).alias("model"), pl.lit(event).alias("event")
                tables.append(table.select(*labels, pl.all()))
        return pl.concat(tables)

    def halves(self) -> pl.DataFrame:
        """Each model's log loss on the halves, half-time/full-time and a combination.

        Returns
        -------
        polars.DataFrame
            A row for each `model` and `market`: `log_loss` beside `base_log_loss`, that of base
            rates. On the matches `priced` at the close: `closing_log_loss`, the `gap` above it, its
            interval (`low`, `high`) and a `verdict`. The intervals hold together at 95%.

        Examples
        --------
        >>> import scoreline as sl
        >>> import polars as pl
        >>> half = {f"{side}_half_time": pl.col(f"{side}_goals") // 2 for side in ("home", "away")}
        >>> history = sl.History(sl.sample().matches.with_columns(**half))
        >>> sl.backtest("elo", history, start="2016-08-01").halves()["market"][0]
        'first-half 1x2'
        """
        from scoreline.evaluation.halves import halves

        return halves(self, self._history)

    def in_play(self, events: pl.DataFrame, minutes: Sequence[Any] = _MINUTES) -> pl.DataFrame:
        """Each model's 1X2 log loss from moments in the match, and that of the first to score.

        Parameters
        ----------
        events : polars.DataFrame
            From `read_events`. A match is left out unless its goals add up to its score.
        minutes : sequence of int or str, default (15, 30, 45, 60, 75, 85)
            The moments from which each match is forecast.

        Returns
        -------
        polars.DataFrame
            A row for each `model`, `market` and `minute`, and for their "mean": `log_loss` beside
            `clock_log_loss`, that of Poisson goals scaled by the time left; their `difference`, its
            interval (`low`, `high`) and a `verdict`. The intervals hold together at 95%.

        Examples
        --------
        >>> import scoreline as sl
        >>> import polars as pl
        >>> result = sl.backtest("elo", sl.sample(), start="2016-08-01")
        >>> goalless = result.matches.filter(home_goals=0, away_goals=0)
        >>> rows = goalless["date", "home", "away"].with_columns(minute=None, team=None)
        >>> events = sl.read_events(rows.with_columns(event=pl.lit("none")))
        >>> result.in_play(events, [45, 75])["minute"].to_list()
        ['45', '75', 'mean', '0']
        """
        from scoreline.evaluation.in_play import InPlay

        return InPlay(self, events, minutes).scores()

    def in_play_calibration(
        self, events: pl.DataFrame, minutes: Sequence[Any] = _MINUTES, bins: int = 5
    ) -> pl.DataFrame:
        """Forecast against observed results in play, with and without a red card.

        Parameters
        ----------
        events : polars.DataFrame
            From `read_events`. A match is left out unless its goals add up to its score.
        minutes : sequence of int or str, default (15, 30, 45, 60, 75, 85)
            The moments from which each match is forecast.
        bins : int, default 5
            The number of equal bands of probability.

        Returns
        -------
        polars.DataFrame
            As from `calibration`, for each `minute` and for whether there had been a `red_card`.

        Examples
        --------
        >>> import scoreline as sl
        >>> import polars as pl
        >>> result = sl.backtest("elo", sl.sample(), start="2016-08-01")
        >>> goalless = result.matches.filter(home_goals=0, away_goals=0)
        >>> rows = goalless["date", "home", "away"].with_columns(minute=None, team=None)
        >>> events = sl.read_events(rows.with_columns(event=pl.lit("none")))
        >>> result.in_play_calibration(events, [85]).filter(event="draw")["observed"].to_list()
        [1.0]
        """
        from scoreline.evaluation.in_play import InPlay

        return InPlay(self, events, minutes).calibration(bins)

    def timeline(self) -> pl.DataFrame:
        """Each model's log loss and gap to the closing line, match day by match day.

        Returns
        -------
        polars.DataFrame
            A row for each `model` and `date`: that day's `log_loss` and `gap`, their means so far
            (`running_log_loss`, `running_gap`), and the gap summed so far (`total_gap`).

        Examples
        --------
        >>> import scoreline as sl
        >>> result = sl.backtest(["elo", "pi"], sl.sample(), start="2016-08-01")
        >>> result.timeline().filter(model="elo")["matches"].sum()
        380
        """
        frames = []
        for name in self.models:
            loss = self.losses[name]["log_loss"]
            each = self.matches.select(
                "date", log_loss=loss, gap=loss - self.losses[CLOSING]["log_loss"]
            )
            days = each.group_by("date", maintain_order=True).agg(
                pl.len().alias("matches"),
                pl.col("log_loss").mean(),
                pl.col("gap").count().alias("priced"),
                pl.col("gap").mean(),
            )
            excess = (pl.col("gap").fill_null(0) * pl.col("priced")).cum_sum()
            priced = pl.col("priced").cum_sum()
            frames.append(
                days.select(
                    pl.lit(name).alias("model"),
                    pl.all(),
                    running_log_loss=(pl.col("log_loss") * pl.col("matches")).cum_sum()
                    / pl.col("matches").cum_sum(),
                    running_gap=pl.when(priced > 0).then(excess / priced),
                    total_gap=pl.when(priced > 0).then(excess),
                )
            )
        return pl.concat(frames)

    def __repr__(self) -> str:
        brief = self.scores().select("model", "matches", *self._brief[:2], "priced", "gap")
        return "\n".join([*self.notes, *self.warnings, str(brief)])

    def _repr_html_(self) -> str:
        shown = ("model", "matches", *self._brief, "priced", "^gap.*$")
        return notebook_table(self.scores().select(shown), [*self.notes, *self.warnings])

    @cached_property
    def _days(self) -> Any:
        return self.played["date"].to_physical().to_numpy()

    def _column(self, name: str, column: str) -> Any:
        return self.losses[name][column].to_numpy()

    def _difference(
        self, name: str, other: str, score: str, at: Any, level: float
    ) -> dict[str, Any]:
        ours, theirs = self._column(name, score)[at], self._column(other, score)[at]
        return difference(ours, theirs, self._days[at], level, higher_wins=score == "accuracy")

    @cached_property
    def _counts(self) -> Ints:
        return pair(self.played, self.of).astype(np.int64)

    @property
    def _events(self) -> Events:
        markets = {side: Result(side) for side in OUTCOMES} | GOAL_MARKETS
        return {f"p_{event}": (event, market) for event, market in markets.items()}

    def _chances(self, forecast: Forecast) -> dict[str, Floats]:
        """They do not depend on the batch, even in the last digit."""
        chances = forecast.probabilities([market for _, market in self._events.values()])
        return dict(zip(self._events, chances.T, strict=True))

    def _closes(self) -> Iterator[Close]:
        for market, score in AT_CLOSE.items():
            loss = {name: self._column(name, score) for name in [*self.models, CLOSING]}
            yield market, loss, self.matches[f"{market}_bookmaker".removeprefix("1x2_")]

    @property
    def _comparisons(self) -> int:
        """The number that the intervals of `against_close` allow for, in each group."""
        return len(self.models)

    def _groups(self, by: By) -> Iterator[tuple[dict[str, Any], Any]]:
        typed = [by] if isinstance(by, str) else by or []
        names = [*dict.fromkeys("competition" if name == "league" else name for name in typed)]
        for name in set(names) - set(self.matches.columns):
            raise SettingError(f"Scores go by season, competition or a column, not by {name!r}.")
        if not names:
            yield {}, np.arange(self.matches.height)
            return
        groups = self.matches.select(names).with_row_index("_row").group_by(names).agg("_row")
        for *key, rows in groups.sort(names).iter_rows():
            yield dict(zip(names, key, strict=True)), np.array(rows)


def _listed(bookmakers: pl.Series) -> str | None:
    counts = bookmakers.drop_nulls().value_counts(name="n")
    ordered = counts.sort("n", bookmakers.name, descending=[True, False]).rows()
    if len(ordered) == 1:
        return str(ordered[0][0])
    return ", ".join(f"{name} ({count:,})" for name, count in ordered) or None


def check_score(score: str, scores: tuple[str, ...] = SCORES) -> None:
    if score not in scores:
        raise SettingError(f"There is no score {score!r}. Choose from: {', '.join(scores)}.")
