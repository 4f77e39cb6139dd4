"""What a solver found."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from scoreline.arrays import Floats
from scoreline.inference import Mixture, Optimum
from scoreline.inference.solvers import Solver

_FEW_PARAMETERS = 300


@dataclass(frozen=True, eq=False)
class Estimate:
    mean: Floats
    log_likelihood: float
    gradient_norm: float
    # A function where it has not been worked out: most refits of a backtest never need it.
    # Given a matrix, it gives the posterior of `matrix @ parameters` alone.
    source: Mixture | Callable[[Floats | None], Mixture]
    extra: dict[str, Any] = field(default_factory=dict)
    solver: Solver | None = None  # for the first step of a refit; it is not saved

    @classmethod
    def at(cls, optimum: Optimum, scale: float = 1.0) -> "Estimate":
        """`scale` is what the weights were divided by."""
        point = optimum.point

        def posterior(matrix: Floats | None) -> Mixture:
            if matrix is None:
                return Mixture.gaussian(point.parameters, optimum.covariance())
            return Mixture.gaussian(matrix @ point.parameters, optimum.covariance_of(matrix))

        return cls(
            point.parameters,
            point.log_likelihood * scale,
            point.gradient_norm,
            posterior,
            {},
            optimum.solver,
        )

    @cached_property
    def posterior(self) -> Mixture:
        return self.source if isinstance(self.source, Mixture) else self.source(None)

    def covariance(self) -> Floats:
        """The whole matrix. A large one is not kept."""
        if isinstance(self.source, Mixture) or len(self.mean) <= _FEW_PARAMETERS:
            return self.posterior.covariance
        return self.source(None).covariance

    def transformed(self, matrix: Floats) -> Mixture:
        """The posterior of `matrix @ parameters`. A few rows do not need the whole covariance."""
        if isinstance(self.source, Mixture) or len(self.mean) <= _FEW_PARAMETERS:
            return self.posterior.transformed(matrix)
        return self.source(matrix)

    def state(self) -> dict[str, Any]:
        mixture = self.posterior
        return {
            "mean": self.mean,
            "log_likelihood": self.log_likelihood,
            "gradient_norm": self.gradient_norm,
            "source": [mixture.weights, mixture.means, mixture.covariances],
            "extra": self.extra,
        }

    @classmethod
    def restore(cls, state: dict[str, Any]) -> "Estimate":
        state = state | {"source": Mixture(*state["source"])}
        return cls(**state)

    def __reduce__(self) -> tuple[Any, ...]:
        return Estimate.restore, (self.state(),)
