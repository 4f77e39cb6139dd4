"""A comparison of a backtest's models: the tables that are shown, and a conclusion in words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from scoreline.evaluation.baselines import BASELINES, CLOSING
from scoreline.evaluation.candidates import shown
from scoreline.evaluation.scorecard import Backtest

if TYPE_CHECKING:
    from scoreline.evaluation.tuning import Tuning

_MOST_PAIRS = 15
_TURNED = {"better": "worse", "worse": "better"}
_RELATIONS = {
    "better": "is better than",
    "no clear difference": "shows no clear difference from",
    "too few match days": "has too few match days to be compared with",
    "worse": "is worse than",
}


@dataclass(frozen=True, eq=False)
class Comparison:
    result: Backtest
    by: Sequence[str] = ()

    @cached_property
    def whole(self) -> "Comparison":
        """The same, not broken down."""
        return Comparison(self.result) if self.by else self

    @cached_property
    def ranked(self) -> list[str]:
        """The models, the lowest log loss first."""
        losses = self.result.losses
        return sorted(self.result.models, key=lambda n: losses[n]["log_loss"].to_numpy().mean())

    @property
    def benchmark(self) -> str:
        return CLOSING if self.result.matches["bookmaker"].count() else self.result.baseline

    @cached_property
    def scores(self) -> pl.DataFrame:
        """The closing line is left out unless it priced every match that the models forecast."""
        scores = self.result.scores(self.by)
        if self.result.matches["bookmaker"].has_nulls():
            scores = scores.filter(pl.col("model") != CLOSING)
        return scores.drop("priced", "gap", "gap_low", "gap_high", "bookmaker")

    @cached_property
    def markets(self) -> pl.DataFrame:
        return self.result.against_close(self.by)

    @cached_property
    def pairs(self) -> pl.DataFrame:
        """Differences in log loss, the better model of a pair first.

        Of very many, only those of the best model.
        """
        order = [*self.ranked, CLOSING, self.result.baseline]
        rows = self.result.compare().to_dicts()
        for row in rows:
            if order.index(row["model"]) > order.index(row["against"]):
                row |= {
                    "model": row["against"],
                    "against": row["model"],
                    "score": row["other"],
                    "other": row["score"],
                    "difference": -row["difference"],
                    "low": -row["high"],
                    "high": -row["low"],
                    "verdict": _TURNED.get(row["verdict"], row["verdict"]),
                }
        rows.sort(key=lambda row: (order.index(row["model"]), order.index(row["against"])))
        pairs = pl.DataFrame(rows, infer_schema_length=None)
        many = (pairs["against"] != CLOSING).sum() > _MOST_PAIRS
        return pairs.filter(model=self.ranked[0]) if many else pairs

    @property
    def conclusion(self) -> str:
        own, said = self.pairs.filter(model=self.ranked[0]), []
        for verdict, relation in _RELATIONS.items():
            others = own.filter(verdict=verdict)["against"]
            names = [f"the {name}" if name in BASELINES else name for name in others]
            if names:
                listed = " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
                listed = listed if len(names) <= 4 else f"{len(names)} others"
                said.append(f"{relation} {listed}")
        lacking = " There are no closing odds to judge it by." * (self.benchmark != CLOSING)
        return f"{self.ranked[0]} {'. It '.join(said)}.{lacking}"

    def saved(self, model: str) -> pl.DataFrame:
        """By each `date`, the total log loss that a model has `saved` against the benchmark."""
        losses = self.result.losses
        saved = losses[self.benchmark]["log_loss"] - losses[model]["log_loss"]
        days = self.result.matches.select("date", saved=saved).drop_nulls().group_by("date").sum()
        return days.sort("date").with_columns(pl.col("saved").cum_sum())

    def parts(self) -> dict[str, "Comparison"]:
        """The same comparison within each season or competition of `by`."""
        names = [name for name in ("competition", "season") if name in self.scores]
        keys = self.scores.select(names).unique(maintain_order=True).to_dicts() if names else []
        return {
            " ".join(key.values()): Comparison(
                self.result.filter(*(pl.col(name) == value for name, value in key.items()))
            )
            for key in keys
        }


def chosen_settings(tuning: "Tuning") -> pl.DataFrame:
    """A row for each value that a tuning chose. A setting that holds many gives a row for each."""
    rows = [
        (str(name), shown(value))
        for setting, chosen in tuning.chosen.items()
        for name, value in (chosen.items() if isinstance(chosen, Mapping) else [(setting, chosen)])
    ]
    return pl.DataFrame(rows, {"setting": pl.String, "chosen": pl.String}, orient="row")
