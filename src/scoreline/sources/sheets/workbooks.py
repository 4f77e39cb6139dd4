"""The visible sheets of a workbook, as tables."""

import re
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

import polars as pl

from scoreline.errors import DataError
from scoreline.sources.limits import check_rows, check_spread
from scoreline.sources.sheets.table import Table

if TYPE_CHECKING:
    from zipfile import ZipFile

MARKERS = frozenset(["xl/workbook.xml", "xl/workbook.bin", "content.xml"])


def sheets(data: bytes, name: str, expect: Collection[str]) -> Iterator[tuple[str, Table]]:
    import fastexcel

    from scoreline.sources.sheets.layout import from_cells

    try:
        workbook = fastexcel.read_excel(data)
        for title in workbook.sheet_names:
            sheet = workbook.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
            if sheet.height and sheet.visible == "visible":
                part = f"{name}[{title}]"
                check_rows(part, sheet.height)
                yield part, from_cells(pl.DataFrame(sheet), part, expect)
    except fastexcel.FastExcelError:
        raise DataError(f"{name} is not a workbook that can be opened. Save it as CSV.") from None


def check_extent(archive: "ZipFile", name: str) -> None:
    """A sheet is loaded as a whole rectangle, so its size is measured first."""
    from xml.parsers.expat import ExpatError, ParserCreate

    if "xl/workbook.bin" in archive.namelist():
        raise DataError(f"{name} is a binary workbook. Save it as xlsx or CSV.")
    for member in archive.infolist():
        with archive.open(member) as content:
            if not re.search(rb"<(\w+:)?(worksheet|document-content)\b", content.read(4096)):
                continue
        extent, parser = _Extent(name), ParserCreate()
        parser.StartElementHandler = extent.start
        try:
            with archive.open(member) as content:
                parser.ParseFile(content)
        except (ExpatError, ValueError):
            raise DataError(f"{name} is a damaged workbook. Save it again, or as CSV.") from None
        extent.check()


class _Extent:
    """The last row and column with a value, in the XML of an Excel or OpenDocument sheet."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.row = self.column = self.rows = self.columns = self.filled = 0
        self.cell: str | None = None

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "c":
            self.cell, self.column = attributes.get("r"), self.column + 1
        elif tag in ("v", "is", "p"):
            if self.cell:
                letters = self.cell.rstrip("0123456789")
                self.row, self.column = int(self.cell[len(letters) :]), _column_number(letters)
            self.rows, self.columns = max(self.rows, self.row), max(self.columns, self.column)
            self.filled += 1
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), 0
        elif tag == "table-row":
            self.row += int(attributes.get("table:number-rows-repeated", 1))
            self.column = 0
        elif tag.endswith("table-cell"):
            self.column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                self.start("p", {})
        elif tag == "table":
            self.check()
            self.row = self.rows = self.columns = self.filled = 0

    def check(self) -> None:
        check_spread(self.name, self.rows, self.columns, self.filled)


def _column_number(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number
