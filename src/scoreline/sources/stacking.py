"""football-data's files, read by Polars directly. Those with the same header are parsed as one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import pairwise

import numpy as np
import polars as pl

from scoreline.arrays import Ints
from scoreline.errors import DataError
from scoreline.sources.batch import Batch, Options
from scoreline.sources.limits import check_columns, check_rows, check_spread
from scoreline.sources.parsing import parse_part
from scoreline.sources.readers import football_data
from scoreline.sources.sheets.price_codes import price_columns
from scoreline.sources.sheets.table import Table, distinct_headers, numbered


def parse_alike(files: Mapping[str, bytes], options: Options) -> dict[str, Batch]:
    """The batches of the files that are as the site publishes them. The rest are left."""
    alike: dict[bytes, dict[str, bytes]] = defaultdict(dict)
    columns = {}
    for name, data in files.items():
        data = data.removeprefix(b"\xef\xbb\xbf")
        # The site writes ASCII. With no quotes, each line is a row.
        if data.startswith(b"Div,") and data.isascii() and b'"' not in data and b"\n" in data:
            with suppress(DataError):
                header, _, body = data.partition(b"\n")
                check_columns(name, header.count(b",") + 1)
                columns[name] = _headers(header)
                alike[header.rstrip(b",\r")][name] = body if body[-1:] == b"\n" else body + b"\n"
    options = replace(options, date_order=options.date_order or "dmy")
    return {
        name: replace(batch, name=name, columns=columns[name])
        for header, bodies in alike.items()
        for name, batch in _parse(header, bodies, options)
    }


@lru_cache(maxsize=256)
def _headers(line: bytes) -> tuple[str, ...]:
    return tuple(distinct_headers(line.decode().split(",")))


def _parse(
    header: bytes, bodies: Mapping[str, bytes], options: Options
) -> Iterator[tuple[str, Batch]]:
    head = Table("", pl.DataFrame(schema=dict.fromkeys(_headers(header), pl.String)), pl.Series())
    if not football_data.recognises(head):
        return
    # Several times faster than `bytes.count`.
    lines = [
        int(np.count_nonzero(np.frombuffer(b, np.uint8) == ord("\n"))) for b in bodies.values()
    ]
    try:
        table = _table(head, bodies.values(), sum(lines), options.prices and not options.ignore)
        whole = parse_part(table, "", options)
    except DataError:
        return  # parsed as any other file, the one at fault is named
    if whole.source != football_data.SOURCE:  # as when its teams' columns are ignored
        return
    if len(bodies) == 1:
        yield next(iter(bodies)), whole
    elif whole.set_aside or whole.quotes.height:
        for name, body in bodies.items():
            yield from _parse(header, {name: body}, options)
    else:
        above = np.cumsum([0, *lines], dtype=np.uint32)
        parts = zip(bodies, _cut(whole.matches, above), _cut(whole.prices, above), strict=True)
        for name, matches, prices in parts:
            if matches.height:
                yield name, replace(whole, matches=matches, prices=prices)


def _table(head: Table, bodies: Iterable[bytes], lines: int, priced: bool) -> Table:
    """A row for each line, with odds as numbers if `priced`. Stray last cells are dropped."""
    headers = head.frame.columns
    text = b"".join([",".join(headers).encode(), b"\n", *bodies])
    check_rows("", lines)
    check_spread("", lines, len(headers), len(text))
    read = partial(pl.read_csv, text, quote_char=None, truncate_ragged_lines=True)
    odds = {header for book in price_columns(head) for header in book[3:6]} if priced else set()
    typed = {name: pl.Float64 if name in odds else pl.String for name in headers}
    try:
        frame = read(schema=typed)
    except pl.exceptions.ComputeError:  # a price that is not a plain number
        frame = read(infer_schema=False)
    return Table("", frame, numbered(2, lines))


def _cut(frame: pl.DataFrame, above: Ints) -> list[pl.DataFrame]:
    rows = frame["row"].to_numpy()
    starts = rows.searchsorted(above + 2)
    own_rows = pl.Series("row", rows - above[:-1].repeat(np.diff(starts)))
    frame = frame.clone().replace_column(frame.get_column_index("row"), own_rows)
    return [frame.slice(start, end - start) for start, end in pairwise(starts.tolist())]
