"""What the readers of published tables share: their own columns, and those that a user added."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from scoreline.history.schema import LISTING
from scoreline.sources.batch import RAW_MATCHES, Batch, Options
from scoreline.sources.sheets.table import Table

# Our name for a column: its headers, separated by |, and the rule that reads a cell.
Fields = Mapping[str, tuple[str, Callable[[str], Any]]]

NOT_NEEDED = "not a fact that forecasts use"
_FACTS = (*LISTING, "home_goals", "away_goals", "score")


def find_fields(table: Table, fields: Fields) -> dict[str, str]:
    return table.find_each({name: spellings for name, (spellings, _) in fields.items()})


def convert_fields(
    table: Table, fields: Fields, set_aside: Counter[str] | None = None
) -> list[pl.Series]:
    """The fields that a table has, under our names and with the types of a batch."""
    return [
        table.convert(header, fields[name][1], RAW_MATCHES.get(name), set_aside).alias(name)
        for name, header in find_fields(table, fields).items()
    ]


def describe_columns(
    table: Table, headers: Mapping[str, str], unused: Mapping[str, str]
) -> dict[str, str]:
    """What each header is read as. `unused` has the reason for each group of other headers."""
    readings = {
        header: f"not used: {reason}"
        for spellings, reason in unused.items()
        for header in filter(None, map(table.find, spellings.split("|")))
    }
    return readings | {header: name.replace("_", " ") for name, header in headers.items()}


def with_added_columns(
    batch: Batch, table: Table, headers: Mapping[str, str], options: Options
) -> Batch:
    """Read the columns that the source does not publish as those of a user's own table.

    `headers` has the header of each of the source's fields.
    """
    added = [c.name for c in table.frame if c.name not in batch.readings and _is_added(c)]
    if not added:
        return batch
    from scoreline.sources.columns import own_table

    facts = {name: headers[name] for name in _FACTS if name in headers}

    part = Table(table.name, table.frame.select(*facts.values(), *added), table.rows)
    mapped = {name: header for name, header in options.columns.items() if header in added}
    order = options.date_order or "dmy"
    extra = own_table.parse(part, replace(options, columns=facts | mapped, date_order=order))
    new = [name for name in extra.matches.columns if name not in batch.matches]
    new = [name for name in new if name not in ("kickoff", "local_minute", "timezone")]
    rows = batch.matches.select("row").join(extra.matches, "row", "left", maintain_order="left")
    matches = batch.matches.hstack(rows.select(new)) if new else batch.matches
    if "status" in batch.matches and "status" in rows:
        matches = matches.with_columns(pl.col("status").fill_null(rows["status"]))
    prices, quotes = (
        pl.concat([ours, theirs.filter(pl.col("row").is_in(rows["row"].implode()))], how="diagonal")
        for ours, theirs in ((batch.prices, extra.prices), (batch.quotes, extra.quotes))
    )
    return replace(
        batch,
        matches=matches,
        prices=prices.sort("row", maintain_order=True),
        quotes=quotes,
        readings={**extra.readings, **batch.readings},
    )


def _is_added(column: pl.Series) -> bool:
    """Not an empty column, nor the numbers that pandas and R give rows."""
    unnamed = column.name.startswith(("column ", "Unnamed: ")) or column.name in ("X", "...1")
    return not unnamed and bool((column.str.strip_chars() != "").any())
