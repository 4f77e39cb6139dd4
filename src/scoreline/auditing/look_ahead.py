"""Change what a forecast must not know, and see whether the forecast changes."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from itertools import islice

import numpy as np
import polars as pl

from scoreline.arrays import Floats
from scoreline.auditing.captured_data import holders
from scoreline.auditing.evidence import Evidence
from scoreline.auditing.findings import Finding, joined
from scoreline.betting.fair import sharp_forecast
from scoreline.betting.period import OFFER
from scoreline.betting.plans import has_own_code
from scoreline.errors import SettingError
from scoreline.evaluation.adapters import unwrapped
from scoreline.evaluation.fingerprints import described
from scoreline.evaluation.walk import walk_forward
from scoreline.forecast import Forecast
from scoreline.history import History
from scoreline.history.counts import GOALS, count_of, in_words
from scoreline.history.schema import MATCHES

_TOLERANCE = 1e-4  # a warm start moves a forecast by far less
_STATISTICS = ("goals", "xg", "shots", "on_target", "corners", "yellow_cards", "red_cards")
_REMEDY = "Learn only from the history that fit() is handed, and seed any randomness."


class Probes:
    """Some moments of a run, at which its forecasts and its rule are asked again."""

    def __init__(self, evidence: Evidence, of: str = GOALS) -> None:
        scores, plan = evidence.scores if of == GOALS else evidence.count_scores[of], evidence.plan
        assert scores is not None
        self.evidence, self.history, self.of = evidence, evidence.history, of
        self.matches = scores.played
        (self.model,), (self.forecast,) = scores.models.values(), scores.predictions.values()
        self.build = evidence.build if count_of(plan.model) == of else None
        self.own_model = self.build is not None or has_own_code(described(self.model))
        self.own_code = self.own_model or plan.strategy.rule is not None

    @cached_property
    def moments(self) -> list[datetime]:
        """The busiest moment of each part of the period, and one with results later that day."""
        counts = self.matches.group_by("moment").agg(
            pl.len(), today=(pl.col("date") == pl.col("moment").dt.date()).any()
        )
        part = pl.int_range(pl.len()) * (8 if self.own_code else 2) // pl.len()
        counts = (
            counts.sort("moment")
            .with_columns(part=part)
            .sort("len", "moment", descending=[True, False])
        )
        chosen = counts.filter(pl.col("part").is_first_distinct())["moment"].to_list()
        return sorted({*chosen, *counts.filter("today")["moment"].head(1)})

    def change(self, moment: datetime, alter: Callable[[History], History]) -> float:
        """How far a moment's forecasts move in an altered history. 1 if a rule's answer does."""
        other = alter(self.history)
        rows = (self.matches["moment"] == moment).arg_true().to_numpy()
        # The last match comes too, so that a one-pass model is handed what follows the moment.
        wanted = self.matches[np.append(rows, self.matches["moment"].arg_max() or 0)]
        wanted = wanted.select("match_id", "moment")
        asked = wanted.join(
            other.matches.drop("moment", strict=False), on="match_id", maintain_order="left"
        )
        if asked.height < len(rows):  # priced before it was listed
            asked = self.matches[rows]
        again = self._figures(self._forecast(other, asked)[: len(rows)])
        before = self._figures(self.forecast[rows])
        if again.shape != before.shape or self._rule_changes(moment, other):
            return 1.0
        return float(np.nan_to_num(np.abs(again - before), nan=1.0).max())

    def reads(self, columns: list[str]) -> bool:
        """Whether these context columns move a forecast."""
        moves = (self.change(at, lambda h: shuffled(h, columns)) for at in self.moments)
        return bool(columns) and any(move > _TOLERANCE for move in moves)

    def _forecast(self, history: History, asked: pl.DataFrame) -> Forecast:
        build, model = self.build, self.model
        if isinstance(model, str):
            return sharp_forecast(history, asked, self.evidence.plan.strategy.max_age)[1]
        model = build(history) if build else model
        return walk_forward(model, history, asked, asked["moment"], workers=1)

    def _rule_changes(self, moment: datetime, other: History) -> bool:
        strategy = self.evidence.plan.strategy
        offers = self.evidence.bets.period.offers.filter(pl.col("moment") == moment).select(OFFER)
        if strategy.rule is None or offers.is_empty():
            return False
        was, now = (strategy.allows(h.as_of(moment), offers) for h in (self.history, other))
        return not np.array_equal(was, now)

    @staticmethod
    def _figures(forecast: Forecast) -> Floats:
        figures = [forecast.outcomes().T, forecast.expected_goals / 4]
        with suppress(SettingError):  # it has no halves, as a forecast of corners has none
            views = forecast.in_period("first-half"), forecast.live(60, (1, 0))
            figures += [view.outcomes().T for view in views]
        return np.vstack(figures)


def look_ahead(probes: Probes) -> Finding:
    counted = "" if probes.of == GOALS else f" {in_words(probes.of)}"
    changes = {
        (verb, moment): probes.change(moment, lambda h: alter(h, moment))  # noqa: B023
        for moment in probes.moments
        for verb, alter in (("scrambled", scrambled), ("deleted", deleted))
    }
    (verb, moment), most = max(changes.items(), key=lambda item: item[1])
    if most > _TOLERANCE:
        what = "A decision" if most == 1 else f"A{counted} forecast"
        by = "" if most == 1 else f" by {most:.2g}"
        seen = f"{what} of {moment:%Y-%m-%d %H:%M} changed{by} when later facts were {verb}."
        return Finding(False, seen, _REMEDY)
    held = f"At {len(probes.moments)} moments, scrambling or deleting later facts changed nothing."
    held = f"For{counted}: {held[0].lower()}{held[1:]}" if counted else held
    return joined([Finding(True, held), *(_outside_facts(probes) if probes.own_code else ())])


def _outside_facts(probes: Probes) -> Iterator[Finding]:
    """Facts that a user's code holds by itself, which scrambling does not change."""
    evidence, first = probes.evidence, probes.matches["moment"].sort()[0]
    plan = evidence.plan
    roots = {"the rule": plan.strategy.rule, "the model": unwrapped(probes.model)}
    if probes.build is not None:
        roots["the model"] = probes.build
    for name in islice(holders(roots, first), 1):
        yield Finding(
            False,
            f"Your code holds later results, in {name}.",
            "Learn only from the history that fit() or the rule is handed.",
        )
    if has_own_code(described(probes.model)):
        varies = np.ptp(probes.forecast.outcomes(), axis=0).max() > _TOLERANCE
        moved = probes.change(probes.moments[-1], lambda h: shuffled(scrambled(h, None), h.context))
        if varies and moved <= _TOLERANCE:
            said = "The forecasts ignore the history handed over, so their facts have no date."
            yield Finding(False, said, _REMEDY)


def deleted(history: History, moment: datetime) -> History:
    known = history.as_of(moment)
    return History(known.matches, lambda: known.prices, other_quotes=lambda: known.other_quotes)


def scrambled(history: History, moment: datetime | None) -> History:
    """Each result, statistic, referee and price after a moment is noise. With none, all are."""
    rng, matches = np.random.default_rng(0), history.matches
    later = pl.lit(True) if moment is None else pl.col("known_at") > moment
    if moment is not None and history.corrections:
        known = history.as_of(moment).matches.drop_nulls("known_at")
        matches = matches.update(known, on="match_id", include_nulls=True, maintain_order="left")
    noise = []
    for name in (f"{side}_{what}" for side in ("home", "away") for what in _STATISTICS):
        drawn = pl.Series(rng.integers(1, 5, matches.height)).cast(MATCHES[name])
        other = (pl.col(name) + drawn) % 5 + (10 if name.endswith("shots") else 0)
        noise.append(pl.when(later).then(other).otherwise(name).alias(name))
    # A referee is known from the match day, which is before the result.
    told = matches.clear() if moment is None else history.as_of(moment).matches
    named = pl.col("match_id").is_in(told.drop_nulls("referee")["match_id"].implode())
    permuted = matches["referee"].gather(rng.permutation(matches.height))
    matches = matches.with_columns(
        *noise, referee=pl.when(named).then("referee").otherwise(permuted)
    )
    for side in ("home", "away"):  # another half-time score, within the new final one
        half, choices = pl.col(f"{side}_half_time"), pl.col(f"{side}_goals") + 1
        other = ((half + 1) % choices).cast(MATCHES[f"{side}_half_time"])
        matches = matches.with_columns(pl.when(later).then(other).otherwise(half))

    def quotes() -> pl.DataFrame:
        held = history.other_quotes
        by = pl.lit(pl.Series(np.random.default_rng(1).choice([0.5, 2.0], held.height)))
        odds = pl.col("odds")
        return held.with_columns(odds=pl.when(later).then(1 + (odds - 1) * by).otherwise(odds))

    def prices() -> pl.DataFrame:
        books = history.prices
        tilt = pl.lit(pl.Series(rng.choice([0.5, 2.0], books.height)))
        return books.with_columns(
            pl.when(later).then(1 + (pl.col(name) - 1) * by).otherwise(name).alias(name)
            for name, by in (("odds_1", tilt), ("odds_2", 1 / tilt))
        )

    return History(matches, prices, other_quotes=quotes, moment=history.moment)


def shuffled(history: History, columns: list[str]) -> History:
    """A history with these columns' values permuted among the matches."""
    order = np.random.default_rng(0).permutation(len(history))
    matches = history.matches.with_columns(history.matches[name].gather(order) for name in columns)
    prices, quotes = lambda: history.prices, lambda: history.other_quotes
    return History(matches, prices, other_quotes=quotes, moment=history.moment)
