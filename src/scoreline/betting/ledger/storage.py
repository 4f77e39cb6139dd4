"""The store's tables of bets, legs and settlements by hand, as frames."""

import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import polars as pl

from scoreline.betting.ledger.slips import Match, Slip
from scoreline.betting.selections import BET, Selection
from scoreline.history.schema import MOMENT
from scoreline.markets.catalogue import FULL_TIME, GOALS
from scoreline.store import database
from scoreline.store.blobs import pack, unpack
from scoreline.store.store import Store

ACCUMULATOR = "accumulator"
IS_ACCUMULATOR = pl.col("market") == ACCUMULATOR
_BLOCK = 1000  # the fewest bets that are copied to a block
_LAST_BLOCK = "SELECT coalesce(max(last), 0) FROM bet_blocks"
_TEXT, _NUMBER = pl.String(), pl.Float64()
_MATCH = {"date": pl.Date(), **dict.fromkeys(("competition", "season", "home", "away"), _TEXT)}
COLUMNS = pl.Schema(
    {"id": pl.Int64(), "placed_at": MOMENT, **_MATCH, **BET, "bookmaker": _TEXT}
    | dict.fromkeys(("odds", "commission", "stake"), _NUMBER)
    | {"paper": pl.Boolean()}
)
_BETS = pl.Schema({**COLUMNS, "at": MOMENT, "kickoff": MOMENT, "imported": pl.Boolean()})
_LEGS = pl.Schema(
    {"id": pl.Int64(), "leg": pl.Int64(), **_MATCH, "kickoff": MOMENT}
    | {name: BET[name] for name in Selection._fields}
    | {"odds": _NUMBER}
)
OVERRIDES = pl.Schema(
    {
        "id": pl.Int64(),
        "leg": pl.Int64(),
        "overridden_at": MOMENT,
        "override": _TEXT,
        "paid": _NUMBER,
    }
)


class BetTables(NamedTuple):
    """Bets, the legs of those that are accumulators, and every settlement by hand, in order."""

    bets: pl.DataFrame
    legs: pl.DataFrame
    overrides: pl.DataFrame

    def having(self, bets: pl.DataFrame) -> "BetTables":
        """Some of the bets, with their legs."""
        legs = (
            self.legs.join(bets, on="id", how="semi", maintain_order="left")
            if self.legs.height
            else self.legs
        )
        return BetTables(bets, legs, self.overrides)


def read(store: Store) -> BetTables:
    with store.snapshot() as db:
        return load(db)


def load(db: sqlite3.Connection, *, removed_imports: bool = False) -> BetTables:
    """The bets that have not been removed."""
    blocks = db.execute("SELECT frame FROM bet_blocks ORDER BY last").fetchall()
    bets = pl.concat([*(unpack(frame).cast(_BETS) for (frame,) in blocks), _after_blocks(db)])
    if removed := [n for (n,) in db.execute("SELECT id FROM bets WHERE removed_at IS NOT NULL")]:
        bets = bets.filter(~pl.col("id").is_in(removed) | (pl.col("imported") & removed_imports))
    overrides = (
        "SELECT bet_id id, leg, at overridden_at, outcome override, profit paid FROM settlements"
    )
    return BetTables(
        bets,
        _read(db, _LEGS, "legs ORDER BY id, leg"),
        _read(db, OVERRIDES, f"({overrides} ORDER BY settlements.id)"),
    ).having(bets.with_columns(pl.when(~IS_ACCUMULATOR).then(pl.col("home", "away"))))


def as_tables(slips: Sequence[Slip], *, imported: bool = False) -> BetTables:
    """Slips as frames, numbered from 0."""
    bets: list[tuple[Any, ...]] = []
    legs: list[tuple[Any, ...]] = []
    for number, slip in enumerate(slips):
        match, pick, _ = min(slip.legs, key=lambda leg: (leg[0].date, str(leg[0].kickoff)))
        if len(slip.legs) > 1:
            match = Match(max(leg.match.date for leg in slip.legs), "", "", match.kickoff)
            pick = Selection(GOALS, FULL_TIME, ACCUMULATOR, f"{len(slip.legs)} legs", None)
            legs += [(number, n, *on, *of, odds) for n, (on, of, odds) in enumerate(slip.legs, 1)]
        bets.append((number, *match, *pick, *slip[1:]))
    names = (*Match._fields, *Selection._fields)
    frame = pl.DataFrame(
        bets, {name: _BETS[name] for name in ("id", *names, *Slip._fields[1:])}, orient="row"
    )
    return BetTables(
        frame.with_columns(at=pl.lit(database.now(), MOMENT), imported=imported).select(*_BETS),
        pl.DataFrame(
            legs, {name: _LEGS[name] for name in ("id", "leg", *names, "odds")}, orient="row"
        ).select(*_LEGS),
        OVERRIDES.to_frame(),
    )


def last_number(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM bets").fetchone()[0])


def insert(db: sqlite3.Connection, new: BetTables) -> dict[int, int]:
    """Add bets and their legs. Gives the number that each `id` got."""
    numbers = {old: n for n, old in enumerate(new.bets["id"], last_number(db) + 1)}
    bets, legs = (
        frame.with_columns(pl.col("id").replace_strict(numbers, return_dtype=pl.Int64))
        for frame in (new.bets, new.legs)
    )
    unblocked = last_number(db) + bets.height - db.execute(_LAST_BLOCK).fetchone()[0]
    block = pl.concat([_after_blocks(db), bets]) if unblocked >= _BLOCK else None
    _write(db, "bets", bets)
    _write(db, "legs", legs)
    if block is not None:
        texts = (column for column in block if column.dtype == _TEXT)  # coded, they load sooner
        block = block.with_columns(c.cast(pl.Enum(c.drop_nulls().unique().sort())) for c in texts)
        db.execute("INSERT INTO bet_blocks VALUES (?, ?)", (last_number(db), pack(block)))
    return numbers


def add_overrides(
    db: sqlite3.Connection, overrides: Iterable[tuple[int, int, str | None, float | None]]
) -> None:
    """Settle by hand: each is a bet's number, its leg or 0, the outcome and the profit."""
    at = database.now().isoformat()
    db.executemany(
        "INSERT INTO settlements (at, bet_id, leg, outcome, profit) VALUES (?, ?, ?, ?, ?)",
        ((at, *override) for override in overrides),
    )


def remove(db: sqlite3.Connection, number: int) -> None:
    db.execute("UPDATE bets SET removed_at = ? WHERE id = ?", (database.now().isoformat(), number))


def _after_blocks(db: sqlite3.Connection) -> pl.DataFrame:
    return _read(db, _BETS, f"bets WHERE id > ({_LAST_BLOCK}) ORDER BY id")


def _write(db: sqlite3.Connection, table: str, frame: pl.DataFrame) -> None:
    text = frame.with_columns(
        pl.col(pl.Date).dt.to_string(), pl.col(MOMENT).dt.to_string("%Y-%m-%dT%H:%M:%S%.f%:z")
    )
    marks = ", ".join("?" * frame.width)
    db.executemany(f"INSERT INTO {table} ({_names(frame.columns)}) VALUES ({marks})", text.rows())


def _read(db: sqlite3.Connection, schema: pl.Schema, source: str) -> pl.DataFrame:
    cursor = db.cursor()
    cursor.row_factory = None
    rows = cursor.execute(f"SELECT {_names(schema)} FROM {source}").fetchall()
    plain: dict[Any, pl.DataType] = {MOMENT: _TEXT, pl.Date(): _TEXT, pl.Boolean(): pl.Int8()}
    frame = pl.DataFrame(
        rows, {name: plain.get(kind, kind) for name, kind in schema.items()}, orient="row"
    )
    return frame.with_columns(
        *(pl.col(n).str.to_date("%Y-%m-%d") for n, kind in schema.items() if kind == pl.Date),
        *(
            pl.col(name).str.to_datetime("%+", time_unit="us", time_zone="UTC")
            for name, kind in schema.items()
            if kind == MOMENT
        ),
    ).cast(schema)


def _names(columns: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in columns)
