"""A tournament's page."""

from math import inf

from scoreline.analysis.cup import cup_of
from scoreline.errors import SettingError, check_range
from scoreline.history import History
from scoreline.models.base import Fit
from scoreline.report import views
from scoreline.report.page import Report, rendered
from scoreline.simulation.tournament_outlook import TournamentOutlook


def tournament_report(
    outlook: TournamentOutlook,
    fit: Fit,
    history: History,
    *,
    days: float = 7,
    title: str | None = None,
    source: str | None = None,
) -> Report:
    """A tournament's page: its groups, each team's chance of each round, and the bracket.

    Parameters
    ----------
    outlook
        From `simulate_tournament`.
    fit, history
        Those that it was played out with.
    days
        How many days of fixtures to show, from the next one.
    title
        The page's heading, in place of the tournament's name.
    source
        A credit for the data.

    Returns
    -------
    Report

    Examples
    --------
    >>> import scoreline as sl
    >>> from pathlib import Path
    >>> _ = Path("cup.toml").write_text('''
    ... name = "Summer Cup"
    ... start = 2017-07-01
    ... end = 2017-07-09
    ... bracket = ["Arsenal", "Chelsea", "Everton", "Liverpool"]
    ... ''')
    >>> history = sl.sample()
    >>> fit = sl.Elo().fit(history)
    >>> outlook = sl.simulate_tournament(fit, history, "cup.toml", runs=500)
    >>> sl.tournament_report(outlook, fit, history).title
    'Summer Cup'
    """
    if not isinstance(outlook, TournamentOutlook):
        raise SettingError("Pass what scoreline.simulate_tournament gave.")
    check_range("days", days, 0, inf, above=True)
    view, name = views.tournament(cup_of(fit, history, outlook, days)), title or outlook.name
    return Report(name, rendered("tournament", name, source=source, **view))
