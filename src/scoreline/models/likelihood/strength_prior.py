"""What a team's strengths are shrunk towards: its leagues' level, and less if it is new."""

from math import inf, isnan
from typing import NamedTuple

import numpy as np

from scoreline.arrays import Floats, Ints
from scoreline.compiled import kernel
from scoreline.inference.sparse import Grouping, Matrix, add_to, put
from scoreline.models.likelihood.promotion import expected_at_entry
from scoreline.models.likelihood.window import Window

_TIER_GAP = 0.2  # less attack, and more goals conceded, for each tier further down
_LEAGUE_PRECISION = 1 / 0.2**2
_ENTRY_FADES = 730.0  # days
_HALVED_AFTER = 20  # matches
_START = 2  # of the attacks. The defences, the leagues' attacks and their defences follow


class StrengthPrior(NamedTuple):
    """The teams of a window, then a stand-in for a newcomer to each league.

    A team's attack is N(share · league attacks + entry, 1 / precision); so is its defence.
    The strongest league's level is zero, and the others' are parameters.
    """

    leagues: list[str]
    share: Floats  # [team, league after the first]
    entry: Floats  # (2, teams)
    matches: Ints  # for each team of the window

    @classmethod
    def of(
        cls, window: Window, mean: Floats, diagonal: Floats, *, promoted: bool, pooled: bool
    ) -> "StrengthPrior":
        """It sets the strengths' prior `mean`, and the leagues' precision in `diagonal`."""
        results, tiers = window.results, window.results.tiers.tolist()
        played = sorted(
            window.leagues, key=lambda league: inf if isnan(tiers[league]) else tiers[league]
        )
        names = [results.competition_names[league] for league in played] or [""]
        teams = len(window.names) + len(names)
        order = np.array(played, np.int64)
        if promoted and played:
            entry = expected_at_entry(window, window.league_latest[order], 1 / _ENTRY_FADES, pooled)
        else:
            entry = np.zeros((2, teams))
        share = np.zeros((teams, len(names) - 1))
        _fill(window.exposure, order, results.tiers, entry, share, mean, diagonal)
        return cls(names, share, entry, window.matches)

    def add_precision(self, matrix: Matrix, lasting: Floats, fading: Floats) -> Matrix:
        """Each is a 2 × 2 precision of a team's attack and defence about their means.

        `fading` is halved after twenty matches, and so on.
        """
        most = 0
        if not isinstance(matrix, np.ndarray):
            terms = 2 + 2 * np.count_nonzero(self.share, axis=1)
            most = int(terms.dot(terms + 1)) // 2
        room = np.empty(self.share.shape[1] + 1, np.int64)
        return add_to(matrix, most, _put_precision, self.share, self.matches, lasting, fading, room)

    def grouping(self, layout: dict[str, slice], size: int) -> Grouping:
        """A league's attacks are a cluster, and its defences another. The rest stand alone."""
        own = np.arange(size, dtype=np.uint32)
        clusters, partners = own.copy(), own.copy()
        league = np.zeros(len(self.share), dtype=np.intp)
        if self.share.size:  # the first league has the share that the others leave
            league = self.share.argmax(axis=1)
            most = self.share[np.arange(len(league)), league]
            league = np.where(most > 1 - self.share @ np.ones(self.share.shape[1]), league + 1, 0)
        for name, other in (("attack", "defence"), ("defence", "attack")):
            levels = np.append(layout[name].start, own[layout[f"league {name}"]])
            clusters[layout[name]] = levels[league]
            for kind in ("", "league "):
                partners[layout[kind + name]] = own[layout[kind + other]]
        numbers = np.cumsum(np.bincount(clusters) > 0, dtype=np.uint32) - 1
        return Grouping(numbers[clusters], partners)


@kernel
def _fill(
    exposure: Floats,
    played: Ints,
    tiers: Floats,
    entry: Floats,
    share: Floats,
    mean: Floats,
    diagonal: Floats,
) -> None:
    teams, leagues = share.shape
    for team in range(teams):
        mean[_START + team], mean[_START + teams + team] = entry[0, team], entry[1, team]
    for k in range(leagues):
        below, level = tiers[played[k + 1]] - tiers[played[0]], _START + 2 * teams + k
        gap = 0.0 if isnan(below) else _TIER_GAP * below
        mean[level], mean[level + leagues] = -gap, gap
        diagonal[level] = diagonal[level + leagues] = _LEAGUE_PRECISION
        share[len(exposure) + 1 + k, k] = 1.0
    for team in range(teams if leagues else 0):
        known, total, gap = team < len(exposure), 1e-300, 0.0
        for league in range(exposure.shape[1] if known else 0):
            total += exposure[team, league]
        for k in range(leagues):
            if known and exposure[team, played[k + 1]]:
                share[team, k] = exposure[team, played[k + 1]] / total
            gap += share[team, k] * mean[_START + 2 * teams + k]
        mean[_START + team] += gap
        mean[_START + teams + team] -= gap


@kernel
def _put_precision(
    share: Floats,
    matches: Ints,
    lasting: Floats,
    fading: Floats,
    own: Ints,
    matrix: Floats,
    places: Ints,
    entries: Floats,
) -> int:
    """A team's distance from its mean is a weighted sum of itself and its `own` leagues' levels."""
    (teams, leagues), count = share.shape, 0
    for team in range(teams):
        faded = 1 / (1 + matches[team] / _HALVED_AFTER) if team < len(matches) else 1.0
        members = 1
        for league in range(leagues):
            own[members] = league
            members += share[team, league] != 0
        for one in range(2 * members):
            for other in range(one + 1):
                i, j, a, b = one & 1, other & 1, one >> 1, other >> 1
                value = (lasting[i, j] + faded * fading[i, j]) / (1 + (one == other))
                value *= (-share[team, own[a]] if a else 1.0) * (-share[team, own[b]] if b else 1.0)
                row = 2 * teams + i * leagues + own[a] if a else i * teams + team
                column = 2 * teams + j * leagues + own[b] if b else j * teams + team
                at = np.uint64(_START + row), np.uint64(_START + column)
                count = put(matrix, places, entries, count, at[0], at[1], value)
    return count
