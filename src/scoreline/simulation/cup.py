"""Playing a block of runs of a tournament: its groups, and then its knockout."""

from datetime import date

import numpy as np
import polars as pl

from scoreline.arrays import Bools, Ints
from scoreline.history import History
from scoreline.models.base import Fit
from scoreline.rules.edition import Edition
from scoreline.rules.matches import number_of, teams_in
from scoreline.simulation import what_if as results
from scoreline.simulation.bracket import Bracket
from scoreline.simulation.counting import count_given, count_round, count_values
from scoreline.simulation.fixtures import every_pairing, fixtures_between
from scoreline.simulation.groups import GroupStage
from scoreline.simulation.sampler import Block, MatchSampler, with_roster
from scoreline.simulation.stakes import watched
from scoreline.simulation.what_if import WhatIf


class CupSimulator:
    def __init__(
        self, edition: Edition, history: History, what_if: WhatIf = (), stakes: float = 0
    ) -> None:
        self.edition, rules, teams = edition, edition.rules, edition.teams
        hosts = [number_of(name, teams) for name in rules.hosts]
        asked = results.parse(what_if, teams)
        self.groups = groups = GroupStage(edition, hosts, asked)
        self.bracket = Bracket(edition, groups, hosts)
        # The last place is for teams that have no group.
        self.places, self.levels = max(rules.sizes.values(), default=0) + 1, len(rules.rounds) + 2
        self.outside = edition.group >= len(rules.sizes)
        as_listed = np.where(groups.turned, groups.pairs[::-1], groups.pairs)
        self.watched = watched(history, stakes, groups.listed, teams, as_listed, groups.fixed)
        self.matches = pl.concat([edition.in_groups, edition.in_knockout])
        played = int((self.matches["status"] != "scheduled").sum())
        self.notes = [f"{edition.name}: {played} match{'es' * (played != 1)} played."]
        if groups.pairs.size and not groups.under_way:
            self.notes.append(
                f"Past matches with no score, which are simulated: {len(groups.listed)}."
            )
        self.notes += [
            f"{teams[home]} v {teams[away]} was drawn, and the data does not say who went "
            "through, so it is a coin toss. Add shootouts.csv, or a winner column."
            for home, away in (tie.teams for tie in self.bracket.undecided())
        ]
        self.notes += [f"What if: {fixed.text}" for fixed in asked]

    def sampler(self, fit: Fit, history: History) -> MatchSampler:
        edition, groups, like = self.edition, self.groups, self.matches
        if not like.height:
            like = history.matches.filter(pl.col("home").is_in(edition.teams)).tail(1)
            like = (like if like.height else history.matches.tail(1)).with_columns(
                competition=pl.lit(edition.competition),
                season=pl.lit(str(edition.start.year)),
                tier=pl.lit(None, like.schema["tier"]),
            )
        like = like.head(1).with_columns(stage=pl.lit("cup", like.schema["stage"]))

        def day(share: float) -> date:
            return edition.start + (edition.end - edition.start) * share

        dates = groups.listed["date"].fill_null(day(0.25))
        fixtures = fixtures_between(like, edition.teams, groups.pairs, dates)
        fixtures = fixtures.with_columns(neutral=groups.neutral)
        ties = every_pairing(like, edition.teams, day(0.75))
        fit = self._linked(fit)
        return MatchSampler(
            fit, edition.teams, edition.competition, [fixtures], ties, edition.countries
        )

    def _linked(self, fit: Fit) -> Fit:
        """Draws balance the groups, so groups that no result links are taken as equally strong."""
        played = teams_in(self.edition.in_groups.filter(pl.col("status") == "played"))
        parts = {fit.roster.component.get(team) for team in played}
        if len(played) < len(self.edition.teams) or len(parts) < 2 or None in parts:
            return fit
        self.notes.append(
            f"No results link {len(parts)} sets of the teams, so the sets are taken as equally "
            "strong. Add their leagues, or earlier editions."
        )
        return with_roster(fit, component=dict.fromkeys(played, fit.roster.component[played[0]]))

    def play(self, block: Block, finishes: Ints, given: Ints, unsure: Ints, *seats: Ints) -> None:
        finish = self.bracket.start(block)
        reached = np.zeros(finish.place.shape, dtype=np.int32)
        for k, played in enumerate(self.bracket.play(block, finish)):
            count_round(played.seated, played.facts, k + 1, reached, seats[k], unsure[k])
        reached[played.winners[0], np.arange(block.runs)] += 1
        finish.place[self.outside] = self.places - 1
        reached += finish.place * self.levels
        count_values(reached, 0, finishes)
        count_given(reached, finish.scores, self.watched.rows, self.groups.pairs, given)

    def settled(
        self, counts: Ints, runs: int, unsure: Ints, best: Ints, worst: Ints
    ) -> list[Bools]:
        """For each round and the title, the teams that are sure to reach it, or sure not to."""
        rules, over = self.edition.rules, self.groups.finished
        earliest, may = np.zeros(len(best), dtype=np.int64), counts[0] > 0
        if not over:
            slots = list(zip(rules.slots, rules.entries, strict=True))
            entry = {(*slot.groups, slot.place): k for slot, k in slots if len(slot.groups) == 1}
            shared = {(name, slot.place) for slot in self.groups.shared for name in slot.groups}
            named = (k for slot, k in slots if slot.team is not None)
            for team, group in enumerate(self.edition.group.tolist()):
                if self.outside[team]:
                    earliest[team] = next(named, 0)
                    continue
                own = {(list(rules.sizes)[group], p) for p in range(best[team], worst[team] + 1)}
                may[team] |= bool(own & {*entry, *shared})
                earliest[team] = min(entry.get(at, -1) for at in own)
        for k, teams in enumerate(self.bracket.entering):
            earliest[teams] = k
        asked = bool(self.groups.unmatched)
        for tie in () if asked else self.bracket.round_of:
            earliest[list(tie.teams)] = self.bracket.reached[list(tie.teams)]
        if self.bracket.drawn(0) and not any(rules.entries):
            may = counts[0] > 0
        must = (counts[0] == runs) & (earliest >= 0)
        found = [must | ~may]
        for k, count in enumerate(counts[1:]):
            still_open = (unsure[k] > 0) | (counts[k] == 0) | (asked and not over)
            may = (count > 0) | (may & still_open)
            must = (count == runs) & ((earliest > k) | (must & ~still_open))
            found.append(must | ~may)
        return found
