"""The files and data frames that a user names."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from scoreline.errors import DataError
from scoreline.files import SITE_MANIFEST, site_files
from scoreline.sources.sheets.files import SUFFIXES, read_bytes

_BYTES_AT_ONCE = 64 * 2**20


class Input(NamedTuple):
    name: str
    path: Path | None  # None for a data frame
    required: bool  # whether it must hold matches: a file found in a folder need not
    content: Any = None  # the frame, or the file's bytes once they are loaded


def find_inputs(given: Iterable[Any]) -> list[Input]:
    """From paths, folders, globs and frames, or lists of them. A file comes once."""
    found: dict[str, Input] = {}
    for position, item in enumerate(_flatten(given), 1):
        if not isinstance(item, str | os.PathLike):
            name = f"Data frame {position}"
            found[name] = Input(name, None, True, item)
            continue
        for path, required in find_files(item):
            if required or str(path) not in found:
                found[str(path)] = Input(str(path), path, required)
    return list(found.values())


def load_inputs(inputs: Iterable[Input]) -> Iterator[list[Input]]:
    """The inputs with their content, in portions that bound the memory used."""
    portion, size = [], 0
    for one in inputs:
        portion.append(one._replace(content=read_bytes(one.path)) if one.path else one)
        if one.path and (size := size + len(portion[-1].content)) > _BYTES_AT_ONCE:
            yield portion
            portion, size = [], 0
    if portion:
        yield portion


def find_files(item: str | os.PathLike[str]) -> list[tuple[Path, bool]]:
    """The files of a path, folder or glob, each with whether the user named it outright."""
    path = Path(os.path.expanduser(item))  # noqa: PTH111
    if "://" in str(item):
        raise DataError("A web address is not a file. Download it with `scoreline fetch`.")
    if os.path.exists(path) and not path.is_dir():  # noqa: PTH110
        return [(path, True)]
    roots = [str(path)] if os.path.isdir(path) else glob.glob(str(path), recursive=True)  # noqa: PTH112, PTH207
    if not roots or not str(item):
        raise DataError(f"There is no file or folder {str(item)!r}.")
    files: dict[Path, None] = {}
    for root in map(Path, sorted(roots)):
        if not root.is_dir():
            files[root] = None
        held = sorted(root.rglob("*")) if root.is_dir() else []
        sites = [file.parent for file in held if file.name == SITE_MANIFEST]
        published = {site / path for site in sites for path in site_files(site)}
        for file in (file for file in held if file not in published):
            hidden = any(part.startswith((".", "~$")) for part in file.parts[len(root.parts) :])
            if file.suffix.lower() in SUFFIXES and not hidden and file.is_file():
                files[file] = None
    if not files:
        raise DataError(f"{item} has no data files ({', '.join(SUFFIXES)}).")
    return [(file, False) for file in files]


def _flatten(inputs: Iterable[Any]) -> Iterator[Any]:
    for item in inputs:
        if isinstance(item, list | tuple | Iterator):
            yield from _flatten(item)
        else:
            yield item
