"""The options that the betting commands share."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from scoreline.cli.options import Data, ModelChoice, pairs
from scoreline.errors import SettingError

if TYPE_CHECKING:
    from scoreline.betting.plans import Plan
    from scoreline.betting.strategy import Strategy
    from scoreline.history import History


@Parameter(name="*", group="Bets")
@dataclass(frozen=True, kw_only=True)
class Bookmakers:
    bookmaker: tuple[str, ...] = ()
    """A bookmaker that you can use. Repeat it for each. By default, all of them."""
    commission: tuple[str, ...] = ()
    """A bookmaker's share of winnings, as in betfair-exchange=2%. Exchanges take 5% otherwise."""

    def given(self) -> dict[str, Any]:
        typed = pairs(self.commission, "--commission", "betfair-exchange=2%")
        found: dict[str, Any] = {
            "bookmakers": ",".join(self.bookmaker),
            "commission": {name: share(rate) for name, rate in typed.items()},
        }
        return {name: value for name, value in found.items() if value}

    def strategy(self, base: "Strategy | None" = None) -> "Strategy":
        from scoreline.betting.strategy import Strategy

        return replace(base or Strategy(), **self.given())


@Parameter(name="*", group="Bets")
@dataclass(frozen=True, kw_only=True)
class Prices(Bookmakers):
    threshold: str | None = None
    """The least edge to bet on, as 4% or 0.04. 4% by default."""

    def given(self) -> dict[str, Any]:
        typed = {} if self.threshold is None else {"threshold": share(self.threshold)}
        return super().given() | typed


@Parameter(name="*", group="Bets")
@dataclass(frozen=True, kw_only=True)
class Betting(Prices):
    market: tuple[str, ...] = ()
    """A market, as in btts or "corners total", or all. Repeat it. Usually 1x2, total, handicap."""
    lay: bool = False
    """Lay at exchanges' prices too."""
    max_odds: float | None = None
    """The longest odds to take: 15 by default."""
    max_age: float | None = None
    """Hours after which a quote is stale: 24 by default."""
    flat: str | None = None
    """Stake this share of the starting bankroll on every bet, as in 1%."""
    kelly: float | None = None
    """The fraction of the joint Kelly stakes: 0.25 by default."""
    cap: str | None = None
    """The most on one Kelly bet: 5% of the bankroll by default."""
    total_cap: str | None = None
    """The most on all open Kelly bets: 25% by default."""

    def given(self) -> dict[str, Any]:
        from scoreline.betting.stakes import Flat, Kelly

        typed = {"fraction": self.kelly, "cap": self.cap, "total": self.total_cap}
        kelly = {name: share(str(text)) for name, text in typed.items() if text is not None}
        if self.flat and kelly:
            raise SettingError("Stakes are flat or Kelly. Drop --flat, or the Kelly options.")
        found = {
            "markets": ",".join(self.market) or None,
            "lay": self.lay or None,
            "max_odds": self.max_odds,
            "max_age": self.max_age,
            "stakes": Flat(share(self.flat)) if self.flat else Kelly(**kelly) if kelly else None,
        }
        return super().given() | {name: v for name, v in found.items() if v is not None}


@Parameter(name="*", group="Model")
@dataclass(frozen=True, kw_only=True)
class Source(ModelChoice):
    model: str | None = None
    """blend (the default), sharp (the sharp bookmaker's fair price), any model, or a model file."""

    @property
    def named(self) -> bool:
        return bool(self.model or self.settings())

    def source(self) -> Any:
        if (self.model or "").strip().lower() != "sharp":
            return self.build(self.model if self.named else "blend")
        if self.settings():
            raise SettingError("The sharp price has no settings.")
        return "sharp"


@Parameter(name="*", group="Test period")
@dataclass(frozen=True, kw_only=True)
class Period:
    start: Annotated[str | None, Parameter(name="--from")] = None
    """The first day."""
    end: Annotated[str | None, Parameter(name="--to")] = None
    """The last day."""


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Terms:
    period: Period = Period()
    betting: Betting = Betting()
    source: Source = Source()

    @property
    def given(self) -> bool:
        return self.source.named or bool(self.betting.given()) or self.period != Period()

    def plan(self, name: str | None, history: "History", data: Data) -> "Plan":
        """The registered plan of that name, or an exploratory one from the options."""
        from scoreline.betting.plans import exploratory, load_plan
        from scoreline.cli.terminal import note

        if name is not None:
            if self.given or data.competition:
                raise SettingError("A plan fixes its league, model, bets and period. Drop those.")
            return load_plan(name, data.opened())
        model, strategy, period = self.source.source(), self.betting.strategy(), self.period
        plan = exploratory(history, model, strategy, period.start, period.end, data.competition)
        later = (history.results.frame["date"] > plan.end).any()
        unseen = f" The matches after {plan.end} are left unseen by it." * bool(later)
        note(f"Runs are logged: after this one, no new plan can be tested on its period.{unseen}")
        return plan


def share(text: str) -> float:
    try:
        return float(text.strip().removesuffix("%").replace(",", ".")) / (100 if "%" in text else 1)
    except ValueError:
        raise SettingError(f"{text!r} is not a share. Write it as 4% or 0.04.") from None
