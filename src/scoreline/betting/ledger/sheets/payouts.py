"""What a sheet says that a bet paid, checked against its odds and stake."""

from typing import NamedTuple

from scoreline.betting.exchanges import is_exchange, may_be_exchange
from scoreline.betting.ledger.settling import CASHED_OUT
from scoreline.betting.ledger.sheets.figures import OPEN
from scoreline.betting.ledger.slips import Slip
from scoreline.betting.settlement import OUTCOMES
from scoreline.errors import SettingError

PENNY = 0.0051  # by which a rounded amount may differ
_ODDS_ROUNDING = 0.0051
_MOST_COMMISSION = 0.1


class Payout(NamedTuple):
    outcome: str
    profit: float | None


def payout(
    slip: Slip, result: str | None, profit: float | None, returned: float | None, has_results: bool
) -> Payout | None:
    """None where the sheet does not settle the bet.

    Beside no result, a profit may be a formula's and a return may be the possible one.
    """
    risked, to_win = slip.stake, slip.stake * (slip.odds - 1)
    if slip.lay:
        risked, to_win = to_win, risked
    if result == OPEN or (result is None and not profit):
        return None
    if profit is None and returned is not None:
        # A column of possible returns has one beside a lost bet too.
        possible = result not in ("won", CASHED_OUT) and abs(returned - risked - to_win) < 2 * PENNY
        profit = None if possible else returned - risked
    if profit is None:
        if result not in (*OUTCOMES, "void"):
            raise SettingError(f"A bet that is {result} needs its profit.")
        return Payout(str(result), None)
    slack = 2 * PENNY + _ODDS_ROUNDING * slip.stake * (slip.odds if slip.legs[1:] else 1)
    book = slip.bookmaker or ""
    charged = slip.lay or slip.commission or is_exchange(book) or may_be_exchange(book)
    least = 1 - max(_MOST_COMMISSION, slip.commission) if charged else 1
    gross = {name: n * (to_win if n > 0 else risked) for name, n in OUTCOMES.items()} | {"void": 0}
    fits = [n for n, x in gross.items() if min(x, x * least) - slack <= profit <= x + slack]
    if not -risked - slack <= profit <= to_win + slack:
        raise SettingError(
            f"Its profit of {profit:.2f} is not between {-risked:.2f} and {to_win:.2f}. A profit "
            "does not include the stake."
        )
    if result is None:
        if has_results and not slip.legs[1:]:
            if fits:
                return None
            raise SettingError("It has a profit but no result. For a cash-out, write cashed out.")
        return Payout(min(fits, key=lambda n: abs(gross[n] - profit), default=CASHED_OUT), profit)
    shortened = slip.legs[1:] and result == "won" and profit > 0  # by a void leg
    if result in gross and result not in fits and not shortened:
        raise SettingError(
            f"It is {result}, which pays {gross[result]:.2f}, but its profit is {profit:.2f}. "
            "For a cash-out or a free bet, write cashed out."
        )
    return Payout(result, profit)
