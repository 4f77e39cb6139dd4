from typing import Annotated, Literal

from cyclopts import Parameter

from scoreline.analysis.calculator import converted, doubts, fair_prices, typed_books
from scoreline.cli.betting import share
from scoreline.cli.output import Output
from scoreline.cli.terminal import note
from scoreline.errors import SettingError
from scoreline.report.text.calculator import calculation_text, prices_text

Line = Annotated[tuple[str, str, str] | None, Parameter(allow_leading_hyphen=True)]
Written = Literal["decimal", "fractional", "american", "probability"]


def run(
    *prices: str,
    method: str = "power",
    total: Line = None,
    handicap: Line = None,
    rho: float | None = None,
    margin: str | None = None,
    written: Written = "decimal",
    output: Output = Output(),
) -> None:
    """Convert odds, remove or add a margin, and find the goal rates that prices imply.

    Examples: `scoreline odds 1.80 3.60 4.75`, `scoreline odds 6/4`,
    `scoreline odds 1.80 3.60 4.75 --total 2.5 1.90 2.00`, `scoreline odds 50% 30% 20% --margin 5%`

    Parameters
    ----------
    prices
        One price, or one for each outcome of a market, as 2.5, 6/4, +150 or 40%.
        Three are home, draw and away.
    method
        power, shin, odds-ratio, additive, multiplicative, or all.
    total
        A goal line, then the over and under prices.
    handicap
        The home side's Asian handicap, then the home and away prices.
    rho
        The ρ behind the goal rates. It is fitted to a 1X2 with a total, and otherwise -0.06.
    margin
        Price the fair probabilities again with this margin, as 5% or 0.05.
    written
        The format of plain numbers.
    """
    books = typed_books(prices, total, handicap, written)
    if len(prices) == 1:
        if len(books) > 1 or margin:
            raise SettingError("A margin needs a price for every outcome of the market.")
        output.emit(converted(books[0].prices), prices_text)
        return
    note(*doubts(books))
    wanted = None if margin is None else share(margin)
    if wanted is not None and not abs(wanted) < 1:
        raise SettingError(f"Write --margin as 5% or 0.05, not {margin!r}.")
    output.emit(fair_prices(books, method, rho, wanted), calculation_text)
