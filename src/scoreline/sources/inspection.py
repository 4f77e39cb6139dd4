"""How each column of each file was read, or why it was not."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from scoreline.errors import DataError
from scoreline.sources.batch import Batch, DateOrder, NoMatchesError, Options
from scoreline.sources.inputs import find_inputs, load_inputs
from scoreline.sources.joining.assembly import link
from scoreline.sources.parsing import parse_parts
from scoreline.sources.reading import check_names

_FILES = pl.Schema(
    {
        "file": pl.String(),
        "source": pl.String(),
        "matches": pl.Int64(),
        "prices": pl.Int64(),
        "problem": pl.String(),
    }
)
_COLUMNS = pl.Schema(dict.fromkeys(("file", "column", "read_as"), pl.String()))


@dataclass(frozen=True)
class Inspection:
    """What reading some files found.

    Attributes
    ----------
    files : polars.DataFrame
        One row for each file or sheet: `file`, its `source`, its numbers of `matches` and `prices`,
        and the `problem` that kept it from being read.
    columns : polars.DataFrame
        One row for each column: `file`, `column` and `read_as`.
    notes : tuple of str
        All that was set aside or looks wrong in the files that were read.
    problems : tuple of str
        The messages with which `read` would stop.

    Examples
    --------
    >>> import scoreline as sl
    >>> sl.inspect(sl.sample_path()).files["matches"].to_list()
    [1520]
    """

    files: pl.DataFrame
    columns: pl.DataFrame
    notes: tuple[str, ...]
    problems: tuple[str, ...]


def inspect(
    *inputs: Any,
    columns: Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
    timezone: str | None = None,
    pre_match: str | Iterable[str] = (),
    ignore: str | Iterable[str] = (),
    merges: Iterable[tuple[str, str]] = (),
    unmerges: Iterable[tuple[str, str]] = (),
) -> Inspection:
    """Show how `read` takes each column. A file that it would refuse is listed with the cause.

    Parameters
    ----------
    *inputs
        Files, folders, globs and data frames.
    columns, date_order, timezone, pre_match, ignore, merges, unmerges
        As for `read`.

    Returns
    -------
    Inspection

    Examples
    --------
    >>> import scoreline as sl
    >>> import polars as pl
    >>> table = pl.DataFrame({"Datum": ["17.08.2024"], "Heim": "A", "Gast": "B", "Ergebnis": "2:1"})
    >>> sl.inspect(table).columns["read_as"].to_list()
    ['date', 'home', 'away', 'score']
    """
    options = Options.of(columns, date_order, timezone, pre_match, ignore)
    files: list[tuple[object, ...]] = []
    readings, batches, problems, skipped = [], [], [], []
    given = (one for portion in load_inputs(find_inputs(inputs)) for one in portion)
    parts = ((one, *part) for one in given for part in parse_parts(one.content, one.name, options))
    for one, name, read in parts:
        if isinstance(read, Batch):
            batches.append(read)
            prices = read.prices.height + read.quotes.height
            files.append((name, read.source, read.matches["row"].len(), prices, None))
            said = dict.fromkeys(read.columns, "not used") | dict(read.readings)
        else:
            files.append((name, None, None, None, str(read)))
            said = dict(getattr(read, "readings", {}))
            if isinstance(read, NoMatchesError) and not (one.required and name == one.name):
                skipped.append(read.skipped)
            else:
                problems.append(str(read))
        readings += [(name, header, reading) for header, reading in said.items()]
    notes: Iterable[str] = skipped
    if not problems:
        check_names(options, batches)
    try:
        if batches or not problems:
            notes = link(batches, merges=merges, unmerges=unmerges, notes=skipped).history.notes
    except DataError as error:
        problems.append(str(error))
    return Inspection(
        pl.DataFrame(files, _FILES, orient="row"),
        pl.DataFrame(readings, _COLUMNS, orient="row"),
        tuple(notes),
        tuple(problems),
    )
