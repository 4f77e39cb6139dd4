"""The inputs of the sweep: files for its commands, and objects for its calls."""

import shutil
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import polars as pl

import scoreline as sl
from benchmarks.linked import linked

SEED = 977
LEAGUE = "Alderland 1"
# Every season follows those that chose the defaults. All are in the future: a file with results on
# both sides of today has its later ones set aside as misdated.
LAST_SEASON = 2090
SPRING = f"{LAST_SEASON + 1}-02-01"
SIZES = {
    "Small": {"teams": 10, "seasons": 4},
    "Usual": {"tiers": 2, "seasons": 5},
    "Ten times": {"tiers": 2, "seasons": 25, "countries": 2},
}
LINKED_TEAMS = dict(zip(SIZES, (60, 300, 3000), strict=True))


def write(folder: Path) -> int:
    """Write the files of the size that the folder is named for. Returns the number of matches."""
    folder.mkdir()
    size, rng = SIZES[folder.name], np.random.default_rng(SEED)
    world = sl.synth(SEED, first_season=LAST_SEASON + 1 - size["seasons"], unplayed=2, **size)
    table = world.to_frame()
    counts = {
        name: pl.when(pl.col("FTHG").is_not_null()).then(pl.Series(rng.poisson(mean, len(table))))
        for name, mean in {"HC": 5.6, "AC": 4.6, "HY": 1.6, "AY": 1.9}.items()
    }
    table.with_columns(**counts).write_csv(folder / "league.csv")
    table.tail(9).write_csv(folder / "nine.csv")
    friendly = f"date,home,away,score\n{LAST_SEASON}-07-01,Nickname,Tourists,1-0\n"
    (folder / "nickname.csv").write_text(friendly)
    history = sl.read(folder / "league.csv")
    assert len(history.results) == len(world.history.results)
    history.matches.write_parquet(folder / "matches.parquet")
    history.prices.write_parquet(folder / "prices.parquet")
    played = history.matches.filter(status="played")
    _events(played, rng).write_csv(folder / "events.csv")
    bets = played.gather_every(10).select("date", match=pl.format("{} v {}", "home", "away"))
    bets.with_columns(bet=pl.lit("Over 2.5"), odds=1.9, stake=10).write_csv(folder / "bets.csv")
    store = sl.Store(folder / "store.sqlite")
    store.add(folder / "league.csv")
    sl.Bets(store).import_sheet(folder / "bets.csv", history)

    teams = sl.league_table(history, LEAGUE)["team"].to_list()[:8]
    (folder / "cup.toml").write_text(
        f'name = "Cup"\nstart = {LAST_SEASON + 1}-07-01\nbracket = ["1A", "2B", "1B", "2A"]\n'
        f"[groups]\nA = {teams[:4]}\nB = {teams[4:]}\n"
    )
    pl.DataFrame({"team": teams, "title": 9.0}).write_csv(folder / "outrights.csv")
    clubs = linked(LINKED_TEAMS[folder.name])
    columns = "date", "competition", "stage", "home", "away", "home_goals", "away_goals"
    clubs.matches.select(columns).write_csv(folder / "linked.csv")
    _league_phase(clubs.teams[:36]).write_csv(folder / "champions.csv")
    return len(history)


def _events(played: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    goals = pl.concat(
        played.select("date", "home", "away", team=side)[
            np.repeat(np.arange(played.height), played[f"{side}_goals"])
        ]
        for side in ("home", "away")
    )
    return goals.with_columns(minute=rng.integers(1, 91, goals.height), event=pl.lit("goal"))


def _league_phase(clubs: list[str]) -> pl.DataFrame:
    """Each club hosts the next four."""
    rows = [
        (date(2024, 9, 17) + timedelta(14 * step + 7 * (k // step % 2)), club, other)
        for step in range(1, 5)
        for k, (club, other) in enumerate(zip(clubs, clubs[step:] + clubs[:step], strict=True))
    ]
    fixtures = pl.DataFrame(rows, ["date", "home", "away"], orient="row")
    return fixtures.with_columns(competition=pl.lit("Champions League"), score=None)


@dataclass
class Inputs:
    """Each attribute is a name that a job may use. One job has one `Inputs` for each size."""

    folder: Path
    server: str  # the address at which the folder's parent is served

    league = LEAGUE

    def __getitem__(self, name: str) -> object:
        return getattr(self, name)

    # Files and words

    @cached_property
    def own(self) -> Path:
        """An empty folder."""
        return Path(mkdtemp(dir=self.folder))

    @property
    def file(self) -> Path:
        return self.folder / "league.csv"

    @property
    def url(self) -> str:
        return f"{self.server}/{self.folder.name.replace(' ', '%20')}/league.csv"

    @property
    def empty(self) -> Path:
        return self.own / "empty.sqlite"

    @cached_property
    def store(self) -> sl.Store:
        """A copy of the store of the matches and bets."""
        return sl.Store(shutil.copy(self.folder / "store.sqlite", self.own))

    @cached_property
    def fixture(self) -> dict[str, object]:
        return self.history.fixtures.filter(competition=LEAGUE).row(0, named=True)

    @cached_property
    def second(self) -> dict[str, object]:
        return self.history.fixtures.filter(competition=LEAGUE).row(1, named=True)

    @cached_property
    def result(self) -> dict[str, object]:
        return self.history.matches.filter(pl.col("home_goals") > 0).row(-1, named=True)

    @property
    def size(self) -> str:
        return " ".join(f"--{key} {n}" for key, n in SIZES[self.folder.name].items())

    # Histories

    @cached_property
    def history(self) -> sl.History:
        tables = (self.folder / f"{name}.parquet" for name in ("matches", "prices"))
        return sl.History(*map(pl.read_parquet, tables))

    @cached_property
    def spring(self) -> sl.History:
        return self.history.as_of(SPRING)

    @cached_property
    def eve(self) -> sl.History:
        return self.history.as_of(self.fixture["date"])

    @cached_property
    def events(self) -> pl.DataFrame:
        return sl.read_events(self.folder / "events.csv")

    # Arrays

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(SEED)

    @cached_property
    def forecast(self) -> sl.Forecast:
        """One for each match of the history."""
        return sl.Forecast.from_rates(*self.rng.uniform(0.6, 2.4, (2, len(self.history))), -0.05)

    @cached_property
    def chances(self) -> np.ndarray:
        """Ten books for each match."""
        return self.rng.dirichlet([9, 6, 7], 10 * len(self.history))

    @cached_property
    def books(self) -> np.ndarray:
        return 0.95 / self.chances

    @cached_property
    def goals(self) -> np.ndarray:
        return self.rng.poisson(1.4, (2, len(self.chances)))

    @cached_property
    def offers(self) -> list[tuple[int, sl.Market, float]]:
        """4 to 500 bets with an edge, on the first matches of `forecast`."""
        prices = self.forecast[: len(self.history) // 76].fair_odds(home := sl.Result("home"))
        return [(n, home, price * 1.06) for n, price in enumerate(prices)]

    # Results of other calls

    @cached_property
    def fit(self) -> sl.Fit:
        return sl.Dynamic().fit(self.spring)

    @cached_property
    def replayed(self) -> sl.Forecast:
        return self.fit.predict(pl.DataFrame([self.result])["date", "home", "away"])

    @cached_property
    def outlook(self) -> sl.Outlook:
        return sl.simulate_season(self.fit, self.spring, competition=LEAGUE)

    @cached_property
    def cup(self) -> sl.TournamentOutlook:
        return sl.simulate_tournament(self.fit, self.spring, self.folder / "cup.toml")

    @cached_property
    def report(self) -> sl.LeagueReport:
        return sl.league_report(self.spring, "elo", competition=LEAGUE, runs=500)

    @cached_property
    def tested(self) -> sl.Backtest:
        return sl.backtest(["dynamic", "elo"], self.history, store=self.empty)

    @cached_property
    def tuned(self) -> sl.Tuning:
        return sl.tune(sl.Elo(), self.history, {"k": [10, 20]}, store=self.empty)

    @cached_property
    def bet(self) -> sl.BetBacktest:
        return sl.bet_backtest("sharp", self.history, store=self.empty)

    @cached_property
    def plan(self) -> sl.Plan:
        start, end = f"{LAST_SEASON - 2}-08-01", f"{LAST_SEASON}-06-30"
        strategy = sl.Strategy(bookmakers="bet365")
        return sl.Plan(
            "homes", competitions=LEAGUE, start=start, end=end, model="sharp", strategy=strategy
        )

    @cached_property
    def checked(self) -> sl.Checklist:
        return sl.checklist(self.history, self.plan, store=self.empty)
