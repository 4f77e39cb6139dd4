"""The posterior of the hierarchical model."""

from typing import Any

import numpy as np
import polars as pl

from scoreline.arrays import Floats, Ints
from scoreline.errors import SettingError, check_range
from scoreline.history import History
from scoreline.models.hierarchical.checks import predictive_checks
from scoreline.models.likelihood.fit import LikelihoodFit
from scoreline.models.likelihood.group import Group
from scoreline.models.uncertainty import Uncertainty

PRECISION_PRIOR = (1.0, 0.01)  # the Gamma's shape and rate
_BLOCKS = ("attack", "defence")


class HierarchicalFit(LikelihoodFit):
    predictive = True

    @property
    def log_marginal_likelihood(self) -> float:
        """The log probability of the scores under the model, each weighted as in the fit."""
        if any(group.with_xg for group in self.groups):
            raise SettingError("A blend with xG has no marginal likelihood. Use xg_weight=0.")
        return float(sum(group.estimate.extra["log_marginal_likelihood"] for group in self.groups))

    def precisions(self) -> pl.DataFrame:
        """The posterior of the attack and defence precisions, laid out as `effects`."""
        rows = []
        for group in self.groups:
            extra = group.estimate.extra
            for name, values in zip(_BLOCKS, extra["log_precisions"].T, strict=True):
                summary = _summary(values, extra["weights"])
                rows.append((", ".join(group.leagues), f"{name} precision", *summary))
        return pl.DataFrame(rows, schema=self.effects().schema, orient="row")

    def draws(self, count: int = 4000, seed: int | None = 0) -> pl.DataFrame:
        """Joint posterior draws, one a row: `home`, `attack[Arsenal]`, `attack precision`..."""
        check_range("count", count, 1, 10**7)
        rng, tables = np.random.default_rng(seed), []
        for group in self.groups:
            draws = group.estimate.posterior.draw(int(count), rng)
            table: dict[str, Any] = {}
            for term, at in group.layout.items():
                if term in _BLOCKS:
                    names = (f"{term}[{team}]" for team in group.teams)
                    table |= dict(zip(names, draws[:, at].T, strict=False))
                    table[f"{term} precision"] = _precision_given(group, term, draws, rng)
                elif not term.startswith("league "):
                    table[term] = draws[:, at.start]
            prefix = f"{group.leagues[0]}: " if len(self.groups) > 1 else ""
            tables.append({prefix + name: values for name, values in table.items()})
        return pl.DataFrame([pl.Series(*column) for table in tables for column in table.items()])

    def checks(self, history: History, replicates: int = 500, seed: int | None = 0) -> pl.DataFrame:
        """Posterior predictive checks: real statistics beside those of replayed histories."""
        check_range("replicates", replicates, 1, 10**6)
        return predictive_checks(self, history, int(replicates), np.random.default_rng(seed))

    def uncertainty(self, teams: list[str]) -> Uncertainty:
        drifting = super().uncertainty(teams)
        return drifting if self.model.settings()["drift"] else Uncertainty(drifting.errors)

    def notes(self) -> list[str]:
        spreads = [
            np.exp(-group.estimate.extra["log_precisions"].T / 2) @ group.estimate.extra["weights"]
            for group in self.groups
        ]
        attack, defence = np.mean(spreads, axis=0)
        return [
            *super().notes(),
            f"teams vary by sd {attack:.2f} in attack, {defence:.2f} in defence",
        ]

    def _reported(self, group: Group) -> Floats:
        return group.estimate.mean

    def _marginals(self, group: Group, parameters: Ints) -> Floats:
        posterior = group.estimate.posterior
        ends = posterior.quantile(0.025), posterior.quantile(0.975)
        return np.array([posterior.mean, posterior.sd, *ends])[:, parameters]


def _precision_given(group: Group, term: str, draws: Floats, rng: np.random.Generator) -> Floats:
    """Given the effects, their precision is again a Gamma."""
    extra, (shape, rate) = group.estimate.extra, PRECISION_PRIOR
    apart = draws.T[group.layout[term]] - extra["entry"][_BLOCKS.index(term)][:, None]
    if extra["share"].size:
        apart -= extra["share"] @ draws.T[group.layout[f"league {term}"]]
    squares = np.einsum("ij,ij->j", apart, apart)
    return np.asarray(rng.standard_gamma(shape + len(apart) / 2, len(draws)) / (rate + squares / 2))


def _summary(log_values: Floats, weights: Floats) -> list[float]:
    """Mean, sd and 95% interval, from a spline through the grid's marginal log density."""
    from scipy.interpolate import CubicSpline

    knots, which = np.unique(log_values, return_inverse=True)
    spline = CubicSpline(knots, np.log(np.bincount(which, weights) + 1e-300))
    points = np.linspace(knots[0], knots[-1], 2001)
    density, values = np.exp(spline(points)), np.exp(points)
    density /= density.sum()
    mean = density @ values
    interval = np.interp([0.025, 0.975], density.cumsum() - density / 2, values)
    return [float(mean), float(np.sqrt(density @ (values - mean) ** 2)), *interval.tolist()]
