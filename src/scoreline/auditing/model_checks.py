"""Checkpoints 1 to 7: the data, and the model as it stood before the test period."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cached_property

import numpy as np
import polars as pl

from scoreline.auditing.decay import decay_curve, judge_decay
from scoreline.auditing.evidence import Evidence, is_built_in
from scoreline.auditing.findings import Finding, check
from scoreline.auditing.freshness import stale_leagues
from scoreline.betting.moments import present
from scoreline.betting.selections import MAIN
from scoreline.errors import DataError
from scoreline.evaluation.adapters import OutcomesOnly
from scoreline.evaluation.baselines import BASE_RATES
from scoreline.evaluation.walk import walk_forward
from scoreline.history import History
from scoreline.history.counts import in_words
from scoreline.history.findings import bearing_on, listed
from scoreline.history.moments import to_moment
from scoreline.history.results import pair
from scoreline.models.base import Fit
from scoreline.models.blend import Blend
from scoreline.models.dixon_coles import DixonColes

_LEAST_RESULTS = 100
ADD_EARLIER = "Add the files of earlier seasons."


class ModelChecks:
    def __init__(self, evidence: Evidence, checked_at: datetime | None) -> None:
        self.evidence, self.checked_at = evidence, checked_at
        self.history, self.plan = evidence.history, evidence.plan
        self.ours = pl.col("competition").is_in(evidence.leagues)
        self.before = self.history.as_of(self.plan.start)
        self.earlier = self.before.results.frame.filter(self.ours)
        # In a blend the price may outweigh the model wholly, so the model itself is tested.
        model = evidence.model
        self.unblended = model = model.model if isinstance(model, Blend) else model
        # The sharp price and users' classes need not have ratings, or any setting for decay.
        rated = is_built_in(model)
        self.model = model if is_built_in(model) else DixonColes()
        self._new_plan = evidence.standing.new_plan
        self.stand_in = "" if rated else f" Dixon-Coles stands in for {evidence.label} here."

    @cached_property
    def newest(self) -> datetime:
        """When the latest result or price of the plan's competitions became known."""
        matches = self.history.matches.filter(self.ours)
        prices = self.history.prices.filter(pl.col("match_id").is_in(matches["match_id"].implode()))
        known = [frame["known_at"].max() for frame in (matches, prices)]
        return max((at for at in known if isinstance(at, datetime)), default=self.before.moment)  # type: ignore[return-value]

    def data(self) -> Iterator[Finding]:
        matches, now = self.history.matches.filter(self.ours), present(self.history)
        teams = set(matches["home"]) | set(matches["away"])
        yield Finding(True, f"{matches.height:,} dated matches of {len(teams):,} teams.")
        # A similar name that plays only in cups cannot be hiding a club's league matches.
        leagues = self.history.matches.filter(stage="league")["competition"].unique().to_list()
        splits = (
            f for f in bearing_on(self.history.findings, leagues) if f.kind == "possible-split"
        )
        doubtful = sorted({team for found in splits for team in found.teams} & teams)
        yield check(
            not doubtful,
            f"Unresolved names: {listed(doubtful, 20) or 'none'}.",
            "Settle them with `scoreline teams merge` or `unmerge`.",
        )
        stale = stale_leagues(self.history, self.evidence.leagues, now)
        if not stale:
            yield Finding(True, f"Every league has the results due by {now:%Y-%m-%d}.")
            return
        lately = self.checked_at is not None and now - self.checked_at < timedelta(days=3)
        remedy = "Your source lacks these results: use another." if lately else "Get newer files."
        remedy += " If the league has paused, add its whole fixture list."
        # The latest day on which the test was over and no result was missing.
        ends = (self.plan.end, *(league.last_result for league in stale))
        days = sorted({day + timedelta(days=1) for day in ends if day and day >= self.plan.end})
        for day in days[:2][::-1]:
            then = to_moment(day)
            if then < now and not stale_leagues(
                self.history.as_of(then), self.evidence.leagues, then
            ):
                remedy += f" For the verdict as it stood, use --as-of {day}."
                break
        more = f" {len(stale) - 3} more leagues lack results." * (len(stale) > 3)
        yield Finding(False, " ".join(map(str, stale[:3])) + more, remedy)

    @cached_property
    def averages(self) -> pl.DataFrame:
        home, away = pl.col("home_goals"), pl.col("away_goals")
        seasons = self.earlier.group_by("competition", "season").agg(
            matches=pl.len(),
            home_goals=home.mean(),
            away_goals=away.mean(),
            draws=(home == away).mean(),
        )
        return seasons.sort("competition", "season")

    def computed(self, table: str) -> pl.DataFrame:
        """`ratings` or `decay`, or an empty frame if its checkpoint could not run."""
        found: pl.DataFrame = vars(self).get(table, pl.DataFrame())
        return found

    def league_averages(self) -> Iterator[Finding]:
        for league in self.evidence.leagues:
            goals = pair(self.earlier.filter(pl.col("competition") == league), "goals")
            if (count := goals.shape[1]) < _LEAST_RESULTS:
                yield Finding(
                    False, f"{league} has only {count} results before the test.", ADD_EARLIER
                )
                continue
            home, away = goals.mean(axis=1)
            yield check(
                0.5 < away < 3.5 and 0.5 < home < 3.5 and home > away - 0.2,
                f"{league}: {home:.2f} home and {away:.2f} away goals in {count:,} matches.",
                "No league scores like that. Check which columns hold the home and away goals.",
            )

    @cached_property
    def fit(self) -> Fit:
        return self.model.fit(self.before)

    @cached_property
    def ratings(self) -> pl.DataFrame:
        latest = self.earlier.filter(pl.col("season") == pl.col("season").max().over("competition"))
        return self.fit.ratings().filter(pl.col("team").is_in(latest["home"].implode()))

    def strengths(self) -> Iterator[Finding]:
        values = self.ratings.select("attack", "defence").to_numpy()
        if not len(values):
            raise DataError("No team has a result before the test period.")
        gradient = getattr(self.fit, "gradient_norm", None)
        how = "in one pass" if gradient is None else f"to a gradient of {gradient:.0e}"
        low, high = values.min(axis=0), values.max(axis=0)
        yield check(
            np.abs(values - values.mean(axis=0)).max() < 3 and (gradient or 0) < 1e-2,
            f"{len(values)} teams were rated {how}: attack {low[0]:+.2f} to {high[0]:+.2f}, "
            f"defence {low[1]:+.2f} to {high[1]:+.2f}.{self.stand_in}",
            self._new_plan("whose model uses shrinkage"),
        )

    @cached_property
    def decay(self) -> pl.DataFrame:
        return decay_curve(self.model, self.before, self.earlier, self.evidence.store)

    def time_decay(self) -> Iterator[Finding]:
        found = judge_decay(self.decay, self._new_plan("with a model from `scoreline tune`"))
        # A stand-in's decay is not the plan's, so it is reported and cannot fail.
        yield Finding(True, found.evidence + self.stand_in) if self.stand_in else found

    def low_scores(self) -> Iterator[Finding]:
        effects = DixonColes(xg_weight=0).fit(self.before).effects()
        theirs = pl.col("leagues").str.contains_any(self.evidence.leagues)
        rho, sd = effects.filter(theirs, term="rho").select("estimate", "sd").to_numpy().T
        pooled, error = rho @ sd**-2 / (sd**-2).sum(), (sd**-2).sum() ** -0.5
        yield Finding(True, f"On these results ρ is {pooled:+.3f} ± {error:.3f}.")
        if (scores := self.evidence.scores) is None:
            yield Finding(False, "There are no grids to check.", self.evidence.bets.notes()[-1])
            return
        forecast = scores.predictions[self.evidence.label]
        if not forecast.shape.any() and not isinstance(forecast.family, OutcomesOnly):
            said = f"The model has no ρ, and the data's is {pooled:+.3f} ± {error:.3f}."
            yield check(abs(pooled) < 2 * error, said, self._new_plan("whose model fits ρ"))
        valid = 0
        for _, grid in forecast.chunks():
            valid += ((grid.min(axis=(1, 2)) >= 0) & (abs(grid.sum(axis=(1, 2)) - 1) < 1e-6)).sum()
        yield check(
            valid == len(forecast),
            f"{valid:,} of {len(forecast):,} grids sum to 1, with no negative cell.",
            self._new_plan("whose model keeps ρ within its range"),
        )

    def expected_goals(self) -> Iterator[Finding]:
        scores, model = self.evidence.scores, self.unblended
        results = self.history.results.frame.filter(self.ours, pl.col("date") <= self.plan.end)
        if scores is not None:
            last = scores.played.filter(pl.col("moment") == pl.col("moment").max())
            results = results.filter(pl.col("known_at") <= last["moment"][0])
        if not (have := results["home_xg"].count()):
            yield Finding(
                True, "The data has no xG.", "Add Understat or FBref files, if you have them."
            )
        elif isinstance(model, str) or scores is None:
            yield Finding(True, f"{have:,} matches have xG, but no model is fitted to use it.")
        else:
            blank = self.history.matches.with_columns(pl.col("home_xg", "away_xg") * None)
            sources = self.history, History(blank, lambda: self.history.prices)
            rates = [walk_forward(model, h, last, last["moment"], workers=1) for h in sources]
            moved = np.abs(rates[0].outcomes() - rates[1].outcomes()).max()
            old = results.drop_nulls("home_xg")["date"][-1] < last["date"][0] - timedelta(days=730)
            yield check(
                moved > 1e-7 or old,
                f"{have:,} of {results.height:,} matches have xG. Without it, the last forecasts "
                f"move by up to {100 * moved:.2f} points.",
                self._new_plan("whose model learns from xG"),
            )

    def calibration(self) -> Iterator[Finding]:
        scores, label = self.evidence.scores, self.evidence.label
        if scores is None or scores.played.height < _LEAST_RESULTS:
            count = 0 if scores is None else scores.played.height
            yield Finding(
                False,
                f"Only {count} held-out matches were forecast.",
                self._new_plan("on more matches"),
            )
            return
        table = {row["model"]: row for row in scores.scores().iter_rows(named=True)}
        own, base = table[label], table[BASE_RATES]
        gap = "" if own["gap"] is None else f", and {own['gap']:+.4f} from the closing line's"
        yield check(
            own["log_loss"] < base["log_loss"],
            f"On {own['matches']:,} held-out matches: RPS {own['rps']:.4f}, "
            f"Brier {own['brier']:.4f}, "
            f"log loss {own['log_loss']:.4f} (base rates {base['log_loss']:.4f}{gap}).",
            self._new_plan("with a model that beats the league's averages"),
        )
        for of, counted in self.evidence.count_scores.items():
            ours, usual = (
                counted.losses[name]["score_log_loss"].to_numpy().mean()
                for name in (of, counted.baseline)
            )
            yield check(
                ours < usual,
                f"Both sides' {in_words(of)}: log loss {ours:.4f} (league average {usual:.4f}).",
                self._new_plan(f"without the markets on {in_words(of)}"),
            )
        bands = scores.calibration().filter(pl.col("model") == label, pl.col("matches") >= 20)
        events = ["home", "draw", "away", *["over"] * self.plan.strategy.takes(MAIN[1], False)]
        p, miss = pl.col("forecast"), (pl.col("observed") - pl.col("forecast")).abs()
        # Beyond two points, and beyond chance in some thirty bands.
        excess = (miss - 0.02) / (p * (1 - p) / pl.col("matches")).sqrt()
        bands = bands.filter(pl.col("event").is_in(events)).with_columns(z=excess).sort("z")
        for band in bands.tail(1).iter_rows(named=True):
            yield check(
                band["z"] < 3.2,
                f"The worst of {bands.height} calibration bands: '{band['event']}' was given "
                f"{band['forecast']:.0%} in {band['matches']:,} matches, "
                f"and happened in {band['observed']:.0%} of them.",
                self._new_plan("with a model tuned on earlier seasons"),
            )
