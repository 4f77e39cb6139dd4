"""The tables in a file of any kind: text, JSON, Parquet, a workbook, an archive or gzip."""

import io
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import polars as pl

from scoreline.errors import DataError
from scoreline.sources import limits
from scoreline.sources.batch import NoMatchesError
from scoreline.sources.sheets import workbooks
from scoreline.sources.sheets.table import Table, distinct_headers, header_key, numbered, tidy

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", *WORKBOOKS, ".parquet", ".zip", ".gz")
_ZIP, _OLD_WORKBOOK, _GZIP = (b"PK\3\4", b"PK\5\6"), b"\xd0\xcf\x11\xe0", b"\x1f\x8b"
_BLOCK = 2**22

Part = tuple[str, bytes | Table]


def load_table(data: Any, name: str, expect: Iterable[str] = ()) -> Table:
    """The table at a path, in a file's bytes or in a data frame, with its cells trimmed.

    Messages call it `name`, unless it has a path. `expect` lists likely headers, which help to
    find the header under a title and to choose among the sheets of a workbook. Empty rows and
    repeats of the header are dropped.
    """
    keys = {header_key(header) for header in expect}
    if isinstance(data, str | os.PathLike):
        data, name = read_bytes(Path(data)), str(data)
    tables = [_table(part, content, keys) for part, content in unpack(data, name, keys)]
    if not tables:
        raise NoMatchesError(f"{name} has no data in it.")
    return tidy(max(tables, key=lambda table: len(keys.intersection(table.headers))))


def _table(name: str, content: bytes | Table, expect: Collection[str]) -> Table:
    if isinstance(content, Table):
        return content
    from scoreline.sources.sheets import layout, nested

    text = decode(content, name)
    if not is_json(text, name):
        return layout.split_cells(text, name, expect)
    document = nested.load_json(text, name)
    found = nested.records(
        document, name, lambda paths: any(header_key(p) in expect for p in paths)
    )
    return nested.flatten(found, name)


def is_json(text: str, name: str) -> bool:
    opening = text[:1000].lstrip()[:1]
    return opening in ("{", "[") or (name.lower().endswith(".json") and opening in ("/", "`", "#"))


def unpack(data: Any, name: str, expect: Collection[str] = ()) -> Iterable[Part]:
    """Each part of a file or frame, as a table or as bytes. Archives in archives are refused."""
    if not isinstance(data, bytes):
        return [(name, _table_of_frame(data, name))]
    limits.check_size(name, len(data))
    return _Unpacking(name, expect).parts(data, name, ("gzip", "archive"))


class _Unpacking:
    """One limit holds for all that a file unpacks to."""

    def __init__(self, name: str, expect: Collection[str]) -> None:
        self.name, self.expect, self.size = name, expect, 0

    def parts(self, data: bytes, name: str, allowed: tuple[str, ...]) -> Iterator[Part]:
        if data.startswith(_GZIP):
            yield from self.parts(self._gunzip(data, name, allowed), name, ())
        elif data.startswith(_ZIP):
            yield from self._unzip(data, name, allowed)
        elif data.startswith(_OLD_WORKBOOK):
            yield from workbooks.sheets(data, name, self.expect)
        elif data.startswith(b"PAR1"):
            yield name, _table_of_frame(_parquet(data, name), name)
        else:
            yield name, data

    def _count(self, size: int) -> None:
        self.size += size
        limits.check_size(self.name, self.size, unpacked=True)

    def _gunzip(self, data: bytes, name: str, allowed: tuple[str, ...]) -> bytes:
        import gzip
        import zlib

        if "gzip" not in allowed:
            raise _nested(name)
        size = 0
        try:
            # Measured first, so that nothing is kept of a file that is over the limit.
            with gzip.open(io.BytesIO(data)) as content:
                while block := content.read(_BLOCK):
                    size += len(block)
                    limits.check_size(f"{name}, once unpacked,", size)
            self._count(size)
            return gzip.decompress(data)
        except (OSError, EOFError, zlib.error) as error:
            raise _damaged(name, error) from None

    def _unzip(self, data: bytes, name: str, allowed: tuple[str, ...]) -> Iterator[Part]:
        import zipfile
        import zlib

        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                members = sorted(archive.infolist(), key=lambda member: member.filename)
                self._count(sum(member.file_size for member in members))
                if workbooks.MARKERS.intersection(archive.namelist()):
                    workbooks.check_extent(archive, name)
                    yield from workbooks.sheets(data, name, self.expect)
                    return
                if "archive" not in allowed:
                    raise _nested(name)
                for member in members:
                    path = PurePosixPath(member.filename)
                    if path.suffix.lower() in SUFFIXES and not path.name.startswith((".", "~$")):
                        part = f"{name}/{member.filename}"
                        limits.check_size(part, member.file_size)
                        yield from self.parts(archive.read(member), part, ("gzip",))
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
            raise _damaged(name, error) from None


def _nested(name: str) -> DataError:
    return DataError(f"{name} is an archive inside an archive. Unpack the outer one first.")


def _damaged(name: str, error: Exception) -> DataError:
    return DataError(f"{name} cannot be unpacked ({error}). Download it again.")


def _parquet(data: bytes, name: str) -> pl.DataFrame:
    try:
        scan = pl.scan_parquet(io.BytesIO(data))
        limits.check_columns(name, len(scan.collect_schema()))
        limits.check_rows(name, scan.select(pl.len()).collect().item())
        return scan.collect()
    except (pl.exceptions.PolarsError, OSError):
        raise DataError(f"{name} is a damaged Parquet file. Write it again.") from None


def _table_of_frame(given: Any, name: str) -> Table:
    """A Polars or pandas frame as text."""
    if isinstance(given, pl.DataFrame | pl.LazyFrame):
        frame = given.lazy().collect()
        if any(dtype.is_nested() for dtype in frame.dtypes):
            from scoreline.sources.sheets import nested

            return nested.flatten(frame.to_dicts(), name)
        return _as_text(frame, name)
    if not hasattr(given, "to_csv"):
        raise DataError(f"Cannot read a {type(given).__name__}. Pass paths or data frames.")
    # Through text, because converting pandas' own types would need PyArrow.
    text = given.to_csv(index=any(given.index.names))
    frame = pl.read_csv(text.encode(), infer_schema=False, has_header=False, raise_if_empty=False)
    return _as_text(
        frame.slice(1), name, [cell or "" for row in frame.head(1).rows() for cell in row]
    )


def decode(data: bytes, name: str) -> str:
    from bs4 import UnicodeDammit

    if not data:
        raise NoMatchesError(f"{name} is empty.")
    found = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text = found.unicode_markup
    if text is None or found.contains_replacement_characters or "\0" in text[:4096]:
        raise NoMatchesError(f"{name} is not text that can be read. Save it as UTF-8 CSV.")
    return text


def _as_text(frame: pl.DataFrame, name: str, headers: Sequence[str] = ()) -> Table:
    """A typed frame as text, so that one set of rules reads every kind of table."""
    limits.check_rows(name, frame.height)
    limits.check_columns(name, frame.width)
    flat = [
        column.dt.to_string() if column.dtype.is_temporal() else column.cast(pl.String)
        for column in frame
        if column.dtype not in (pl.Object, pl.Binary)
    ]
    text = pl.DataFrame(flat)
    text.columns = distinct_headers(headers or text.columns)
    return Table(name, text, numbered(1, text.height))


def read_bytes(path: Path) -> bytes:
    try:
        limits.check_size(str(path), path.stat().st_size)
        with path.open("rb") as file:
            # A pipe has no size until it is read.
            return file.read() if path.is_file() else file.read(limits.MAX_FILE_BYTES + 1)
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from None
