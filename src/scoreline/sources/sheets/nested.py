"""JSON as a table: each path is a header, and each item of a list of prices has a row."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import polars as pl

from scoreline.errors import DataError
from scoreline.history.schema import SIDES
from scoreline.sources.limits import MAX_DEPTH, check_columns, check_rows, check_spread
from scoreline.sources.sheets.table import Table, distinct_headers
from scoreline.sources.sheets.words import readings

Row = dict[str, str | None]

_PRICE_TAGS = ("odds", "bookmaker", "market", "1x2", "ou", "handicap", "btts")
_SCORE_TAGS = ("score", "goals", "result", "full", "half", "extra", "shootout", "ninety")
# What a list's wrapper may say of all its items.
_SHARED = ("competition", "league", "division", "tournament", "season", "round", "stage", "country")


def load_json(text: str, name: str) -> Any:
    """One document, or the list of those on each line."""
    try:
        try:
            return json.loads(text)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            return [json.loads(line) for line in text.split("\n") if line.strip()]
    except RecursionError:
        raise _too_deep(name) from None
    except ValueError as error:
        raise DataError(f"{name} is not valid JSON ({error}). Save or download it again.") from None


def _too_deep(name: str) -> DataError:
    return DataError(f"{name} is nested more than {MAX_DEPTH} deep, which is the limit.")


def records(
    node: Any, name: str, is_record: Callable[[list[str]], bool], depth: int = 0
) -> list[Any]:
    """The objects whose paths `is_record` accepts, wherever a document keeps them."""
    if depth > MAX_DEPTH:
        raise _too_deep(name)
    node = _by_row(node)
    if isinstance(node, list):
        if node and _is_record(node[0], name, is_record):
            return node
        return [one for item in node for one in records(item, name, is_record, depth + 1)]
    if not isinstance(node, dict):
        return []
    if _is_record(node, name, is_record):
        return [node]
    found: list[Any] = []
    shared: dict[str, Any] = {}
    for key, value in node.items():
        inside = records(value, name, is_record, depth + 1)
        if not inside and not isinstance(value, list):
            shared[key] = value
        elif isinstance(value, list) and readings(key.rstrip("s"))[0].has(*_SHARED):
            inside = [_renamed(one, key.rstrip("s")) for one in inside]
        found += inside
    return [_with_shared(one, shared, depth) for one in found]


def _is_record(node: Any, name: str, is_record: Callable[[list[str]], bool]) -> bool:
    if not isinstance(node, dict) or (
        len(node) > 3 and all(re.search(r"\d\d|^\d$", k) for k in node)
    ):
        return False
    return is_record([path for path, value in _cells(node, "", name, 0) if isinstance(value, str)])


def _by_row(node: Any) -> Any:
    """A table that pandas or a spreadsheet service wrote by column, or as lists under a header."""
    if isinstance(node, dict) and _are(list, [node.get("columns"), node.get("data")]):
        node = [node["columns"], *node["data"]]
    if isinstance(node, list) and len(node) > 1 and _are(list, node) and _are(str, node[0]):
        headers = distinct_headers(node[0])
        return [dict(zip(headers, row, strict=False)) for row in node[1:]]
    if not isinstance(node, dict) or len(node) < 3:
        return node
    columns = [
        list(one.values()) if isinstance(one, dict) and all(map(str.isdigit, one)) else one
        for one in node.values()
    ]
    alike = _are(list, columns) and len(set(map(len, columns))) == 1
    if alike and not any(isinstance(cell, dict) for one in columns for cell in one[:1]):
        return [dict(zip(node, row, strict=True)) for row in zip(*columns, strict=True)]
    return node


def _are(kind: type, values: list[Any]) -> bool:
    return all(isinstance(value, kind) for value in values)


def _with_shared(record: Any, shared: dict[str, Any], depth: int) -> Any:
    if not isinstance(record, dict):
        return record
    dated = any(readings(key)[0].has("date", "kickoff", "time", "timestamp") for key in record)
    tags = _SHARED if dated else (*_SHARED, "date", "kickoff")
    added = {key: value for key, value in shared.items() if readings(key)[0].has(*tags)}
    if depth and isinstance(shared.get("name"), str):
        added[""] = shared["name"]  # of the list that holds the wrapper
    return added | record


def _renamed(record: Any, key: str) -> Any:
    return {k or key: v for k, v in record.items()} if isinstance(record, dict) else record


def flatten(items: list[Any], name: str) -> Table:
    """Rows that come from one item have its number."""
    check_rows(name, len(items))
    if not _are(dict, items):
        raise DataError(f"{name} mixes matches with other values. Make each match an object.")
    rows: list[Row] = []
    numbers: list[int] = []
    for number, item in enumerate(items, 1):
        own = _rows({key: value for key, value in item.items() if key}, "", name, 0)
        rows += own
        numbers += [number] * len(own)
        check_rows(name, len(rows))
    paths = list(dict.fromkeys(path for row in rows for path in row))
    check_columns(name, len(paths))
    check_spread(name, len(rows), len(paths), sum(map(len, rows)))
    columns = zip(distinct_headers(paths), paths, strict=True)
    frame = pl.DataFrame(
        [pl.Series(h, [row.get(p) for row in rows], pl.String) for h, p in columns]
    )
    return Table(name, frame, pl.Series("row", numbers, pl.UInt32))


def _rows(item: dict[str, Any], prefix: str, name: str, depth: int) -> list[Row]:
    own: Row = {}
    listed: list[Row] = []
    for path, value in _cells(item, prefix, name, depth):
        if isinstance(value, list):
            listed += [row for one in value for row in _rows(one, f"{path}[].", name, depth + 1)]
        else:
            own[path] = value
    check_columns(name, len(own))
    check_spread(name, len(listed), len(own), len(listed) * 10)
    return [own | row for row in listed] or [own]


def _cells(item: dict[str, Any], prefix: str, name: str, depth: int) -> Iterator[tuple[str, Any]]:
    """Each path with its text, or with a list of the objects that hold its prices."""
    if depth > MAX_DEPTH:
        raise _too_deep(name)
    for key, value in item.items():
        path = f"{prefix}{key}"
        if isinstance(value, list):
            value = _list(value, path)
        if isinstance(value, dict):
            yield from _cells(value, f"{path}.", name, depth + 1)
        else:
            yield path, value if value is None or isinstance(value, list) else _text(value)


def _text(value: object) -> str:
    return str(value).encode(errors="replace").decode()  # JSON allows half a surrogate pair


def _list(items: list[Any], path: str) -> Any:
    words = readings(path)[0]
    if not items or all(item is None for item in items):
        return None
    if _are(dict, items):
        sides = [_side(item) for item in items[:3]]
        if words.has(*_PRICE_TAGS) or any(
            readings(k)[0].has("odds", "bookmaker") for k in items[0]
        ):
            return items
        if sorted(sides) == ["away", "home"]:
            return dict(zip(sides, map(_without_side, items), strict=True))
        return f"a list of {len(items)}"
    if len(items) == 2 and all(type(item) is int for item in items) and words.has(*_SCORE_TAGS):
        return f"{items[0]}-{items[1]}"
    return ", ".join(
        _text(item) if not isinstance(item, dict | list) else "…" for item in items[:9]
    )


def _side(item: dict[str, Any]) -> str:
    """Where one of two teams says which it is."""
    values = [
        v for one in item.values() for v in (one.values() if isinstance(one, dict) else [one])
    ]
    return next((v.lower() for v in values if isinstance(v, str) and v.lower() in SIDES), "")


def _without_side(item: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in item.items() if value not in SIDES}
