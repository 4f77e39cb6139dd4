"""A tournament's groups or league phase, and the teams that they send to the bracket."""

from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from scoreline.arrays import Ints
from scoreline.errors import DataError
from scoreline.rules.edition import Edition
from scoreline.rules.matches import goals_of, home_matches, sides_of
from scoreline.rules.parts import OVERALL, Scoring
from scoreline.rules.ranking import DIFFERENCE, GOALS, POINTS, VOID
from scoreline.rules.tally import Scores, Tally
from scoreline.rules.tournament import BYE, Slot
from scoreline.simulation import what_if
from scoreline.simulation.bounds import all_fixed, points_range, position_range, simulated_range
from scoreline.simulation.fixtures import as_pairs, check_listed, unplayed
from scoreline.simulation.sampler import Block
from scoreline.simulation.stakes import padded
from scoreline.simulation.what_if import FixedResult, assign


class _Group(NamedTuple):
    first: int  # its teams are numbered on from here
    tally: Tally
    rows: slice  # of the matches to come
    fixed: dict[int, FixedResult]


class Finish(NamedTuple):
    """How the groups ended. Runs are the last axis."""

    entrants: Ints  # the team in each slot, or −1 for a bye
    place: Ints  # each team's place in its group
    merit: Ints  # higher for a better place, then for a better record; empty if no round needs it
    scores: Scores


class GroupStage:
    def __init__(self, edition: Edition, hosts: list[int], asked: list[FixedResult]) -> None:
        self.edition, self.rules, self.count = edition, edition.rules, len(edition.teams)
        rules, matches, label = edition.rules, edition.in_groups, edition.group
        sides, goals = sides_of(matches, edition.teams), goals_of(matches)
        played, derived = goals[0] >= 0, []
        if rules.matches:
            members = edition.teams[: sum(rules.sizes.values())]
            check_listed(edition.name, members, sides, rules.matches)
        else:
            meetings = rules.meetings * (label == label[:, None])
            derived = unplayed(home_matches(sides, self.count), meetings)
        pairs = np.hstack([sides[:, ~played], as_pairs(derived)])
        by_group = np.argsort(label[pairs[0]], kind="stable")
        listed = padded(matches.filter(~played), len(by_group))[by_group]
        pairs, self.listed, dates = pairs[:, by_group], listed, listed["date"]
        # A match that lacks its score does not keep the groups open.
        latest = matches["date"].filter(played).max()
        self.under_way = bool(derived) or latest is None or bool((dates >= latest).any())
        self.under_way &= bool(pairs.size)
        at_home = np.isin(pairs, hosts)
        self.neutral = (at_home[0] == at_home[1]) & rules.neutral
        # A host plays at home even where it is listed second. Its stakes are given as listed.
        turned = at_home[1] & ~at_home[0] & rules.neutral
        self.pairs = pairs = np.where(turned, pairs[::-1], pairs)
        self.turned = turned & dates.is_not_null().to_numpy()
        self.fixed, self.unmatched = assign(asked, pairs)

        self.groups: dict[str, _Group] = {}
        for g, (name, size) in enumerate(rules.sizes.items()):
            first, own = int(label.searchsorted(g)), played & (label[sides[0]] == g)
            rows = slice(*label[pairs[0]].searchsorted([g, g + 1]))
            past = sides[:, own] - first, goals[:, own]
            tally = Tally.of(rules.scoring, size, *past, pairs[:, rows] - first)
            tally.decide([t - first for t in d if label[t] == g] for d in edition.decisions)
            fixed = {
                m - rows.start: f for m, f in self.fixed.items() if rows.start <= m < rows.stop
            }
            self.groups[name] = _Group(first, tally, rows, fixed)

        self.shared = [slot for slot in rules.slots if len(slot.groups) > 1]
        self.pool = sorted({name for slot in self.shared for name in slot.groups})
        self.placing = _placings(self.shared, self.pool, rules.placings)
        overall = tuple(name for name in rules.scoring.tiebreaks if name in OVERALL)
        nothing = as_pairs([])
        self.across = Tally.of(Scoring(tiebreaks=overall), len(self.pool), nothing, nothing)
        self.seeded = any(stage.host == "higher" for stage in rules.rounds)

    def play(self, block: Block) -> Finish:
        return self.rank(what_if.play(block, self.fixed), block.keys)

    def so_far(self, runs: int) -> Finish:
        """The groups as they stand, with lots drawn anew in each run."""
        rng = np.random.default_rng(0)
        scores = np.full((self.pairs.shape[1], runs), VOID, dtype=np.uint16)
        return self.rank(scores, lambda count: rng.integers(1 << 32, size=count, dtype=np.uint32))

    def rank(self, scores: Scores, lots: Any) -> Finish:
        runs = scores.shape[1]
        place = np.zeros((self.count, runs), dtype=np.int32)
        merit = np.zeros((self.count * self.seeded, runs), dtype=np.int64)
        order, contenders = {}, {}
        for name, (first, tally, rows, _) in self.groups.items():
            records, own = tally.records(scores[rows]), slice(first, first + len(tally.past))
            ranked, place[own] = tally.rank(records, scores[rows], lots(runs))
            order[name] = ranked + first
            if self.seeded:
                merit[own] = len(tally.past) - place[own]
                for row in (POINTS, DIFFERENCE, GOALS):
                    merit[own] = (merit[own] << 12) + records[row]
            if name in self.pool:
                flat = ranked[self.shared[0].place] * runs + np.arange(runs)
                contenders[name] = records.reshape(len(records), -1).take(flat, axis=1)
        best = iter(self._best(lots(runs), order, contenders) if self.shared else ())
        entering = iter(range(sum(self.rules.sizes.values()), self.count))
        entrants = np.empty((len(self.rules.slots), runs), dtype=np.int64)
        for seat, slot in enumerate(self.rules.slots):
            if len(slot.groups) == 1:
                entrants[seat] = order[slot.groups[0]][slot.place]
            else:
                entrants[seat] = -1 if slot == BYE else next(best if slot.groups else entering)
        return Finish(entrants, place, merit, scores)

    def _best(self, lots: Any, order: dict[str, Ints], contenders: dict[str, Ints]) -> Ints:
        """[shared slot, run]."""
        records = np.stack([contenders[name] for name in self.pool], axis=1)
        ranked, _ = self.across.rank(records, np.zeros((0, len(lots)), np.uint16), lots)
        through = (1 << ranked[: len(self.shared)]).sum(axis=0)
        teams = np.array([order[name][self.shared[0].place] for name in self.pool])
        return np.take_along_axis(teams, self.placing[through].T, axis=0)

    @property
    def finished(self) -> bool:
        return all(all_fixed(group.tally, group.fixed) for group in self.groups.values())

    def place_range(self, places: Ints) -> Ints:
        """Each team's best and worst possible place in its group, (2, teams)."""
        ends = np.zeros((2, self.count), dtype=np.int64)
        for first, tally, _, fixed in self.groups.values():
            own = slice(first, first + tally.record.shape[1])
            finished = all_fixed(tally, fixed)
            ends[:, own] = (
                simulated_range(places[own])
                if finished
                else position_range(points_range(tally, fixed))
            )
        return ends

    def tables(self, places: Ints) -> pl.DataFrame:
        """The real standings. In a finished group, the runs' `places` order the teams that only
        the known pairings separate."""
        frames, names = [], pl.Series(self.edition.teams)
        for label, (first, tally, rows, _) in zip(
            self.edition.labels, self.groups.values(), strict=True
        ):
            size, order = len(tally.past), tally.order()
            if rows.start == rows.stop:
                ends = simulated_range(places[first : first + size, :size])
                order = order[np.argsort(ends.sum(axis=0)[order], kind="stable")]
            head = {"group": label, "position": np.arange(size) + 1, "team": names[order + first]}
            frames.append(pl.DataFrame(head | {k: v[order] for k, v in tally.columns().items()}))
        types = {"group": pl.String, "position": pl.Int64, "team": pl.String}
        empty = pl.DataFrame(schema=types | dict.fromkeys(self.across.columns(), pl.Int64))
        return pl.concat([empty, *frames])


def _placings(shared: list[Slot], pool: list[str], recorded: tuple[tuple[str, ...], ...]) -> Ints:
    """For each set of groups whose teams go through, as bits, the group for each shared slot."""

    @cache
    def place(left: tuple[str, ...]) -> list[str] | None:
        if not left:
            return []
        for name in (name for name in left if name in shared[-len(left)].groups):
            if (rest := place(tuple(other for other in left if other != name))) is not None:
                return [name, *rest]
        return None

    known = {tuple(sorted(placing)): list(placing) for placing in recorded}
    table = np.zeros((1 << len(pool), len(shared)), dtype=np.int64)
    for through in combinations(pool, len(shared)):
        placing = known.get(through) or place(through)
        if placing is None:
            raise DataError(f"The bracket has no room for teams of groups {', '.join(through)}.")
        at = [pool.index(name) for name in placing]
        table[sum(1 << i for i in at)] = at
    return table
