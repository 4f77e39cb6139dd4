"""A user's own table: results, fixtures, statistics or odds. Every column is accounted for."""

from scoreline.sources.batch import Batch, Options
from scoreline.sources.sheets.table import Table

SOURCE = "table"
TRUST = 70


def recognises(table: Table) -> bool:
    """It is not chosen by content: it reads what no other reader claims."""
    return False


def parse(table: Table, options: Options) -> Batch:
    # Imported here, so that reading a published format does not load it.
    from scoreline.sources.columns.own_table import read_table

    return read_table(table, SOURCE, options)
