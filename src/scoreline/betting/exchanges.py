"""Which bookmakers take commission."""

import re

from scoreline.errors import check_range
from scoreline.history.schema import EXCHANGE
from scoreline.teams import fold

# Rates differ by account, so an exchange takes a high one until the user gives theirs.
USUAL_COMMISSION = 0.05
EXCHANGES = dict.fromkeys((EXCHANGE, "smarkets", "matchbook", "betdaq"), USUAL_COMMISSION)
# No sportsbook in football-data.co.uk's files has had a lower median margin for a season.
TIGHTEST_SPORTSBOOK = 0.014

_EXCHANGE = re.compile(
    r"exch|xch|^(betfair|bf)(ex|back|lay|sp$)|^bfx|smarkets|matchbook|betdaq|^orbit|betconnect"
    r"|prophetx|sporttrade|novig|kalshi|polymarket|sxbet|9wickets|piwi|betflag"
)
_EITHER = re.compile(r"betfair|^bf$|sportmarket|betinasia|mollybet|asianconnect|premiumtradings")
_SPORTSBOOK = re.compile(r"sportsbook|sb(uk)?$")


def is_exchange(bookmaker: str) -> bool:
    return bool(_EXCHANGE.search(fold(bookmaker)))


def may_be_exchange(bookmaker: str) -> bool:
    """A brand or a broker with both a sportsbook and an exchange, named without saying which."""
    name = fold(bookmaker)
    return bool(_EITHER.search(name)) and not (_SPORTSBOOK.search(name) or is_exchange(name))


def usual_commission(bookmaker: str) -> float:
    return USUAL_COMMISSION if is_exchange(bookmaker) else 0.0


def check_commission(rate: float) -> None:
    check_range("Commission (2% is 0.02)", rate, 0, 0.5)
