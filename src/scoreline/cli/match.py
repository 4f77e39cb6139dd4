"""One match, named on the command line."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl
from cyclopts import Parameter

from scoreline.analysis.fixtures import fixture_of, fixtures_to_forecast
from scoreline.cli.options import Data, Fitting
from scoreline.cli.terminal import note
from scoreline.errors import SettingError

if TYPE_CHECKING:
    from scoreline.models.base import Fit


@Parameter(name="*", group="Match")
@dataclass(frozen=True, kw_only=True)
class Match:
    home: str | None = None
    """The home team."""
    away: str | None = None
    """The away team."""
    neutral: bool = False
    """They meet on neutral ground."""

    @property
    def named(self) -> bool:
        return bool(self.home or self.away or self.neutral)

    def fixture(
        self, paths: tuple[str, ...], data: Data, fitting: Fitting
    ) -> tuple["Fit", pl.DataFrame]:
        """The fit, and the match as the fixtures list it, with its date, ground and context."""
        if not (self.home and self.away):
            raise SettingError("Name both teams, with --home and --away.")
        alone = fitting.fit and not paths and not data.as_of
        history = None if alone else fitting.loaded(data, paths).history
        fit = fitting.fitted(history)
        return fit, fixture_of(fit, history, self.home, self.away, self.neutral)

    def or_coming(
        self, paths: tuple[str, ...], data: Data, fitting: Fitting, days: float
    ) -> tuple["Fit", pl.DataFrame]:
        """The same, or the coming fixtures where no match is named."""
        if self.named:
            return self.fixture(paths, data, fitting)
        fit, history, competition = fitting.on(data, paths)
        fixtures, notes = fixtures_to_forecast(fit, history, competition, days)
        note(*notes)
        return fit, fixtures
