"""Tables that scraping libraries export, read row by row."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from scoreline.sources.batch import Batch, Options
from scoreline.sources.published import Fields, describe_columns, find_fields, with_added_columns
from scoreline.sources.records import Record, to_batch
from scoreline.sources.sheets.dates import date_order, parse_date
from scoreline.sources.sheets.table import Table, tidy


@dataclass
class Export:
    """A table's rows as records, in which "date" is a day and "clock" its time."""

    table: Table
    columns: tuple[str, ...]
    headers: dict[str, str]  # by field
    rows: list[Record]
    set_aside: Counter[str]

    @classmethod
    def read(cls, table: Table, fields: Fields, options: Options) -> "Export":
        columns = tuple(table.frame.columns)
        table = tidy(table)
        headers = find_fields(table, fields)
        table, set_aside = table.with_teams(headers["home"], headers["away"])
        order = options.date_order or date_order(table, headers["date"])
        rules = {name: rule for name, (_, rule) in fields.items()}
        rules["date"] = lambda text: parse_date(text, order)
        rows: list[Record] = [{"row": number} for number in table.rows]
        for name, header in headers.items():
            for row, value in zip(rows, table.each(header, rules[name]), strict=True):
                row[name] = value
        for position, row in enumerate(rows):
            for name in ("date", "home", "away"):
                if row[name] is None:
                    table.refuse(position, f"{headers[name]} is empty. Correct or remove the row")
            row["date"], row["clock"] = row["date"]
        return cls(table, columns, headers, rows, set_aside)

    def to_batch(
        self, source: str, matches: list[Record], unused: Mapping[str, str], options: Options
    ) -> Batch:
        """`unused` gives the reason for each group of the source's other headers."""
        readings = describe_columns(self.table, self.headers, unused)
        batch = to_batch(self.table.name, source, matches, self.set_aside, self.columns, readings)
        return with_added_columns(batch, self.table, self.headers, options)
