"""What the sweep times. The names in braces, and those in a call, are attributes of `Inputs`."""

from benchmarks.sweep_inputs import LAST_SEASON, LEAGUE, SPRING

_EMPTY, _STORED = "--store '{empty}'", "--store '{store.path}'"
_DATA, _LINKED = f"'{{file}}' {_EMPTY}", f"'{{folder}}/linked.csv' {_EMPTY}"
_LEAGUE = f"{_DATA} --competition '{LEAGUE}' --as-of {SPRING}"
_EVE = f"{_DATA} --as-of {{fixture[date]}}"
_MATCH = "--home '{fixture[home]}' --away '{fixture[away]}'"
_LIVE = "--minute 60 --score 1-0"

COMMANDS = {
    "matches": f"matches {_DATA} --format csv",
    "inspect": f"inspect {_DATA}",
    "import": f"import {_DATA}",
    "import, nine rows into a store": f"import '{{folder}}/nine.csv' {_STORED}",
    "fetch, on loopback": f"fetch {{url}} {_EMPTY}",
    "teams": f"teams list {_DATA}",
    "teams merge": f"teams merge Nickname '{{fixture[home]}}' '{{folder}}/nickname.csv' "
    f"'{{file}}' {_EMPTY}",
    "teams unmerge": f"teams unmerge '{{fixture[home]}}' '{{fixture[away]}}' {_STORED}",
    "synth": "synth {size} --output '{own}/league.csv'",
    "predict": f"predict {_DATA}",
    "predict, from the store": f"predict {_STORED}",
    "predict --of corners": f"predict {_DATA} --of corners",
    "price": f"price {_DATA} {_MATCH}",
    "price, in play": f"price {_DATA} {_MATCH} {_LIVE}",
    "replay": f"replay {_DATA} --events '{{folder}}/events.csv' --date {{result[date]}} "
    "--home '{result[home]}' --away '{result[away]}'",
    "explain": f"explain {_DATA}",
    "ratings": f"ratings {_DATA}",
    "ratings --leagues, linked teams": f"ratings {_LINKED} --leagues",
    "table": f"table {_LEAGUE}",
    "xpoints": f"xpoints {_LEAGUE}",
    "schedule": f"schedule {_LEAGUE}",
    "season": f"season {_LEAGUE}",
    "changes": f"changes {_LEAGUE}",
    "importance": f"importance {_LEAGUE}",
    "tournament": f"tournament {_DATA} --rules '{{folder}}/cup.toml'",
    "tournament, Champions League, linked teams": "tournament '{folder}/champions.csv' "
    f"{_LINKED} --rules champions-league",
    "report": f"report {_LEAGUE} --output '{{own}}/page.html'",
    "site": f"site {_DATA} --as-of {SPRING} --output '{{own}}/site'",
    "features": f"features {_DATA} --format csv",
    "backtest": f"backtest {_DATA}",
    "backtest, Dixon-Coles": f"backtest {_DATA} --model dixon-coles",
    "backtest --of corners": f"backtest {_DATA} --of corners",
    "tune": f"tune {_DATA}",
    "tune, Dixon-Coles": f"tune {_DATA} --model dixon-coles --vary half_life",
    "value": f"value {_EVE}",
    "arbitrage": f"arbitrage {_EVE}",
    "hedge": f"hedge {_EVE} {_MATCH} {_LIVE} --bet '10 on home @ 3' --offer 'lay home @ 1.3'",
    "outrights": f"outrights {_LEAGUE} --prices '{{folder}}/outrights.csv'",
    "plan": f"plan homes {_STORED} --competition '{LEAGUE}' --bookmaker bet365 "
    f"--from {LAST_SEASON - 2}-08-01 --to {LAST_SEASON}-06-30",
    "audit": f"audit {_DATA}",
    "checklist": f"checklist {_DATA}",
    "bets": f"bets list {_STORED}",
    "bets add": f"bets add {_STORED} {_MATCH} --selection home --odds 2 --stake 10",
    "bets accumulator": f"bets accumulator {_STORED} --stake 5 "
    "--leg '{fixture[home]} v {fixture[away]}: over 2.5 @ 1.9' "
    "--leg '{second[home]} v {second[away]}: home @ 2.1'",
    "bets import": f"bets import '{{folder}}/bets.csv' {_DATA}",
    "bets export": f"bets export {_STORED} --output '{{own}}/bets.csv'",
    "bets backtest": f"bets backtest {_DATA}",
    "bets settle": f"bets settle 1 won {_STORED}",
    "bets void": f"bets void 1 {_STORED}",
    "bets remove": f"bets remove 1 {_STORED}",
    "demo": "demo --output '{own}/demo.html'",
    "odds": "odds 1.80 3.60 4.75 --total 2.5 1.90 2.00",
    "completion": "completion bash",
}
WITHOUT_INPUT = ("demo", "odds", "completion")

_MODELS = "Dynamic Blend DixonColes Poisson BivariatePoisson NegativeBinomial"
_MODELS += " ZeroInflatedPoisson Hierarchical Elo Pi Ratio"
_GOAL_MARKETS = """[
    sl.Result("home"), sl.DoubleChance("home", "draw"), sl.DrawNoBet("home"),
    sl.AsianHandicap("home", -0.25), sl.Total("over", 2.25), sl.TeamTotal("home", "over", 1.5),
    sl.BothTeamsToScore(), sl.CorrectScore(2, 1), sl.WinningMargin("home", 2),
    sl.CleanSheet("home"), sl.WinToNil("home"), sl.Result("home") & sl.Total("over", 2.5),
]"""

# Python expressions. `drawn` saves charts as SVG. A label names any class that its call returns.
CALLS = {
    "read": "sl.read(file).prices",
    "inspect, Inspection": "sl.inspect(file)",
    "read_events": "sl.read_events(folder / 'events.csv')",
    "sample, rules_for, Rules": "sl.sample(), sl.sample_path(), sl.rules_for('E0', '2023/24')",
    "synth, World": "sl.synth(seasons=len(history) // 380 + 1 - len(history) // 38_000, "
    "bookmakers=[sl.Bookmaker('bet365')]).to_frame()",
    "Store.add": "sl.Store(empty).add(file)",
    "Store.history": "store.history().prices",
    "History.as_of": f"history.as_of('{LAST_SEASON}-09-01').prices",
    **{f"{name}.fit": f"sl.{name}().fit(history)" for name in _MODELS.split()},
    "Counts.fit": "sl.Counts('corners').fit(history)",
    "Estimator.fit": "sl.Estimator(classifier(), columns=['p_home', 'p_away']).fit(history)",
    "a Model of your own, on ShrunkModel": "type('Mine', (sl.ShrunkModel,), "
    "{'family': sl.Poisson.family})().fit(history)",
    "Fit.ratings": "fit.ratings()",
    "Fit.predict, all fixtures": "fit.predict(spring.fixtures)",
    "Roster.checked, all fixtures": "sl.Roster(spring).checked(spring.fixtures)",
    "Fit.save, load": "fit.save(own / 'fit.json'), sl.load(own / 'fit.json'), "
    "sl.save_model(fit.model, own / 'model.json'), sl.load_model(own / 'model.json')",
    "Family.grid of each Shape, one a match": "forecast.family.grid(forecast.rates, "
    "forecast.shape, 16)",
    "Forecast.to_frame, one a match": "forecast.to_frame()",
    "each Market of the final score, Combination": f"forecast.probabilities({_GOAL_MARKETS})",
    "HalfTimeFullTime, FirstToScore": "forecast.probabilities("
    "[sl.HalfTimeFullTime('draw', 'home'), sl.FirstToScore('home')])",
    "Forecast.live, one a match": "forecast.live(60, (1, 0)).outcomes()",
    "win_probability": "sl.win_probability(replayed, events)",
    "explain, all fixtures": "sl.explain(fit, spring.fixtures)",
    "margins, ten a match": "sl.odds.remove_margin(books), sl.odds.book_margin(books), "
    "sl.odds.add_margin(chances, 0.05)",
    "odds formats, ten a match": "sl.odds.to_decimal(sl.odds.from_decimal(books, 'fractional'))",
    "goal_rates, GoalRates, ten a match": "sl.odds.goal_rates(chances)",
    "market_forecast, one a match": "sl.odds.market_forecast(books[::10]).outcomes()",
    "books of a history": "sl.odds.book_rates(sl.odds.sharp_books(history)), "
    "sl.odds.with_fair(sl.odds.books_at(history, "
    "history.matches.select('match_id', moment='kickoff')))",
    "scores, ten a match": "[rule(chances, sl.outcome(*goals)) for rule in "
    "(sl.rps, sl.brier, sl.log_loss, sl.mean_log_loss, sl.accuracy)]",
    "league_table, expected_table": "sl.league_table(history, league), "
    "sl.expected_table(history, league)",
    "schedule_strength": "sl.schedule_strength(fit, spring, league)",
    "simulate_season, Outlook": "sl.simulate_season(fit, spring, competition=league).to_frame()",
    "simulate_tournament, TournamentOutlook": "sl.simulate_tournament(fit, spring, "
    "folder / 'cup.toml').to_frame()",
    "importance": "sl.importance(fit, spring, competition=league)",
    "changes, Changes": "sl.changes(fit, spring, competition=league)",
    "features": "sl.features(history)",
    "walk_forward": "sl.walk_forward('dynamic', history, (last := spring.fixtures), "
    "last['date'].cast(pl.Datetime))",
    "backtest, Backtest, trials": "sl.backtest('dynamic', history, store=empty).scores(), "
    "sl.trials(empty)",
    "tune, Tuning": "sl.tune(sl.Elo(), history, store=empty)",
    "kelly; drawdown and p-values, ten a match": "sl.kelly(chances[0], books[0] * 1.1), "
    "sl.drawdown(books[:, 0]), sl.adjust_p_values(chances[:, 0]), sl.false_positives(len(books))",
    "kelly_stakes, 4 to 500 bets": "sl.kelly_stakes(forecast[: len(offers)], offers)",
    "arbitrage_stakes, ten a match": "sl.arbitrage_stakes(books.reshape(-1, 10, 3))",
    "accumulator, Accumulator": "sl.accumulator(forecast[:4], offers[:4])",
    "hedge, Hedge, cash_out": "sl.hedge(held := sl.Bet(offers[0][1], 3, 10), "
    "sl.Bet(offers[0][1], 2, lay=True)), sl.cash_out(held, forecast[0].live(60, (1, 0)))",
    "value, Value": "sl.value(eve, store=empty)",
    "arbitrage, Arbitrage": "sl.arbitrage(eve)",
    "outright_value": "sl.outright_value(outlook, folder / 'outrights.csv')",
    "bet_backtest, BetBacktest, Flat": "sl.bet_backtest('blend', history, "
    "sl.Strategy(stakes=sl.Flat()), store=empty)",
    "bet_backtest, Kelly": "sl.bet_backtest('sharp', history, "
    "sl.Strategy(stakes=sl.Kelly()), store=empty)",
    "Bets.import_sheet, Added": "sl.Bets(sl.Store(empty))"
    ".import_sheet(folder / 'bets.csv', history)",
    "Bets.settled, Record": "sl.Bets(store).settled(history).summary()",
    "Plan, register, compare_plans": "sl.register(plan, store=empty), sl.plans(empty), "
    "sl.compare_plans([sl.load_plan(plan.name, empty)], history, store=empty)",
    "audit, Audit": "sl.audit('dynamic', history, store=empty)",
    "checklist, Checklist": "sl.checklist(history, store=empty)",
    "league_report, LeagueReport": "sl.league_report(spring, competition=league)",
    "tournament_report, Report": "sl.tournament_report(cup, fit, spring)",
    "backtest_report, tuning_report": "sl.backtest_report(tested), sl.tuning_report(tuned)",
    "checklist_report": "sl.checklist_report(checked)",
    "site, Site, of one league": "sl.site(spring, competition=league, store=empty)",
    "charts of matches": "drawn(sl.charts.outcomes(forecast[:10]), "
    "sl.charts.scorelines(forecast[0]), "
    "sl.charts.win_probability(sl.win_probability(replayed, events)))",
    "charts of a league": "drawn(sl.charts.positions(outlook), sl.charts.points(outlook), "
    "sl.charts.race(report.race), sl.charts.attack_defence(report.ratings), "
    "sl.charts.rating_history(report.rating_history))",
    "charts of backtests": "drawn(sl.charts.calibration(tested), sl.charts.comparison(tested), "
    "sl.charts.timeline(tested), sl.charts.tuning_curve(tuned.curve))",
    "charts of bets": "drawn(sl.charts.bankroll(bet), sl.charts.clv(bet))",
}
