"""Stakes that make a match's profit the same, or never a loss, on every score.

Profit is linear in the stakes, except for commission, which is taken from a market's net winnings
where they are above zero. Those winnings get variables of their own.
"""

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from scoreline.arrays import Floats
from scoreline.betting.positions import Payouts
from scoreline.errors import ConvergenceError

TINY = 1e-9
_MOST_OUTLAY = 50.0  # times the largest amount that a position can win or lose
_GAP_WEIGHT = 1e3  # the weight of the gap between the least and most profit, against the least
_OUTLAY_WEIGHT = 1e-6  # of two equal hedges, the one with less outlay is taken


class _Profit:
    """In each state: `fixed + linear @ x - fees @ max(net_fixed + net @ x, 0)`.

    `x` has the liabilities of the last bets. The first have the stakes `held`.
    """

    def __init__(self, paid: Payouts, held: Floats) -> None:
        count, states = len(held), len(paid.chances)
        # Column 0 is what the held bets pay, and the others are for a liability of one.
        whole, nets, fees = np.zeros((states, 1 + len(paid.unit) - count)), [], []
        for market, fee in enumerate(paid.fees):
            unit = paid.unit * (paid.market == market)[:, None]
            net = np.column_stack([held @ unit[:count], unit[count:].T / paid.risk[count:]])
            wins, loses = (net > 0).any(axis=1), (net < 0).any(axis=1)
            whole += net * np.where(wins & ~loses, 1 - fee, 1)[:, None]
            for row in np.unique(net[wins & loses], axis=0) if fee else ():
                nets.append(row)
                fees.append(fee * (net == row).all(axis=1))
        both = np.reshape(nets, (len(nets), whole.shape[1]))
        self.fixed, self.linear = whole[:, 0], whole[:, 1:]
        self.net_fixed, self.net = both[:, 0], both[:, 1:]
        self.fees = np.reshape(fees, (len(fees), states)).T


def level_stakes(paid: Payouts, held: Floats) -> Floats:
    """Stakes for the bets after those `held`: the most level profit, and then the highest.

    Where the prices hold an arbitrage, profit has no limit, and the stakes have the least outlay.
    """
    scale = float(np.abs(held[:, None] * paid.unit[: len(held)]).sum(axis=0).max()) or 1.0
    profit = _Profit(paid, held / scale)
    (states, bets), nets = profit.linear.shape, len(profit.net)
    most = np.abs(profit.net_fixed) + _MOST_OUTLAY * np.abs(profit.net).max(axis=1, initial=0)

    def rows(height: int, *parts: Floats | float) -> Floats:
        """Over liabilities, net winnings, whether each is above zero, least profit and gap."""
        shaped = zip(parts, (bets, nets, nets, 1, 1), strict=True)
        return np.hstack([np.broadcast_to(part, (height, width)) for part, width in shaped])

    one, big, outlay = np.eye(nets), np.diag(most), rows(1, 1, 0, 0, 0, 0)[0]
    limits = [
        LinearConstraint(rows(states, profit.linear, -profit.fees, 0, -1, 0), lb=-profit.fixed),
        LinearConstraint(rows(states, profit.linear, -profit.fees, 0, -1, -1), ub=-profit.fixed),
        LinearConstraint(rows(nets, -profit.net, one, 0, 0, 0), lb=profit.net_fixed),
        LinearConstraint(rows(nets, -profit.net, one, big, 0, 0), ub=profit.net_fixed + most),
        LinearConstraint(rows(nets, 0, one, -big, 0, 0), ub=0),
        LinearConstraint(outlay, ub=_MOST_OUTLAY),
    ]
    switches = rows(1, 0, 0, 1, 0, 0)[0] > 0
    edges = rows(1, 0, 0, 0, -np.inf, 0)[0], rows(1, np.inf, np.inf, 1, np.inf, np.inf)[0]

    def solved(cost: Floats, bounds: Bounds, whole: bool = True) -> Floats:
        found = milp(
            cost,
            constraints=limits,
            integrality=(switches & whole).astype(np.int64),
            bounds=bounds,
            options={"mip_rel_gap": 0.0},
        )
        if found.x is None:
            raise ConvergenceError("The stakes could not be solved. Give fewer prices.")
        return np.asarray(found.x)

    cost = rows(1, _OUTLAY_WEIGHT, 0, 0, -1, _GAP_WEIGHT)[0]
    if (found := solved(cost, Bounds(*edges))) @ outlay > _MOST_OUTLAY / 2:
        cost = rows(1, 1, 0, 0, 0, _GAP_WEIGHT)[0]
        found = solved(cost, Bounds(*edges))
    if nets:  # with the switches exactly 0 or 1, commission is exact
        found = solved(cost, Bounds(*(np.where(switches, found.round(), e) for e in edges)), False)
    return np.asarray(np.where(found > TINY, found, 0)[:bets] * scale / paid.risk[len(held) :])


def sure_stakes(paid: Payouts) -> Floats | None:
    """Stakes with a liability of one in all that never lose and can win, or None.

    They have the highest least profit. Where a push makes that zero, they win the most otherwise.
    """
    profit = _Profit(paid, np.zeros(0))
    (states, bets), nets = profit.linear.shape, len(profit.net)
    each = np.hstack([profit.linear, -profit.fees, -np.ones((states, 1))])
    limits = [
        LinearConstraint(each, 0, np.inf),
        LinearConstraint(np.hstack([-profit.net, np.eye(nets), np.zeros((nets, 1))]), 0, np.inf),
        LinearConstraint(np.arange(bets + nets + 1) < bets, 1, 1),
    ]
    for gain in (np.eye(bets + nets + 1)[-1], each.sum(axis=0)):
        found = milp(-gain, constraints=limits)
        if found.x is None:
            return None
        if -found.fun > 1e-6:
            return np.asarray(np.where(found.x > TINY, found.x, 0)[:bets] / paid.risk)
    return None
