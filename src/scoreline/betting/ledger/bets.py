"""Real and paper bets. They are settled whenever they are read, so a corrected score counts."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from scoreline.betting.ledger import settling, slips, storage
from scoreline.betting.ledger.open_bets import open_on
from scoreline.betting.ledger.settling import CASHED_OUT, INNER
from scoreline.betting.ledger.sheets.exporting import as_sheet
from scoreline.betting.ledger.slips import Leg, Slip
from scoreline.betting.ledger.storage import COLUMNS
from scoreline.betting.moments import present
from scoreline.betting.positions import Bet, as_bets
from scoreline.betting.record import Record
from scoreline.betting.settlement import liability
from scoreline.display.exports import to_csv
from scoreline.errors import SettingError, check_range
from scoreline.evaluation.trials import Where, opened
from scoreline.files import replacing
from scoreline.history import History
from scoreline.history.moments import When
from scoreline.odds.formats import checked_odds
from scoreline.sources.batch import DateOrder, Options
from scoreline.teams import resolve

if TYPE_CHECKING:
    from scoreline.betting.ledger.sheets.importing import Added


class Bets:
    """Your record of real and paper bets.

    Parameters
    ----------
    store : Store or path, optional
        Where they are kept. By default, your store.

    Examples
    --------
    >>> import scoreline as sl
    >>> bets, history = sl.Bets(), sl.sample()
    >>> number = bets.add(
    ...     history, "Arsenal", "Chelsea", "home", odds=2.5, stake=10, date="2016-09-24"
    ... )
    >>> bets.settled(history).returns.mean
    1.5
    """

    def __init__(self, store: Where = None) -> None:
        self.store = opened(store)

    def add(
        self,
        history: History,
        home: str,
        away: str,
        selection: str,
        *,
        odds: float | str,
        stake: float,
        line: float | None = None,
        market: str | None = None,
        bookmaker: str | None = None,
        commission: float | None = None,
        date: When | None = None,
        paper: bool = False,
        lay: bool = False,
    ) -> int:
        """Record a bet.

        Parameters
        ----------
        history : History
            Gives the teams' names and the fixture. Its moment is when the bet was placed.
        home, away : str
            The match.
        selection : str
            Such as "home", "over", "yes" or "2-1". A team's name stands for its side.
        odds : float or str
            Decimal, fractional or American.
        stake : float
            The amount. For a lay bet, the backer's stake.
        line : float, optional
            The goal line, or the handicap of the side that is backed.
        market : str, optional
            Such as "btts" or "corners total". The 1X2, total and handicap need none.
        bookmaker : str, optional
            Where the bet was placed.
        commission : float, optional
            The share of winnings taken. By default, 0.05 at an exchange and 0 elsewhere.
        date : date or str, optional
            The day of the match. By default, the pair's next fixture.
        paper : bool
            No money was staked.
        lay : bool
            The selection was laid.

        Returns
        -------
        int
            The bet's number.

        Examples
        --------
        >>> import scoreline as sl
        >>> bets, history = sl.Bets(), sl.sample()
        >>> number = bets.add(
        ...     history, "Arsenal", "Chelsea", "home", odds=2.5, stake=10, date="2016-09-24"
        ... )
        >>> number
        1
        """
        pick = slips.checked_selection(market, slips.side(selection, history, home, away), line)
        leg = Leg(slips.find_match(history, home, away, date), pick, checked_odds(odds))
        terms: dict[str, Any] = {"bookmaker": bookmaker, "commission": commission, "lay": lay}
        return self._add(slips.checked_slip([leg], stake, present(history), paper=paper, **terms))

    def add_accumulator(
        self,
        history: History,
        legs: Sequence[str],
        *,
        stake: float,
        bookmaker: str | None = None,
        paper: bool = False,
    ) -> int:
        """Record an accumulator.

        Parameters
        ----------
        history : History
            Gives the teams' names and fixtures. Its moment is when the bet was placed.
        legs : list of str
            Each as "Arsenal v Chelsea: over 2.5 @ 1.9", on the pair's next fixture. For another
            match, start with its date: "2024-03-01 Arsenal v Chelsea: ...".
        stake : float
            The amount.
        bookmaker : str, optional
            Where the bet was placed.
        paper : bool
            No money was staked.

        Returns
        -------
        int
            The bet's number.

        Examples
        --------
        >>> import scoreline as sl
        >>> bets, history = sl.Bets(), sl.sample()
        >>> legs = ["Arsenal v Chelsea: Arsenal @ 2.5", "Liverpool v Hull City: over 2.5 @ 1.6"]
        >>> number = bets.add_accumulator(history.as_of("2016-09-23"), legs, stake=10)
        >>> bets.settled(history).bets.select("outcome", "profit").rows()
        [('won', 30.0)]
        """
        from scoreline.betting.ledger.sheets.wording import read_legs

        found, at = read_legs(legs, history), present(history)
        return self._add(slips.checked_slip(found, stake, at, bookmaker=bookmaker, paper=paper))

    def import_sheet(
        self,
        sheet: Any,
        history: History,
        *,
        columns: Mapping[str, str] | None = None,
        ignore: Collection[str] = (),
        date_order: DateOrder | None = None,
        timezone: str | None = None,
    ) -> "Added":
        """Add the bets in a sheet, except those that the record has. A bad row stops them all.

        Parameters
        ----------
        sheet : path or data frame
            With a date, match, selection, odds and stake for each bet.
        history : History
            Gives the teams' names, the matches and their results.
        columns : dict, optional
            The header of a column that is not recognised, as in `{"stake": "Outlay"}`.
        ignore : list of str
            Headers that are not to be read.
        date_order : {"dmy", "mdy"}, optional
            How to read 03/04/21, where no other date shows it.
        timezone : str, optional
            The zone of times that state none. By default, UTC.

        Returns
        -------
        Added
            The new bets' numbers, the count of repeats, and notes.

        Examples
        --------
        >>> import scoreline as sl
        >>> import polars as pl
        >>> row = {"date": "2016-09-24", "match": "Arsenal v Chelsea", "bet": "Arsenal -0.5"}
        >>> sheet = pl.DataFrame([row | {"odds": "+150", "stake": "$10"}])
        >>> [sl.Bets().import_sheet(sheet, sl.sample()) for _ in range(2)]
        [Added 1 bet., Added 0 bets; 1 already in the record.]
        """
        from scoreline.betting.ledger.sheets.importing import import_sheet

        options = Options.of(columns, date_order, timezone, ignore=ignore)
        return import_sheet(sheet, history, self.store, options)

    def export(self, history: History, path: str | os.PathLike[str] | None = None) -> pl.DataFrame:
        """The record as a sheet that `import_sheet` reads back.

        Parameters
        ----------
        history : History
            Gives each bet's result, profit and CLV.
        path : path, optional
            A CSV file to write. No cell of it runs as a formula in a spreadsheet.

        Returns
        -------
        polars.DataFrame
            A row for each single, and for each leg of an accumulator.

        Examples
        --------
        >>> import scoreline as sl
        >>> bets, history = sl.Bets(), sl.sample()
        >>> number = bets.add(
        ...     history, "Arsenal", "Chelsea", "home", odds=2.5, stake=10, date="2016-09-24"
        ... )
        >>> bets.export(history, "bets.csv").select("result", "profit").rows()
        [('won', 15.0)]
        """
        found = settling.located(storage.read(self.store), history, self.store)
        sheet = as_sheet(settling.with_profits(settling.with_clv(found, history)), found.legs)
        if path is not None:
            if Path(path).suffix.lower() != ".csv":
                raise SettingError("An export is CSV. Give it a name that ends in .csv.")
            with replacing(Path(path)) as scratch:
                scratch.write_text(to_csv(sheet), encoding="utf-8")
        return sheet

    def remove(self, number: int) -> None:
        """Remove a bet that was entered by mistake. The store keeps its row.

        Parameters
        ----------
        number : int
            The number that `add` gave.

        Examples
        --------
        >>> import scoreline as sl
        >>> bets, history = sl.Bets(), sl.sample()
        >>> number = bets.add(
        ...     history, "Arsenal", "Chelsea", "home", odds=2.5, stake=10, date="2016-09-24"
        ... )
        >>> bets.remove(number)
        >>> bets.recorded().height
        0
        """
        self._liability(number)  # refuses an unknown number
        with self.store.transaction() as db:
            storage.remove(db, number)

    def void(self, number: int) -> None:
        """Return a bet's stake, whatever the result.

        Parameters
        ----------
        number : int
            The number that `add` gave.

        Examples
        --------
        >>> import scoreline as sl
        >>> bets, history = sl.Bets(), sl.sample()
        >>> number = bets.add(
        ...     history, "Arsenal", "Chelsea", "home", odds=2.5, stake=10, date="2016-09-24"
        ... )
        >>> bets.void(number)
        >>> bets.settled(history).bets["outcome"].item()
        'void'
        """
        self.settle(number, "void")

    def settle(
        self,
        number: int,
        outcome: str | None = None,
        *,
        profit: float | None = None,
        leg: int | None = None,
    ) -> None:
        """Settle a bet by hand, with an outcome or with the profit of a cash-out.

        Parameters
        ----------
        number : int
            The number that `add` gave.
        outcome : str, optional
            "won", "half won", "push", "half lost", "lost" or "void"; or "auto", to settle it from
            the results again.
        profit : float, optional
            What a cash-out paid, less the stake.
        leg : int, optional
            The one leg of an accumulator that has this outcome, counted from 1.

        Examples
        --------
        >>> import scoreline as sl
        >>> bets, history = sl.Bets(), sl.sample()
        >>> number = bets.add(
        ...     history, "Arsenal", "Chelsea", "home", odds=2.5, stake=10, date="2016-09-24"
        ... )
        >>> bets.settle(number, profit=4)
        >>> bets.settled(history).bets.select("outcome", "profit").rows()
        [('cashed out', 4.0)]
        """
        stake = self._liability(number)
        if (outcome is None) == (profit is None):
            raise SettingError("Give the bet's outcome, or else its profit.")
        if leg is not None and outcome is None:
            raise SettingError("A leg has no profit.")
        if leg is not None and self.legs().filter(id=number, leg=leg).is_empty():
            raise SettingError(f"Bet {number} has no leg {leg}.")
        if outcome is None:
            check_range("The profit", profit, -stake, 1e15)
        typed = CASHED_OUT if outcome is None else settling.checked_outcome(outcome)
        with self.store.transaction() as db:
            storage.add_overrides(db, [(number, leg or 0, typed, profit)])

    def recorded(self) -> pl.DataFrame:
        """The bets as they were entered.

        Returns
        -------
        polars.DataFrame
            A row for each, in order of number.

        Examples
        --------
        >>> import scoreline as sl
        >>> bets, history = sl.Bets(), sl.sample()
        >>> number = bets.add(
        ...     history, "Arsenal", "Chelsea", "home", odds=2.5, stake=10, date="2016-09-24"
        ... )
        >>> bets.recorded().select("market", "selection", "odds").rows()
        [('1x2', 'home', 2.5)]
        """
        return storage.read(self.store).bets.select(*COLUMNS)

    def legs(self, history: History | None = None) -> pl.DataFrame:
        """The legs of the accumulators.

        Parameters
        ----------
        history : History, optional
            With it, each leg has its `outcome`.

        Returns
        -------
        polars.DataFrame
            A row for each, with its bet's `id` and its own number, `leg`.

        Examples
        --------
        >>> import scoreline as sl
        >>> bets, history = sl.Bets(), sl.sample()
        >>> legs = ["Arsenal v Chelsea: draw @ 3.5", "Liverpool v Hull City: home -4 @ 9"]
        >>> number = bets.add_accumulator(history.as_of("2016-09-23"), legs, stake=10)
        >>> bets.legs(history)["outcome"].to_list()
        ['lost', 'push']
        """
        held = storage.read(self.store)
        legs = held.legs.drop("kickoff").with_columns(lay=False)
        if history is None:
            return legs
        held = held.having(held.bets.filter(storage.IS_ACCUMULATOR))
        found = settling.located(held, history, self.store).legs
        if found.is_empty():
            return legs.clear().with_columns(outcome=pl.lit(None, pl.String))
        return found.select(*legs.columns, "outcome")

    def settled(
        self,
        history: History,
        *,
        paper: bool | None = None,
        bankroll: float = 1000.0,
        clv: bool = True,
    ) -> Record:
        """Settle the bets from a history's results and closing prices.

        Parameters
        ----------
        history : History
            With a moment, bets placed after it are left out.
        paper : bool, optional
            Only the paper bets, or only the real ones.
        bankroll : float
            The money to start with.
        clv : bool
            Find each bet's closing-line value, which takes most of the time.

        Returns
        -------
        Record
            The bets with their outcome, profit and CLV.

        Examples
        --------
        >>> import scoreline as sl
        >>> bets, history = sl.Bets(), sl.sample()
        >>> number = bets.add(
        ...     history, "Arsenal", "Chelsea", "home", odds=2.5, stake=10, date="2016-09-24"
        ... )
        >>> bets.settled(history).bets.select("outcome", "profit").rows()
        [('won', 15.0)]
        """
        check_range("The bankroll", bankroll, 0, 1e15, above=True)
        held = storage.read(self.store)
        held = held if paper is None else held.having(held.bets.filter(paper=paper))
        found = settling.located(held, history, self.store)
        bets = settling.with_clv(found, history) if clv else settling.without_clv(found.bets)
        return Record(settling.with_profits(bets).drop("match_id", *INNER), bankroll)

    def position(
        self, history: History, home: str, away: str, *, of: str = "goals", paper: bool = False
    ) -> list[Bet]:
        """The open bets on a match, for `hedge` and `cash_out`.

        Parameters
        ----------
        history : History
            Gives the teams, and the results of an accumulator's other legs.
        home, away : str
            The match. If the pair has several with open bets, it is the first that is not past.
        of : {"goals", "corners", "yellow_cards"}
            What the bets count.
        paper : bool
            The paper bets, and not the real ones.

        Returns
        -------
        list of Bet
            An accumulator whose other legs are settled is a bet of the money that they return.

        Examples
        --------
        >>> import scoreline as sl
        >>> bets, history = sl.Bets(), sl.sample().as_of("2016-09-23")
        >>> number = bets.add(history, "Arsenal", "Chelsea", "home", odds=2.5, stake=10)
        >>> [bet.market for bet in bets.position(history, "Arsenal", "Chelsea")]
        [Result(side='home')]
        """
        found = settling.located(storage.read(self.store), history, self.store)
        home, away = (resolve(team, history.teams) for team in (home, away))
        return as_bets(open_on(found, history, home, away, of, paper))

    def _add(self, slip: Slip) -> int:
        with self.store.transaction() as db:
            return storage.insert(db, storage.as_tables([slip]))[0]

    def _liability(self, number: int) -> float:
        found = storage.read(self.store).bets.filter(id=number)
        if found.is_empty():
            raise SettingError(f"There is no bet number {number}.")
        return float(found.select(liability()).item())
