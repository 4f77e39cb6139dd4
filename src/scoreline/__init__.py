"""Football results, xG and odds in; scoreline probabilities, prices and verdicts out."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scoreline import odds as odds
    from scoreline.analysis.arbitrage import Arbitrage as Arbitrage
    from scoreline.analysis.arbitrage import arbitrage as arbitrage
    from scoreline.analysis.changes import Changes as Changes
    from scoreline.analysis.changes import changes as changes
    from scoreline.analysis.expected import expected_table as expected_table
    from scoreline.analysis.explanation import explain as explain
    from scoreline.analysis.importance import importance as importance
    from scoreline.analysis.in_play import win_probability as win_probability
    from scoreline.analysis.outrights import outright_value as outright_value
    from scoreline.analysis.plans import compare_plans as compare_plans
    from scoreline.analysis.plans import plans as plans
    from scoreline.analysis.schedule import schedule_strength as schedule_strength
    from scoreline.analysis.value import Value as Value
    from scoreline.analysis.value import value as value
    from scoreline.auditing.audit import Audit as Audit
    from scoreline.auditing.audit import audit as audit
    from scoreline.auditing.checklist import Checklist as Checklist
    from scoreline.auditing.checklist import checklist as checklist
    from scoreline.betting.accumulators import Accumulator as Accumulator
    from scoreline.betting.accumulators import accumulator as accumulator
    from scoreline.betting.arbitrage import arbitrage_stakes as arbitrage_stakes
    from scoreline.betting.backtest import BetBacktest as BetBacktest
    from scoreline.betting.backtest import bet_backtest as bet_backtest
    from scoreline.betting.bankroll import drawdown as drawdown
    from scoreline.betting.hedging import Hedge as Hedge
    from scoreline.betting.hedging import cash_out as cash_out
    from scoreline.betting.hedging import hedge as hedge
    from scoreline.betting.ledger.bets import Bets as Bets
    from scoreline.betting.ledger.sheets.importing import Added as Added
    from scoreline.betting.plans import Plan as Plan
    from scoreline.betting.plans import load_plan as load_plan
    from scoreline.betting.plans import register as register
    from scoreline.betting.positions import Bet as Bet
    from scoreline.betting.record import Record as Record
    from scoreline.betting.significance import adjust_p_values as adjust_p_values
    from scoreline.betting.significance import false_positives as false_positives
    from scoreline.betting.stakes import Flat as Flat
    from scoreline.betting.stakes import Kelly as Kelly
    from scoreline.betting.stakes import kelly as kelly
    from scoreline.betting.stakes import kelly_stakes as kelly_stakes
    from scoreline.betting.strategy import Strategy as Strategy
    from scoreline.errors import ConvergenceError as ConvergenceError
    from scoreline.errors import DataError as DataError
    from scoreline.errors import FetchError as FetchError
    from scoreline.errors import ScorelineError as ScorelineError
    from scoreline.errors import SettingError as SettingError
    from scoreline.errors import StoreError as StoreError
    from scoreline.errors import TeamError as TeamError
    from scoreline.evaluation.backtesting import backtest as backtest
    from scoreline.evaluation.estimator import Estimator as Estimator
    from scoreline.evaluation.features import features as features
    from scoreline.evaluation.scorecard import Backtest as Backtest
    from scoreline.evaluation.trials import trials as trials
    from scoreline.evaluation.tuning import Tuning as Tuning
    from scoreline.evaluation.tuning import tune as tune
    from scoreline.evaluation.walk import walk_forward as walk_forward
    from scoreline.families import Family as Family
    from scoreline.families import Shape as Shape
    from scoreline.forecast import Forecast as Forecast
    from scoreline.history import History as History
    from scoreline.markets import AsianHandicap as AsianHandicap
    from scoreline.markets import BothTeamsToScore as BothTeamsToScore
    from scoreline.markets import CleanSheet as CleanSheet
    from scoreline.markets import Combination as Combination
    from scoreline.markets import CorrectScore as CorrectScore
    from scoreline.markets import DoubleChance as DoubleChance
    from scoreline.markets import DrawNoBet as DrawNoBet
    from scoreline.markets import FirstToScore as FirstToScore
    from scoreline.markets import HalfTimeFullTime as HalfTimeFullTime
    from scoreline.markets import Market as Market
    from scoreline.markets import Result as Result
    from scoreline.markets import TeamTotal as TeamTotal
    from scoreline.markets import Total as Total
    from scoreline.markets import WinningMargin as WinningMargin
    from scoreline.markets import WinToNil as WinToNil
    from scoreline.models.base import Fit as Fit
    from scoreline.models.base import Model as Model
    from scoreline.models.bivariate_poisson import BivariatePoisson as BivariatePoisson
    from scoreline.models.blend import Blend as Blend
    from scoreline.models.counts import Counts as Counts
    from scoreline.models.dixon_coles import DixonColes as DixonColes
    from scoreline.models.dynamic import Dynamic as Dynamic
    from scoreline.models.elo import Elo as Elo
    from scoreline.models.hierarchical import Hierarchical as Hierarchical
    from scoreline.models.likelihood.shrunk import ShrunkModel as ShrunkModel
    from scoreline.models.negative_binomial import NegativeBinomial as NegativeBinomial
    from scoreline.models.pi import Pi as Pi
    from scoreline.models.poisson import Poisson as Poisson
    from scoreline.models.ratio import Ratio as Ratio
    from scoreline.models.roster import Roster as Roster
    from scoreline.models.saving import load as load
    from scoreline.models.saving import load_model as load_model
    from scoreline.models.saving import save_model as save_model
    from scoreline.models.zero_inflated import ZeroInflatedPoisson as ZeroInflatedPoisson
    from scoreline.report import charts as charts
    from scoreline.report.league import LeagueReport as LeagueReport
    from scoreline.report.league import league_report as league_report
    from scoreline.report.page import Report as Report
    from scoreline.report.site.pages import Site as Site
    from scoreline.report.site.pages import site as site
    from scoreline.report.testing import backtest_report as backtest_report
    from scoreline.report.testing import checklist_report as checklist_report
    from scoreline.report.testing import tuning_report as tuning_report
    from scoreline.report.tournament import tournament_report as tournament_report
    from scoreline.rules import Rules as Rules
    from scoreline.rules import rules_for as rules_for
    from scoreline.rules.table import league_table as league_table
    from scoreline.scoring import accuracy as accuracy
    from scoreline.scoring import brier as brier
    from scoreline.scoring import log_loss as log_loss
    from scoreline.scoring import mean_log_loss as mean_log_loss
    from scoreline.scoring import outcome as outcome
    from scoreline.scoring import rps as rps
    from scoreline.simulation.outlook import Outlook as Outlook
    from scoreline.simulation.season import simulate_season as simulate_season
    from scoreline.simulation.tournament import simulate_tournament as simulate_tournament
    from scoreline.simulation.tournament_outlook import TournamentOutlook as TournamentOutlook
    from scoreline.sources import read as read
    from scoreline.sources.events import read_events as read_events
    from scoreline.sources.inspection import Inspection as Inspection
    from scoreline.sources.inspection import inspect as inspect
    from scoreline.sources.sample import sample as sample
    from scoreline.sources.sample import sample_path as sample_path
    from scoreline.store import Store as Store
    from scoreline.synthetic import Bookmaker as Bookmaker
    from scoreline.synthetic import World as World
    from scoreline.synthetic import synth as synth

# Names load on first use, so that a job pays only for the layers that it needs.
_MODULES = {
    "betting.accumulators": "accumulator Accumulator",
    "betting.ledger.sheets.importing": "Added",
    "analysis.arbitrage": "arbitrage Arbitrage",
    "betting.arbitrage": "arbitrage_stakes",
    "betting.hedging": "hedge Hedge cash_out",
    "betting.positions": "Bet",
    "betting.bankroll": "drawdown",
    "betting.record": "Record",
    "betting.significance": "false_positives adjust_p_values",
    "betting.stakes": "kelly kelly_stakes Flat Kelly",
    "betting.strategy": "Strategy",
    "errors": (
        "ScorelineError DataError SettingError TeamError ConvergenceError StoreError FetchError"
    ),
    "evaluation.backtesting": "backtest",
    "evaluation.estimator": "Estimator",
    "evaluation.features": "features",
    "evaluation.scorecard": "Backtest",
    "evaluation.trials": "trials",
    "evaluation.tuning": "tune Tuning",
    "evaluation.walk": "walk_forward",
    "families": "Family Shape",
    "forecast": "Forecast",
    "history": "History",
    "markets": (
        "Market Result DoubleChance DrawNoBet AsianHandicap Total TeamTotal BothTeamsToScore "
        "CorrectScore WinningMargin CleanSheet WinToNil FirstToScore HalfTimeFullTime Combination"
    ),
    "models.base": "Model Fit",
    "models.bivariate_poisson": "BivariatePoisson",
    "models.blend": "Blend",
    "models.counts": "Counts",
    "models.dixon_coles": "DixonColes",
    "models.dynamic": "Dynamic",
    "models.elo": "Elo",
    "models.hierarchical": "Hierarchical",
    "models.likelihood.shrunk": "ShrunkModel",
    "models.negative_binomial": "NegativeBinomial",
    "models.pi": "Pi",
    "models.poisson": "Poisson",
    "models.ratio": "Ratio",
    "models.roster": "Roster",
    "models.saving": "load load_model save_model",
    "models.zero_inflated": "ZeroInflatedPoisson",
    "report.charts": "charts",
    "report.league": "league_report LeagueReport",
    "report.page": "Report",
    "report.site.pages": "site Site",
    "report.tournament": "tournament_report",
    "report.testing": "backtest_report tuning_report checklist_report",
    "odds": "odds",
    "rules": "Rules rules_for",
    "rules.table": "league_table",
    "scoring": "log_loss mean_log_loss outcome brier rps accuracy",
    "simulation.outlook": "Outlook",
    "simulation.season": "simulate_season",
    "simulation.tournament": "simulate_tournament",
    "simulation.tournament_outlook": "TournamentOutlook",
    "sources": "read",
    "sources.events": "read_events",
    "sources.inspection": "inspect Inspection",
    "sources.sample": "sample sample_path",
    "store": "Store",
    "betting.ledger.bets": "Bets",
    "synthetic": "synth Bookmaker World",
    "auditing.audit": "audit Audit",
    "auditing.checklist": "checklist Checklist",
    "analysis.changes": "changes Changes",
    "analysis.expected": "expected_table",
    "analysis.explanation": "explain",
    "analysis.importance": "importance",
    "analysis.in_play": "win_probability",
    "analysis.outrights": "outright_value",
    "betting.plans": "Plan register load_plan",
    "analysis.plans": "plans compare_plans",
    "analysis.schedule": "schedule_strength",
    "analysis.value": "value Value",
    "betting.backtest": "bet_backtest BetBacktest",
}
_HOME = {name: module for module, names in _MODULES.items() for name in names.split()}


def __dir__() -> list[str]:
    return sorted(_HOME)


if not TYPE_CHECKING:
    __all__ = __dir__()

    def __getattr__(name: str) -> object:
        if name not in _HOME:
            raise AttributeError(f"module 'scoreline' has no attribute {name!r}")
        module = import_module(f"scoreline.{_HOME[name]}")
        globals()[name] = value = module if name in ("charts", "odds") else getattr(module, name)
        return value
