"""Every market of one match, as a table."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
import polars as pl

from scoreline import markets as m
from scoreline.errors import SettingError
from scoreline.forecast.payoffs import Selections
from scoreline.forecast.pricing import PricedGrids
from scoreline.history.counts import GOALS, in_words, usual_lines
from scoreline.markets.base import FIRST_HALF, FULL_TIME, REST, SECOND_HALF, SIDES
from scoreline.markets.lines import DIRECTIONS

HANDICAP = "Asian handicap"
WHOLE_MATCH, FROM_NOW = f"{HANDICAP}, whole match", f"{HANDICAP}, from the current score"
_WIDEST = 36  # a wider grid, of over about nine goals a side, is listed without its halves
_DECIDED = 1e-7  # a share of the stake that is smaller than this is taken to be none
Rows = Iterator[tuple[str, str, float | None, m.Market]]


class Layout(NamedTuple):
    """Which selections a list has. Lines are the middle ones of their markets."""

    handicap: float
    total: float
    team_totals: tuple[float, ...]
    scores: tuple[tuple[int, int], ...]
    lead: int | None = None  # the home side's, in play
    first_scorer: bool = False
    halves: tuple[str, ...] = ()
    of: str = GOALS


def price_list(forecast: PricedGrids, brief: bool = False) -> pl.DataFrame:
    """`brief` leaves out correct scores, halves and the first scorer."""
    if len(forecast) != 1:
        raise SettingError(f"A price list is for one match, not {len(forecast)}: use forecast[i].")
    live = forecast.state is not None and forecast.period == FULL_TIME
    layout = _in_play(forecast) if live else _before(forecast)
    if brief:
        layout = layout._replace(scores=(), first_scorer=False, halves=())
    labels, asked = _listed(layout)
    won, lost = forecast._expected(asked).reshape(-1, 2).T.copy()
    if live:
        rows = (np.minimum(won, lost) > _DECIDED).nonzero()[0]
        labels, won, lost = _kept(labels, rows.tobytes()), won[rows], lost[rows]
    with np.errstate(divide="ignore", invalid="ignore"):
        chance = won / (won + lost)
        figures = {"probability": chance, "fair_odds": 1 / chance, "won": won, "lost": lost}
    return labels.frame.hstack([pl.Series(name, values) for name, values in figures.items()])


class _Labels:
    """A frame that a cache can take as a key."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self.frame = frame


@lru_cache(maxsize=32)
def _kept(labels: _Labels, rows: bytes) -> _Labels:
    return _Labels(labels.frame[np.frombuffer(rows, dtype=np.intp)])


def _before(forecast: PricedGrids) -> Layout:
    if forecast.family.of != GOALS:
        lines = forecast.fair_handicap(), forecast.fair_total(), *forecast.expected_goals
        handicap, total, *sides = (round(2 * line[0]) / 2 for line in lines)
        return Layout(handicap, total, tuple(sides), (), of=forecast.family.of)
    home, away, _ = forecast.likeliest(12)
    scores = {*product(range(5), repeat=2), *zip(home[0].tolist(), away[0].tolist(), strict=True)}
    means = forecast.expected_goals[:, 0].tolist()
    timed = forecast.period == FULL_TIME and forecast.grid.shape[1] <= _WIDEST
    return Layout(
        float(forecast.fair_handicap()[0]),
        max(float(forecast.fair_total()[0]), 2.0),
        tuple(max(round(mean * 2) / 2, 1.5) for mean in means),
        tuple(sorted(scores)),
        first_scorer=timed,
        halves=(FIRST_HALF, SECOND_HALF) * timed,
    )


def _in_play(forecast: PricedGrids) -> Layout:
    paths = forecast._paths(slice(None))
    (home, away), means = paths.state.score[0].tolist(), forecast.expected_goals[:, 0].tolist()
    halves = (FIRST_HALF, SECOND_HALF)[int(paths.state.second_half[0]) :]
    return Layout(
        round(2 * (means[1] - means[0])) / 2 + 0.0,
        max(round(2 * sum(means)) / 2, home + away + 1.5, 2.0),
        tuple(
            max(round(mean), now + 1) + 0.5 for mean, now in zip(means, (home, away), strict=True)
        ),
        tuple(product(range(home, home + 5), range(away, away + 5))),
        home - away,
        halves=halves * paths.knows_half_time,
    )


@lru_cache(maxsize=32)
def _listed(layout: Layout) -> tuple[_Labels, Selections]:
    rows = _on_final_score(layout) if layout.of == GOALS else _on_count(layout)
    market, selection, line, bets = zip(*rows, *_on_timing(layout), strict=True)
    columns = {"market": market, "selection": selection, "line": pl.Series(line, dtype=pl.Float64)}
    return _Labels(pl.DataFrame(columns)), Selections(bets)


def _on_final_score(layout: Layout) -> Rows:
    for side in m.OUTCOMES:
        yield "1X2", side, None, m.Result(side)
    for pair in (("home", "draw"), ("home", "away"), ("draw", "away")):
        yield "Double chance", " or ".join(pair), None, m.DoubleChance(*pair)
    for title, kind in (
        ("Draw no bet", m.DrawNoBet),
        ("Clean sheet", m.CleanSheet),
        ("Win to nil", m.WinToNil),
    ):
        for side in SIDES:
            yield title, side, None, kind(side)
    for answer in ("yes", "no"):
        yield "Both teams to score", answer, None, m.BothTeamsToScore(answer == "yes")
    title = HANDICAP if layout.lead is None else WHOLE_MATCH
    yield from _handicaps(title, _quarters(layout.handicap, 6), FULL_TIME)
    if layout.lead is not None:
        yield from _handicaps(FROM_NOW, _quarters(layout.handicap + layout.lead, 4), REST)
    for line in sorted({2.5, *_quarters(layout.total, 6)}):
        for direction in DIRECTIONS:
            yield "Total goals", direction, line, m.Total(direction, line)
    for side, centre in zip(SIDES, layout.team_totals, strict=True):
        for line, direction in product(_quarters(centre, 4), DIRECTIONS):
            yield f"{side.title()} goals", direction, line, m.TeamTotal(side, direction, line)
    for side, goals in product(SIDES, range(1, 5)):
        label = f"{side} by {goals}{'+' if goals == 4 else ''}"
        yield "Winning margin", label, None, m.WinningMargin(side, goals, or_more=goals == 4)
    for x, y in layout.scores:
        yield "Correct score", f"{x}-{y}", None, m.CorrectScore(x, y)


def _on_count(layout: Layout) -> Rows:
    """Corners and cards are offered on whole and half lines."""
    words = in_words(layout.of)
    for side in m.OUTCOMES:
        yield "1X2", side, None, m.Result(side)
    each_way = 6 if layout.total > 7 else 4
    steps = [step / 2 for step in range(-each_way, each_way + 1)]
    yield from _handicaps(HANDICAP, [layout.handicap + step for step in steps], FULL_TIME)
    totals = {*usual_lines(layout.of).values(), *(layout.total + step for step in steps)}
    for line, direction in product(sorted(line for line in totals if line > 0), DIRECTIONS):
        yield f"Total {words}", direction, line, m.Total(direction, line)
    for side, centre in zip(SIDES, layout.team_totals, strict=True):
        for line, direction in product((centre + s for s in steps if centre + s > 0), DIRECTIONS):
            yield f"{side.title()} {words}", direction, line, m.TeamTotal(side, direction, line)


def _on_timing(layout: Layout) -> Rows:
    for side in (*SIDES, "none"):
        if layout.first_scorer:
            yield "First to score", side, None, m.FirstToScore(side)
        if layout.lead is not None:
            yield "Next goal", side, None, m.FirstToScore(side, period=REST)
    for period in layout.halves:
        half = period.capitalize()
        for side in m.OUTCOMES:
            yield f"{half} 1X2", side, None, m.Result(side, period=period)
        for answer in ("yes", "no"):
            bet = m.BothTeamsToScore(answer == "yes", period=period)
            yield f"{half} both teams to score", answer, None, bet
        for line, direction in product((0.5, 1.5, 2.5, 3.5), DIRECTIONS):
            yield f"{half} goals", direction, line, m.Total(direction, line, period=period)
    for pair in product(m.OUTCOMES, repeat=2) if layout.halves else ():
        yield "Half-time/full-time", "/".join(pair), None, m.HalfTimeFullTime(*pair)


def _handicaps(title: str, lines: list[float], period: str) -> Rows:
    for line in lines:
        yield title, "home", line, m.AsianHandicap("home", line, period=period)
        yield title, "away", 0 - line, m.AsianHandicap("away", -line, period=period)


def _quarters(centre: float, each_way: int) -> list[float]:
    return [centre + step / 4 for step in range(-each_way, each_way + 1)]
