"""A plan: everything that decides the bets, fixed before its test period is looked at."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from datetime import date, timedelta
from typing import Any

from scoreline import competitions as known_competitions
from scoreline.betting.count_models import counts_in, models_by_count, suited
from scoreline.betting.pricing import SHARP
from scoreline.betting.stakes import Flat, Kelly
from scoreline.betting.strategy import Strategy, as_strategy, names
from scoreline.errors import SettingError
from scoreline.evaluation import schedule
from scoreline.evaluation.adapters import as_model, model_label
from scoreline.evaluation.backtesting import tuned_until
from scoreline.evaluation.fingerprints import OWN, described, digest
from scoreline.evaluation.trials import Where, opened
from scoreline.history import History
from scoreline.history.moments import When
from scoreline.models.base import FIRST_REVISION, Model
from scoreline.models.registry import model_from_dict
from scoreline.store import plans as stored

DEFAULT_MODEL = "blend"
_TERMS_VERSION = 1
_FIRST_FIELDS = {
    *("markets", "threshold", "bookmakers", "commission", "max_odds", "max_age", "stakes", "rule"),
    *("share", "fraction", "cap", "total"),
}
_ENOUGH = 100  # matches to test on
_SUMMARY = re.compile(r"\b(best|max|maximum|highest|top)(odds|price)?s?\b|odds-?(checker|portal)")


@dataclass(frozen=True, init=False)
class Plan:
    """Everything that decides the bets, to be registered before its test period is looked at.

    Parameters
    ----------
    name : str
        What it is registered under.
    competitions : str or list of str
        Those to bet on, by name or code.
    start, end : date or str
        The first and last day of the test.
    model : Model or str
        A model, its name, or "sharp" for the sharp bookmaker's fair price.
    strategy : Strategy, optional
        Which prices to take, and with what stakes.

    Examples
    --------
    >>> import scoreline as sl
    >>> plan = sl.Plan(
    ...     "homes", competitions="Alderland 1", start="2022-08-01", end="2023-06-30",
    ...     model="sharp", strategy=sl.Strategy(bookmakers="bet365"),
    ... )
    >>> plan.strategy.threshold
    0.04
    """

    name: str
    competitions: tuple[str, ...]
    start: date
    end: date
    model: Model | str
    strategy: Strategy = field(default_factory=Strategy)

    def __init__(
        self,
        name: str,
        *,
        competitions: str | Sequence[str],
        start: When,
        end: When,
        model: Any = DEFAULT_MODEL,
        strategy: Strategy | None = None,
    ) -> None:
        typed = [league.strip() for league in names(competitions)]
        found = ((known_competitions.lookup(league), league) for league in typed)
        vars(self).update(
            name=name.strip(),
            competitions=tuple(sorted({known.name if known else text for known, text in found})),
            start=schedule.to_day(start),
            end=schedule.to_day(end),
            model=(model := forecaster(model)),
            strategy=suited(as_strategy(strategy), model),
        )
        if not typed:
            raise SettingError("A plan names at least one competition.")
        if self.end < self.start:
            raise SettingError(f"The period ends on {self.end}, before it starts on {self.start}.")

    @property
    def terms(self) -> dict[str, Any]:
        """All that decides the bets, as JSON values: the choices, and the model's revision."""
        strategy = _stated(self.strategy) | {"stakes": _stated(self.strategy.stakes)}
        terms = {name: getattr(self, name) for name in ("competitions", "start", "end")}
        model = _model_terms(self.model, self.strategy.markets)
        terms |= {"version": _TERMS_VERSION, **model, "strategy": strategy}
        return dict(described(terms))

    @property
    def hash(self) -> str:
        """Of the terms as they are now, since a user's own model may change. Not of the name."""
        return digest(self.terms)

    def leagues(self, history: History) -> list[str]:
        """The competitions, under a history's names for them.

        Parameters
        ----------
        history : History
            The data to test on.

        Returns
        -------
        list of str
            In alphabetical order.

        Examples
        --------
        >>> import scoreline as sl
        >>> plan = sl.Plan("p", competitions="E0", start="2016-08-01", end="2017-06-30")
        >>> plan.leagues(sl.sample())
        ['Premier League']
        """
        present = history.matches["competition"].unique().sort().to_list()
        return sorted({known_competitions.resolve(name, present) for name in self.competitions})

    def __str__(self) -> str:
        return (
            f"{model_label(self.model)} on {', '.join(self.competitions)}, "
            f"{self.start} to {self.end}: {self.strategy}"
        )


def _stated(settings: Any) -> dict[str, Any]:
    """A dataclass's fields. One added since the first terms is left out while at its default."""
    default = type(settings)()
    values = {f.name: getattr(settings, f.name) for f in fields(settings)}
    return {n: v for n, v in values.items() if n in _FIRST_FIELDS or v != getattr(default, n)}


def _model_terms(model: Model | str, markets: Sequence[str]) -> dict[str, Any]:
    """The revision is that of each model that prices the markets."""
    models = {} if isinstance(model, str) else models_by_count(model, counts_in(markets))
    revision = "+".join(own.revision for own in models.values()) or FIRST_REVISION
    return {"model": model} | ({} if revision == FIRST_REVISION else {"revision": revision})


def upgraded_terms(terms: dict[str, Any]) -> dict[str, Any]:
    """Stored terms with the model's present revision, and any setting it has gained."""
    if terms["model"] == SHARP or has_own_code(terms["model"]) or terms["version"] > _TERMS_VERSION:
        return terms
    kept = {name: value for name, value in terms.items() if name != "revision"}
    model = model_from_dict(terms["model"])
    return kept | dict(described(_model_terms(model, terms["strategy"]["markets"])))


def same_choices(stored: dict[str, Any], terms: dict[str, Any]) -> bool:
    """Whether terms make the stored choices. They may state a commission left unstated."""
    stated = stored["strategy"]["commission"]
    rates = {name: rate for name, rate in terms["strategy"]["commission"].items() if name in stated}
    terms = terms | {"strategy": terms["strategy"] | {"commission": rates}}
    return digest(upgraded_terms(stored) | {"revision": None}) == digest(terms | {"revision": None})


def has_own_code(terms: Any) -> bool:
    """Whether the description of a model or plan includes a user's class or function."""
    return repr(OWN) + ":" in repr(terms)


def forecaster(model: Any) -> Model | str:
    return SHARP if isinstance(model, str) and model.strip().lower() == SHARP else as_model(model)


def exploratory(
    history: History,
    model: Any = None,
    strategy: Strategy | None = None,
    start: When | None = None,
    end: When | None = None,
    competitions: schedule.Competitions = None,
) -> Plan:
    """A plan with no name. With no dates it leaves the last third of the seasons unseen.

    A period that has been looked at cannot test a plan, so the default leaves one unused.
    """
    model = forecaster(DEFAULT_MODEL if model is None else model)
    matches = schedule.played(history, competitions)
    seasons, last = schedule.season_starts(matches), matches["date"][-1]
    open_ended = start is not None and end is None
    if start is None and end is None and len(seasons) >= 3:
        last = seasons[-(len(seasons) // 3)] - timedelta(days=1)
    last = last if end is None else schedule.to_day(end)
    if start is None:
        start = schedule.default_start(matches, history)
        tuned = tuned_until(model, history, matches)
        # Where the data allows, skip the seasons that chose the model's settings.
        if tuned and matches["date"].is_between(tuned, last).sum() >= _ENOUGH:
            start = max(start, tuned)
    asked = schedule.between(matches, start, None if open_ended else last)
    return Plan(
        "",
        competitions=asked["competition"].unique().to_list(),
        start=asked["date"][0],
        end=asked["date"][-1],
        model=model,
        strategy=strategy,
    )


def register(*plans: Plan, store: Where = None) -> None:
    """Record plans with their hashes and the time. Other terms under a used name alter it.

    Parameters
    ----------
    *plans : Plan
        Each needs a name, and bookmakers that you can use.
    store : Store or path, optional
        Where plans and trials are kept. By default, your store.

    Examples
    --------
    >>> import scoreline as sl
    >>> plan = sl.Plan(
    ...     "homes", competitions="Alderland 1", start="2022-08-01", end="2023-06-30",
    ...     model="sharp", strategy=sl.Strategy(bookmakers="bet365"),
    ... )
    >>> sl.register(plan)
    >>> sl.plans()["name"].to_list()
    ['homes']
    """
    for plan in plans:
        if not isinstance(plan, Plan):
            raise SettingError("Pass each Plan as its own argument: register(a, b), or *plans.")
        if not plan.name:
            raise SettingError("A plan needs a name.")
        if fault := unreachable(plan.strategy):
            raise SettingError(fault)
    stored.add_plans(opened(store), [(plan.name, plan.hash, plan.terms) for plan in plans])


def unreachable(strategy: Strategy) -> str | None:
    if any(_SUMMARY.search(name) for name in strategy.bookmakers):
        return "The market's best price is only an upper bound. Name the bookmakers you can use."
    return None if strategy.bookmakers else "A plan must name the bookmakers that you can use."


def load_plan(name: str, store: Where = None) -> Plan:
    """The latest terms registered under a name.

    Parameters
    ----------
    name : str
        The plan's name.
    store : Store or path, optional
        Where plans and trials are kept. By default, your store.

    Returns
    -------
    Plan
        With the stored terms.

    Examples
    --------
    >>> import scoreline as sl
    >>> plan = sl.Plan(
    ...     "homes", competitions="Alderland 1", start="2022-08-01", end="2023-06-30",
    ...     model="sharp", strategy=sl.Strategy(bookmakers="bet365"),
    ... )
    >>> sl.register(plan)
    >>> sl.load_plan("homes") == plan
    True
    """
    held = {entry.name: entry.terms for entry in stored.registrations(opened(store))}
    if (terms := held.get(name.strip())) is None:
        have = f"It has: {', '.join(held)}." if held else "Register one with `scoreline plan`."
        raise SettingError(f"{opened(store).path} has no plan named {name!r}. {have}")
    if terms["version"] > _TERMS_VERSION:
        raise SettingError(f"The plan {name!r} is from a newer Scoreline. Upgrade Scoreline.")
    if has_own_code(terms):
        raise SettingError(f"The plan {name!r} holds your own code. Pass the Plan, in Python.")
    stakes, model = terms["strategy"]["stakes"], terms["model"]
    staking = Flat(**stakes) if "share" in stakes else Kelly(**stakes)
    longest = float(terms["strategy"]["max_odds"])
    return Plan(
        name,
        competitions=terms["competitions"],
        start=terms["start"],
        end=terms["end"],
        model=model if model == SHARP else model_from_dict(model),
        strategy=Strategy(**terms["strategy"] | {"stakes": staking, "max_odds": longest}),
    )
