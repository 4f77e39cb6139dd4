"""Many small football-data files parsed as one, which is several times faster than one by one."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl

from scoreline.errors import DataError
from scoreline.sources.batch import Batch, Options
from scoreline.sources.limits import check_columns, check_rows, check_spread
from scoreline.sources.parsing import parse_part
from scoreline.sources.readers import football_data
from scoreline.sources.sheets.files import decode
from scoreline.sources.sheets.table import Table, distinct_headers, numbered


def parse_alike(files: Mapping[str, bytes], options: Options) -> dict[str, Batch]:
    """The batches of those files that share their header with another. The rest are left."""
    alike: dict[bytes, dict[str, bytes]] = defaultdict(dict)
    for name, data in files.items():
        data = data.removeprefix(b"\xef\xbb\xbf")
        # With no quotes, each line is a row.
        if data.startswith(b"Div,") and b'"' not in data and b"\n" in data:
            with suppress(DataError):
                text = data if data.isascii() else decode(data, name).encode()
                header, _, body = text.partition(b"\n")
                alike[header.rstrip(b",\r")][name] = body.removesuffix(b"\n") + b"\n"
    batches: dict[str, Batch] = {}
    options = replace(options, date_order=options.date_order or "dmy")
    for header, bodies in alike.items():
        if len(bodies) < 2:
            continue
        try:
            whole = parse_part(_table(header, bodies), "", options)
        except DataError:
            continue  # parsed alone, the file at fault is named
        if whole.source == football_data.SOURCE and not (whole.set_aside or whole.quotes.height):
            batches |= _split(whole, bodies)
    return batches


def _table(header: bytes, bodies: Mapping[str, bytes]) -> Table:
    """A row for each line. The site's files have stray cells after the last header."""
    headers = distinct_headers(header.decode().split(","))
    text = b"".join([header, b"\n", *bodies.values()])
    lines = text.count(b"\n") - 1
    check_columns("", len(headers))
    check_rows("", lines)
    check_spread("", lines, len(headers), len(text))
    schema = dict.fromkeys(headers, pl.String)
    frame = pl.read_csv(
        text, has_header=False, schema=schema, quote_char=None, truncate_ragged_lines=True
    )
    return Table("", frame.slice(1), numbered(2, lines))


def _split(whole: Batch, bodies: Mapping[str, bytes]) -> dict[str, Batch]:
    above = np.cumsum([0, *(body.count(b"\n") for body in bodies.values())], dtype=np.uint32)
    parts = zip(bodies, _cut(whole.matches, above), _cut(whole.prices, above), strict=True)
    return {
        name: replace(whole, name=name, matches=matches, prices=prices)
        for name, matches, prices in parts
        if matches.height
    }


def _cut(
    frame: pl.DataFrame, above: "np.ndarray[tuple[int], np.dtype[np.uint32]]"
) -> list[pl.DataFrame]:
    rows = frame["row"].to_numpy()
    starts = rows.searchsorted(above + 2)
    own_rows = pl.Series("row", rows - above[:-1].repeat(np.diff(starts)))
    frame = frame.clone().replace_column(frame.get_column_index("row"), own_rows)
    return [frame.slice(start, end - start) for start, end in pairwise(starts.tolist())]
