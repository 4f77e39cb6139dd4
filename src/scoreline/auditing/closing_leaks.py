"""Whether a model or a rule predicts the move to the close too well not to have seen it."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from scoreline.arrays import Floats
from scoreline.auditing.evidence import Evidence
from scoreline.auditing.findings import Finding, check
from scoreline.betting.fair import FairBooks
from scoreline.betting.offers import edge
from scoreline.evaluation.walk import walk_forward
from scoreline.history import History
from scoreline.models.dynamic import Dynamic
from scoreline.odds import books_at, sharp_books

_FORESIGHT = 0.25  # a correlation with the unforeseen part of the market's later move
_RULE_FORESIGHT = 0.5  # for a rule, with the whole move
_LEAST = 50
_REMEDY = "Look for a closing price, or something made from one, among the inputs."


def foreseen_by_model(evidence: Evidence) -> Iterator[Finding]:
    """Forecasts that predict where the sharp 1X2 price went after them.

    Such a forecast scores no better than the close, so no test on the results would see it.
    """
    scores, history = evidence.scores, evidence.history
    if scores is None or evidence.baseline is None:
        return
    matches, plain = evidence.baseline
    three_way, chances = pl.col("market") == "1x2", ("p_1", "p_x", "p_2")
    early = books_at(history, matches, others=True).filter(three_way)
    closing = sharp_books(history).filter(three_way).select("match_id", *chances)
    both = early.join(closing, on="match_id", suffix="_close").drop_nulls(["p_1", "p_1_close"])
    if both.height < _LEAST:
        return
    rows = both["row"].to_numpy()
    asked = matches[rows]
    own = scores.predictions[evidence.label][asked["_row"].to_numpy()]
    filtered = walk_forward(Dynamic(), history, asked.drop("_row"), asked["moment"], workers=1)
    close, then = (_supremacy(both.select(n + end for n in chances)) for end in ("_close", ""))
    lead, *leak_free = (_supremacy(f.outcomes()) for f in (own, filtered, plain[rows]))
    # What leak-free models and the other bookmakers foresaw of the move does not count.
    known = np.column_stack([*leak_free, then, _consensus(history, asked), np.ones(len(rows))])
    both_sides = np.column_stack([close, lead])
    found = _correlation(*(both_sides - known @ np.linalg.lstsq(known, both_sides)[0]).T)
    yield check(
        found < _FORESIGHT,
        f"The forecasts' correlation with the move to the close is at least {found:.2f}.",
        _REMEDY,
    )


def foreseen_by_rule(evidence: Evidence) -> Iterator[Finding]:
    """A rule that takes only those offers whose sharp price then shortened."""
    bets = evidence.bets
    offers = bets.period.outcomes.filter(bets.plan.strategy.wants())
    allowed = bets.period.allowed(bets.plan.strategy, offers)
    offers = offers.with_columns(row=pl.int_range(pl.len()))
    fair = FairBooks.at(evidence.history, offers, 24 * 365, others=True)
    then = fair.shares(offers)
    move = offers.select(pl.col("clv") - edge(pl.lit(then["won"]), pl.lit(then["lost"])))[
        "clv"
    ].to_numpy()
    if (known := np.isfinite(move)).sum() >= _LEAST:
        found = _correlation(move[known], allowed[known] * 1.0)
        yield check(
            found < _RULE_FORESIGHT,
            f"The rule's correlation with the move to the close is at least {found:.2f}.",
            _REMEDY,
        )


def _supremacy(chances: Floats | pl.DataFrame) -> Floats:
    home, _, away = np.asarray(chances).T
    return np.asarray(home - away)


def _consensus(history: History, asked: pl.DataFrame) -> Floats:
    """The supremacy in the mean of the 1X2 books known at each match's moment."""
    wanted = asked.select("match_id", "moment")
    books = history.prices.filter(market="1x2", closing=False).join(wanted, on="match_id")
    means = (
        books.filter(pl.col("known_at") <= pl.col("moment"))
        .group_by("match_id")
        .agg(lead=(1 / pl.col("odds_1") - 1 / pl.col("odds_2")).mean())
    )
    return wanted.join(means, on="match_id", how="left", maintain_order="left")["lead"].to_numpy()


def _correlation(a: Floats, b: Floats) -> float:
    """Two standard errors below the sample's, and 0 where that is negative or nothing varies."""
    if min(a.std(), b.std()) < 1e-4:
        return 0.0
    found = np.clip(np.corrcoef(a, b)[0, 1], -0.9999, 0.9999)
    return max(float(np.tanh(np.arctanh(found) - 2 / np.sqrt(len(a) - 3))), 0.0)
