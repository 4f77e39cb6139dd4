"""Learn the shipped parameters for corners and cards again, from the tuning seasons alone.

    python -m benchmarks.learn_counts

It filters every division from 2010/11, scores 2013/14 to 2018/19, and rewrites parameters.csv.
"""

import numpy as np
from scipy.optimize import least_squares, minimize
from scipy.special import expit, xlogy

import scoreline as sl
from benchmarks.harness import data
from scoreline.history.counts import OTHER_COUNTS
from scoreline.models.counts import parameters
from scoreline.models.counts.design import PRIOR, Design, forecast_of
from scoreline.models.counts.filtering import CHANNELS, TOTAL, blank_state
from scoreline.models.parameter_files import as_csv

# Where each search starts, and the centre of its prior: the values of `PRIOR`.
START = {
    "competition": (0.003, 0.0005, 30000, 60, 60),
    "country": (0.01, 0.0005, 30000, 100, 60),
    "team": (0.003, 0.003, 1500, 100, 60),
    "referee": (0.002, 0.002, 3000, 100, None),
    "pairing": (0.001, None, 3000, None, None),
}
PRIOR_SD = 1.0  # of their logs
# Not learned: these leagues differ less than women's, youth and other continents' leagues do.
SET = {
    "corners.total": {"competition.slow_variance": 0.003, "country.slow_variance": 0.005},
    "yellow_cards.total": {"competition.slow_variance": 0.015, "country.slow_variance": 0.03},
}


def residuals(design: Design, channel: int, mean: np.ndarray) -> np.ndarray:
    """Signed roots of the deviance: Poisson for the total, binomial for the split."""
    size = design.counts.sum(axis=1)
    if channel == TOTAL:
        seen, expected = size[None], np.exp(mean)[None]
    else:
        seen, expected = design.counts.T, size * expit([mean, -mean])
    deviance = 2 * (xlogy(seen, seen) - xlogy(seen, expected) - seen + expected).sum(axis=0)
    return np.sign(seen[0] - expected[0]) * np.sqrt(deviance.clip(0))


def run(design: Design, channel: int, given: dict[str, float]) -> np.ndarray:
    return design.run(channel, given, blank_state(design.effects.max() + 1))


def learn_means(design: Design, scored: np.ndarray, channel: int, fixed: dict) -> dict[str, float]:
    """Gauss-Newton on the deviance of each match's forecast from the matches before it."""
    start = {
        f"{term}.{name}": value
        for term, values in START.items()
        for name, value in zip(PRIOR, values, strict=True)
        if value and f"{term}.{name}" not in fixed and (channel == TOTAL or term != "pairing")
    }
    centre = np.log([*start.values()])
    slopes = dict.fromkeys(design.regressors(channel), 0.0)
    if channel == TOTAL:
        slopes["constant"] = np.log(design.counts.sum(axis=1).mean())

    def given(point: np.ndarray) -> dict[str, float]:
        values = [*point[: len(slopes)], *np.exp(point[len(slopes) :])]
        return dict(zip([*slopes, *start], values, strict=True)) | fixed

    def misses(point: np.ndarray) -> np.ndarray:
        own = residuals(design, channel, run(design, channel, given(point))[0])[scored]
        prior = (point[len(slopes) :] - centre) / PRIOR_SD
        return np.concatenate([own / np.sqrt(fixed["dispersion"]), prior])

    return given(least_squares(misses, [*slopes.values(), *centre], x_scale="jac", max_nfev=8).x)


def learn_shapes(of: str, design: Design, scored: np.ndarray, given: list[dict]) -> list[dict]:
    """Each channel's part of the distribution's shape, by the likelihood of both sides' counts."""
    channels = np.array([run(design, c, own) for c, own in enumerate(given)])[..., scored]
    home, away = design.counts[scored].T.astype(int)

    squares, counts = channels[:, 2:].sum(axis=2).T

    def shapes(point: np.ndarray) -> list[dict]:
        names = ("dispersion", "dispersion_slope", "spread_power", "usual_square")
        values = np.vstack([point[:6].reshape(3, 2), squares / counts]).T
        total, split = (dict(zip(names, own, strict=True)) for own in values)
        return [total | {"thin_tail": point[6]}, split]

    def loss(point: np.ndarray) -> float:
        tried = [own | shape for own, shape in zip(given, shapes(point), strict=True)]
        chunks = forecast_of(of, channels, tried).chunks()
        cells = [grid[np.arange(len(grid)), home[rows], away[rows]] for rows, grid in chunks]
        return -100 * np.log(np.concatenate(cells)).mean()

    bounds = [*[(0.4, 3)] * 2, *[(-1, 1)] * 2, *[(0, 1.5)] * 2, (0, 1)]
    found = minimize(loss, [1, 1, 0, 0, 0.5, 0.5, 0], method="SLSQP", bounds=bounds, tol=1e-4)
    return shapes(found.x.round(4))


def main() -> None:
    history = sl.read(*(data() / "football-data" / f"{y}{y + 1}" for y in range(10, 19)))
    columns = {}
    for of in OTHER_COUNTS:
        model = sl.Counts(of)
        played = model._played(history)
        assert played["date"].max() < parameters.TUNED_UNTIL
        design, scored = model._design(history, played)[0], (played["season"] >= "2013").to_numpy()
        names, shapes = [f"{of}.{channel}" for channel in CHANNELS], [{"dispersion": 1.0}] * 2
        for _ in range(2):
            fixed = [shape | SET.get(name, {}) for name, shape in zip(names, shapes, strict=True)]
            given = [learn_means(design, scored, c, own) for c, own in enumerate(fixed)]
            shapes = learn_shapes(of, design, scored, given)
        for name, own, shape in zip(names, given, shapes, strict=True):
            columns[name] = own | shape
        print(f"{of}: {scored.sum():,} matches", flush=True)
    rows = sorted(set().union(*columns.values()), key=lambda row: ("." in row, row))
    parameters.SHIPPED.write_text(as_csv(columns, rows))


if __name__ == "__main__":
    main()
