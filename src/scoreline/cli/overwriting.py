"""Refusing, before any work, an output that would replace an input or another output."""

from collections.abc import Iterator, Mapping
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

from scoreline.errors import SettingError
from scoreline.files import store_path

_INPUTS = ("store", "fit", "events", "prices", "sheet", "model", "rules", "tournament")


def check_outputs(arguments: Mapping[str, Any]) -> None:
    """Any path option is an output unless it is known as an input, so a new one is checked too."""
    given = [*_flattened(arguments)]
    outputs: dict[Path, str] = {}
    for name, value in given:
        if isinstance(value, Path) and name not in _INPUTS:
            other = outputs.setdefault(value.resolve(), name)
            if other != name:
                raise SettingError(f"--{other} and --{name} name the same file.")
    for path in _inputs(given) if outputs else ():
        if path.resolve() in outputs:
            raise SettingError(f"{path} is one of the inputs. Choose another name for the output.")


def _inputs(given: list[tuple[str, Any]]) -> Iterator[Path]:
    from scoreline.sources import find_files

    yield store_path()
    for name, value in given:
        if name == "paths":
            yield from (path for path, _ in find_files(value))
        elif name in _INPUTS and isinstance(value, str | Path):
            yield Path(value)


def _flattened(arguments: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in arguments.items():
        if is_dataclass(value):
            yield from _flattened(vars(value))
        else:
            values = value if isinstance(value, tuple | list) else [value]
            yield from ((name, one) for one in values if one is not None)
