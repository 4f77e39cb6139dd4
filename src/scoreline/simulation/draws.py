"""A draw for a bracket: at random within each pot, subject to the known pairings."""

from typing import Any

import numpy as np

from scoreline.arrays import Bools, Ints
from scoreline.compiled import kernel
from scoreline.groups import Groups
from scoreline.simulation.loops import mix
from scoreline.simulation.sampler import Block

APART = -1
_TRIES, _TRIES_APART = 24, 400


class Draw:
    """Seats form a bracket: neighbours meet in its round 1, neighbouring pairs in round 2...

    `pots` numbers each seat's pot, with −1 for a bye. `meets` [team, team] holds the round in
    which two teams are known to meet, `APART` if they cannot meet in the first, or else 0.
    `allowed` [team, seat] says where a team may be put, and `present` which teams must be there.
    """

    def __init__(self, pots: Ints, meets: Ints, allowed: Bools, present: Bools) -> None:
        self.present = np.append(present, False)  # a bye is team −1
        self.meets, self.allowed = meets.astype(np.int8), allowed.copy()
        self.seats = np.argsort(pots, kind="stable")
        self.spans = np.array(
            [pots[self.seats].searchsorted(pots, end) for end in ("left", "right")]
        )
        self.shuffles = bool(((np.diff(self.spans, axis=0)[0] > 1) & (pots >= 0)).any())
        self.needed = self.shuffles or bool((meets > 0).any()) or not allowed.all()
        self.order = _most_constrained_first(meets > 0, allowed.sum(axis=1) < len(pots))
        self.allowed[np.ix_((meets == 1).any(axis=1), pots[np.arange(len(pots)) ^ 1] < 0)] = False
        team, self.others = (np.ascontiguousarray(part) for part in np.nonzero(meets))
        self.firsts = team.searchsorted(np.arange(len(meets) + 1))

    def make(self, block: Block, entrants: Ints) -> tuple[Ints, Bools]:
        """The team in each seat [seat, run], and the runs in which the known pairings fit."""
        seated, fits = entrants.copy(), np.ones(block.runs, dtype=bool)
        if self.needed:
            careful = _TRIES_APART if self.shuffles and (self.meets == APART).any() else 0
            _draw(
                entrants,
                (self.seats, self.spans[0], self.spans[1]),
                (self.order, self.firsts, self.others),
                self.meets,
                self.allowed,
                (careful, careful + (_TRIES if self.shuffles else 1)),
                block.keys(block.runs),
                np.empty((4, max(self.allowed.shape)), dtype=np.int64),
                seated,
                fits,
            )
        if self.present.any():
            fits &= self.present[entrants].sum(axis=0) == self.present.sum()
        return seated, fits


def _most_constrained_first(linked: Bools, pinned: Bools) -> Ints:
    """An order in which a team follows one that it meets, so that few draws reach a dead end."""
    sets = Groups(len(linked), zip(*np.nonzero(linked), strict=True))
    starts = sorted(range(len(linked)), key=lambda team: -len(sets.members(team)))
    order: dict[int, None] = {}
    for queue in (np.flatnonzero(pinned).tolist(), *([team] for team in starts)):
        for team in queue:
            if team not in order:
                order[team] = None
                queue += np.flatnonzero(linked[team]).tolist()
    return np.array(list(order))


@kernel
def _draw(
    entrants: Any,
    pots: Any,
    links: Any,
    meets: Any,
    allowed: Any,
    tries: Any,
    seeds: Any,
    work: Any,
    seated: Any,
    fits: Any,
) -> None:
    """A draw that pairs teams to be kept apart is made again, so all others are equally likely."""
    (seats, low, high), (order, firsts, others) = pots, links
    origin, at, free, used = work[0], work[1], work[2], work[3]
    for r in range(entrants.shape[1]):
        for team in range(len(order)):
            origin[team] = -1
        for seat in range(len(seats)):
            if entrants[seat, r] >= 0:
                origin[entrants[seat, r]] = seat
        key, good = np.uint32(0), False
        for attempt in range(tries[1]):
            for team in range(len(order)):
                at[team] = -1
            for k in range(len(seats)):
                free[k], used[k] = seats[k], k
            good = True
            for step in range(2 * len(order)):
                # Teams with only one possible seat go first.
                late = step >= len(order)
                team = order[step - late * len(order)]
                if origin[team] < 0 or (high[origin[team]] - low[origin[team]] > 1) != late:
                    continue
                pot = low[origin[team]]
                first, end, good = used[pot], high[origin[team]], False
                while first < end and not good:
                    key = np.uint32(key + np.uint32(0x9E3779B9))
                    k = first + (np.int64(mix(seeds[r], key)) * (end - first) >> 32)
                    seat = free[k]
                    good = allowed[team, seat]
                    for n in range(firsts[team], firsts[team + 1]):
                        level, there = meets[team, others[n]], at[others[n]]
                        if level > 0 and there >= 0:
                            good &= (seat ^ there) >> (level - 1) == 1
                    end -= not good
                    swap = first if good else end
                    free[k], free[swap] = free[swap], seat
                if good:
                    at[team], used[pot] = free[first], first + 1
                    if attempt < tries[0]:
                        for n in range(firsts[team], firsts[team + 1]):
                            if meets[team, others[n]] == APART:
                                good &= at[others[n]] != at[team] ^ 1
                if not good:
                    break
            if good:
                break
        fits[r] = good
        for team in range(len(order) if good else 0):
            if at[team] >= 0:
                seated[at[team], r] = team
