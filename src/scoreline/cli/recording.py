"""What the commands that add to the record of bets share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import polars as pl

from scoreline.cli.options import Data, Loaded, Storing
from scoreline.cli.terminal import note
from scoreline.history import History
from scoreline.history.schema import MATCHES
from scoreline.report.text.bets import record_table

if TYPE_CHECKING:
    from scoreline.betting.ledger.bets import Bets

TERMS = ("id", "date", "match", "bet", "bookmaker", "odds", "stake")
_MOST_SHOWN = 20


def ledger(storing: Storing) -> "Bets":
    from scoreline.betting.ledger.bets import Bets

    return Bets(storing.opened())


def results_for(paths: tuple[str, ...], data: Data) -> Loaded:
    """The files named, or else the store, which may be empty."""
    if paths or data.opened().log().height:
        return data.load(paths)
    note("The store has no results to settle bets from. Name files, or import them.")
    return Loaded(History(MATCHES.to_frame()), None)


def note_recorded(numbers: Sequence[int], storing: Storing) -> None:
    if 0 < len(numbers) <= _MOST_SHOWN:
        bets = ledger(storing)
        new = bets.recorded().filter(pl.col("id").is_in(numbers))
        note("Recorded:", record_table(new, bets.legs(), *TERMS))
