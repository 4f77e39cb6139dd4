"""A tournament's knockout rounds: the draws and ties, which must match any real pairings."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scoreline.arrays import Bools, Ints
from scoreline.errors import DataError
from scoreline.rules.edition import Edition
from scoreline.rules.matches import number_of
from scoreline.rules.ties import Tie, ties_of
from scoreline.rules.tournament import BYE
from scoreline.simulation.draws import APART, Draw
from scoreline.simulation.groups import Finish, GroupStage
from scoreline.simulation.knockout import Knockout
from scoreline.simulation.sampler import Block

_TRIAL_RUNS = 256
_LEAST_TRIED = 2000  # runs of the groups, before the known pairings are reported as impossible


class Played(NamedTuple):
    """One round. Runs are the last axis."""

    seated: Ints  # the team in each seat, or −1 opposite a bye
    winners: Ints
    facts: Bools  # for each tie, whether real results decided it


class Bracket:
    def __init__(self, edition: Edition, groups: GroupStage, hosts: list[int]) -> None:
        self.edition, self.groups, self.rules = edition, groups, edition.rules
        teams, rounds = edition.teams, edition.rules.rounds
        self.count = count = len(teams)
        self.is_host = np.isin(np.arange(count), hosts)
        self.grounds = [
            [number_of(name, teams) if name else -1 for name in stage.grounds] for stage in rounds
        ]
        firsts = count - np.cumsum([len(stage.enter) for stage in rounds[::-1]])[::-1]
        self.entering = [np.arange(len(s.enter)) + at for s, at in zip(rounds, firsts, strict=True)]
        matches = edition.in_knockout
        if groups.under_way and (matches["status"] == "scheduled").all():
            matches = matches.clear()  # they would leak the groups' results
        ties = ties_of(matches, teams)
        self.round_of = self._rounds_of(ties)
        self.knockout = Knockout(count, ties)
        self.last_host = np.full((count, count), -1)
        for tie, k in self.round_of.items():
            first, last = tie.legs[0], tie.legs[-1]
            host = first.away if rounds[k].legs == 2 else last.home
            if not rounds[k].neutral:
                self.last_host[tie.teams, tie.teams[::-1]] = (
                    first.home if rounds[k].best_of > 1 else host
                )
        two_legs = {frozenset(t.teams) for t, k in self.round_of.items() if rounds[k].legs == 2}
        self.knockout.fix(
            result
            for result in groups.unmatched
            if not (frozenset(result[:2]) in two_legs and self.knockout.fix_leg(result))
        )
        # A side that has a later tie went through, even where the data lacks its match.
        self.reached = np.zeros(count, dtype=np.int8)
        for tie, k in () if groups.unmatched else self.round_of.items():
            self.reached[list(tie.teams)] = k
        starts = [k for k, stage in enumerate(rounds) if stage.draw or not k]
        self.spans = dict(zip(starts, [*starts[1:], len(rounds)], strict=True))
        self.draws = {k: self._draw(k, self.round_of) for k in starts}
        # The organiser's placing of the best thirds may not be the one that the rules give.
        self.loose = self._draw(0, self.round_of, loose=True) if groups.shared and ties else None

    def _rounds_of(self, ties: list[Tie]) -> dict[Tie, int]:
        """A tie's round follows its teams' earlier ties, or the rounds at which they enter."""
        if not ties:
            return {}
        entries, rounds = np.array(self.rules.entries), len(self.rules.rounds)
        earliest = np.full(self.count + 1, rounds)
        np.minimum.at(earliest, self.groups.so_far(_TRIAL_RUNS).entrants, entries[:, None])
        earliest[earliest == rounds] = 0
        for k, teams in enumerate(self.entering):
            earliest[teams] = k
        found, held = {}, [0] * (rounds + 1)
        for tie in ties:
            k = int(earliest[list(tie.teams)].max())
            # Two teams that were both drawn a bye meet once the earlier round is full.
            while k < rounds and self.rules.rounds[k].draw and held[k] >= self._ties_in(k):
                k += 1
            if k >= rounds:
                raise self._refusal(tie)
            found[tie], earliest[list(tie.teams)] = k, k + 1
            held[k] += 1
        return found

    def _ties_in(self, k: int) -> int:
        fields, later = self.rules.fields, self.rules.rounds[k + 1 : k + 2]
        return fields[k] - fields[k + 1] + sum(len(stage.enter) for stage in later)

    def _draw(self, k: int, known: dict[Tie, int], loose: bool = False) -> Draw:
        """The draw before round `k`, which fixes the bracket until the next one."""
        rules, stage, count = self.rules, self.rules.rounds[k], self.count
        if stage.draw:
            ties = self._ties_in(k)
            pots = np.array([0, 0] * ties + [0, -1] * (rules.fields[k] - 2 * ties))
        else:
            keys = [
                "shared" if loose and len(slot.groups) > 1 else slot.pot or seat
                for seat, slot in enumerate(rules.slots)
            ]
            pots = np.where([slot == BYE for slot in rules.slots], -1, [*map(keys.index, keys)])
        allowed = np.ones((count, len(pots)), dtype=bool)
        if loose:
            for seat, slot in enumerate(rules.slots):
                own = [g for g, name in enumerate(rules.sizes) if name in slot.groups]
                allowed[:, seat] = np.isin(self.edition.group, own) | (len(own) < 2)
        for order in self.edition.draws if not k and not self.groups.under_way else ():
            allowed[order] &= np.arange(len(pots)) * len(order) // len(pots) == np.c_[: len(order)]
        meets = np.zeros((count, count), dtype=np.int64)
        for kind in stage.apart:
            label = self.edition.group if kind == "group" else self._countries()
            meets[(label == label[:, None]) & ~np.eye(count, dtype=bool)] = APART
        meets[np.outer(self.reached > k, self.reached > k) & ~np.eye(count, dtype=bool)] = APART
        for tie, at in known.items():
            if k <= at < self.spans[k]:
                meets[tie.teams, tie.teams[::-1]] = at - k + 1
        needed = np.zeros(count, dtype=bool)
        if not k:
            needed[[team for tie in known for team in tie.teams]] = True
            needed[np.concatenate(self.entering[1:] or [[]]).astype(int)] = False
        return Draw(pots, meets, allowed, needed)

    def _countries(self) -> Ints:
        """A number for each team's country. A team whose country is unknown has its own."""
        known = self.edition.countries
        names = [known.get(team, f" {team}") for team in self.edition.teams]
        return np.array([names.index(name) for name in names])

    def start(self, block: Block) -> Finish:
        """The groups and the first draw. Runs that the known pairings rule out copy other runs."""
        for draw in filter(None, (self.draws[0], self.loose)):
            for _ in range(-(-_LEAST_TRIED // block.runs)):
                finish = self.groups.play(block)
                seated, fits = draw.make(block, self._field(0, finish.entrants))
                if fits.all():
                    return finish._replace(entrants=seated)
                if fits.any():
                    copied = block.rng.choice(np.flatnonzero(fits), block.runs)
                    runs = np.where(fits, np.arange(block.runs), copied)
                    return Finish._make(part.take(runs, axis=1) for part in (seated, *finish[1:]))
        raise self._misfit(block, 0, self._field(0, finish.entrants))

    def _field(self, k: int, teams: Ints) -> Ints:
        """The teams of a round before its draw, with a −1 opposite each bye."""
        if not self.rules.rounds[k].draw:
            return teams
        runs, ties = teams.shape[1], self._ties_in(k)
        teams = np.vstack([teams[teams[:, 0] >= 0], self.entering[k][:, None].repeat(runs, 1)])
        field = np.full((2 * (len(teams) - ties), runs), -1)
        field[: 2 * ties], field[2 * ties :: 2] = teams[: 2 * ties], teams[2 * ties :]
        return field

    def play(self, block: Block, finish: Finish) -> Iterator[Played]:
        seated = finish.entrants
        for k, stage in enumerate(self.rules.rounds):
            if k and stage.draw:
                field = self._field(k, seated)
                seated, fits = self.draws[k].make(block, field)
                if not fits.all():
                    raise self._misfit(block, k, field[:, ~fits][:, :1].repeat(block.runs, axis=1))
            winners = np.maximum(seated[::2], seated[1::2])
            facts = np.full(winners.shape, not stage.draw or self.drawn(k))
            for tie in np.flatnonzero(np.minimum(seated[::2, 0], seated[1::2, 0]) >= 0).tolist():
                first, second = seated[2 * tie], seated[2 * tie + 1]
                turn, neutral = self._hosting(block, k, tie, first, second, finish.merit)
                if turn is not None:
                    first, second = np.where(turn, second, first), np.where(turn, first, second)
                wins, facts[tie] = self.knockout.decide(block, stage, first, second, neutral)
                if self.reached.max() > k:
                    one, other = self.reached.take(first) > k, self.reached.take(second) > k
                    wins = np.where(one != other, one, wins)
                    facts[tie] |= one != other
                winners[tie] = second + wins * (first - second)  # quicker than np.where
            yield Played(seated, winners, facts)
            seated = winners

    def drawn(self, k: int) -> bool:
        """Whether all of a round's ties are known, and so its byes."""
        return list(self.round_of.values()).count(k) == self._ties_in(k)

    def _hosting(
        self, block: Block, k: int, tie: int, first: Ints, second: Ints, merit: Ints
    ) -> tuple[Bools | None, Bools | None]:
        """Where the second side hosts the last leg, and where neither side is at home."""
        stage = self.rules.rounds[k]
        grounds, turn = self.grounds[k], None
        if stage.neutral:
            home = np.arange(self.count) == grounds[tie % len(grounds)] if grounds else self.is_host
            if not home.any():
                return None, None
            one, other = home.take(first), home.take(second)
            return other & ~one, one == other
        if stage.host == "drawn":
            turn = block.toss()
        elif stage.host == "higher":
            run = np.arange(block.runs)
            turn = merit[second, run] > merit[first, run]
        if self.round_of:
            real = self.last_host[first, second]
            turn = np.where(real < 0, False if turn is None else turn, real == second)
        return turn, None

    def _misfit(self, block: Block, k: int, field: Ints) -> DataError:
        """Name the first real tie that no run can fit in."""
        known: dict[Tie, int] = {}
        for tie, at in self.round_of.items():
            known[tie] = at
            draw = self._draw(k, known, loose=not k and self.loose is not None)
            if not draw.make(block, field)[1].any():
                return self._refusal(tie)
        return DataError(f"The `draws` of {self.edition.name} do not fit its table.")

    def _refusal(self, tie: Tie) -> DataError:
        home, away = (self.edition.teams[team] for team in tie.teams)
        return DataError(
            f"The data has {home} v {away}, which the bracket of {self.edition.name} does not "
            "give. Check the bracket, and the earlier results for a wrong or missing score."
        )

    def check(self, seats: list[Ints]) -> None:
        """Refuse a real tie with a side that never reached its round."""
        for tie, k in () if self.groups.unmatched else self.round_of.items():
            if not all(seats[k][:, team].any() for team in tie.teams):
                raise self._refusal(tie)

    def shown(self, k: int, seats: Ints) -> Ints:
        """A round's counts [seat, team], without byes, and with each known tie in one place."""
        ties = seats.reshape(-1, 2, self.count)
        ties = ties[ties.sum(axis=2).min(axis=1) > 0]
        runs, free = ties[0, 0].sum(), np.ones(len(ties), dtype=bool)
        for tie in (tie for tie, at in self.round_of.items() if at == k):
            pair = list(tie.teams)
            counts = ties[:, :, pair]
            if seats[:, pair].sum() == 2 * runs:  # a what-if may have put one of them out
                at = np.where(free, counts.sum(axis=(1, 2)), -1).argmax()
                turned = counts[at, 0, 1] > counts[at, 0, 0]
                # The other teams counted in this place move to the places that the tie leaves.
                rest = ties[at].copy()
                rest[:, pair], ties[:, :, pair], ties[at], free[at] = 0, 0, 0, False
                short = np.where(free[:, None], runs - ties.sum(axis=2), 0)
                ties += short[:, :, None] * rest // np.maximum(rest.sum(axis=1), 1)[:, None]
                ties[at, (0, 1), pair[::-1] if turned else pair] = runs
        return np.asarray(ties.reshape(-1, self.count))

    def undecided(self) -> list[Tie]:
        rounds = self.rules.rounds
        return [t for t, k in self.round_of.items() if self.knockout.undecided(t, rounds[k])]
