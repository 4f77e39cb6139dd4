from dataclasses import replace
from pathlib import Path
from typing import Literal

import polars as pl
from cyclopts import App

from scoreline.cli.betting import Terms, share
from scoreline.cli.options import Data, Fitting, Paths, Storing
from scoreline.cli.output import Output
from scoreline.cli.recording import TERMS, ledger, note_recorded, results_for
from scoreline.cli.terminal import note, progress
from scoreline.errors import SettingError
from scoreline.report.text.bets import record_table, record_text

run = App(name="bets")
By = Literal["edge", "season", "competition", "market", "bookmaker"]
_SHOWN = (*TERMS, "outcome", "profit", "clv")


@run.default
def show(
    *paths: Paths, bankroll: float = 1000, data: Data = Data(), output: Output = Output()
) -> None:
    """Settle your recorded bets and follow their return and CLV. Add one, or backtest a model.

    Example: `scoreline bets`

    Parameters
    ----------
    bankroll
        What you started with: 1,000 by default.
    """
    from scoreline.betting.record import Record

    record = ledger(data)
    if record.recorded().is_empty():
        note("No bets are recorded. See `scoreline bets add --help`.")
        output.emit(record.recorded(), lambda _: "")
        return
    loaded = results_for(paths, data)

    def table(bets: pl.DataFrame) -> str:
        parts, legs = [], record.legs(loaded.history)
        for (paper,), part in bets.sort("paper", "id").group_by("paper", maintain_order=True):
            title = "Paper bets" if paper else "Real bets"
            parts += [title, record_table(part, legs, *_SHOWN), record_text(Record(part, bankroll))]
        return "\n\n".join(parts)

    bets = loaded.shown(record.settled(loaded.history, bankroll=bankroll).bets)
    if bets.is_empty():
        where = f" on {loaded.competition}" if loaded.competition else ""
        when = f" by {loaded.history.moment:%Y-%m-%d %H:%M} UTC" if loaded.history.moment else ""
        note(f"No recorded bet was placed{where}{when}.")
    output.emit(bets, table)


run.command(show, name="list", show=False)


@run.command
def add(
    *paths: Paths,
    home: str,
    away: str,
    selection: str,
    odds: str,
    stake: float,
    line: str | None = None,
    market: str | None = None,
    lay: bool = False,
    bookmaker: str | None = None,
    commission: str | None = None,
    date: str | None = None,
    paper: bool = False,
    data: Data = Data(),
) -> None:
    """Record a real or paper bet. Later results and closing prices settle it.

    Example: `scoreline bets add --home Arsenal --away Chelsea --selection over --line 2.25
    --odds 1.95 --stake 10`

    Parameters
    ----------
    selection
        home, draw, away, over, under, yes, 2-1 and so on, or the team that you back.
    odds
        Decimal, fractional or American.
    line
        The goal line, or the handicap of the side that you back.
    market
        Any market but 1X2, total or handicap, as in btts, correct-score or "corners total".
    lay
        You laid the selection on an exchange. The stake is then the backer's.
    commission
        The share of winnings that the bookmaker takes, as in 2%.
    date
        The day of the match. Without this, the pair's next fixture.
    paper
        No money was staked. Paper bets are summed separately.
    """
    from scoreline.sources.sheets.odds_formats import parse_line

    try:
        at = None if line is None else parse_line(line)
    except ValueError:
        raise SettingError(f"{line!r} is not a line. Write it as 2.25 or -0.5.") from None
    number = ledger(data).add(
        data.load(paths, prices=False).history,
        home,
        away,
        selection,
        odds=odds,
        stake=stake,
        line=at,
        market=market,
        lay=lay,
        bookmaker=bookmaker,
        commission=None if commission is None else share(commission),
        date=date,
        paper=paper,
    )
    note_recorded([number], data)


@run.command(name="import")
def import_(sheet: Path, /, *paths: Paths, data: Data = Data()) -> None:
    """Add the bets in a spreadsheet. A repeat adds nothing, and a bad row stops them all.

    Here --column, --date-order, --timezone and --ignore describe the sheet of bets.

    Example: `scoreline bets import my-bets.xlsx`

    Parameters
    ----------
    sheet
        With a date, match, selection, odds and stake for each bet.
    """

    plain = replace(data, column=(), date_order=None, timezone=None, ignore=())
    added = ledger(data).import_sheet(
        sheet,
        results_for(paths, plain).history,
        columns=data.columns,
        ignore=data.ignore,
        date_order=data.date_order,
        timezone=data.timezone,
    )
    note_recorded(added.numbers, data)
    note(repr(added))


@run.command
def export(*paths: Paths, data: Data = Data(), output: Output = Output()) -> None:
    """Write your bets, settled, as a sheet that `bets import` reads back.

    Example: `scoreline bets export --output my-bets.csv`
    """

    if data.competition:
        raise SettingError("An export has every bet. Drop --competition.")
    if output.kind == "table" and not output.format:
        output = replace(output, format="csv")
    output.emit(ledger(data).export(results_for(paths, data).history))


@run.command
def accumulator(
    *paths: Paths,
    leg: tuple[str, ...],
    stake: float | None = None,
    bookmaker: str | None = None,
    paper: bool = False,
    data: Data = Data(),
    fitting: Fitting = Fitting(),
    output: Output = Output(),
) -> None:
    """Price an accumulator with a model. With --stake, record it instead.

    Example: `scoreline bets accumulator --leg "Arsenal v Chelsea: Arsenal -0.5 @ 2.1"
    --leg "Everton v Fulham: over 2.5 @ 10/11"`

    Parameters
    ----------
    leg
        A match, a selection and its odds. Repeat it for each.
    paper
        No money was staked. Paper bets are summed separately.
    """
    from scoreline.analysis.accumulators import priced_legs

    if stake is not None:
        history, bets = data.load(paths, prices=False).history, ledger(data)
        number = bets.add_accumulator(history, leg, stake=stake, bookmaker=bookmaker, paper=paper)
        note_recorded([number], data)
        return
    if bookmaker or paper:
        raise SettingError("To record the accumulator, give its --stake.")
    history = fitting.loaded(data, paths).history
    output.emit(priced_legs(fitting.fitted(history), history, leg))
    note("NO BET: no plan tests accumulators, and each leg adds the bookmaker's margin.")


@run.command
def remove(number: int, /, *, storing: Storing = Storing()) -> None:
    """Remove a bet that was entered by mistake.

    Example: `scoreline bets remove 3`
    """

    ledger(storing).remove(number)
    note(f"Removed bet {number}.")


@run.command
def void(number: int, /, *, storing: Storing = Storing()) -> None:
    """Return a bet's stake, whatever the result.

    Example: `scoreline bets void 3`
    """
    settle(number, "void", storing=storing)


@run.command
def settle(
    number: int,
    /,
    outcome: str | None = None,
    *,
    profit: float | None = None,
    leg: int | None = None,
    storing: Storing = Storing(),
) -> None:
    """Settle a bet by hand, where your bookmaker differed or you cashed out.

    Example: `scoreline bets settle 3 won`

    Parameters
    ----------
    outcome
        won, half-won, push, half-lost, lost or void. auto settles it from the results again.
    profit
        What a cash-out paid, less the stake.
    leg
        The one leg of an accumulator that has this outcome.
    """

    ledger(storing).settle(number, outcome, profit=profit, leg=leg)
    part = f"leg {leg} of " if leg else ""
    note(f"Settled {part}bet {number}: {outcome or f'a profit of {profit:,.2f}'}.")


@run.command
def backtest(
    *paths: Paths,
    plan: str | None = None,
    by: By | None = None,
    bankroll: float = 1000,
    bets: Path | None = None,
    path: Path | None = None,
    terms: Terms = Terms(),
    data: Data = Data(),
    output: Output = Output(),
) -> None:
    """Bet a model at past prices, each bet from what was known then: return, CLV and drawdown.

    With no dates and no plan, it leaves the last third of the seasons unseen, for a plan.

    Example: `scoreline bets backtest data --model sharp --bookmaker bet365 --from 2022-08-01`

    Parameters
    ----------
    plan
        A registered plan, in place of the options for the model, the bets and the period.
    by
        What to break the figures down by. The table shows edge bands by default.
    bankroll
        What to start with: 1,000 by default.
    bets
        Save every bet to this CSV or JSON file.
    path
        Save the bankroll after each match day to this CSV or JSON file.
    """
    from scoreline.auditing.price_check import check_period
    from scoreline.betting.backtest import check_early_prices, run_plans

    history, store = data.load(paths).history, data.opened()
    check_early_prices(history)
    chosen = terms.plan(plan, history, data)
    with progress("Betting") as advance:
        (result,) = run_plans([chosen], history, bankroll=bankroll, progress=advance, store=store)
    note(*result.notes(), *map(str, check_period(result).faults))
    note("A backtest is no verdict: see `scoreline checklist`.")
    for file, frame in ((bets, result.bets), (path, result.path)):
        if file:
            Output(format="json" if file.suffix == ".json" else "csv", output=file).emit(frame)
    figures = result.by(by) if by else result.summary()
    output.emit(figures, lambda _: record_text(result, by or "edge"))
