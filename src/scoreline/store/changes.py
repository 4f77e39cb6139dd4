"""What an import changed, and which of those changes are corrections."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from scoreline.history import History
from scoreline.history.schema import (
    BOOK,
    OUTCOME,
    PRICES,
    QUOTE,
    QUOTES,
    SIDES,
    SUPERSEDED,
    conform,
)
from scoreline.store.identity import KEY, locate

_SCORE = ("status", "home_goals", "away_goals", "home_awarded", "away_awarded")
_XG = ("home_xg", "away_xg", "xg_source")
_STATISTICS = [name for name in OUTCOME if name not in (*_SCORE, *_XG, "winner", "known_at")]
_DETAIL = ("winner", *_STATISTICS)
_FACTS = ("kickoff", "neutral", "referee", *_SCORE, *_XG, *_DETAIL)
_DECIDED = ["played", "awarded", "drawn"]


@dataclass(frozen=True)
class Changes:
    """Counts of matches, but for the last two, which count books and other quotes."""

    added: int = 0
    results: int = 0  # fixtures that gained their result
    corrected: int = 0
    updated: int = 0  # a new date, kick-off, status or statistic
    removed: int = 0
    prices_added: int = 0
    prices_changed: int = 0

    @property
    def changed(self) -> int:
        return self.results + self.corrected + self.updated + self.removed


class Comparison:
    """The matches and books of one history beside what each became in the next.

    Only the `touched` matches, by new id, can have other prices than before.
    """

    def __init__(
        self, before: History, after: History, spellings: pl.DataFrame, touched: pl.Series
    ) -> None:
        self.before, self.after = before, after
        self.context = [name for name in before.context if name in after.context]
        # Most matches are as they were, and need no closer look.
        same = self._hashes(before, "match_id").join(self._hashes(after, "_id"), on="hash")
        old = before.matches.filter(~pl.col("match_id").is_in(same["match_id"].implode()))
        new = after.matches.filter(~pl.col("match_id").is_in(same["_id"].implode()))
        old = old.with_columns(_id=locate(old, new, spellings))
        new = new.select(pl.all().name.prefix("_new_"))
        pairs = old.join(new, left_on="_id", right_on="_new_match_id")
        # Where several claim one match, it is the one that did not move.
        moved = pl.col("date") != _new("date")
        self.pairs = pairs.sort(moved, "match_id").unique("_id", keep="first")
        self.ids = pl.concat(part.select("match_id", "_id") for part in (same, self.pairs))
        ids = self.ids.filter(pl.col("_id").is_in(touched.implode()))
        books = _repriced(before.prices, after.prices, ids, BOOK)
        self.repriced = books.vstack(_repriced(before.other_quotes, after.other_quotes, ids, QUOTE))

    def _hashes(self, history: History, id_name: str) -> pl.DataFrame:
        facts = history.matches.select(*KEY, *_FACTS, pl.col(self.context).cast(pl.String))
        hashes = pl.DataFrame({id_name: history.matches["match_id"], "hash": facts.hash_rows()})
        return hashes.unique("hash", keep="none")

    def corrections(self, reread: pl.Series) -> pl.DataFrame:
        """The outcomes and books that were replaced, each under its match's present key.

        The `reread` matches, by new id, differ only by a better reading, which corrects nothing.
        """
        replaced = self.pairs.filter(_corrected(), ~pl.col("_id").is_in(reread.implode()))
        replaced = replaced.sort("_id")
        outcomes = replaced.select(*(_new(name).alias(name) for name in KEY), *OUTCOME)
        keys = self.after.matches.select("match_id", *KEY)
        keys = keys.filter(~pl.col("match_id").is_in(reread.implode()))
        books = self.repriced.join(keys, on="match_id", maintain_order="left").drop("match_id")
        return pl.concat([outcomes, books], how="diagonal")

    def changes(self) -> Changes:
        gained = ~pl.col("status").is_in(_DECIDED) & _new("status").is_in(_DECIDED)
        differs = pl.any_horizontal(
            *(pl.col(name).ne_missing(_new(name)) for name in ("date", *_FACTS)),
            *(pl.col(c).cast(pl.String).ne_missing(_new(c).cast(pl.String)) for c in self.context),
        )
        results, corrected, updated = self.pairs.select(
            a=gained.sum(), b=_corrected().sum(), c=(differs & ~gained & ~_corrected()).sum()
        ).row(0)
        added, removed = (len(side) - self.ids.height for side in (self.after, self.before))
        priced = max(count_prices(self.after) - count_prices(self.before), 0)
        return Changes(added, results, corrected, updated, removed, priced, self.repriced.height)


def count_prices(history: History) -> int:
    return history.prices.height + history.other_quotes.height


def _repriced(
    old: pl.DataFrame, new: pl.DataFrame, ids: pl.DataFrame, key: Sequence[str]
) -> pl.DataFrame:
    """The earlier books or quotes of some matches that now have other odds, under the new ids."""
    new = new.filter(pl.col("match_id").is_in(ids["_id"].implode()))
    if new.height:
        odds = [name for name in new.columns if name not in key]
        differs = pl.any_horizontal(pl.col(name) != pl.col(f"{name}_right") for name in odds)
        old = old.join(ids, on="match_id").with_columns(match_id="_id")
        new = old.join(new, on=key, nulls_equal=True).filter(differs).select(new.columns)
    return conform(new, SUPERSEDED).select(*{**PRICES, **QUOTES})


def attach(replaced: pl.DataFrame, matches: pl.DataFrame, spellings: pl.DataFrame) -> pl.DataFrame:
    """Replaced facts under their matches' ids. Outcomes gain the blanks since filled."""
    old = replaced.with_columns(match_id=locate(replaced, matches, spellings))
    old = conform(old.drop_nulls("match_id"), SUPERSEDED)
    priced = pl.col("bookmaker").is_not_null()
    new = matches.select("match_id", pl.col(list(OUTCOME)).name.prefix("_new_"))
    own_xg = (pl.col("xg_source") == _new("xg_source")) | _new("xg_source").is_null()
    outcomes = old.filter(~priced).join(new, on="match_id", maintain_order="left")
    outcomes = outcomes.with_columns(
        *(pl.when(own_xg).then(name).otherwise(_new(name)).alias(name) for name in _XG),
        *(pl.coalesce(name, _new(name)) for name in _STATISTICS),
        known_at=pl.coalesce(_new("known_at"), "known_at"),
    )
    return pl.concat(part.select(*SUPERSEDED) for part in (outcomes, old.filter(priced)))


def _new(name: str) -> pl.Expr:
    return pl.col(f"_new_{name}")


def _corrected() -> pl.Expr:
    """A known fact became another. Filling a blank is not that, nor is another provider's xG."""
    own_xg = pl.col("xg_source") == _new("xg_source")
    differs = pl.any_horizontal(
        *(pl.col(name).ne_missing(_new(name)) for name in _SCORE),
        *(pl.col(name) != _new(name) for name in _DETAIL),
        *(own_xg & (pl.col(name) != _new(name)) for name in _XG),
    )
    return pl.col("status").is_in(_DECIDED) & differs.fill_null(False) & ~_explained()


def _explained() -> pl.Expr:
    """The old score stands, but another source shows it to be an award, or to count extra time."""
    award = pl.all_horizontal(
        *(pl.coalesce(f"{s}_awarded", f"{s}_goals") == _new(f"{s}_awarded") for s in SIDES),
        pl.col("home_goals").is_null() | pl.col("home_awarded").is_null(),
        _new("home_goals").is_not_null(),
    )
    extra_time = pl.all_horizontal(
        *(pl.col(f"{s}_goals") >= _new(f"{s}_goals") for s in SIDES),
        pl.col("home_goals") + pl.col("away_goals") > _new("home_goals") + _new("away_goals"),
        _new("winner").is_not_null(),
    )
    return (award | extra_time).fill_null(False)
