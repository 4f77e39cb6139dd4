"""A match's forecast from figures on the command line, and the state of a match in play."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from scoreline.errors import SettingError

if TYPE_CHECKING:
    from scoreline.forecast import Forecast

Three = Annotated[tuple[str, str, str] | None, Parameter(allow_leading_hyphen=True)]
EITHER = (
    "Give either data with --home and --away, or --rates HOME AWAY with an optional --rho, "
    "or --odds HOME DRAW AWAY with an optional --total and --handicap."
)


@Parameter(name="*", group="Match")
@dataclass(frozen=True, kw_only=True)
class Given:
    rates: tuple[float, float] | None = None
    """The home and away goal rates, in place of data and teams."""
    rho: float | None = None
    """The Dixon-Coles ρ that goes with --rates: 0 by default."""
    odds: Three = None
    """The home, draw and away prices before the match, in place of data and teams."""
    total: Three = None
    """With --odds: a goal line, then the over and under prices."""
    handicap: Three = None
    """With --odds: the home side's Asian handicap, then the home and away prices."""

    def forecast(self) -> "Forecast | None":
        """None where no figure is given."""
        rated = self.rates is not None or self.rho is not None
        priced = any((self.odds, self.total, self.handicap))
        if not (rated or priced):
            return None
        if self.rates and not priced:
            from scoreline.forecast import Forecast

            return Forecast.from_rates(*self.rates, self.rho or 0.0)
        if rated:
            raise SettingError(EITHER)
        from scoreline.analysis.calculator import typed_books
        from scoreline.odds import market_forecast

        books = typed_books(self.odds or (), self.total, self.handicap, "decimal")
        lined = {book.market: (book.line, *book.prices) for book in books if book.line is not None}
        total, handicap = lined.get("total"), lined.get("handicap")
        return market_forecast(self.odds and books[0].prices, total=total, handicap=handicap)


@Parameter(name="*", group="In play")
@dataclass(frozen=True, kw_only=True)
class InPlay:
    minute: str | None = None
    """The minutes played: 45 is half-time, and 90+2 is added time."""
    score: str | None = None
    """The score so far, as 1-0: 0-0 by default."""
    red_cards: str | None = None
    """The players sent off, home then away, as 0-1."""
    half_time: str | None = None
    """The half-time score, which markets on a half need after minute 45."""

    def __post_init__(self) -> None:
        if self.minute is None and (self.score or self.red_cards or self.half_time):
            raise SettingError("A score or a red card needs the time of the match: add --minute.")

    def applied(self, forecast: "Forecast") -> "Forecast":
        if self.minute is None:
            return forecast
        return forecast.live(
            self.minute,
            _pair(self.score or "0-0", "--score"),
            _pair(self.red_cards or "0-0", "--red-cards"),
            half_time=_pair(self.half_time, "--half-time") if self.half_time else None,
        )

    def __str__(self) -> str:
        cards = f", red cards {self.red_cards}" * bool(self.red_cards)
        return f"In play: {self.score or '0-0'} after minute {self.minute}{cards}."


def _pair(typed: str, option: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*(\d{1,4})\s*[-–:,]\s*(\d{1,4})\s*", typed)):
        raise SettingError(f"Write {option} as 1-0, home then away, not {typed!r}.")
    return int(found[1]), int(found[2])
