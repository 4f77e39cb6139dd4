"""From files, folders, globs and data frames to one history."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from scoreline.errors import DataError, SettingError
from scoreline.history import History
from scoreline.sources.batch import EVERY_PRICE, Batch, DateOrder, NoMatchesError, Options
from scoreline.sources.inputs import Input, find_inputs, load_inputs
from scoreline.sources.joining.assembly import Linked, link
from scoreline.sources.limits import check_rows
from scoreline.sources.parsing import parse
from scoreline.sources.sheets.table import named
from scoreline.sources.stacking import parse_alike


def read(
    *inputs: Any,
    columns: Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
    timezone: str | None = None,
    pre_match: str | Iterable[str] = (),
    ignore: str | Iterable[str] = (),
    prices: bool = True,
    merges: Iterable[tuple[str, str]] = (),
    unmerges: Iterable[tuple[str, str]] = (),
    aliases: bool = True,
) -> History:
    """Read files, folders, globs and data frames into one history.

    Each file's reader is chosen by its content. A column that holds scores, prices, lines or
    statuses and is not understood stops the read. `inspect` shows how each column is taken.

    Parameters
    ----------
    *inputs
        Paths, folders, globs, and Polars or pandas frames, or lists of them.
    columns : mapping, optional
        Our names, each with the header of your own table that holds it.
    date_order : {"dmy", "mdy"}, optional
        Settles 03/04/21 where no other date does.
    timezone : str, optional
        The zone of times in your own tables that state none, such as "America/New_York".
    pre_match : str or iterable of str
        Headers of columns that were known before kick-off, which become match context. "odds"
        declares that of your undated prices. `*` in a header stands for any text.
    ignore : str or iterable of str
        Headers of columns that are not to be read.
    prices : bool
        False saves the time of reading odds.
    merges, unmerges : iterable of (str, str)
        Pairs of names that are, or are not, one club.
    aliases : bool
        False ignores the shipped spellings of clubs.

    Returns
    -------
    History

    Examples
    --------
    >>> import scoreline as sl
    >>> import polars as pl
    >>> table = pl.DataFrame({"Datum": ["17.08.2024"], "Heim": "A", "Gast": "B", "Ergebnis": "2:1"})
    >>> sl.read(table).matches.select("home", "away", "home_goals", "away_goals").row(0)
    ('A', 'B', 2, 1)
    """
    options = replace(Options.of(columns, date_order, timezone, pre_match, ignore), prices=prices)
    return link_inputs(inputs, options, merges=merges, unmerges=unmerges, aliases=aliases).history


def link_inputs(inputs: Iterable[Any], options: Options, **rulings: Any) -> Linked:
    """Parse and join files and frames. `rulings` are keywords for `link`."""
    batches: list[Batch] = []
    notes: list[str] = []
    for portion in load_inputs(find_inputs(inputs)):
        batches += chain(*parse_inputs(portion, options, notes).values())
        check_rows("The input", sum(batch.matches.height for batch in batches))
    check_names(options, batches)
    if notes and not batches:
        raise nothing_held(notes)
    return link(batches, notes=notes, **rulings)


def parse_inputs(
    inputs: Sequence[Input], options: Options, notes: list[str]
) -> dict[str, list[Batch]]:
    """The batches of loaded inputs, by name. One with no matches is an error or else a note."""
    alike = parse_alike({one.name: one.content for one in inputs if one.path}, options)
    parsed = {}
    for name, _, required, content in inputs:
        try:
            parsed[name] = [alike[name]] if name in alike else parse(content, name, options, notes)
        except NoMatchesError as error:
            if required:
                raise
            notes.append(error.skipped)
    return parsed


def nothing_held(notes: Sequence[str]) -> DataError:
    return DataError(f"None of the files holds matches. {notes[-1]}")


def check_names(options: Options, batches: Sequence[Batch]) -> None:
    """Refuse a header that the user names and that none of the files has."""
    declared = [header for header in options.pre_match if header.lower() not in EVERY_PRICE]
    given = [(header, f"for {name}") for name, header in options.columns.items()]
    given += [(header, "as known before kick-off") for header in declared]
    given += [(header, "to be ignored") for header in options.ignore]
    seen = {header for batch in batches if given for header in batch.columns}
    for header, purpose in given:
        if batches and not named([header], seen):
            raise SettingError(f"No file has the column {header!r}, which was given {purpose}.")
