"""How a league's chances have changed, and which results changed them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta

import numpy as np
import polars as pl

from scoreline.analysis.request import Request
from scoreline.display.notebook import notebook_table
from scoreline.errors import SettingError
from scoreline.history import History
from scoreline.history.moments import When, to_moment
from scoreline.models.base import Fit
from scoreline.rules import Rules, RulesFiles
from scoreline.rules.season import Season, season_of
from scoreline.simulation.league import SeasonSimulator
from scoreline.simulation.outlook import Outlook
from scoreline.simulation.season import outlook_of, play_season

_STEP_RUNS = 10_000
_NOTICEABLE_CHANGE = 0.01
_KEY = ("team", "outcome")
RESULT = pl.format("{} {} {}", "home", "score", "away")
NOTICEABLE_EFFECT = 0.005


@dataclass(frozen=True, eq=False)
class Changes:
    """What `changes` gives.

    Attributes
    ----------
    name
        The league and season.
    since
        The moment that today is compared with.
    chances
        A row for each team and outcome, the largest change first: `before`, `now` and `change`,
        which is the sum of `by_results` (the points won and lost) and `by_ratings` (all else).
    results
        A row for each result, team and outcome. The `effect`s add up to `by_results`.

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.sample().as_of("2016-02-09")
    >>> found = sl.changes(sl.Elo().fit(history), history, "2016-02-07", runs=500)
    >>> found.results["home"].unique().sort().to_list()
    ['Bournemouth', 'Chelsea', 'Southampton']
    """

    name: str
    since: datetime
    chances: pl.DataFrame = field(repr=False)
    results: pl.DataFrame = field(repr=False)

    @property
    def largest(self) -> pl.DataFrame:
        """The changes of a point or more, each with the `result` that did most towards it."""
        moved = self.chances.filter(pl.col("change").abs() >= _NOTICEABLE_CHANGE)
        towards = pl.col("effect") * pl.col("change").sign()
        causes = (
            self.results.join(moved, on=_KEY, maintain_order="left")
            .filter(towards >= NOTICEABLE_EFFECT)
            .sort(towards, maintain_order=True)
            .unique(_KEY, keep="last")
            .select(*_KEY, "effect", result=RESULT)
        )
        both = moved.join(causes, on=_KEY, how="left", maintain_order="left")
        return both.select(*moved.columns, "result", "effect")

    def _repr_html_(self) -> str:
        return notebook_table(self.largest, [f"{self.name}, since {self.since:%Y-%m-%d}"])


def changes(
    fit: Fit,
    history: History,
    since: When | None = None,
    *,
    competition: str | None = None,
    season: str | None = None,
    rules: Rules | RulesFiles = (),
    runs: int = 100_000,
    seed: int = 0,
    progress: Callable[..., object] | None = None,
) -> Changes:
    """How a league's chances have changed since an earlier moment, and which results did it.

    The results since then are fixed one after another in the earlier outlook, with the earlier
    ratings and the same random numbers. What each adds is its effect.

    Parameters
    ----------
    fit
        Today's fit. Its model is fitted again to what was known at `since`.
    history
        What is known today.
    since
        A week ago, by default.
    competition, season, rules, runs, seed
        As for `simulate_season`.
    progress
        Called with 1 and the number of results, as each is done.

    Returns
    -------
    Changes

    Examples
    --------
    >>> import scoreline as sl
    >>> history = sl.sample().as_of("2016-02-07")
    >>> found = sl.changes(sl.Elo().fit(history), history, "2016-02-06", runs=1000)
    >>> found.largest.filter(team="Leicester City", outcome="title")["result"].item()
    'Manchester City 1-3 Leicester City'
    """
    found = season_of(history, competition, season, rules, ahead=True)
    since = week_ago(fit, history) if since is None else since
    if to_moment(since) >= (today := history.moment or fit.roster.learned_until):
        raise SettingError(f"Compare with a moment before {today:%Y-%m-%d %H:%M}.")
    known, name = history.as_of(since), found.rules.competition
    earlier = fit.model.fit(known)
    if (
        season is None
        and found.rules.season not in known.matches.filter(competition=name)["season"]
    ):
        # The next season was not listed then, so the question is about the one that has just ended.
        found = season_of(history, name, season_of(known, name, None, rules).rules.season, rules)
    request = Request(runs, seed, progress)
    now = outlook_of(fit, history, found, request.at_most())
    return changes_since(earlier, known, found, now, request)


def week_ago(fit: Fit, history: History) -> date:
    """Seven days before the history's moment, or before the end of its last result's day."""
    today = history.moment or to_moment(fit.roster.learned_until.date() + timedelta(1))
    return (today if today.time() != time() else today.date()) - timedelta(7)


def changes_since(
    fit: Fit, known: History, season: Season, now: Outlook, request: Request
) -> Changes:
    """`fit` and `known` are those of the earlier moment; `season` and `now` are today's."""
    assert known.moment is not None
    then = season.known_to(known)
    start = SeasonSimulator(then, known)
    sampler = start.sampler(fit)
    before = play_season(start, sampler, request.at_most()).chances()
    chances = now.chances().select(*_KEY, now="probability")
    chances = before.select(*_KEY, before="probability").join(chances, _KEY, maintain_order="left")
    results, steps = _results_since(known, season), []
    fixed = results.select(RESULT).to_series().to_list()
    for count in range(len(fixed) + 1):
        step = SeasonSimulator(then, known, fixed[:count])
        # A result that takes the place of a real one adds a fixture to sample.
        own = sampler if step.left.certain == start.left.certain else step.sampler(fit)
        found = play_season(step, own, request.at_most(_STEP_RUNS)).chances()
        steps.append(chances.join(found, _KEY, maintain_order="left")["probability"].to_numpy())
        if request.progress and count:
            request.progress(1, results.height)
    effects = results.join(chances.select(_KEY), how="cross", maintain_order="left_right")
    effects = effects.with_columns(effect=np.diff(steps, axis=0).ravel())
    change = pl.col("now") - pl.col("before")
    chances = chances.with_columns(change=change, by_results=steps[-1] - steps[0])
    chances = chances.with_columns(by_ratings=change - pl.col("by_results"))
    chances = chances.sort(change.abs(), descending=True, maintain_order=True)
    return Changes(now.name, known.moment, chances, effects.filter(pl.col("effect") != 0))


def _results_since(known: History, season: Season) -> pl.DataFrame:
    """The results since `known`. One after a split counts only if it was listed by then."""
    then = known.matches.select("match_id", was="status")
    scores = pl.Series(
        [f"{home}-{away}" for home, away in season.goals.T.tolist()], dtype=pl.String
    )
    matches = season.matches.select("match_id", "date", "home", "away", score=scores)
    matches = matches.join(then, "match_id", "left", maintain_order="left")
    waiting = (matches["was"] == "scheduled").fill_null(pl.Series(~season.late))
    return matches.filter(waiting & pl.Series(season.played)).drop("match_id", "was")
