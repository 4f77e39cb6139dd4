"""Putting chosen rows of `value` in the record of bets."""

from collections.abc import Iterable, Mapping
from hashlib import blake2b

import polars as pl

from scoreline.betting.ledger import storage
from scoreline.betting.ledger.repeats import merged
from scoreline.betting.ledger.sheets.importing import Added
from scoreline.betting.ledger.slips import Leg, Match, Slip, checked_slip
from scoreline.betting.moments import present
from scoreline.betting.selections import BET, Selection
from scoreline.errors import SettingError
from scoreline.history import History
from scoreline.store.store import Store

Chosen = str | Iterable[str] | Mapping[str, float | None]
TIPS = "tips"
_LETTERS, _LENGTH = "bcdfghjkmnpqrstvwxz", 5


def references(rows: pl.DataFrame) -> pl.Series:
    """A short name for each price. It stays the same from run to run until that price changes."""
    found = []
    for row in rows.select("date", "home", "away", *BET, "bookmaker", "odds").rows():
        digest = blake2b("\t".join(map(str, row)).encode(), digest_size=_LENGTH).digest()
        found.append("".join(_LETTERS[byte % len(_LETTERS)] for byte in digest))
    return pl.Series("ref", found, pl.String)


def record(
    rows: pl.DataFrame, history: History, store: Store, chosen: Chosen, paper: bool
) -> Added:
    stakes, at = _stakes(rows, chosen), present(history)
    slips: list[Slip] = []
    unstaked = []
    for ref, own in stakes.items():
        found = rows.filter(ref=ref)
        if found.height != 1:
            raise SettingError(
                f"{found.height or 'No'} rows have the ref {ref!r}. A ref changes with its price: "
                "look at `value` again, or use `scoreline bets add`."
            )
        row = found.row(0, named=True)
        match = Match._make(map(row.get, Match._fields))
        pick = Selection._make(map(row.get, Selection._fields))
        tipped = row["stake"] and max(round(row["stake"], 2), 0.01)
        if own is None and not tipped:
            unstaked.append((len(slips), row))
        terms = {name: row[name] for name in ("bookmaker", "commission", "lay")}
        stake = (tipped or 1.0) if own is None else own
        slips.append(checked_slip([Leg(match, pick, row["odds"])], stake, at, paper=paper, **terms))
    if not slips:
        return Added((), 0, ("No row is a BET. To record one anyway, give its ref and a stake.",))
    with merged(storage.as_tables(slips), history, store, any_stake=True) as done:
        for position, row in unstaked:
            if done.numbers[position] in done.added:  # the error undoes the transaction
                raise SettingError(
                    f"Row {row['ref']} is NO BET ({row['reason']}). To record it anyway, give your "
                    f"own stake, as in {row['ref']}=10."
                )
        return Added(tuple(done.added), len(slips) - len(done.added))


def _stakes(rows: pl.DataFrame, chosen: Chosen) -> dict[str, float | None]:
    """The user's own stake for each chosen row, or None."""
    if not isinstance(chosen, Mapping):
        texts = [chosen] if isinstance(chosen, str) else chosen
        words = [word.partition("=") for text in texts for word in str(text).split(",")]
        try:
            chosen = {ref: float(stake) if mark else None for ref, mark, stake in words}
        except ValueError:
            raise SettingError("Write a row's ref with your stake as in bcdfg=12.50.") from None
    typed = {str(ref).strip().lower(): stake for ref, stake in chosen.items()}
    if TIPS not in typed:
        return typed
    stake = typed.pop(TIPS)
    return dict.fromkeys(rows.drop_nulls("stake")["ref"], stake) | typed
