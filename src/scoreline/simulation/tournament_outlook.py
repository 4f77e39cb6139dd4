"""How a tournament may end."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from scoreline.arrays import Bools, Ints
from scoreline.simulation.chances import Simulated, chance_frame


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class TournamentOutlook(Simulated):
    """How a tournament may end, from `simulate_tournament`.

    Attributes
    ----------
    name : str
        The tournament's name.
    competition : str
        The data's name for it.
    teams : list of str
        The likeliest winner first. Every table and array has this order.
    groups : list of str or None
        Each team's group.
    outcomes : list of str
        Places in the groups, such as winning one; reaching each round; and the title.
    runs : int
        How many tournaments were played.
    notes : list of str
        What was played, assumed or fixed.
    coming : polars.DataFrame
        The `date`, `home` and `away` of the fixtures that `stakes` covers.
    given : ndarray
        Counts of runs [coming match, result, side, finish].
    counts : ndarray
        Counts of runs [team, outcome].
    settled : ndarray
        Whether each [team, outcome] is certain or ruled out.
    seats : dict of str to ndarray
        For each round, counts of runs [place in its bracket, team].

    Examples
    --------
    >>> import scoreline as sl
    >>> from pathlib import Path
    >>> _ = Path("cup.toml").write_text('''
    ...     start = 2017-07-01
    ...     bracket = ["Chelsea", "Watford", "Arsenal", "Everton"]
    ... ''')
    >>> fit = sl.DixonColes().fit(sl.sample())
    >>> outlook = sl.simulate_tournament(fit, sl.sample(), "cup.toml", runs=2_000)
    >>> outlook.teams[-1]
    'Watford'
    """

    groups: list[str | None]
    counts: Ints
    settled: Bools
    seats: dict[str, Ints]
    _tables: pl.DataFrame

    def chances(self) -> pl.DataFrame:
        """Each team's chance of each outcome.

        Returns
        -------
        polars.DataFrame
            A row for each `team` and `outcome`: `probability`, `fair_odds`, the Monte Carlo
            standard `error`, and whether it is `settled`: certain or ruled out.

        Examples
        --------
        >>> import scoreline as sl
        >>> from pathlib import Path
        >>> _ = Path("cup.toml").write_text('''
        ...     start = 2017-07-01
        ...     bracket = ["Chelsea", "Watford", "Arsenal", "Everton"]
        ... ''')
        >>> fit = sl.DixonColes().fit(sl.sample())
        >>> outlook = sl.simulate_tournament(fit, sl.sample(), "cup.toml", runs=2_000)
        >>> round(outlook.chances().filter(outcome="final")["probability"].sum(), 6)
        2.0
        """
        return chance_frame(self.teams, self.outcomes, self.counts, self.settled, self.runs)

    def to_frame(self) -> pl.DataFrame:
        """The outlook with one row for each team.

        Returns
        -------
        polars.DataFrame
            `team`, `group`, then `p_`, `odds_` and `error_` for each outcome.

        Examples
        --------
        >>> import scoreline as sl
        >>> from pathlib import Path
        >>> _ = Path("cup.toml").write_text('''
        ...     start = 2017-07-01
        ...     bracket = ["Chelsea", "Watford", "Arsenal", "Everton"]
        ... ''')
        >>> fit = sl.DixonColes().fit(sl.sample())
        >>> outlook = sl.simulate_tournament(fit, sl.sample(), "cup.toml", runs=2_000)
        >>> outlook.to_frame().columns[:5]
        ['team', 'group', 'p_semi_final', 'p_final', 'p_title']
        """
        return self._summary().hstack(self._outcome_columns())

    def bracket(self) -> pl.DataFrame:
        """The likeliest team on each side of each tie, with no team twice in a round.

        Returns
        -------
        polars.DataFrame
            `round`, `tie`, `side`, the `team`, the `probability` that it is there, and whether
            that is `settled`: it is sure of the round, and had this place in every run.

        Examples
        --------
        >>> import scoreline as sl
        >>> from pathlib import Path
        >>> _ = Path("cup.toml").write_text('''
        ...     start = 2017-07-01
        ...     bracket = ["Chelsea", "Watford", "Arsenal", "Everton"]
        ... ''')
        >>> fit = sl.DixonColes().fit(sl.sample())
        >>> outlook = sl.simulate_tournament(fit, sl.sample(), "cup.toml", runs=2_000)
        >>> outlook.bracket().filter(round="final")["team"].to_list()
        ['Chelsea', 'Arsenal']
        """
        from scipy.optimize import linear_sum_assignment

        rows, by_round = [], self.settled.T[-len(self.seats) - 1 : -1].tolist()
        for (name, seats), settled in zip(self.seats.items(), by_round, strict=True):
            for place, team in np.transpose(linear_sum_assignment(seats, maximize=True)).tolist():
                share = float(seats[place, team] / self.runs)
                sure = share == 1 and settled[team]
                rows.append((name, place // 2 + 1, place % 2 + 1, self.teams[team], share, sure))
        columns = ["round", "tie", "side", "team", "probability", "settled"]
        return pl.DataFrame(rows, columns, orient="row")

    def tables(self) -> pl.DataFrame:
        """The real standings of the groups or the league phase, without any what-if.

        Returns
        -------
        polars.DataFrame
            `group`, `position`, `team`, `played`, `won`, `drawn`, `lost`, `goals_for`,
            `goals_against`, `goal_difference` and `points`. It is empty for a pure knockout.

        Examples
        --------
        >>> import scoreline as sl
        >>> from pathlib import Path
        >>> _ = Path("cup.toml").write_text('''
        ...     start = 2017-07-01
        ...     groups = { A = ["Chelsea", "Watford", "Arsenal"] }
        ...     bracket = ["1A", "2A"]
        ... ''')
        >>> fit = sl.DixonColes().fit(sl.sample())
        >>> outlook = sl.simulate_tournament(fit, sl.sample(), "cup.toml", runs=2_000)
        >>> outlook.tables().select("group", "position", "team", "points").row(0)
        ('A', 1, 'Chelsea', 0)
        """
        return self._tables.clone()

    def _summary(self) -> pl.DataFrame:
        return pl.DataFrame({"team": self.teams, "group": pl.Series(self.groups, dtype=pl.String)})
