"""Adding a sheet's bets to the record: all of them, or none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from scoreline.betting.ledger import settling, storage
from scoreline.betting.ledger.repeats import merged
from scoreline.betting.ledger.sheets.headers import KEYS, Headers
from scoreline.betting.ledger.sheets.payouts import PENNY
from scoreline.betting.ledger.sheets.reading import Written, read_bets
from scoreline.betting.ledger.sheets.rows import read_rows, without_totals
from scoreline.betting.ledger.storage import OVERRIDES, BetTables
from scoreline.betting.settlement import OUTCOMES
from scoreline.history import History
from scoreline.sources.batch import Options
from scoreline.sources.sheets.files import load_table
from scoreline.sources.sheets.table import Table
from scoreline.store.store import Store

_Override = tuple[int, int, str, float | None]  # a bet's position, its leg or 0, outcome and profit


# What the results say, and a sheet's looser word for it.
_ALIKE = {
    ("push", "void"),
    ("void", "push"),
    *(("part won", word) for word in ("won", "half won")),
    ("part lost", "half lost"),
}


@dataclass(frozen=True)
class Added:
    """What was added to the record of bets.

    Attributes
    ----------
    numbers : tuple of int
        Those of the new bets.
    repeats : int
        How many bets the record had already.
    notes : tuple of str
        What was left unread, and where a sheet differs from the results.

    Examples
    --------
    >>> import scoreline as sl
    >>> import polars as pl
    >>> row = {"date": "2016-09-24", "match": "Arsenal v Chelsea", "bet": "Over 2.5"}
    >>> sheet = pl.DataFrame([row | {"odds": "4/5", "stake": "£10"}])
    >>> sl.Bets().import_sheet(sheet, sl.sample()).numbers
    (1,)
    """

    numbers: tuple[int, ...]
    repeats: int
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        count = len(self.numbers)
        held = f"; {self.repeats:,} already in the record" * bool(self.repeats)
        return "\n".join([f"Added {count:,} bet{'s' * (count != 1)}{held}.", *self.notes])


def import_sheet(sheet: Any, history: History, store: Store, options: Options) -> Added:
    table = load_table(sheet, "The sheet", [*KEYS, *options.columns.values()])
    headers = Headers(table, options.columns, options.ignore)
    table = without_totals(table, headers)
    written = read_bets(table, headers, read_rows(table, headers, options), history)
    new = storage.as_tables([bet.slip for bet in written], imported=True)
    overrides, differing = _overrides(written, new, history, store)
    with merged(new, history, store) as done:
        # A settlement that was made before, and perhaps corrected since, is not made again.
        had = set(done.before.overrides.drop("overridden_at").rows())
        numbered = ((done.numbers[at], *rest) for at, *rest in overrides)
        fresh: list[Any] = [override for override in numbered if override not in had]
        storage.add_overrides(done.db, fresh)
    unlisted = [b.at for b in written if not all(leg.match.season for leg in b.slip.legs)]
    updated = {override[0] for override in fresh} - set(done.added)
    notes = (
        *[f"Columns not read: {', '.join(headers.unread)}."] * bool(headers.unread),
        *_note(table, unlisted, "The data lacks the match, so there is no CLV yet"),
        *_note(table, differing, "The sheet's result is kept, though the score gives another"),
        *[f"Earlier bets settled from the sheet: {len(updated):,}."] * bool(updated),
    )
    return Added(tuple(done.added), len(written) - len(done.added), notes)


def _overrides(
    written: Sequence[Written], new: BetTables, history: History, store: Store
) -> tuple[list[_Override], list[int]]:
    """Settlements for the bets that the results do not settle as the sheet does.

    With them come the positions of the rows whose result the score contradicts.
    """
    overrides: list[_Override] = []
    differing = []
    if not any(bet.payout or any(bet.leg_results) for bet in written):
        return overrides, []
    if new.legs.height:
        legs = settling.located(new, history, store).legs
        for at, leg, outcome in legs["id", "leg", "outcome"].rows():
            said = (written[at].leg_results[leg - 1 :] or [None])[0]
            if said in (*OUTCOMES, "void") and said != outcome:
                overrides.append((at, leg, str(said), None))
                differing += [written[at].at] * _contradicts(outcome, said)
        overridden = [(at, leg, None, said, None) for at, leg, said, _ in overrides]
        new = new._replace(overrides=pl.DataFrame(overridden, OVERRIDES, orient="row"))
    bets = settling.with_profits(settling.located(new, history, store).bets)
    for at, outcome, profit in bets["id", "outcome", "profit"].rows():
        if (paid := written[at].payout) is None:
            continue
        same = outcome == paid.outcome or (outcome, paid.outcome) in _ALIKE
        if not same or (paid.profit is not None and abs(paid.profit - profit) > PENNY):
            overrides.append((at, 0, paid.outcome, paid.profit))
            differing += [written[at].at] * (not same and _contradicts(outcome, paid.outcome))
    return overrides, sorted(set(differing))


def _contradicts(outcome: str, said: str | None) -> bool:
    return outcome != "open" and said != settling.CASHED_OUT


def _note(table: Table, positions: Sequence[int], text: str) -> Iterator[str]:
    if positions:
        rows = ", ".join(str(table.rows[at]) for at in positions[:10])
        more = f" and {len(positions) - 10:,} more" * (len(positions) > 10)
        yield f"{text}: row{'s' * (len(positions) > 1)} {rows}{more}."
