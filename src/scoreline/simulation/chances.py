"""What the outlooks of seasons and tournaments share: counts of runs as probabilities."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from scoreline.arrays import Bools, Floats, Ints
from scoreline.display.figures import chance_columns
from scoreline.display.notebook import notebook_table
from scoreline.markets import OUTCOMES


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Simulated(ABC):
    name: str
    competition: str
    teams: list[str]
    outcomes: list[str]
    runs: int
    notes: list[str]
    coming: pl.DataFrame
    given: Ints  # counts of runs [coming match, result, side, finish]
    _inside: Ints  # [finish, outcome]: 1 where the finish belongs to the outcome

    @abstractmethod
    def chances(self) -> pl.DataFrame: ...

    @abstractmethod
    def _summary(self) -> pl.DataFrame:
        """The columns that are shown before the chances."""

    def stakes(self) -> pl.DataFrame:
        """How each coming league or group match moves the chances of its two sides.

        The runs are split by how the match ended, so the figures include what that result would
        say about the teams' strengths.

        Returns
        -------
        polars.DataFrame
            A row for each match, `team` and unsettled `outcome`: its `probability` now, then
            `if_home`, `if_draw` and `if_away`, the `swing` from the worst result to the best, and
            the largest standard `error`.

        Examples
        --------
        >>> import scoreline as sl
        >>> history = sl.sample().as_of("2016-04-20")
        >>> fit = sl.DixonColes().fit(history)
        >>> outlook = sl.simulate_season(fit, history, runs=2_000, stakes=float("inf"))
        >>> outlook.stakes().columns[3:]
        ['team', 'outcome', 'probability', 'if_home', 'if_draw', 'if_away', 'swing', 'error']
        """
        runs = self.given[:, :, 0].sum(axis=2)[:, :, None, None]
        counts = self.given @ self._inside  # [match, result, side, outcome]
        after = np.where(runs > 0, counts / np.maximum(runs, 1), np.nan)
        match, side, outcome = np.indices(counts[:, 0].shape).reshape(3, -1)
        frame = self.coming[match].with_columns(
            team=pl.when(pl.Series(side == 0)).then("home").otherwise("away"),
            outcome=pl.Series(self.outcomes, dtype=pl.String).gather(outcome),
        )
        now = self.chances().select("team", "outcome", "probability", "settled")
        frame = frame.join(now, on=["team", "outcome"], maintain_order="left").with_columns(
            *(
                pl.Series(f"if_{result}", after[:, k].ravel(), nan_to_null=True)
                for k, result in enumerate(OUTCOMES)
            ),
            swing=(np.fmax.reduce(after, axis=1) - np.fmin.reduce(after, axis=1)).ravel(),
            error=np.where(runs > 0, standard_error(counts, runs), 0.0).max(axis=1).ravel(),
        )
        return frame.filter(~pl.col("settled")).drop("settled")

    def _outcome_columns(self) -> list[pl.Series]:
        """The figures of `chances` as columns, with one row for each team."""
        chances, figures = (
            self.chances(),
            {"p": "probability", "odds": "fair_odds", "error": "error"},
        )
        return [
            chances[figure].gather_every(len(self.outcomes), k).alias(f"{prefix}_{outcome}")
            for prefix, figure in figures.items()
            for k, outcome in enumerate(self.outcomes)
        ]

    def _heading(self) -> list[str]:
        return [f"{self.name}: {self.runs:,} runs", *self.notes]

    def __repr__(self) -> str:
        frame = self._summary().hstack(self._outcome_columns()[: len(self.outcomes)])
        with pl.Config(tbl_rows=-1, tbl_cols=-1):
            return "\n".join([*self._heading(), str(frame)])

    def _repr_html_(self) -> str:
        frame = self._summary().hstack(chance_columns(self.chances(), self.runs))
        return notebook_table(frame, self._heading())


def standard_error(counts: Ints, runs: Ints | int) -> Floats:
    """The Monte Carlo standard error, kept above zero by Laplace's rule."""
    share = (counts + 1) / (runs + 2)
    return np.asarray(np.sqrt(share * (1 - share) / np.maximum(runs, 1)))


def chance_frame(
    teams: Sequence[str], outcomes: Sequence[str], counts: Ints, settled: Bools, runs: int
) -> pl.DataFrame:
    """One row for each of [team, outcome]. A count of zero is impossible only if `settled`."""
    counts, settled = counts.ravel(), settled.ravel()
    priced = (counts > 0) & ((counts < runs) | settled)
    return pl.DataFrame(
        {
            "team": pl.Series([team for team in teams for _ in outcomes], dtype=pl.String),
            "outcome": pl.Series(list(outcomes) * len(teams), dtype=pl.String),
            "probability": counts / runs,
            "fair_odds": pl.Series(
                np.where(priced, runs / np.maximum(counts, 1), np.nan), nan_to_null=True
            ),
            "error": np.where(settled, 0.0, standard_error(counts, runs)),
            "settled": settled,
        }
    )
