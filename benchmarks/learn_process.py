"""Learn the match process from goal and red-card minutes: python -m benchmarks.learn_process

A side's goals are a Poisson regression on the state of the match, with its rate in the closing
1X2 and total as the offset. No handicap price is used. The effects of the score are learned
without those of red cards, so that they allow for cards still to come. Last, the effect of a lead
that already stands is the one that gives in-play forecasts their least 1X2 log loss.
"""

import json
from dataclasses import asdict, replace
from datetime import date

import numpy as np
import polars as pl
from scipy.optimize import minimize_scalar

import scoreline as sl
from benchmarks import process_shape
from benchmarks.harness import data
from benchmarks.leagues import START, TOP, files
from scoreline.models.blend.quotes import shaped
from scoreline.models.dynamic.market import market_view
from scoreline.process import effects
from scoreline.process.events import MATCH, order, tallies
from scoreline.process.parameters import SHIPPED, Parameters, shipped

FIRST, UNTIL = date(2010, 7, 1), date.fromisoformat(START)
CREDIT = (
    "Goal and red-card minutes of the top divisions of England, France, Germany, Italy and Spain, "
    "from David Schoch's football-data (github.com/schochastics/football-data), under the Open "
    "Data Commons Attribution License. Pre-match rates from the odds of football-data.co.uk."
)


def main() -> None:
    history = sl.read(*files(TOP, FIRST.year, UNTIL.year - 1)).as_of(UNTIL)
    supremacy, total, rho = market_view(history)[0].T
    priced = history.results.frame.select(
        *MATCH, "match_id", "home_goals", "away_goals", supremacy=supremacy, total=total, rho=rho
    )
    events = sl.read_events(data() / "events").join(
        priced.drop_nans(), on=MATCH, maintain_order="left"
    )
    goals = events.filter(event="goal")
    share = round((goals["minute"] <= 45).mean(), 4)
    learned = Parameters(
        CREDIT,
        str(FIRST),
        str(UNTIL),
        events["match_id"].n_unique(),
        share,
        *_clock(goals),
        _effects(_spells(events, effects.phase_edges(share)), effects.phase_edges(share)),
    )

    def loss(effect: float) -> float:
        _write(learned, effect)
        return _in_play_loss(events)

    best = minimize_scalar(loss, bounds=(-0.15, 0.15), options={"xatol": 1e-3})
    _write(learned, round(best.x, 3))


def _in_play_loss(events: pl.DataFrame) -> float:
    matches = events.unique("match_id").sort("match_id")
    rows = matches["match_id"].search_sorted(events["match_id"]).to_numpy()
    forecast = shaped(matches.select("supremacy", "total", "rho").to_numpy())
    forecast = replace(forecast, fixtures=matches)
    happened, losses = sl.outcome(matches["home_goals"], matches["away_goals"]), []
    for minute in (15, 30, 45, 60, 75, 85):
        live = forecast.live(minute, *tallies(events, rows, len(matches), order(minute, np.nan)))
        losses.append(sl.log_loss(live.outcomes(), happened).mean())
    return float(np.mean(losses))


def _write(learned: Parameters, present_lead: float) -> None:
    learned = replace(learned, effects=learned.effects | {effects.PRESENT_LEAD: present_lead})
    lines = (f"  {json.dumps(k)}: {_json(v)}" for k, v in asdict(learned).items())
    SHIPPED.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
    shipped.cache_clear()
    effects.effects.cache_clear()
    process_shape.write()


def _json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, indent=2 if isinstance(value, dict) else None)
    return text.replace("\n", "\n  ")


def poisson_regression(terms: dict, counts: np.ndarray, offset: np.ndarray) -> tuple:
    """The coefficients by name, and the fitted log means."""
    design = np.column_stack(np.broadcast_arrays(*terms.values())).astype(np.float64)
    beta = np.zeros(len(terms))
    for _ in range(12):
        mean = np.exp(offset + design @ beta)
        beta += np.linalg.solve(design.T @ (design * mean[:, None]), design.T @ (counts - mean))
    return dict(zip(terms, beta.round(4).tolist(), strict=True)), offset + design @ beta


def _clock(goals: pl.DataFrame) -> tuple[list[float], ...]:
    """The weight of each minute; then added time's mean, growth and variation in each half."""
    minute = np.arange(1, 91)
    counts = np.bincount(goals.filter(added=0)["minute"], minlength=91)[1:]
    terms = {f"minute {n}": minute == n for n in (1, 2, 46, 47)}
    for half, rows in enumerate((minute <= 45, minute > 45)):
        terms |= {f"half {half}": rows, f"slope {half}": rows * minute / 90}
    terms["start"] = np.exp(-minute / 8)
    fitted = np.exp(poisson_regression(terms, counts, np.full(90, np.log(counts.mean())))[1])
    season = ((pl.col("date") - FIRST).dt.total_days() / 365.25).floor().alias("season")
    halves = []
    for end in (45, 90):
        late = (pl.col("minute") == end) & (pl.col("added") > 0)
        seasons = goals.group_by(season).agg(late=late.sum(), rest=(pl.col("added") == 0).sum())
        years = seasons["season"].to_numpy() + 0.5 - (UNTIL - FIRST).days / 365.25
        a_minute = seasons["rest"].to_numpy() * fitted[end - 1] / counts.sum()
        trend, _ = poisson_regression(
            {"level": 1, "growth": years}, seasons["late"].to_numpy(), np.log(3 * a_minute)
        )
        # Goals fall in added time of length L at a mean of E[L²] / 2E[L] minutes.
        mean, at = seasons["late"].sum() / a_minute.sum(), goals.filter(late)["added"] - 0.5
        # Its rate is not quite the last minute's, so the variation has a floor.
        variation = np.sqrt(max(2 * at.mean() / mean - 1, 0.3**2))
        halves.append([3 * np.exp(trend["level"]), trend["growth"], variation])
    return (fitted / fitted.mean()).round(3).tolist(), *np.round(halves, 3).T.tolist()


def _spells(events: pl.DataFrame, edges: np.ndarray) -> pl.DataFrame:
    """A row for each side and each stretch of a match in which nothing changes."""
    happened = events.filter(pl.col("event") != "none").with_columns(
        order=pl.col("minute") * 100 + pl.col("added")
    )
    goals = np.sort(happened.filter(event="goal")["order"])
    time = sum(goals.searchsorted(happened["order"], side) for side in ("left", "right"))
    sign = pl.when(pl.col("side") == "home").then(1).otherwise(-1)
    is_goal = pl.col("event") == "goal"
    changes = happened.select(
        "match_id", time=time / 2 / len(goals), goal=sign * is_goal, card=-sign * ~is_goal
    )
    matches = events.select("match_id", "supremacy", "total").unique(maintain_order=True)
    ends = matches.select("match_id").join(pl.DataFrame({"time": edges[1:]}), how="cross")
    spells = (
        pl.concat([changes, ends], how="diagonal")
        .fill_null(0)
        .sort("match_id", "time", maintain_order=True)
        .with_columns(
            lead=pl.col("goal").cum_sum().over("match_id") - pl.col("goal"),
            players=pl.col("card").cum_sum().over("match_id") - pl.col("card"),
            length=pl.col("time") - pl.col("time").shift(fill_value=0).over("match_id"),
        )
        .join(matches, on="match_id", maintain_order="left")
    )
    return pl.concat([spells, spells.with_columns(-pl.col("goal", "lead", "players", "supremacy"))])


def _effects(spells: pl.DataFrame, edges: np.ndarray) -> dict[str, float]:
    time, length, goal, lead, players, supremacy, total = (
        spells[name].to_numpy()
        for name in ("time", "length", "goal", "lead", "players", "supremacy", "total")
    )
    offset = np.log(length + 1e-9) + total - np.log1p(np.exp(-supremacy))
    phase = (edges.searchsorted(time) - 1).clip(0)
    time = effects.phase_times(edges)[phase]
    supremacy = supremacy.clip(-effects.MOST_SUPREMACY, effects.MOST_SUPREMACY)
    total = (total - effects.USUAL_LOG_TOTAL).clip(-effects.MOST_TOTAL, effects.MOST_TOTAL)
    terms = effects.score_terms(time, phase, lead, supremacy, total)
    by_score, offset = poisson_regression(terms, goal > 0, offset)
    terms = effects.card_terms(time, lead, supremacy, players)
    return by_score | poisson_regression(terms, goal > 0, offset)[0]


if __name__ == "__main__":
    main()
