"""Playing a block of runs of a league season: its fixtures, split, conferences and play-offs."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import polars as pl

from scoreline.arrays import Bools, Ints
from scoreline.errors import DataError, SettingError
from scoreline.history import History
from scoreline.models.base import Fit
from scoreline.rules import Playoff
from scoreline.rules.matches import meeting_of
from scoreline.rules.ranking import POINTS, UNROUNDED, VOID
from scoreline.rules.season import Season
from scoreline.rules.splits import carry_over, sections_by_place
from scoreline.rules.tally import Scores
from scoreline.rules.ties import ties_of
from scoreline.simulation import what_if as results
from scoreline.simulation.bounds import all_fixed, points_range, position_range, simulated_range
from scoreline.simulation.counting import count_given, count_values
from scoreline.simulation.fixtures import Remaining, every_pairing, remaining
from scoreline.simulation.knockout import Knockout
from scoreline.simulation.outlook import BEST_RECORD, FINAL, PLAYOFF
from scoreline.simulation.playoffs import play_off
from scoreline.simulation.sampler import Block, MatchSampler
from scoreline.simulation.stakes import padded, watched
from scoreline.simulation.what_if import FixedResult, WhatIf


class SeasonSimulator:
    def __init__(
        self, season: Season, history: History, what_if: WhatIf = (), stakes: float = 0
    ) -> None:
        season, asked = _with_zones_that_fit(season), results.parse(what_if, season.teams)
        rules, count, real = season.rules, len(season.teams), season.tally().columns()
        self.standing = np.array([real["played"], real["points"]])
        self.sections = np.zeros(count, np.int32) if season.sections is None else season.sections
        # A conference is a table of its own, which starts this far down the whole order.
        sizes = np.bincount(self.sections) if rules.conferences else np.array([count])
        self.starts = np.cumsum(sizes) - sizes
        self.offset = self.starts[self.sections * bool(rules.conferences)].astype(np.int32)
        self.flags = 2 * (BEST_RECORD if rules.conferences else PLAYOFF)
        rules.places(sizes.min())  # refuse a zone that does not fit before any run is played
        self.spans = [rules.span(p.zone, p.places, sizes.min()) for p in rules.playoffs]
        ends = [*rules.zones.values(), *(playoff.places for playoff in rules.playoffs)]
        if rules.conferences and np.min([(1, 1), *ends]) < 0:
            raise DataError(f"{season.name} has conferences, so count its places from the top.")
        entered = [place for first, last in self.spans for place in range(first - 1, last)]
        if len(set(entered)) < len(entered):
            raise DataError(f"Two play-offs of {season.name} share a place.")
        left, ties = remaining(season, history), []
        if asked and entered and not left.pairs.size:
            entrants = set(season.order()[np.add.outer(self.starts, entered).ravel()].tolist())
            ties = [result for result in asked if {result.first, result.second} <= entrants]
        self.knockout = Knockout(count, ties_of(season.playoffs, season.teams), season.decisions)
        self.knockout.fix(ties)
        in_league = [result for result in asked if result not in ties]
        season, left, self.fixed = _with_fixed(season, left, history, in_league)
        self.season, self.left = season, left
        self.before_split = None
        if rules.split and rules.meetings and (len(left.regular) or not season.late.any()):
            self.before_split = season.tally(left.pairs[:, left.regular], before_split=True)
        self.tally = season.tally(left.pairs, carried=self.before_split is None)
        self.meeting = meeting_of(left.pairs[:, left.certain :])[:, None]
        self.final = season.order()[:, None] if season.ended else None
        self.range = points_range(self.tally, self.fixed)
        self.fewest = int(min(self.range[0].min(), self.tally.record[POINTS].min()))
        self.halving = bool(self.before_split and rules.split and rules.split.halves)
        if self.halving:
            self.fewest = min(self.fewest, 0) - int(np.abs(season.deducted).sum())
        self.points_span = int(self.range[1].max()) - self.fewest + 1
        listed = padded(left.frames[0] if left.frames else season.matches.clear(), left.certain)
        self.watched = watched(history, stakes, listed, season.teams, left.pairs, self.fixed)
        self.notes = season.notes + left.notes + [f"What if: {fixed.text}" for fixed in asked]

    def sampler(self, fit: Fit) -> MatchSampler:
        season, rules, ties = self.season, self.season.rules, None
        if rules.playoffs or rules.conferences or not self.left.pairs.size:
            end = pl.concat(frame["date"] for frame in (season.matches, *self.left.frames)).sort()[
                -1
            ]
            ties = every_pairing(season.matches, season.teams, end + timedelta(days=10))
        return MatchSampler(fit, season.teams, rules.competition, self.left.frames, ties)

    def play(self, block: Block, finishes: Ints, totals: Ints, given: Ints, unsure: Ints) -> None:
        scores, rules = results.play(block, self.fixed), self.season.rules
        records, sections = self._records(block, scores)
        order, finish = self.tally.rank(records, scores, block.lanes, sections)
        if self.final is not None:
            order[:], finish[:] = self.final, np.argsort(self.final, axis=0)
        if rules.conferences:
            finish -= self.offset[:, None]
        run, winners = np.arange(block.runs), order[self.starts]
        for k, start in enumerate(self.starts.tolist()):
            for playoff, (first, last) in zip(rules.playoffs, self.spans, strict=True):
                entrants = order[start + first - 1 : start + last]
                team, fact = play_off(playoff, entrants, records[POINTS], self.knockout, block)
                finish[team, run] += PLAYOFF * len(finish)
                unsure[start + first - 1 : start + last] += not fact.all()
                winners[k] = team if first == 1 else winners[k]
        if rules.conferences:
            overall, position = self.tally.rank(records, scores, block.lanes)
            finish[overall[0], run] += BEST_RECORD * len(finish)
            if rules.final:
                rounds = (rules.final,) * (len(winners) - 1).bit_length()
                seeds = overall[np.sort(position[winners, run], axis=0), run]
                final = Playoff("title", (1, len(seeds)), rounds)
                team, fact = play_off(final, seeds, records[POINTS], self.knockout, block)
                finish[team, run] += FINAL * len(finish)
                unsure[-1] += not fact.all()
        count_values(finish, 0, finishes)
        count_values(records[POINTS], self.fewest, totals)
        count_given(finish, scores, self.watched.rows, self.tally.pairs, given)

    def _records(self, block: Block, scores: Scores) -> tuple[Ints, Ints | None]:
        """The final records, and each team's section. Matches that a split rules out are voided."""
        left, split, sections = self.left, self.season.rules.split, None
        if self.season.sections is not None:
            sections = self.sections[:, None].repeat(block.runs, axis=1)
        if split is None or self.before_split is None:
            return self.tally.records(scores), sections
        early = scores[: left.certain] if sections is None else scores[left.regular]
        before = self.before_split.records(early)
        _, position = self.before_split.rank(before, early, block.lanes)
        if sections is None:
            sections, late = sections_by_place(split).take(position), scores[left.certain :]
            home, away = sections.astype(np.int8)[left.pairs[:, left.certain :]]
            void = home != away
            if len(set(split.meetings)) > 1:
                void |= self.meeting >= np.array(split.meetings, dtype=np.int8).take(home)
            np.maximum(late, void * np.uint16(VOID), out=late)
        records = self.tally.records(scores)
        if split.halves or len(records) > UNROUNDED:
            carry_over(split, before[POINTS], position, sections, records)
        return records, sections

    def possible(self, finishes: Ints, unsure: Ints) -> Bools:
        """[team, finish]. `unsure` counts, for each place, the blocks with a play-off left open;
        and last, those with the final left open."""
        count, split = len(finishes), self.season.rules.split
        seen = finishes.reshape(count, self.flags, count) > 0
        finished = all_fixed(self.tally, self.fixed)
        if finished:
            best, worst = simulated_range(seen.sum(axis=1))
        elif split and self.before_split and (self.halving or self.season.sections is None):
            by_place, ends = sections_by_place(split), np.array([self.sections] * 2)
            if self.season.sections is None:
                ends = by_place[position_range(points_range(self.before_split, self.fixed))]
            best = by_place.searchsorted(ends[0])
            worst = by_place.searchsorted(ends[1], "right") - 1
        else:
            behind = self.sections * (self.points_span + 1)
            best, worst = position_range(self.range - behind) - self.offset
        place, flag = np.arange(count), np.arange(self.flags)[:, None]
        inside = (place >= best[:, None]) & (place <= worst[:, None])
        played_for = np.zeros(count, dtype=bool)
        for first, last in self.spans:
            played_for[first - 1 : last] = True
        top = next((last for first, last in self.spans if first == 1), 0)
        in_final = np.where(top, (place < top) & (flag & PLAYOFF > 0), place == 0)
        fits = (played_for | (flag & PLAYOFF == 0)) & (in_final | (flag & FINAL == 0))
        fits &= (place == 0) | (flag & BEST_RECORD == 0)
        possible = inside[:, None] & fits
        has_record = (flag & BEST_RECORD > 0)[:, 0]
        if not finished:
            if self.season.rules.conferences:
                highest, lowest = position_range(self.range)
                possible[np.ix_(highest > 0, has_record)] = False
                possible[np.ix_(lowest == 0, ~has_record)] = False
            return np.asarray(possible.reshape(count, -1))
        # A finish that no run reached is possible if it differs from one only by an open tie.
        still_open = unsure[np.minimum(self.offset[:, None] + place, count - 1)] > 0
        near = seen | (seen[:, flag[:, 0] ^ PLAYOFF] & still_open[:, None])
        if self.season.rules.conferences and unsure[-1]:
            near |= near[:, flag[:, 0] ^ FINAL]
        return np.asarray((possible & near).reshape(count, -1))


def _with_zones_that_fit(season: Season) -> Season:
    """A league with fewer teams than its rules expect keeps the zones that it has room for."""
    rules, count = season.rules, len(season.teams)
    if count >= (rules.teams or 0) or rules.conferences:
        return season
    zones = {name: at for name, at in rules.zones.items() if max(map(abs, at)) <= count}
    playoffs = tuple(p for p in rules.playoffs if max(map(abs, p.places)) * 2 <= count)
    return replace(season, rules=replace(rules, zones=zones, playoffs=playoffs))


def _with_fixed(
    season: Season, left: Remaining, history: History, asked: list[FixedResult]
) -> tuple[Season, Remaining, dict[int, FixedResult]]:
    """A what-if with no match to come between its teams takes the place of a real result."""
    fixed, past = results.assign(asked, left.pairs[:, : left.certain])
    if not past:
        return season, left, fixed
    rows = np.flatnonzero(season.played)[::-1]
    undone, unmatched = results.assign(past, season.sides[:, rows])
    if unmatched or season.ended:
        raise SettingError(f"{season.name} has no match for {(unmatched or past)[0].text!r}.")
    goals = season.goals.copy()
    goals[:, rows[list(undone)]] = -1
    replaced = season.matches[rows[list(undone)]]["home", "away", "date"].iter_rows()
    notes = ["A what-if replaces the real result of {} v {} on {}.".format(*m) for m in replaced]
    season = replace(season, goals=goals, notes=season.notes + notes)
    if season.late.any() and not season.late[rows[list(undone)]].all():
        raise SettingError("A result from before the split cannot be changed after it.")
    left = remaining(season, history)
    return season, left, results.assign(asked, left.pairs[:, : left.certain])[0]
