"""Reading a TOML table, with errors that name the file and the key."""

import datetime as dt
import tomllib
from collections.abc import Collection
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

from scoreline.errors import DataError
from scoreline.teams import fold

_MAX_BYTES = 1 << 20
REQUIRED: Any = object()


class Section:
    def __init__(self, values: dict[str, Any], source: str) -> None:
        self.values = values
        self.source = source

    @classmethod
    def read(cls, path: Path) -> "Section":
        try:
            if path.stat().st_size > _MAX_BYTES:
                raise DataError(f"{path} is over 1 MB, which is too large for a rules file.")
            return cls(tomllib.loads(path.read_text("utf-8-sig")), str(path))
        except OSError as error:
            raise DataError(f"Cannot read {path}: {error.strerror}.") from None
        except ValueError as error:
            raise DataError(f"{path} is not TOML in UTF-8: {error}.") from None

    def refuse(self, cause: str) -> NoReturn:
        raise DataError(f"{self.source}: {cause}")

    def allow(self, *keys: str) -> None:
        for key in sorted(self.values.keys() - keys):
            self.refuse(f"there is no key {key!r}. {_hint(key, keys)}")

    def integer(self, key: str, low: int, high: int, default: Any = REQUIRED) -> Any:
        value = self._get(key, int, "a whole number", default)
        if key in self.values and not low <= value <= high:
            self.refuse(f"{key} must be from {low} to {high}, not {value}.")
        return value

    def flag(self, key: str, default: bool = False) -> bool:
        return bool(self._get(key, bool, "true or false", default))

    def text(self, key: str, default: Any = REQUIRED, among: Collection[str] = ()) -> Any:
        value = self._get(key, str, "text in quotes", default)
        return self._word(key, value, among) if key in self.values else value

    def date(self, key: str, default: Any = REQUIRED) -> Any:
        value = self.values.get(key)
        if isinstance(value, str | dt.datetime):
            try:
                return dt.datetime.fromisoformat(str(value)).date()
            except ValueError:
                pass
        return self._get(key, dt.date, "a date, as in 2024-03-01", default)

    def texts(self, key: str, among: Collection[str] = ()) -> tuple[str, ...]:
        return tuple(self._word(key, item, among) for item in self._list(key, str, "texts"))

    def integers(self, key: str) -> tuple[int, ...]:
        return tuple(self._list(key, int, "whole numbers"))

    def table(self, key: str) -> "Section":
        return Section(self._get(key, dict, "a table", {}), f"{self.source}, {key}")

    def tables(self, key: str) -> list["Section"]:
        items = enumerate(self._list(key, dict, f"tables, each headed [[{key}]]"), 1)
        return [Section(item, f"{self.source}, {key} {number}") for number, item in items]

    def _get(self, key: str, kind: type, wanted: str, default: Any) -> Any:
        if key not in self.values:
            return self.refuse(f"add {key}: {wanted}.") if default is REQUIRED else default
        if type(self.values[key]) is not kind:
            self.refuse(f"{key} must be {wanted}, not {self.values[key]!r}.")
        return self.values[key]

    def _list(self, key: str, kind: type, wanted: str) -> list[Any]:
        items: list[Any] = self._get(key, list, f"a list of {wanted}", [])
        if any(type(item) is not kind for item in items):
            self.refuse(f"{key} must be a list of {wanted}, not {items!r}.")
        return items

    def _word(self, key: str, value: str, among: Collection[str]) -> str:
        if not among:
            return value.strip()
        word = "_".join(value.lower().replace("-", " ").split())
        if word not in among:
            self.refuse(f"{key} cannot be {value!r}. {_hint(word, among)}")
        return word


@cache
def shipped_files(folder: Path) -> dict[str, Path]:
    """A folder's rules files, by their folded names."""
    return {fold(path.stem): path for path in sorted(folder.glob("*.toml"))}


@cache
def read_shipped(path: Path) -> Section:
    return Section.read(path)


def _hint(word: str, known: Collection[str]) -> str:
    close = get_close_matches(word.lower(), known, 1, 0.8)
    return f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(known)}."
