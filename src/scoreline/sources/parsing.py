"""The first stage of reading: a file or frame goes to the reader that its content calls for."""

from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from typing import Any

from scoreline.errors import DataError
from scoreline.sources.batch import Batch, NoMatchesError, Options
from scoreline.sources.readers import football_data, reader_of
from scoreline.sources.sheets.files import decode, is_json, unpack
from scoreline.sources.sheets.table import Table, header_key, named

IGNORED = "ignored, as asked"
_PUBLISHED = frozenset(map(header_key, football_data.HEADERS))


def parse(
    data: Any, name: str, options: Options | None = None, notes: list[str] | None = None
) -> list[Batch]:
    """Parse a file's bytes or a data frame.

    An archive or workbook gives a batch for each part, and a note for each that has no matches.
    """
    batches, skipped = [], []
    for part, read in parse_parts(data, name, options or Options()):
        if isinstance(read, Batch):
            batches.append(read)
        elif isinstance(read, NoMatchesError) and part != name:
            skipped.append(read)
        else:
            raise read
    if not batches:
        raise skipped[0] if skipped else NoMatchesError(f"{name} has no data in it.")
    if notes is not None:
        notes += [error.skipped for error in skipped]
    return batches


def parse_parts(data: Any, name: str, options: Options) -> Iterator[tuple[str, Batch | DataError]]:
    """Each file or sheet that the data holds, with its batch or its refusal."""
    try:
        for part, content in unpack(data, name, _expected(options)):
            try:
                yield part, parse_part(content, part, options)
            except DataError as error:
                yield part, error
    except DataError as error:
        yield name, error


def parse_part(content: bytes | Table, name: str, options: Options) -> Batch:
    if isinstance(content, Table):
        return _parse_table(content, options)
    text = decode(content, name)
    if text[:1000].lstrip().startswith("<"):
        raise NoMatchesError(f"{name} is a web page, not football data. Download it again.")
    if is_json(text, name):
        from scoreline.sources.documents import parse_json

        read = parse_json(text, name, options)
        return _parse_table(read, options) if isinstance(read, Table) else _checked(read)
    if of_text := reader_of(text, "text"):
        return _checked(of_text.parse(text, name))
    from scoreline.sources.sheets.layout import split_cells

    return _parse_table(split_cells(text, name, _expected(options)), options)


def _parse_table(table: Table, options: Options) -> Batch:
    headers = tuple(table.frame.columns)
    ignored = named(options.ignore, headers) if options.ignore else []
    table = table.without(ignored)
    # The code for a user's own table loads only when no reader recognises one.
    reader = reader_of(table, "table") or import_module("scoreline.sources.columns.own_table")
    batch = _checked(reader.parse(table, options))
    if not ignored:
        return batch
    return replace(
        batch, columns=headers, readings={**batch.readings, **dict.fromkeys(ignored, IGNORED)}
    )


def _expected(options: Options) -> frozenset[str]:
    return _PUBLISHED.union(map(header_key, options.columns.values()))


def _checked(batch: Batch) -> Batch:
    """Refuse a row that is only part of a match."""
    matches = batch.matches
    if matches.is_empty():
        raise NoMatchesError(f"{batch.name} has no matches.")
    column = matches.get_column
    faults = {
        f"the {name} is missing": column(header).is_null()
        for header, name in (("date", "date"), ("home", "home team"), ("away", "away team"))
        if column(header).has_nulls()
    }
    goals = [column(name) for name in ("home_goals", "away_goals") if name in matches]
    if any(side.has_nulls() for side in goals):
        faults["only one side's goals are given"] = goals[0].is_null() != goals[-1].is_null()
    faults["a team plays itself"] = column("home") == column("away")
    for cause, rows in faults.items():
        if rows.any():
            row = column("row").filter(rows)[0]
            raise DataError(f"{batch.name}, row {row}: {cause}. Correct or remove the row.")
    return replace(batch, set_aside=dict(batch.set_aside))
