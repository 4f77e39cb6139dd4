"""An accumulator, written in words, against a fit."""

from collections.abc import Sequence

import polars as pl

from scoreline.betting.accumulators import accumulator
from scoreline.betting.ledger.sheets.wording import read_legs
from scoreline.betting.selections import label
from scoreline.errors import SettingError
from scoreline.history import History
from scoreline.markets.catalogue import GOALS
from scoreline.models.base import Fit


def priced_legs(fit: Fit, history: History, texts: Sequence[str]) -> pl.DataFrame:
    """A row for each leg, and a last one for the whole bet."""
    legs, fixtures = read_legs(texts, history), []
    for (day, home, away, *_), pick, _ in legs:
        if pick.of != GOALS:
            raise SettingError("Only legs on goals are priced. Others can be recorded.")
        fixtures.append(history.fixtures.filter(date=day, home=home, away=away).head(1))
        if fixtures[-1].is_empty():
            raise SettingError(
                f"{home} v {away} on {day} is not a fixture. Look back with --as-of."
            )
    picks = [(n, leg.pick.to_market(), f"{leg.odds}") for n, leg in enumerate(legs)]
    found = accumulator(fit.predict(pl.concat(fixtures)), picks)
    names = pl.Series([label(*leg.pick, False) for leg in legs])
    whole = {"match": "All legs", "odds": found.odds, "fair_odds": found.fair_odds}
    rows = found.legs.with_columns(bet=names), pl.DataFrame([whole | {"edge": found.edge}])
    return pl.concat(rows, how="diagonal")
