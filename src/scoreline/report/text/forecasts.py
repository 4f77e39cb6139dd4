"""Forecasts and prices, laid out for people."""

import polars as pl

from scoreline.analysis.markets import price_tables
from scoreline.display.figures import odds
from scoreline.forecast.price_list import HANDICAP
from scoreline.history.counts import GOALS, in_words, usual_lines
from scoreline.report.text.tables import render


def forecast_table(forecasts: pl.DataFrame) -> str:
    """Two lines a match, the home side first."""
    if "competition" not in forecasts.columns:
        parts = {(None,): forecasts}
    else:
        parts = forecasts.partition_by("competition", as_dict=True, maintain_order=True)
    tables = [_matches(part, title) for (title,), part in parts.items()]
    key = "Odds and lines are fair: no margin. Home side first."
    newcomer = "No results yet: rated as a newcomer to the league."
    if (of := _count(forecasts)) != GOALS:
        key += f"\nMost: the chance of having more {in_words(of)}. Over: that of the match's total."
        newcomer = f"No {in_words(of)} known yet: rated by its strength alone."
    if (forecasts["home_newcomer"] | forecasts["away_newcomer"]).any():
        key += f"\n* {newcomer}"
    return "\n\n".join([*tables, key])


def _count(forecasts: pl.DataFrame) -> str:
    return str(forecasts["of"][0]) if "of" in forecasts else GOALS


def _matches(forecasts: pl.DataFrame, title: str | None) -> str:
    rows, last, of = [], None, _count(forecasts)
    overs = {} if of == GOALS else usual_lines(of)
    for match in forecasts.iter_rows(named=True):
        date = match.get("date")
        ranks = (1, 2, 3) if of == GOALS else ()
        scores = [f"{match[f'score_{k}']} {match[f'p_score_{k}']:3.0%}" for k in ranks]
        for side, sign in (("home", 1), ("away", -1)):
            top = side == "home"
            rows.append(
                {
                    "date": f"{date:%a} {date.day} {date:%b}" if date and date != last else None,
                    "team": match[side] + (" *" if match[f"{side}_newcomer"] else ""),
                    of: match[f"{side}_rate"],
                    "win": match[f"p_{side}"],
                    "odds": match[f"odds_{side}"],
                    "draw": match["p_draw"] if top else None,
                    "draw_odds": match["odds_draw"] if top else None,
                    "line": sign * match["fair_handicap"],
                    "total": match["fair_total"] if top else None,
                    "likeliest": "  ".join(scores[:1] if top else scores[1:]),
                    **{name: match[name] if top else None for name in overs},
                }
            )
            last = date
    frame = pl.DataFrame(rows)
    if last and title:
        title = f"{title}, {forecasts['date'].dt.year().min()!s}"
    headers = {}
    if of != GOALS:
        frame = frame.drop("likeliest", "odds", "draw", "draw_odds")
        headers = {"win": "Most"} | {name: f"Over {line}" for name, line in overs.items()}
    return render(frame if last else frame.drop("date"), title=title, headers=headers, group=2)


def prices_table(prices: pl.DataFrame, forecast: pl.DataFrame) -> str:
    """Every market of the one match in `forecast`."""
    row = forecast.row(0, named=True)
    sides = [
        row.get(side, side.title()) + (" (newcomer)" if row[f"{side}_newcomer"] else "")
        for side in ("home", "away")
    ]
    rates = f"{row['home_rate']:.2f} and {row['away_rate']:.2f}"
    title = f"{' v '.join(sides)}: {rates} {in_words(_count(forecast))} expected"
    plain, lines, scores = price_tables(prices)
    first = pl.when(pl.col("market").is_first_distinct()).then("market")
    parts = [render(plain.select(first, "selection", "probability", "fair_odds"), title=title)]
    for market, book in lines.items():
        formats = dict.fromkeys(book.columns[1:], odds)
        if market.startswith(HANDICAP):
            header = market.replace(HANDICAP, "Home handicap")
            parts.append(render(book, formats, headers={"line": header}))
        else:
            parts.append(render(book, {"line": "g", **formats}, headers={"line": market}))
    if scores.height:
        formats = dict.fromkeys(scores.columns[1:], odds)
        parts.append(render(scores, formats, headers={"home": "Correct score (home down)"}))
    return "\n\n".join([*parts, "All odds are fair, with pushes and half wins allowed for."])


def minutes_table(chances: pl.DataFrame) -> str:
    """From `win_probability`: each quarter of an hour, each goal or red card, and the last row."""
    score, cards = (pl.format("{}-{}", f"home_{n}", f"away_{n}") for n in ("goals", "red_cards"))
    frame = chances.select("minute", score.alias("score"), cards.alias("red_cards"), "^p_.*$")
    changed = pl.any_horizontal(pl.col(n) != pl.col(n).shift() for n in ("score", "red_cards"))
    regular = pl.col("minute").is_in(["0", "15", "30", "HT", "60", "75", "90"])
    shown = frame.filter(changed | regular | (pl.int_range(pl.len()) == pl.len() - 1))
    return render(shown, title=f"{chances['home'][0]} v {chances['away'][0]}")
