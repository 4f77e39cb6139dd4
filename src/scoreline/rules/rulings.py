"""The deductions and awarded scores that a season's table knows of."""

from datetime import datetime, timedelta
from math import comb

import numpy as np
import polars as pl

from scoreline.arrays import Bools, Ints
from scoreline.errors import DataError, TeamError
from scoreline.rules.league import Award, Deduction, Rules
from scoreline.rules.matches import goals_of, number_of, sides_of
from scoreline.rules.parts import known_by

_GRACE = timedelta(days=21)


def with_rulings(
    rules: Rules, teams: list[str], matches: pl.DataFrame, late: Bools, moment: datetime | None
) -> tuple[Ints, Ints, list[str]]:
    """The `goals`, `deducted` and `notes` of a `Season`."""
    goals, deducted, notes = goals_of(matches), np.zeros((2, len(teams)), dtype=np.int32), []
    dates, played = matches["date"], goals[0] >= 0
    ended = rules.ended is not None and known_by(rules.ended, moment)
    # Where the data stops in mid-season, shipped rulings from after its end are left out.
    whole = comb(len(teams), 2) * (rules.meetings or 0)
    stale = None
    if moment is None and 0 < played.sum() < 0.95 * whole and not ended:
        stale = dates.filter(played)[-1] + _GRACE
    rulings: list[Deduction | Award] = [*rules.deductions, *rules.awards]
    for ruling in sorted(rulings, key=lambda ruling: ruling.date):
        if not known_by(ruling.date, moment) or (ruling.shipped and stale and ruling.date > stale):
            continue
        names = [ruling.team] if isinstance(ruling, Deduction) else [ruling.home, ruling.away]
        try:
            at = [number_of(name, teams) for name in names]
        except TeamError:
            if not ruling.shipped:
                raise
            notes.append(f"A ruling of {ruling.date} is left out: no team is named {names[0]}.")
            continue
        if isinstance(ruling, Deduction):
            after = (~late).sum() >= whole > 0 and ruling.date > dates.filter(~late)[-1]
            deducted[int(bool(rules.split) and after), at] += ruling.points
            verb = "deducted" if ruling.points > 0 else "restored"
            points = f"{abs(ruling.points)} point{'s' * (abs(ruling.points) != 1)}"
            notes.append(f"{teams[at[0]]}: {points} {verb} on {ruling.date}.")
            continue
        same = np.equal(sides_of(matches, teams).T, at).all(axis=1)
        if len(rows := np.flatnonzero(same & (dates <= ruling.date).to_numpy())):
            goals[:, rows[-1]] = ruling.score
            notes.append("{} v {} was awarded {}-{}.".format(*names, *ruling.score))
        elif not ruling.shipped:
            raise DataError(f"{' v '.join(names)} is awarded, but not listed by {ruling.date}.")
    if ended:
        notes.append(
            f"The season was cut short on {rules.ended}: it is ranked by points per match."
        )
    return goals, deducted, notes
