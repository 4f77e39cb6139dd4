"""Whether a fit can be used with a history."""

from datetime import datetime

from scoreline.errors import SettingError
from scoreline.history.counts import need_goals
from scoreline.models.base import Fit


def check_fit(fit: Fit, moment: datetime | None) -> None:
    """Refuse anything but a fit of goals that knows nothing later than the moment."""
    if not isinstance(fit, Fit):
        raise SettingError("A simulation needs a fit, as in DixonColes().fit(history).")
    need_goals(fit.model, "A simulation")
    check_no_look_ahead(fit, moment)


def check_no_look_ahead(fit: Fit, moment: datetime | None) -> None:
    if moment is not None and fit.roster.learned_until > moment:
        raise SettingError(
            f"The fit has seen facts up to {fit.roster.learned_until:%Y-%m-%d %H:%M}, after the "
            f"history's moment of {moment:%Y-%m-%d %H:%M}. Fit again as of that moment."
        )
