"""What every model and every fit can do."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from datetime import date
from itertools import pairwise
from math import isinf
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl

from scoreline.arrays import Floats, Ints
from scoreline.display.notebook import notebook_table
from scoreline.errors import DataError, SettingError, check_range
from scoreline.forecast import Forecast
from scoreline.history import History, Results
from scoreline.history.moments import from_micros
from scoreline.models.pairings import pairings
from scoreline.models.roster import Roster
from scoreline.models.uncertainty import Uncertainty

MODELS: dict[str, type["Model"]] = {}
State = dict[str, Any]
FIRST_REVISION = "0.1.0"


@dataclass(frozen=True, kw_only=True)
class Model(ABC):
    """Immutable settings that turn a history into a fit.

    A subclass needs only `fit`. With a `name` it can also be saved, and chosen with `--model`.

    Parameters
    ----------
    tuned_until : date, optional
        The settings were chosen on matches before this day. A backtest that starts earlier says so.

    Examples
    --------
    >>> import scoreline as sl
    >>> isinstance(sl.DixonColes(), sl.Model)
    True
    """

    tuned_until: date | None = None  # the settings were chosen on matches before this day

    name: ClassVar[str] = "custom"
    by_country: ClassVar[bool] = False  # whether unlinked countries leave each other alone
    uses_prices: ClassVar[bool] = True  # False lets a command skip reading them

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            MODELS[cls.name] = cls

    @property
    def revision(self) -> str:
        """What the forecasts rest on besides the settings: the code and its shipped parameters.

        It changes whenever an upgrade changes this model's forecasts. It is "0.1.0" for a model
        that forecasts as it did in that release, and for a model of your own.
        """
        return FIRST_REVISION

    def tuned_for(self, history: History, matches: pl.DataFrame) -> date | None:
        """The day before which the settings that bear on some matches were chosen.

        Parameters
        ----------
        history : History
            The facts that the forecasts will learn from.
        matches : polars.DataFrame
            The rows of `history.matches` that will be forecast.

        Returns
        -------
        date or None
            `tuned_until`, or a later day if these matches use settings with their own date.

        Examples
        --------
        >>> import scoreline as sl
        >>> history = sl.sample()
        >>> sl.Dynamic().tuned_for(history, history.matches)
        datetime.date(2019, 7, 1)
        """
        return self.tuned_until

    @abstractmethod
    def fit(self, history: History) -> "Fit":
        """Learn from every fact in a history.

        Parameters
        ----------
        history : History
            The facts to learn from. Cut it with `as_of` to leave out later ones.

        Returns
        -------
        Fit
            It forecasts matches and rates teams.

        Examples
        --------
        >>> import scoreline as sl
        >>> fit = sl.DixonColes().fit(sl.sample().as_of("2016-02-06"))
        >>> fit.predict("Arsenal", "Chelsea").outcomes().shape
        (1, 3)
        """

    def refit(self, history: History, previous: "Fit") -> "Fit":
        """The same as `fit`, but free to start from an earlier fit, which can be quicker.

        Parameters
        ----------
        history : History
            The facts to learn from. Cut it with `as_of` to leave out later ones.
        previous : Fit
            This model's fit at an earlier moment.

        Returns
        -------
        Fit
            What `fit` would give.

        Examples
        --------
        >>> import scoreline as sl
        >>> model, history = sl.Poisson(), sl.sample()
        >>> earlier = model.fit(history.as_of("2016-02-01"))
        >>> later = model.refit(history.as_of("2016-02-08"), earlier)
        """
        return self.fit(history)

    def replay(
        self,
        history: History,
        fixtures: pl.DataFrame,
        moments: Ints,
        progress: Callable[[int], object] | None = None,
    ) -> Forecast:
        """Forecast each fixture as a fit at its own moment would. Backtests call this.

        Parameters
        ----------
        history : History
            All the facts. Each forecast sees those known at its moment.
        fixtures : polars.DataFrame
            Matches with the columns of `History.fixtures`.
        moments : array of int
            One for each fixture, in microseconds since 1970, ascending.
        progress : callable, optional
            Called with the number of further fixtures that are done.

        Returns
        -------
        Forecast
            One grid for each fixture.

        Examples
        --------
        >>> import scoreline as sl
        >>> history = sl.sample()
        >>> fixtures = history.as_of("2016-02-06").fixtures.head(3)
        >>> moments = fixtures["date"].dt.epoch("us").to_numpy()
        >>> len(sl.Elo().replay(history, fixtures, moments))
        3
        """
        edges = [0, *(np.flatnonzero(np.diff(moments)) + 1).tolist(), len(moments)]
        parts: list[Forecast] = []
        fit = None
        for start, stop in pairwise(edges):
            known = history.as_of(from_micros(moments[start]))
            fit = self.fit(known) if fit is None else self.refit(known, fit)
            parts.append(fit.forecast(fixtures.slice(start, stop - start)))
            if progress:
                progress(stop - start)
        return Forecast.concat(parts, fixtures)

    def settings(self) -> dict[str, Any]:
        """The settings by name.

        Returns
        -------
        dict
            What the constructor takes.

        Examples
        --------
        >>> import scoreline as sl
        >>> sl.Elo(k=20).settings()["k"]
        20
        """
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def restore(self, state: State, roster: Roster) -> "Fit":
        """Rebuild a saved fit. `scoreline.load` calls this.

        Parameters
        ----------
        state : dict
            What `Fit.state` gave.
        roster : Roster
            The fit's teams.

        Returns
        -------
        Fit
            A fit that forecasts as the saved one did.

        Examples
        --------
        >>> import scoreline as sl
        >>> fit = sl.Elo().fit(sl.sample())
        >>> fit.model.restore(fit.state(), fit.roster).notes() == fit.notes()
        True
        """
        raise SettingError(f"The {self.name} model cannot load a saved fit.")


class Fit(ABC):
    """What a model learned from a history. A subclass needs only `forecast`.

    Parameters
    ----------
    model : Model
        The settings that were used.
    roster : Roster
        The teams that may be asked about.

    Examples
    --------
    >>> import scoreline as sl
    >>> isinstance(sl.Elo().fit(sl.sample()), sl.Fit)
    True
    """

    def __init__(self, model: Model, roster: Roster) -> None:
        self.model = model
        self.roster = roster
        self.adjustments: dict[str, tuple[float, float]] = {}

    @abstractmethod
    def forecast(self, fixtures: pl.DataFrame) -> Forecast:
        """Forecast fixtures whose names are exact, with no checks. `predict` calls this.

        Parameters
        ----------
        fixtures : polars.DataFrame
            `home`, `away` and `neutral`, and any other column of a fixture. A team never seen is a
            newcomer.

        Returns
        -------
        Forecast
            One grid for each fixture.

        Examples
        --------
        >>> import scoreline as sl
        >>> history = sl.sample().as_of("2016-02-06")
        >>> len(sl.Elo().fit(history).forecast(history.fixtures.head(3)))
        3
        """

    def predict(
        self, home: Any, away: str | None = None, *, neutral: bool = False, **context: Any
    ) -> Forecast:
        """Forecast a pair of teams, or a table of fixtures.

        Parameters
        ----------
        home : str, list of str, or data frame
            The home side, or a table with `home` and `away` columns. A name may be any spelling
            that picks one team.
        away : str or list of str, optional
            The away side, unless `home` is a table.
        neutral : bool, default False
            Leave out home advantage.
        **context
            Further columns for every fixture, such as `date` or a term of match context.

        Returns
        -------
        Forecast
            One grid for each fixture, from which any market is priced.

        Examples
        --------
        >>> import scoreline as sl
        >>> fit = sl.Elo().fit(sl.sample())
        >>> fit.predict("Arsenal", ["Chelsea", "Everton"]).outcomes().shape
        (2, 3)
        """
        forecast = self.forecast(self.roster.checked(pairings(home, away, neutral, context)))
        if not self.adjustments:
            return forecast
        assert forecast.fixtures is not None
        sides = [forecast.fixtures[side].to_list() for side in ("home", "away")]
        by = np.array([[self.adjustments.get(team, (0, 0)) for team in side] for side in sides])
        by = by.reshape(2, -1, 2)
        return replace(forecast, rates=forecast.rates * np.exp(by[:, :, 0] + by[::-1, :, 1]))

    def adjust(self, team: str, *, attack: float = 0.0, defence: float = 0.0) -> Self:
        """A copy of the fit that allows for team news.

        Parameters
        ----------
        team : str
            The team.
        attack : float, default 0
            Added to the log of the goals that it scores: −0.1 is about a tenth fewer.
        defence : float, default 0
            Added to the log of the goals that it concedes.

        Returns
        -------
        Fit
            The adjusted copy.

        Examples
        --------
        >>> import scoreline as sl
        >>> fit = sl.Elo().fit(sl.sample())
        >>> weaker = fit.adjust("Arsenal", attack=-0.15)
        >>> before, after = (f.predict("Arsenal", "Chelsea").home_rate[0] for f in (fit, weaker))
        >>> print(f"{after / before:.2f}")
        0.86
        """
        for name, value in (("attack", attack), ("defence", defence)):
            check_range(f"An adjustment of {name}", value, -2, 2)
        team = self.roster.resolve(team)
        had = self.adjustments.get(team, (0.0, 0.0))
        adjusted = copy.copy(self)
        adjusted.adjustments = {**self.adjustments, team: (had[0] + attack, had[1] + defence)}
        return adjusted

    def ratings(self) -> pl.DataFrame:
        """Each team's strengths.

        Returns
        -------
        polars.DataFrame
            One row a team, best first. `attack` and `defence` are on the log scale, each with its
            `_sd`; a higher defence concedes more. `goals_for`, `goals_against` and their
            difference, `overall`, are goals a match against an average side. A model may add its
            own columns.

        Examples
        --------
        >>> import scoreline as sl
        >>> fit = sl.Elo().fit(sl.sample())
        >>> fit.ratings().columns[:3]
        ['team', 'attack', 'defence']
        """
        raise SettingError(f"The {self.model.name} model has no ratings.")

    def rating_groups(self, teams: list[str]) -> list[object]:
        """Which teams' ratings can be compared.

        Parameters
        ----------
        teams : list of str
            Exact names.

        Returns
        -------
        list
            A label for each team. Teams with different labels are linked by too few results.

        Examples
        --------
        >>> import scoreline as sl
        >>> len(set(sl.Elo().fit(sl.sample()).rating_groups(["Arsenal", "Chelsea"])))
        1
        """
        return [self.roster.component_of(team) for team in teams]

    def uncertainty(self, teams: list[str]) -> Uncertainty:
        """The joint error of some teams' strengths, which simulations draw from.

        Parameters
        ----------
        teams : list of str
            Exact names.

        Returns
        -------
        Uncertainty
            `errors` is a distribution over the attacks, the defences and home advantage. `drift` is
            the covariance that attack and defence gain in a day.

        Examples
        --------
        >>> import scoreline as sl
        >>> fit = sl.Elo().fit(sl.sample())
        >>> fit.uncertainty(["Arsenal", "Chelsea"]).errors.sd.shape
        (5,)
        """
        return Uncertainty.independent(np.zeros(len(teams)))

    def log_rate_parts(self, fixtures: pl.DataFrame) -> dict[str, Floats]:
        """What each of this model's own terms adds to the log goal rates of some fixtures.

        Parameters
        ----------
        fixtures : polars.DataFrame
            As for `forecast`.

        Returns
        -------
        dict of str to array
            For each term, such as "form", the log rates less those with that term at zero, as [home
            / away, match]. It is empty for a model with only strengths and home advantage.

        Examples
        --------
        >>> import scoreline as sl
        >>> history = sl.sample().as_of("2016-02-06")
        >>> sl.Dynamic().fit(history).log_rate_parts(history.fixtures.head(3))["form"].shape
        (2, 3)
        """
        return {}

    def notes(self) -> list[str]:
        """What a reader should know about this fit.

        Returns
        -------
        list of str
            A line each.

        Examples
        --------
        >>> import scoreline as sl
        >>> fit = sl.Elo().fit(sl.sample())
        >>> fit.notes()[0]
        'elo: ...'
        """
        return [f"Model: {self.model.name}"]

    def state(self) -> State:
        """What `Model.restore` needs to rebuild this fit.

        Returns
        -------
        dict
            JSON values and NumPy arrays.

        Examples
        --------
        >>> import scoreline as sl
        >>> fit = sl.Elo().fit(sl.sample())
        >>> "teams" in fit.state()
        True
        """
        raise SettingError(f"A fit of the {self.model.name} model cannot be saved.")

    def save(self, path: str | Path) -> None:
        """Write the fit as versioned JSON, which `scoreline.load` and `--fit` read.

        Parameters
        ----------
        path : str or Path
            The file to write.

        Examples
        --------
        >>> import scoreline as sl
        >>> sl.Elo().fit(sl.sample()).save("fit.json")
        """
        from scoreline.models import documents

        fitted = {"roster": self.roster.state(), "adjustments": self.adjustments}
        body = {"model": model_to_dict(self.model), **fitted, "state": self.state()}
        documents.write(Path(path), documents.FIT, body)

    def __repr__(self) -> str:
        return "\n".join(self.notes())

    def _repr_html_(self) -> str:
        if type(self).ratings is Fit.ratings:
            return notebook_table(pl.DataFrame(), self.notes())
        shown = ["team", "overall", "goals_for", "goals_against"]
        ratings = self.ratings().select(*shown, "attack", "attack_sd", "defence", "defence_sd")
        return notebook_table(ratings, self.notes())


def model_to_dict(model: Model) -> dict[str, Any]:
    settings = {name: _plain(value) for name, value in model.settings().items()}
    return {"name": model.name, "settings": settings}


def _plain(value: Any) -> Any:
    if isinstance(value, Model):
        return model_to_dict(value)
    if isinstance(value, date):
        return value.isoformat()
    # JSON has no infinity.
    return "inf" if isinstance(value, float) and isinf(value) else value


def results_of(history: History) -> Results:
    """A history's results, or the reason why nothing can be fitted."""
    if not isinstance(history, History):
        raise SettingError("A model is fitted to a History: pass your data to scoreline.read.")
    if not len(history.results):
        cut = f" before {history.moment:%Y-%m-%d %H:%M}" if history.moment else ""
        raise DataError(f"There are no results{cut} to learn from. Add a file of earlier results.")
    return history.results


def ratings_frame(
    teams: list[str], strengths: Floats, sd: Floats, average: Floats | float, **more: Any
) -> pl.DataFrame:
    """The ratings table that all models share.

    `strengths` and `sd` are (2, teams): attack, then defence, on the log scale. A higher
    defence concedes more. `average` is the log of what a side of strength zero scores, home and
    away together; with it the strengths also read in goals a match against such a side.
    """
    scored, conceded = np.exp(strengths + average)
    table = {
        "team": pl.Series(teams, dtype=pl.String),
        "attack": strengths[0],
        "defence": strengths[1],
        "attack_sd": sd[0],
        "defence_sd": sd[1],
        "goals_for": scored,
        "goals_against": conceded,
        "overall": scored - conceded,
    }
    return pl.DataFrame(table | more).sort("overall", "team", descending=[True, False])
