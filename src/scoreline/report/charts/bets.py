"""Charts of a record of bets."""

from typing import TYPE_CHECKING

import polars as pl

from scoreline.errors import DataError
from scoreline.report.charts.canvas import Chart
from scoreline.report.charts.lines import Line, Lines, through_time

if TYPE_CHECKING:
    from scoreline.betting.record import Record


def bankroll(bets: "Record") -> Chart:
    """The bankroll after each match day, beside what the closing prices say it should have been.

    Parameters
    ----------
    bets : Record
        A betting backtest, or your settled bets.

    Returns
    -------
    Chart
        A Matplotlib figure.

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.synth(seasons=2, teams=8).history
    >>> result = sl.bet_backtest("sharp", history)
    >>> chart = sl.charts.bankroll(result)
    """
    path = bets.path
    if path.is_empty():
        raise DataError("No bet is settled, so there is no bankroll to chart.")
    names = {"bankroll": "Bankroll", "expected_bankroll": "By CLV"}
    lines = [
        Line(name, path["date"], path[column].to_numpy(), _money(path[column][-1]))
        for column, name in names.items()
        if column == "bankroll" or path["clv"].count()
    ]
    return through_time(Lines(lines, "After each match day", _money, level=bets.bankroll))


def clv(bets: "Record") -> Chart:
    """The closing-line value so far, counted as in `Record.clv`.

    Parameters
    ----------
    bets : Record
        A betting backtest, or your settled bets.

    Returns
    -------
    Chart
        A Matplotlib figure.

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.synth(seasons=2, teams=8).history
    >>> result = sl.bet_backtest("sharp", history)
    >>> chart = sl.charts.clv(result)
    """
    path = bets.path.filter(pl.col("clv").is_not_null())
    if path.is_empty():
        raise DataError("No settled bet has a closing price, so there is no CLV to chart.")
    latest = f"{path['clv'][-1]:+.2%}".replace("-", "−")
    line = Line("CLV", path["date"], path["clv"].to_numpy(), latest)
    return through_time(
        Lines([line], "The bets so far, at their stakes", "{:+.1%}".format, level=0)
    )


def _money(amount: float) -> str:
    return f"{amount:,.0f}" if abs(amount) < 1e7 else f"{amount:.2g}"
