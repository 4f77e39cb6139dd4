"""The fit behind an answer, and its date, data and model as a page credits them."""

from datetime import date, datetime
from typing import NamedTuple

from scoreline.evaluation.backtesting import tuned_until
from scoreline.history import History
from scoreline.models.base import Fit, Model
from scoreline.models.registry import build_model, default_model
from scoreline.simulation.checks import check_fit


class Origin(NamedTuple):
    moment: datetime | None
    results: int
    first: date
    last: date
    competitions: list[str]
    model_notes: list[str]
    adjustments: dict[str, tuple[float, float]]
    tuned_until: date | None


def model_of(model: Model | Fit | str | None) -> Model:
    if model is None or isinstance(model, str):
        return build_model(model or default_model(), {})
    return model.model if isinstance(model, Fit) else model


def fit_of(model: Model | Fit | str | None, history: History) -> Fit:
    """A fit that knows nothing later than the history, from a fit, a model or its name."""
    fit = model if isinstance(model, Fit) else model_of(model).fit(history)
    check_fit(fit, history.moment)
    return fit


def origin_of(fit: Fit, history: History) -> Origin:
    results = history.results.frame
    first, last = results["date"].sort().gather([0, -1]) if results.height else [date.min] * 2
    names = results["competition"].unique().sort().to_list()
    model = fit.notes(), fit.adjustments, tuned_until(fit.model)
    return Origin(history.moment, results.height, first, last, names, *model)
