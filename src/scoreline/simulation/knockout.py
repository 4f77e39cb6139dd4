"""Ties of one leg, two legs or a series, with extra time and penalties. Real legs are kept."""

from collections.abc import Iterable, Sequence

import numpy as np

from scoreline.arrays import Bools, Ints
from scoreline.errors import SettingError
from scoreline.rules.parts import Round
from scoreline.rules.ties import Tie
from scoreline.simulation.sampler import Block
from scoreline.simulation.what_if import FixedResult

_OPEN, _DRAWN = -1, -2  # a match of a series: not yet played; level, with no known shoot-out


class Knockout:
    def __init__(
        self, count: int, ties: Sequence[Tie] = (), decisions: Iterable[Sequence[int]] = ()
    ) -> None:
        self.ties = ties
        self.goals = np.full((2, count, count), -1, dtype=np.int16)  # [side, host, guest]
        self.latest = np.full(
            (count, count), -1, dtype=np.int16
        )  # [team, other]: goals in last leg
        self.winner = np.full((count, count), -1, dtype=np.int32)
        self.if_level = self.winner.copy()
        # The same, where the side that won extra time may still have lost on away goals.
        self.if_level_away = self.winner.copy()
        self.games = np.full((7, count, count), _OPEN, dtype=np.int32)  # who won each of a series
        for tie in ties:
            both, last = (tie.teams, tie.teams[::-1]), tie.legs[-1]
            for games, leg in zip(self.games, tie.legs, strict=False):
                self.goals[:, leg.home, leg.away] = leg.goals
                if lead := leg.lead(leg.home):
                    games[both] = leg.home if lead > 0 else leg.away
                elif leg.played:
                    games[both] = _DRAWN if leg.winner is None else leg.winner
            self.latest[(last.home, last.away), (last.away, last.home)] = last.goals
            if last.winner is not None:
                self.if_level[both] = last.winner
                self.if_level_away[both] = last.winner if last.lead(last.winner) <= 0 else -1
            if tie.through is not None:
                self.settle(tie.through, tie.other(tie.through))
        for first, second, *_ in decisions:
            self.settle(first, second)

    def settle(self, winner: int, loser: int) -> None:
        self.winner[winner, loser] = self.winner[loser, winner] = winner

    def undecided(self, tie: Tie, rules: Round) -> bool:
        """Whether a real tie ended level, and neither side is known to have gone through."""
        legs, one = tie.legs[-rules.legs :], tie.teams[0]
        away = sum(leg.goals[1] * (1 if leg.away == one else -1) for leg in legs)
        return (
            sum(leg.played for leg in legs) == rules.legs
            and rules.best_of == 1
            and rules.level in ("extra_time", "penalties")
            and not sum(leg.lead(one) for leg in legs)
            and not (rules.away_goals and rules.legs == 2 and away)
            and max(self.if_level[tie.teams], self.winner[tie.teams]) < 0
        )

    def fix(self, results: Iterable[FixedResult]) -> None:
        """Whenever these teams meet, the one that is said to win goes through."""
        for result in results:
            if not result.sign:
                raise SettingError(f"{result.text!r} is not a coming match that can be drawn.")
            result = result if result.sign > 0 else result.turned()
            self.settle(result.first, result.second)

    def fix_leg(self, result: FixedResult) -> bool:
        """Give its score to a leg still to be played, the first-named side's own if it can."""
        for way in (result, result.turned()):
            if way.score and self.goals[0, way.first, way.second] < 0:
                self.goals[:, way.first, way.second] = way.score
                return True
        return False

    def decide(
        self,
        block: Block,
        rules: Round,
        upper: Ints,
        lower: Ints,
        neutral: Bools | None = None,
        ahead: Bools | None = None,
    ) -> tuple[Bools, Bools]:
        """For each run, whether the upper side wins, and whether real results decided it.

        The upper side hosts the last leg. `ahead` says where it had more points in the table.
        """
        neutral = np.full(block.runs, rules.neutral) if neutral is None else neutral
        if rules.best_of > 1:
            wins, fact = self._series(block, rules, upper, lower, neutral)
        else:
            wins, fact = self._on_goals(block, rules, upper, lower, neutral, ahead)
        if (self.winner < 0).all():
            return wins, fact
        known = self.winner[upper, lower]
        return np.where(known < 0, wins, known == upper), fact | (known >= 0)

    def _on_goals(
        self,
        block: Block,
        rules: Round,
        upper: Ints,
        lower: Ints,
        neutral: Bools,
        ahead: Bools | None,
    ) -> tuple[Bools, Bools]:
        goals, fact = self._leg(block, upper, lower, neutral, either_way=rules.legs == 1)
        lead, away = goals[0] - goals[1], -goals[1]
        if rules.legs == 2:
            first, real = self._leg(block, lower, upper, neutral, either_way=False)
            lead, away, fact = lead + first[1] - first[0], away + first[1], fact & real
        counts_away = rules.away_goals and rules.legs == 2
        if counts_away:
            lead = lead + (lead == 0) * away
        if rules.level == "higher" or (rules.level == "more_points" and ahead is not None):
            lead = lead + (
                (lead == 0) & (True if ahead is None or rules.level == "higher" else ahead)
            )
        if fact.any():
            through = (self.if_level_away if counts_away else self.if_level)[upper, lower]
            told = (lead == 0) & fact & (through >= 0)
            lead = np.where(told, np.where(through == upper, 1, -1), lead)
        level = lead == 0
        if level.any():
            if rules.level != "penalties":
                extra = block.meet(upper, lower, neutral, extra_time=True)
                gained = 2 * (extra[0] - extra[1]) - (counts_away & (extra[1] > 0))
                lead = lead + (level & ~fact) * gained
            by_place = rules.level == "extra_time_then_higher"
            lead = lead + ((lead == 0) & (by_place or block.toss()))
            fact = fact & (~level | by_place)
        return lead > 0, fact

    def _series(
        self, block: Block, rules: Round, upper: Ints, lower: Ints, neutral: Bools
    ) -> tuple[Bools, Bools]:
        """The sides take turns to host. Playing every match gives the same winner as stopping."""
        won, sure = np.zeros(block.runs, dtype=np.int8), np.zeros((2, block.runs), dtype=np.int8)
        single, unplayed = Round(level=rules.level), Knockout(len(self.winner))
        for game, real in enumerate(self.games[: rules.best_of, upper, lower]):
            home, away = (lower, upper) if game % 2 else (upper, lower)
            wins = unplayed.decide(block, single, home, away, neutral)[0] ^ bool(game % 2)
            wins = np.where(real == _DRAWN, block.toss(), wins)
            won += np.where(real >= 0, real == upper, wins)
            sure += np.array([real == upper, real == lower])
        # The last match is played only if the sides are level, so its result decides.
        wins = np.where(real >= 0, real == upper, 2 * won > rules.best_of)
        return wins, (real >= 0) | (2 * sure.max(axis=0) > rules.best_of)

    def _leg(
        self, block: Block, home: Ints, away: Ints, neutral: Bools, either_way: bool
    ) -> tuple[Ints, Bools]:
        if not self.ties:
            return block.meet(home, away, neutral), np.zeros(block.runs, dtype=bool)
        if either_way:
            real = np.array([self.latest[home, away], self.latest[away, home]])
        else:
            real = self.goals[:, home, away]
        known = real[0] >= 0
        if known.all():
            return real, known
        return np.where(known, real, block.meet(home, away, neutral)), known
