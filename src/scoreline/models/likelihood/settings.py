"""The settings that all likelihood models share, and the results that they select."""

from abc import abstractmethod
from dataclasses import dataclass, fields
from datetime import date
from math import inf

from scoreline.errors import check_flag, check_range
from scoreline.families import Family
from scoreline.history import History
from scoreline.models.base import Model
from scoreline.models.likelihood.window import Window, windows


@dataclass(frozen=True, kw_only=True)
class LikelihoodSettings(Model):
    half_life: float = 365.0  # days; math.inf turns decay off
    xg_weight: float = 0.6
    promoted_prior: bool = True
    pool_tiers: bool = True
    context: tuple[str, ...] = ()
    window: float | None = None  # days; older results are left out
    friendly_weight: float = 0.5
    tuned_until: date | None = date(2019, 7, 1)

    by_country = True
    uses_prices = False

    def __post_init__(self) -> None:
        check_range("half_life", self.half_life, 0, inf, above=True)
        check_range("xg_weight", self.xg_weight, 0, 1)
        check_range("friendly_weight", self.friendly_weight, 0, 1, above=True)
        for field in fields(self):
            if isinstance(field.default, bool):
                check_flag(field.name, getattr(self, field.name))
        if self.window is not None:
            check_range("window", self.window, 0, inf, above=True)
        names = [self.context] if isinstance(self.context, str) else self.context
        object.__setattr__(self, "context", tuple(dict.fromkeys(names)))

    @property
    @abstractmethod
    def family(self) -> Family:
        """The distribution of a score, given two rates."""

    @property
    def memory(self) -> float:
        """Days after which a match, at under 2% of the latest one's weight, is left out."""
        return max(6 * self.half_life, 2 * 365)


def windows_of(settings: LikelihoodSettings, history: History) -> list[Window]:
    own = settings.window, settings.pool_tiers, settings.friendly_weight
    return windows(history, settings.half_life, settings.memory, *own)
