"""The matches in a JSON document: in a published format, or else as a user's own table."""

from typing import Any

from scoreline.sources.batch import Batch, NoMatchesError, Options
from scoreline.sources.columns.facts import tags_of
from scoreline.sources.limits import MAX_DEPTH, check_rows
from scoreline.sources.readers import reader_of
from scoreline.sources.records import refuse_unread
from scoreline.sources.sheets import nested
from scoreline.sources.sheets.table import Table, header_key
from scoreline.sources.sheets.words import readings

_WRAPPERS = ("matches", "dates", "data", "results", "fixtures", "games", "response")


def parse_json(text: str, name: str, options: Options) -> Batch | Table:
    document = nested.load_json(text, name)
    items = _listed_matches(document)
    check_rows(name, len(items))
    if items and isinstance(items[0], dict) and (reader := reader_of(items[0], "json")):
        batch: Batch = reader.parse(items, document if isinstance(document, dict) else {}, name)
        refuse_unread(batch, options)
        return batch if options.prices else batch.unpriced()
    mapped = {
        header_key(options.columns[side]) for side in ("home", "match") if side in options.columns
    }
    items = nested.records(document, name, lambda paths: _names_teams(paths, mapped)) or items
    if not items or not isinstance(items[0], dict):
        said = (
            (document.get("message") or document.get("errors"))
            if isinstance(document, dict)
            else None
        )
        raise NoMatchesError(
            f"{name} has no matches." + (f" It says: {said!s:.200}" if said else "")
        )
    return nested.flatten(items, name)


def _names_teams(paths: list[str], mapped: set[str]) -> bool:

    tags = {tag for path in paths for words in readings(path)[:2] for tag in tags_of(words) or ()}
    return (
        {"home", "away"} <= tags
        or "opponent" in tags
        or any(header_key(p) in mapped for p in paths)
    )


def _listed_matches(document: Any, depth: int = 0) -> list[Any]:
    """The matches, where published formats keep them: the document, or a list that it wraps."""
    if not isinstance(document, dict) or depth > MAX_DEPTH:
        return document if isinstance(document, list) else []
    if isinstance(rounds := document.get("rounds"), list):
        return [
            {"round": one.get("name"), **match}
            for one in rounds
            if isinstance(one, dict)
            for match in _listed_matches(one, depth + 1)
            if isinstance(match, dict)
        ]
    if reader_of(document, "json"):
        return [document]
    for key in _WRAPPERS:
        if isinstance(document.get(key), list | dict):
            return _listed_matches(document[key], depth + 1)
    lists = [value for value in document.values() if isinstance(value, list)]
    if len(lists) == len(document) > 2 and len(set(map(len, lists))) == 1:  # column by column
        return [dict(zip(document, row, strict=True)) for row in zip(*lists, strict=True)]
    return lists[0] if len(lists) == 1 else []
