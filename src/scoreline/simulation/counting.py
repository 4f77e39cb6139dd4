"""Counting how runs ended."""

from typing import Any

import numpy as np

from scoreline.compiled import kernel


@kernel
def count_values(values: Any, least: int, counts: Any) -> None:
    """Add values [team, run] to counts [team, value less `least`]."""
    for team in range(len(values)):
        line, count = values[team], counts[team]
        for r in range(len(line)):
            count[np.uint32(line[r] - least)] += 1


@kernel
def count_given(finish: Any, scores: Any, watched: Any, pairs: Any, counts: Any) -> None:
    """Add each side's finish to counts [watched match, result, side, finish]."""
    for k in range(len(watched)):
        m = watched[k]
        score, home, away, count = scores[m], finish[pairs[0, m]], finish[pairs[1, m]], counts[k]
        for r in range(len(score)):
            x, y = score[r] >> 6, score[r] & 63
            result = np.uint32((x <= y) + (x < y))
            count[result, 0, np.uint32(home[r])] += 1
            count[result, 1, np.uint32(away[r])] += 1


@kernel
def count_round(seated: Any, facts: Any, level: int, reached: Any, seats: Any, unsure: Any) -> None:
    """Count who is in each seat of a round, and whose tie no real result decided."""
    for seat in range(len(seated)):
        teams, known, count = seated[seat], facts[seat // 2], seats[seat]
        for r in range(len(teams)):
            if teams[r] >= 0:
                team = np.uint32(teams[r])
                count[team] += 1
                unsure[team] += not known[r]
                reached[team, r] = level
